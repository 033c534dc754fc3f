//! `pqstat.toml`, which a folder needs only where the defaults do not fit it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Allowance;

pub(super) const FILE: &str = "pqstat.toml";

/// Where a supplied SHA-3 context keeps its state. Both run PQClean's permutation.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Sha3State {
    /// As in PQClean, whose code releases every context.
    Heap,
    /// As in pqm4, whose code copies contexts and never releases them.
    InPlace,
}

/// docs/time-your-own.md describes each key.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Manifest {
    pub name: Option<String>,
    pub packages: Option<String>,
    #[serde(rename = "crate")]
    pub rust_crate: Option<String>,
    pub sha3_state: Option<Sha3State>,
    pub heap_kib: Option<u16>,
    variant: Vec<Manifest>,

    pub scheme: Option<String>,
    pub least_ram_kib: Option<u16>,
    pub folder: Option<String>,
    pub header: Option<String>,
    pub namespace: Option<String>,
    pub sources: Vec<String>,
    pub exclude: Vec<String>,
    pub include: Vec<String>,
    pub flags: Vec<String>,
    pub public: Vec<Allowance>,
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let text = fs::read_to_string(path).context("it must be a readable file, in UTF-8")?;
            let manifest: Self = toml::from_str(&text)?;
            ensure!(
                manifest.variant.iter().all(Self::is_of_one_scheme),
                "name, packages, crate, sha3_state and heap_kib go above the first [[variant]]"
            );
            Ok(manifest)
        };
        read().with_context(|| path.display().to_string())
    }

    fn is_of_one_scheme(&self) -> bool {
        let Self { name, packages, rust_crate, sha3_state, heap_kib, variant, .. } = self;
        let common = (name, packages, rust_crate, sha3_state, heap_kib);
        matches!(common, (None, None, None, None, None)) && variant.is_empty()
    }

    /// The settings of each scheme. A variant's lists add to the common ones.
    pub fn variants(&self) -> Vec<Self> {
        let merged = |own: &Self| Self {
            scheme: own.scheme.clone().or(self.scheme.clone()),
            least_ram_kib: own.least_ram_kib.or(self.least_ram_kib),
            folder: own.folder.clone().or(self.folder.clone()),
            header: own.header.clone().or(self.header.clone()),
            namespace: own.namespace.clone().or(self.namespace.clone()),
            sources: [&self.sources[..], &own.sources].concat(),
            exclude: [&self.exclude[..], &own.exclude].concat(),
            include: [&self.include[..], &own.include].concat(),
            flags: [&self.flags[..], &own.flags].concat(),
            public: [&self.public[..], &own.public].concat(),
            ..Self::default()
        };
        if self.variant.is_empty() {
            vec![self.clone()]
        } else {
            self.variant.iter().map(merged).collect()
        }
    }
}
