//! A folder of C and assembly with the NIST API. The bundled implementations are such folders.

mod api;
mod layout;
mod manifest;
mod symbols;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use plan::{Scheme, same_name};
use sha2::{Digest, Sha256};

use self::api::Api;
use self::layout::{Layout, Paths, name_of};
use self::manifest::Manifest;
use self::symbols::Symbols;
use crate::compiler::{Compiler, Flags, Object, STRICT};
use crate::contents::{self, Contents, Entry};
use crate::in_firmware;
use crate::supplied::{Sha3State, Supplied};

const HEAP_KIB: u16 = 48;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Implementation {
    root: PathBuf,
    manifest: Manifest,
}

impl Implementation {
    /// A bundled implementation by its name, or any folder by its path.
    pub fn find(given: &Path) -> Result<Self> {
        let bundled = Self::bundled_names()?;
        let shown = given.display();
        if !bundled.iter().any(|name| given.as_os_str() == &**name) {
            let names = bundled.join(", ");
            ensure!(given.is_dir(), "{shown} is no folder, and none of the bundled: {names}");
            return Self::at(given);
        }
        let own = in_firmware("implementations").join(given);
        ensure!(
            !given.is_dir() || given.canonicalize()? == own.canonicalize()?,
            "{shown} is both bundled and a folder here: write ./{shown} or {}",
            own.display()
        );
        Self::at(&own)
    }

    pub(crate) fn at(folder: &Path) -> Result<Self> {
        // A link keeps its own name, but `.` and `..` have none.
        let root = std::path::absolute(folder)?;
        let root = if root.file_name().is_some() { root } else { root.canonicalize()? };
        Ok(Self { manifest: Manifest::read(&root)?, root })
    }

    pub fn bundled_names() -> Result<Vec<String>> {
        let folders = layout::entries(&in_firmware("implementations"))?;
        Ok(folders.iter().filter(|path| path.is_dir()).map(|path| name_of(path)).collect())
    }

    pub fn is_bundled(&self) -> bool {
        self.root.starts_with(in_firmware("implementations"))
    }

    /// Its label in the log.
    pub fn name(&self) -> String {
        self.manifest.name.clone().unwrap_or_else(|| name_of(&self.root))
    }

    /// Those that all of its schemes have.
    pub(crate) fn flags(&self) -> &[String] {
        &self.manifest.flags
    }

    pub(crate) fn heap_kib(&self) -> u32 {
        self.manifest.heap_kib.unwrap_or(HEAP_KIB).into()
    }

    /// Also gives the hash of the sources.
    pub(crate) fn compile(&self, compiler: &Compiler) -> Result<(Contents, String)> {
        let pins = self.root.join(self.manifest.packages.as_deref().unwrap_or("."));
        let mut paths = Paths { root: &self.root, pins, used: Vec::new() };
        let variants = self.manifest.variants();
        let layouts = variants.iter().map(|it| paths.layout(it)).collect::<Result<Vec<_>>>()?;
        let state = self.manifest.sha3_state.map_or_else(|| sha3_state(&layouts[0]), Ok)?;
        let supplied = Supplied::gather(compiler, state)?;
        let mut contents = Contents { packages: paths.used, ..Contents::default() };
        let mut inputs = vec![self.root.join(manifest::FILE)];
        for (settings, layout) in variants.iter().zip(&layouts) {
            inputs.extend(self.add_scheme(compiler, &supplied, settings, layout, &mut contents)?);
        }
        let libraries = supplied.called_for(&inputs);
        contents.archives.extend(supplied.archives(compiler, &libraries)?);
        if !libraries.is_empty() && !contents.packages.contains(&supplied.package) {
            contents.packages.push(supplied.package);
        }
        inputs.retain(|file| file.is_file() && !file.starts_with(&supplied.folder));
        Ok((contents, sha256(&inputs)?))
    }

