//! A folder of C and assembly with the NIST API. The bundled implementations are such folders.

mod allowance;
mod api;
mod build_files;
mod hashes;
mod layout;
mod manifest;
mod pqm4;
mod rust;
mod scheme;
mod seal;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};

pub(super) use self::allowance::Allowance;
use self::hashes::{HashSource, SuppliedHashes};
use self::layout::{PathResolver, SourceFiles, name_of};
use self::manifest::{Manifest, Sha3State};
use self::pqm4::Checkout;
use self::scheme::SchemeCompiler;
use super::cache;
use super::compiled::{CompiledCode, HEAP_KIB, MESSAGE_BYTES};
use super::compiler::{Compiler, GccFlags, STRICT, text_of};
use crate::cortex::Core;

#[derive(Clone, Debug)]
pub(crate) struct Implementation {
    root: PathBuf,
    /// It need not exist.
    manifest_path: PathBuf,
    manifest: Manifest,
    is_bundled: bool,
}

impl Implementation {
    /// A bundled implementation by its name, or any folder by its path. `manifest` replaces the
    /// folder's own.
    pub fn find(given: &Path, manifest: Option<&Path>) -> Result<Self> {
        let bundled = layout::entries(&cache::firmware()?.join("implementations"))?;
        let shown = given.display();
        let named = bundled.iter().find(|folder| folder.file_name() == Some(given.as_os_str()));
        let root = if let Some(folder) = named {
            ensure!(
                !given.is_dir(),
                "{shown} is both bundled and a folder here: write ./{shown} for the folder, or \
                 run this elsewhere for the bundled one"
            );
            folder.clone()
        } else {
            let names = Vec::from_iter(bundled.iter().map(|folder| name_of(folder))).join(", ");
            ensure!(given.is_dir(), "{shown} is no folder, and none of the bundled: {names}");
            // A link keeps its own name, but `.` and `..` have none.
            let root = std::path::absolute(given)?;
            if root.file_name().is_some() { root } else { root.canonicalize()? }
        };
        let manifest_path = manifest.map_or(Ok(root.join(manifest::FILE)), std::path::absolute)?;
        let has_manifest = manifest.is_some() || manifest_path.symlink_metadata().is_ok();
        let settings = has_manifest.then(|| Manifest::read(&manifest_path)).transpose()?;
        let is_bundled = named.is_some() && manifest.is_none();
        Ok(Self { root, manifest_path, manifest: settings.unwrap_or_default(), is_bundled })
    }

    pub fn bundled(name: &str) -> Result<Self> {
        let folder = cache::firmware()?.join("implementations").join(name);
        Ok(Self { is_bundled: true, ..Self::find(&folder, None)? })
    }

    pub fn is_bundled(&self) -> bool {
        self.is_bundled
    }

