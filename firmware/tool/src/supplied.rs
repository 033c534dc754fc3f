//! The headers and hashes that a folder may use without bringing them.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;

use crate::compiler::{Compiler, Flags, STRICT};
use crate::in_firmware;
use crate::packages::{self, Package};

/// Where a SHA-3 context keeps its state. Both run PQClean's permutation.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Sha3State {
    /// As in PQClean, whose code releases every context.
    Heap,
    /// As in pqm4, whose code copies contexts and never releases them.
    InPlace,
}

/// A library's name in the link map, the headers that call for it, and its sources.
const LIBRARIES: [(&str, &[&str], &[&str]); 5] = [
    ("SHA-3", &["fips202.h", "keccakf1600.h"], &["fips202.c", "keccakf1600.c"]),
    ("cSHAKE", &["sp800-185.h"], &["sp800-185.c"]),
    ("SHA-2", &["sha2.h"], &["sha2.c"]),
    ("AES", &["aes.h"], &["aes.c"]),
    ("seedexpander", &["nistseedexpander.h"], &["nistseedexpander.c"]),
];

pub struct Supplied {
    pub folder: PathBuf,
    pub package: Package,
}

impl Supplied {
    /// Copies them into one folder, so that each finds the chosen `fips202.h`.
    pub fn gather(compiler: &Compiler, state: Sha3State) -> Result<Self> {
        let package = packages::find(&in_firmware("implementations/pqclean"), "pqcrypto-mldsa")?;
        let folder = compiler.fresh("supplied")?;
        fs::create_dir(&folder)?;
        let ours = (state == Sha3State::InPlace).then(|| in_firmware("supplied/in-place"));
        for from in
            [package.join("pqclean/common"), in_firmware("supplied")].into_iter().chain(ours)
        {
            for entry in fs::read_dir(from)? {
                let entry = entry?;
                if entry.path().is_file() {
                    fs::copy(entry.path(), folder.join(entry.file_name()))?;
                }
            }
        }
        Ok(Self { folder, package })
    }

    /// The libraries whose headers are among `inputs`.
    pub fn called_for(&self, inputs: &[PathBuf]) -> Vec<&'static str> {
        let is_read = |header: &&str| inputs.contains(&self.folder.join(header));
        let libraries = LIBRARIES.iter().filter(|(_, headers, _)| headers.iter().any(is_read));
        libraries.map(|&(name, ..)| name).collect()
    }

    pub fn archives(&self, compiler: &Compiler, names: &[&str]) -> Result<Vec<PathBuf>> {
        let flags = Flags::default().with(STRICT).including(&self.folder);
        let flags = flags.including(&self.package.join("pqclean"));
        let mut archives = Vec::new();
        for (name, _, files) in LIBRARIES.iter().filter(|(name, ..)| names.contains(name)) {
            let mut objects = Vec::new();
            for source in files.iter().map(|file| self.folder.join(file)).filter(|it| it.exists()) {
                // That file includes PQClean's, whose public names must not escape from it.
                let hidden = source.ends_with("keccakf1600.c").then_some("-fwhole-program");
                objects.push(compiler.compile(&source, &flags.clone().with(hidden))?.path);
            }
            archives.push(compiler.archive(name, &objects)?);
        }
        Ok(archives)
    }
}
