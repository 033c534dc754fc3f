//! The headers and hashes that pqstat supplies to a folder that lacks them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use regex::Regex;

use super::manifest::Sha3State;
use super::pqm4::Checkout;
use crate::bench::cache;
use crate::bench::compiled::{CompiledCode, SharedLibrary};
use crate::bench::compiler::{Compiler, GccFlags, ObjectFile, STRICT, text_of};
use crate::bench::packages::{self, Package};
use crate::bench::symbols::Symbols;

struct HashLibrary {
    name: &'static str,
    /// A scheme that needs a symbol with one of these in its name needs the library.
    symbols: &'static [&'static str],
    /// The names of its `.c` files and of their headers.
    files: &'static [&'static str],
}

/// Each comes before those that it calls.
const LIBRARIES: [HashLibrary; 5] = [
    HashLibrary { name: "cSHAKE", symbols: &["cshake"], files: &["sp800-185"] },
    HashLibrary { name: "seedexpander", symbols: &["seedexpander"], files: &["nistseedexpander"] },
    HashLibrary {
        name: "SHA-3",
        symbols: &["shake128", "shake256", "sha3_", "KeccakF1600_"],
        files: &["fips202", "keccakf1600"],
    },
    HashLibrary {
        name: "SHA-2",
        symbols: &["sha224", "sha256", "sha384", "sha512"],
        files: &["sha2"],
    },
    HashLibrary { name: "AES", symbols: &["aes128", "aes192", "aes256"], files: &["aes"] },
];

const PQM4_LIBRARY: &str = "pqm4's hashes";

/// Where an implementation's hashes come from.
pub(super) enum HashSource {
    Checkout(Checkout),
    Supplied(SuppliedHashes),
}

/// PQClean's `common` folder, with the chosen SHA-3.
pub(super) struct SuppliedHashes {
    pub folder: PathBuf,
    package: Package,
    /// The sources of each library that has been compiled.
    chosen: Vec<(&'static str, Vec<PathBuf>)>,
}

impl HashSource {
    /// Adds to `code` the libraries that a scheme's objects call, and gives their names.
    pub fn serve(
        &mut self,
        compiler: &Compiler,
        objects: &[ObjectFile],
        flags: &GccFlags,
        code: &mut CompiledCode,
    ) -> Result<Vec<&'static str>> {
        match self {
            Self::Supplied(supplied) => supplied.serve(compiler, objects, flags, code),
            Self::Checkout(checkout) => {
                if code.libraries.is_empty() {
                    let hashes = compiler.compile_all(&checkout.hash_sources, &checkout.flags())?;
                    code.inputs.extend(hashes.iter().flat_map(|object| object.inputs.clone()));
                    let archive = compiler.archive(hashes.iter().map(|object| &object.path))?;
                    code.libraries.push(SharedLibrary { name: PQM4_LIBRARY, archive });
                }
                Ok(vec![PQM4_LIBRARY])
            }
        }
    }
}

impl SuppliedHashes {
    pub fn new(compiler: &Compiler, state: Sha3State) -> Result<Self> {
        let pins = compiler.firmware.join("implementations/pqclean");
        let package = packages::find(&pins, "pqcrypto-mldsa")?;
        Ok(Self { folder: gather(compiler, &package, state)?, package, chosen: Vec::new() })
    }