    pub(super) fn compile(
        &self,
        compiler: &Compiler,
        message_bytes: Option<u32>,
    ) -> Result<CompiledCode> {
        let pins = self.root.join(self.manifest.packages.as_deref().unwrap_or("."));
        let mut paths = PathResolver {
            root: &self.root,
            manifest: &self.manifest_path,
            pins,
            used: Vec::new(),
        };
        let built = (self.manifest.rust_crate.as_ref())
            .map(|folder| rust::build(&paths.resolve(folder)?, compiler))
            .transpose()?;
        let (variants, notes) = self.variants_that_fit(compiler)?;
        let library = built.as_ref().map(|it| &*it.library);
        let layouts = variants.iter().map(|it| paths.layout(it, library));
        let layouts = layouts.collect::<Result<Vec<_>>>()?;
        let mut code = CompiledCode {
            packages: paths.used,
            heap_kib: self.manifest.heap_kib.map_or(HEAP_KIB, u32::from),
            label: self.manifest.name.clone().unwrap_or_else(|| name_of(&self.root)),
            flags: self.manifest.flags.clone(),
            notes,
            ..CompiledCode::default()
        };
        let hashes = self.hash_source(compiler, &layouts[0])?;
        let (flags, message_bytes) = match &hashes {
            HashSource::Checkout(checkout) => {
                code.is_in_pqm4 = true;
                code.notes.push(format!(
                    "built as pqm4 builds it, with the hashes and headers in {}",
                    checkout.root.display()
                ));
                (checkout.flags(), message_bytes.unwrap_or(checkout.message_bytes))
            }
            HashSource::Supplied(_) => {
                (GccFlags::default(), message_bytes.unwrap_or(MESSAGE_BYTES))
            }
        };
        let is_bundled = self.is_bundled;
        let flags = GccFlags { folder: Some(self.root.clone()), ..flags };
        let flags = if is_bundled { flags.with(STRICT) } else { flags };
        let mut schemes =
            SchemeCompiler { compiler, hashes, flags, message_bytes, is_bundled, code };
        for (settings, layout) in variants.iter().zip(&layouts) {
            schemes.add(settings, layout)?;
        }
        let SchemeCompiler { mut code, hashes, .. } = schemes;
        code.inputs.extend(self.manifest_path.is_file().then(|| self.manifest_path.clone()));
        if let HashSource::Supplied(supplied) = hashes {
            code.inputs.retain(|file| !file.starts_with(&supplied.folder));
        }
        if let Some(built) = built {
            // The library holds the paths of this machine, so its sources stand for it.
            code.inputs.retain(|file| *file != built.library);
            code.inputs.extend(built.inputs);
            code.rustc = Some(built.rustc);
        }
        Ok(CompiledCode { sources_sha256: sha256(&code.inputs)?, ..code })
    }

    /// The variants that the board has the RAM for, and a note on each of the others.
    fn variants_that_fit(&self, compiler: &Compiler) -> Result<(Vec<Manifest>, Vec<String>)> {
        let (mut variants, mut notes) = (Vec::new(), Vec::new());
        for variant in self.manifest.variants() {
            match variant.least_ram_kib.zip(compiler.board) {
                Some((kib, board)) if u32::from(kib) * 1024 > board.ram_bytes => {
                    notes.push(format!(
                        "{} is left out: it needs {kib} KiB of RAM, and the {} has {}",
                        variant.scheme.as_deref().unwrap_or("a scheme"),
                        board.name,
                        board.ram_bytes / 1024
                    ))
                }
                _ => variants.push(variant),
            }
        }
        ensure!(!variants.is_empty(), "{}. Pass another --board", notes.join("; "));
        Ok((variants, notes))
    }

    /// pqm4's hashes are assembly that neither a Cortex-M0+ nor a host can run. A manifest that sets `sha3_state`
    /// asks for the supplied ones.
    fn hash_source(&self, compiler: &Compiler, files: &SourceFiles) -> Result<HashSource> {
        if compiler.board.is_some_and(|board| board.core != Core::M0Plus)
            && self.manifest.sha3_state.is_none()
            && let Some(checkout) = Checkout::around(&files.folder)?
        {
            return Ok(HashSource::Checkout(checkout));
        }
        let is_pqclean = text_of(&files.header).contains("PQCLEAN_");
        let usual = if is_pqclean { Sha3State::Heap } else { Sha3State::InPlace };
        let state = self.manifest.sha3_state.unwrap_or(usual);
        Ok(HashSource::Supplied(SuppliedHashes::new(compiler, state)?))
    }
}

/// Of the files' own hashes in sorted order, so that it does not depend on where they lie.
fn sha256(files: &[PathBuf]) -> Result<String> {
    let each = BTreeSet::from_iter(files).into_iter().map(|it| Ok(Sha256::digest(fs::read(it)?)));
    let each = each.collect::<Result<BTreeSet<_>>>()?;
    Ok(format!("{:x}", each.iter().fold(Sha256::new(), Digest::chain_update).finalize()))
}
