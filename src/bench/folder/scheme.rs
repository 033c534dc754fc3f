//! Compiles one scheme of an implementation.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use regex::Regex;

use super::api::NistApi;
use super::build_files::{self, UnreadFile};
use super::hashes::HashSource;
use super::layout::{SourceFiles, name_of};
use super::manifest::{self, Manifest};
use super::seal::seal;
use crate::bench::compiled::{AssemblyFile, CompiledCode, CompiledScheme, api_symbol};
use crate::bench::compiler::{Compiler, GccFlags, ObjectFile, has_extension, text_of};
use crate::bench::names::{same_name, standard_spelling};
use crate::bench::symbols::Symbols;
use crate::parallel;

/// What the schemes of one implementation are compiled with, and into.
pub(super) struct SchemeCompiler<'a> {
    pub compiler: &'a Compiler,
    pub hashes: HashSource,
    /// They come before a scheme's own.
    pub flags: GccFlags,
    pub message_bytes: u32,
    pub is_bundled: bool,
    pub code: CompiledCode,
}

impl SchemeCompiler<'_> {
    pub fn add(&mut self, settings: &Manifest, files: &SourceFiles) -> Result<()> {
        let compiler = self.compiler;
        let configured = self.configured_flags(settings, &files.folder)?;
        let flags = files.include.iter().fold(self.flags.clone(), |all, it| all.including(it));
        let mut flags = flags.with(&configured).with(&settings.flags);
        if let HashSource::Supplied(supplied) = &self.hashes {
            flags = flags.including(&supplied.folder);
        }
        let in_header = || files.header.display().to_string();
        let api = NistApi::read(compiler, &files.header, settings.namespace.as_deref(), &flags)
            .with_context(in_header)?;
        let name = self.name(settings.scheme.as_deref(), api.name.as_deref(), &files.folder)?;

        let mut objects = self.compile_all_but_programs(&files.sources, &flags)?;
        let mut inputs = Vec::from_iter(objects.iter().flat_map(|object| object.inputs.clone()));
        inputs.push(files.header.clone());
        let assembly = self.assembly(&objects)?;
        if settings.flags.is_empty() && !self.is_bundled {
            self.name_unread_build_file(&files.folder, &inputs)?;
        }
        let shared = self.hashes.serve(compiler, &objects, &flags, &mut self.code)?;
        let table = api_symbol(self.code.schemes.len());
        let adapter = api.adapter(compiler, &table, self.message_bytes, &Symbols::of(&objects)?);
        objects.push(adapter.with_context(in_header)?);
        self.code.schemes.push(CompiledScheme {
            name,
            kind: api.kind,
            archive: compiler.archive([&seal(compiler, &objects, &flags, &table)?])?,
            shared,
            flags: [&configured, &settings.flags[self.code.flags.len()..]].concat(),
            sizes: None,
            assembly,
            public: settings.public.clone(),
        });
        self.code.inputs.extend(inputs);
        Ok(())
    }

    /// A `config.mk` that cannot be read stops the build, unless the manifest gives the flags.
    fn configured_flags(&self, settings: &Manifest, folder: &Path) -> Result<Vec<String>> {
        let mut files = vec![folder.join("config.mk")];
        if let HashSource::Checkout(checkout) = &self.hashes {
            files.extend(checkout.platform_config(folder));
        }
        let mut flags = Vec::new();
        for file in files {
            match build_files::config_flags(&file) {
                Err(_) if !settings.flags.is_empty() => {}
                found => flags.extend(found?),
            }
        }
        Ok(flags)
    }

    fn name_unread_build_file(&mut self, folder: &Path, inputs: &[PathBuf]) -> Result<()> {
        let Some(UnreadFile { name, macros }) = build_files::unread(folder, inputs)? else {
            return Ok(());
        };
        let remedy = format!("put any flags that the code needs in `flags` of {}", manifest::FILE);
        let (list, message) = if macros.is_empty() {
            (&mut self.code.notes, format!("{name} is not read: {remedy}"))
        } else {
            let macros = Vec::from_iter(macros).join(", ");
            let risk = format!("it defines {macros}, so other code may be timed than it builds");
            (&mut self.code.cautions, format!("{name} is not read, and {risk}: {remedy}"))
        };
        if !list.contains(&message) {
            list.push(message);
        }
        Ok(())
    }

    /// A test program may lie beside the code. It is left out, whether or not it compiles.
    fn compile_all_but_programs(
        &mut self,
        sources: &[PathBuf],
        flags: &GccFlags,
    ) -> Result<Vec<ObjectFile>> {
        let compiler = self.compiler;
        let results: Vec<_> = parallel::map(sources, |it| compiler.compile(it, flags)).collect();
        let main = Regex::new(r"(?m)^(?:(?:int|void)\s+)?main\s*\(")?;
        let (mut objects, mut set_aside) = (Vec::new(), Vec::new());
        for (source, result) in sources.iter().zip(results) {
            let is_program = match &result {
                _ if sources.len() == 1 || has_extension(source, &["a"]) => false,
                Ok(object) => Symbols::of([object])?.defined.contains("main"),
                Err(_) => main.is_match(&text_of(source)),
            };
            if is_program {
                let name = name_of(source);
                self.code.notes.push(format!("{name} has a main function, and is left out"));
                set_aside.extend(result.err().map(|error| (source, error)));
            } else {
                objects.push(result?);
            }
        }
        // A file whose `main` is under an #ifdef may be part of the scheme. Its error then matters.
        let needed = Symbols::of(&objects)?.needed;
        let definition = Regex::new(r"(?m)^\w[\w \t*]*?(\w+)\s*\([^;{]*\{")?;
        for (source, error) in set_aside {
            let text = text_of(source);
            if definition.captures_iter(&text).any(|found| needed.contains(&found[1])) {
                return Err(error);
            }
        }
        Ok(objects)
    }

    /// The assembly whose use can be watched. A file that gave no code at all is named at once.
    fn assembly(&mut self, objects: &[ObjectFile]) -> Result<Vec<AssemblyFile>> {
        let mut files = Vec::new();
        for object in objects.iter().filter(|it| has_extension(&it.source, &["s", "S"])) {
            let (name, symbols) = (name_of(&object.source), Symbols::of([object])?);
            let includes_it = |other: &ObjectFile| {
                other.source != object.source && other.inputs.iter().any(|it| it.ends_with(&name))
            };
            if symbols.has_instructions {
                files.push(AssemblyFile { name, entries: symbols.defined.into_iter().collect() });
            } else if symbols.defined.is_empty()
                && text_of(&object.source).contains(".glob")
                && !objects.iter().any(includes_it)
            {
                self.code.cautions.push(format!(
                    "{name} assembles to nothing, so it never runs. If a macro selects it, add \
                     that -D to `flags` in {}",
                    manifest::FILE
                ));
            }
        }
        Ok(files)
    }

    /// The path outranks the header, because pqm4's ML-KEM still calls itself Kyber there.
    fn name(
        &mut self,
        set: Option<&str>,
        in_header: Option<&str>,
        folder: &Path,
    ) -> Result<String> {
        let [own, parent, family] =
            [0, 1, 2].map(|up| folder.ancestors().nth(up).map(name_of).unwrap_or_default());
        let names_scheme = standard_spelling(&parent).is_some()
            || ["crypto_kem", "crypto_sign"].contains(&&*family);
        let differs = in_header.is_none_or(|name| !same_name(name, &parent));
        let in_path = Some(&*parent).filter(|_| names_scheme && differs);
        let given = set.or(in_path).or(in_header).unwrap_or(&own);
        if let (None, Some(name), Some(other)) = (set, in_path, in_header) {
            self.code.notes.push(format!(
                "the path names the scheme {name}, and the header {other}: the path is used"
            ));
        }
        // It becomes a cell of each row, and one word of the `#` lines.
        let words = given.split(|c: char| !c.is_ascii_alphanumeric() && !"+_.".contains(c));
        let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        ensure!(
            name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.len() <= 64,
            "'{given}' cannot name a scheme: set `scheme` in {} to at most 64 ASCII letters, \
             digits and dashes",
            manifest::FILE
        );
        ensure!(
            !self.code.schemes.iter().any(|other| same_name(&other.name, &name)),
            "two variants are {name}: give each its own `scheme` in {}",
            manifest::FILE
        );
        Ok(standard_spelling(&name).map_or(name, String::from))
    }
}
