//! A checkout of pqm4, whose build this follows for the folders inside it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use regex::Regex;

use crate::bench::compiler::{GccFlags, text_of};

/// The list of the hashes and ciphers that every scheme is linked to.
const HASH_LIST: &str = "mk/crypto.mk";
const SPEED_TEST: &str = "mupq/crypto_sign/speed.c";

pub(super) struct Checkout {
    pub root: PathBuf,
    pub hash_sources: Vec<PathBuf>,
    pub message_bytes: u32,
}

impl Checkout {
    pub fn around(folder: &Path) -> Result<Option<Self>> {
        let folder = folder.canonicalize()?;
        let is_root = |path: &&Path| path.join(HASH_LIST).is_file() && path.join("common").is_dir();
        let Some(root) = folder.ancestors().find(is_root) else { return Ok(None) };
        let read = |file: &str, pattern: &str, what: &str| {
            let path = root.join(file);
            let text = text_of(&path).replace("\\\r\n", " ").replace("\\\n", " ");
            let found = Regex::new(pattern)?.captures(&text).map(|found| found[1].to_owned());
            found.with_context(|| format!("{} does not give {what}", path.display()))
        };
        ensure!(
            root.join(SPEED_TEST).is_file(),
            "this pqm4 checkout lacks its submodules: run `git submodule update --init \
             --recursive` in {}",
            root.display()
        );
        let hashes = read(HASH_LIST, r"(?m)^SYMCRYPTO_SRC\s*:?=(.*)", "SYMCRYPTO_SRC")?;
        let length = read(SPEED_TEST, r"#define\s+MLEN\s+([1-9][0-9]{0,4})\b", "MLEN")?;
        Ok(Some(Self {
            root: root.into(),
            hash_sources: hashes.split_whitespace().map(|file| root.join(file)).collect(),
            message_bytes: length.parse()?,
        }))
    }

    /// What pqm4 compiles every file with, beyond the processor and the optimisation.
    pub fn flags(&self) -> GccFlags {
        GccFlags::default()
            .with(["-std=gnu99", "-fno-common", "-DPQM4", "-DMUPQ"])
            .including(&self.root.join("common"))
            .including(&self.root.join("mupq/common"))
    }

    /// Beside a folder's `config.mk`, pqm4 reads `mk/` and the folder's path with underscores.
    pub fn platform_config(&self, folder: &Path) -> Option<PathBuf> {
        let folder = folder.canonicalize().ok()?;
        let parts = folder.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_string_lossy());
        Some(self.root.join(format!("mk/{}.mk", Vec::from_iter(parts).join("_"))))
    }
}