    fn serve(
        &mut self,
        compiler: &Compiler,
        objects: &[ObjectFile],
        scheme_flags: &GccFlags,
        code: &mut CompiledCode,
    ) -> Result<Vec<&'static str>> {
        let mut needed = Symbols::of(objects)?.needed;
        let mut inputs = BTreeSet::from_iter(objects.iter().flat_map(|it| it.inputs.clone()));
        let mut names = Vec::new();
        for library @ HashLibrary { name, symbols, .. } in &LIBRARIES {
            if !needed.iter().any(|symbol| symbols.iter().any(|part| symbol.contains(part))) {
                continue;
            }
            let mut hashes = Vec::new();
            let (sources, is_supplied) = self.sources_of(library, compiler, &inputs)?;
            for source in &sources {
                let flags = if is_supplied { self.flags_for(source) } else { scheme_flags.clone() };
                hashes.push(compiler.compile(source, &flags)?);
            }
            needed.extend(Symbols::of(&hashes)?.needed);
            inputs.extend(hashes.iter().flat_map(|object| object.inputs.clone()));
            names.push(*name);
            if let Some((_, earlier)) = self.chosen.iter().find(|(chosen, _)| chosen == name) {
                ensure!(
                    *earlier == sources,
                    "the variants use different headers for {name}: add the code of each to its \
                     `sources` in pqstat.toml"
                );
                continue;
            }
            if !is_supplied {
                code.inputs.extend(hashes.iter().flat_map(|object| object.inputs.clone()));
                let files = Vec::from_iter(sources.iter().map(|it| it.display().to_string()));
                code.notes.push(format!("{name} is from {}, beside its header", files.join(", ")));
            } else if !code.packages.contains(&self.package) {
                code.packages.push(self.package.clone());
            }
            let archive = compiler.archive(hashes.iter().map(|object| &object.path))?;
            code.libraries.push(SharedLibrary { name, archive });
            self.chosen.push((name, sources));
        }
        Ok(names)
    }

    /// The code must fit the header that was included. That is the code beside the header, or else
    /// the supplied code whose contexts have the header's layout. Also says if it is supplied.
    fn sources_of(
        &self,
        library: &HashLibrary,
        compiler: &Compiler,
        inputs: &BTreeSet<PathBuf>,
    ) -> Result<(Vec<PathBuf>, bool)> {
        let sources_in = |folder: &Path| {
            let files = library.files.iter().map(|name| folder.join(format!("{name}.c")));
            Vec::from_iter(files.filter(|file| file.is_file()))
        };
        let header = format!("{}.h", library.files[0]);
        let is_foreign =
            |file: &&PathBuf| file.ends_with(&header) && !file.starts_with(&self.folder);
        let Some(foreign) = inputs.iter().find(is_foreign) else {
            return Ok((sources_in(&self.folder), true));
        };
        let mut beside = sources_in(foreign.parent().unwrap_or(foreign));
        beside.retain(|file| !inputs.contains(file));
        if !beside.is_empty() {
            return Ok((beside, false));
        }
        if library.name != "SHA-3" {
            return Ok((sources_in(&self.folder), true));
        }
        let points_to_its_state = Regex::new(r"\*\s*ctx\s*;")?.is_match(&text_of(foreign));
        let state = if points_to_its_state { Sha3State::Heap } else { Sha3State::InPlace };
        Ok((sources_in(&gather(compiler, &self.package, state)?), true))
    }

    fn flags_for(&self, source: &Path) -> GccFlags {
        // That file includes PQClean's, whose public names must not escape from it.
        let hidden = source.ends_with("keccakf1600.c").then_some("-fwhole-program");
        let flags = GccFlags::default().with(STRICT).with(hidden);
        flags.including(source.parent().unwrap_or(source)).including(&self.package.join("pqclean"))
    }
}

/// Copies the supplied files into one folder, so that each finds the chosen `fips202.h`.
fn gather(compiler: &Compiler, package: &Package, state: Sha3State) -> Result<PathBuf> {
    let mut folders = vec![package.join("pqclean/common"), compiler.firmware.join("supplied")];
    folders.extend((state == Sha3State::InPlace).then(|| folders[1].join("in-place")));
    let key = cache::key(folders.iter().map(|folder| folder.as_os_str().as_encoded_bytes()));
    cache::entry("supplied", &key, |gathered| {
        for folder in &folders {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                if entry.path().is_file() {
                    fs::write(gathered.join(entry.file_name()), fs::read(entry.path())?)?;
                }
            }
        }
        Ok(())
    })
}
