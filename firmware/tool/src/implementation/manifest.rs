//! `pqstat.toml`, which a folder needs only where the defaults do not fit it.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use plan::MOST_SCHEMES;
use serde::Deserialize;

use crate::supplied::Sha3State;

pub const FILE: &str = "pqstat.toml";

/// docs/time-your-own.md describes each key.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    pub name: Option<String>,
    pub packages: Option<String>,
    pub sha3_state: Option<Sha3State>,
    pub heap_kib: Option<u16>,
    variant: Vec<Manifest>,

    pub scheme: Option<String>,
    pub folder: Option<String>,
    pub header: Option<String>,
    pub namespace: Option<String>,
    pub sources: Vec<String>,
    pub exclude: Vec<String>,
    pub include: Vec<String>,
    pub flags: Vec<String>,
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let read = || {
            let text = match fs::read_to_string(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
                text => text.context("save it as UTF-8, and let it be read")?,
            };
            let manifest: Self = toml::from_str(&text)?;
            ensure!(manifest.variant.len() <= MOST_SCHEMES, "at most {MOST_SCHEMES} variants fit");
            ensure!(
                manifest.variant.iter().all(Self::is_of_one_scheme),
                "name, packages, sha3_state and heap_kib go above the first [[variant]]"
            );
            Ok(manifest)
        };
        read().with_context(|| path.display().to_string())
    }

    fn is_of_one_scheme(&self) -> bool {
        let Self { name, packages, sha3_state, heap_kib, variant, .. } = self;
        matches!((name, packages, sha3_state, heap_kib, &variant[..]), (None, None, None, None, []))
    }

    /// The settings of each scheme. A variant's lists add to the common ones.
    pub fn variants(&self) -> Vec<Self> {
        let merged = |own: &Self| Self {
            scheme: own.scheme.clone().or(self.scheme.clone()),
            folder: own.folder.clone().or(self.folder.clone()),
            header: own.header.clone().or(self.header.clone()),
            namespace: own.namespace.clone().or(self.namespace.clone()),
            sources: [&self.sources[..], &own.sources].concat(),
            exclude: [&self.exclude[..], &own.exclude].concat(),
            include: [&self.include[..], &own.include].concat(),
            flags: [&self.flags[..], &own.flags].concat(),
            ..Self::default()
        };
        if self.variant.is_empty() {
            vec![self.clone()]
        } else {
            self.variant.iter().map(merged).collect()
        }
    }
}