    /// Gives the files that were read.
    fn add_scheme(
        &self,
        compiler: &Compiler,
        supplied: &Supplied,
        settings: &Manifest,
        layout: &Layout,
        contents: &mut Contents,
    ) -> Result<Vec<PathBuf>> {
        let flags = Flags { list: Vec::new(), folder: Some(self.root.clone()) };
        let flags = layout.include.iter().fold(flags, |flags, folder| flags.including(folder));
        let flags = flags.with(&settings.flags).including(&supplied.folder);
        let flags = if self.is_bundled() { flags.with(STRICT) } else { flags };
        let in_header = || layout.header.display().to_string();
        let api = Api::read(compiler, &layout.header, settings.namespace.as_deref(), &flags)
            .with_context(in_header)?;
        let name = scheme_name(settings.scheme.as_deref(), api.name.as_deref(), &layout.folder)?;
        ensure!(
            !contents.schemes.iter().any(|other| same_name(&other.name, &name)),
            "two variants are {name}: give each its own `scheme` in {}",
            manifest::FILE
        );

        let mut objects: Vec<Object> = Vec::new();
        for object in compiler.compile_all(&layout.sources, &flags)? {
            // A test program may lie beside the code.
            let is_program = Symbols::of([&object])?.defined.contains("main");
            if is_program && layout.sources.len() > 1 {
                eprintln!("note: {} has a main function, and is left out", name_of(&object.source));
            } else {
                objects.push(object);
            }
        }
        let mut inputs = Vec::from_iter(objects.iter().flat_map(|object| object.inputs.clone()));
        inputs.push(layout.header.clone());
        let symbol = contents::api_symbol(contents.schemes.len());
        let defined = Symbols::of(&objects)?;
        objects.push(api.adapter(compiler, &symbol, &defined).with_context(in_header)?);
        let sealed = symbols::seal(compiler, &objects, &symbol)?;
        contents.archives.push(compiler.archive(&name, [&sealed])?);
        let flags = settings.flags[self.flags().len()..].to_vec();
        let shared = supplied.called_for(&inputs);
        contents.schemes.push(Entry { name, kind: api.kind, shared, flags });
        Ok(inputs)
    }
}

fn sha3_state(layout: &Layout) -> Result<Sha3State> {
    let is_pqclean = String::from_utf8_lossy(&fs::read(&layout.header)?).contains("PQCLEAN_");
    Ok(if is_pqclean { Sha3State::Heap } else { Sha3State::InPlace })
}

/// The path outranks the header, because pqm4's ML-KEM still calls itself Kyber there.
fn scheme_name(set: Option<&str>, in_header: Option<&str>, folder: &Path) -> Result<String> {
    let standard = |name: &str| Scheme::ALL.into_iter().find(|it| same_name(it.name(), name));
    let [own, parent, family] =
        [0, 1, 2].map(|up| folder.ancestors().nth(up).map(name_of).unwrap_or_default());
    let names_scheme =
        standard(&parent).is_some() || ["crypto_kem", "crypto_sign"].contains(&&*family);
    let is_news = in_header.is_none_or(|name| !same_name(name, &parent));
    let in_path = Some(&*parent).filter(|_| names_scheme && is_news);
    let given = set.or(in_path).or(in_header).unwrap_or(&own);
    if let (None, Some(name), Some(other)) = (set, in_path, in_header) {
        eprintln!(
            "note: the path names the scheme {name}, and the header {other}: the path is used"
        );
    }
    // It becomes a cell of each row, and one word of the `#` lines.
    let words = given.split(|c: char| !c.is_ascii_alphanumeric() && !"+_.".contains(c));
    let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    ensure!(
        name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.len() <= 64,
        "'{given}' cannot name a scheme: set `scheme` in {} to at most 64 ASCII letters, digits \
         and dashes",
        manifest::FILE
    );
    Ok(standard(&name).map_or(name, |scheme| scheme.to_string()))
}

/// Of the files' own hashes in sorted order, so that it does not depend on where they lie.
fn sha256(files: &[PathBuf]) -> Result<String> {
    let each = files.iter().map(|file| Ok(Sha256::digest(fs::read(file)?)));
    let each = each.collect::<Result<BTreeSet<_>>>()?;
    Ok(format!("{:x}", each.iter().fold(Sha256::new(), Digest::chain_update).finalize()))
}
