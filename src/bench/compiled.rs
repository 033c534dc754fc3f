//! Code that is compiled, and not yet linked.

use std::path::PathBuf;

use anyhow::Result;

use super::compiler::Compiler;
use super::folder::Allowance;
use super::packages::Package;
use super::suite::scheme::Kind;

/// The length of a signed message, where a log does not state another.
pub(super) const MESSAGE_BYTES: u32 = 32;

/// The heap, unless a manifest sets it.
pub(super) const HEAP_KIB: u32 = 48;

#[derive(Default)]
pub(super) struct CompiledCode {
    pub schemes: Vec<CompiledScheme>,
    /// Hashes and other code that schemes share.
    pub libraries: Vec<SharedLibrary>,
    pub packages: Vec<Package>,
    pub heap_kib: u32,
    /// The log's label `implementation`.
    pub label: String,
    /// The flags that all schemes have, beyond the board's.
    pub flags: Vec<String>,
    /// Its name and version, where some of the code is Rust.
    pub rustc: Option<String>,
    /// The manifest, the sources, and what they include.
    pub inputs: Vec<PathBuf>,
    pub sources_sha256: String,
    pub is_in_pqm4: bool,
    /// What the user should know of how the folder was read.
    pub notes: Vec<String>,
    /// Reasons to doubt that the intended code is timed. They go into the log too.
    pub cautions: Vec<String>,
}

impl CompiledCode {
    /// Each scheme's name and kind.
    pub fn kinds(&self) -> Vec<(&str, Kind)> {
        self.schemes.iter().map(|scheme| (&*scheme.name, scheme.kind)).collect()
    }

    /// The compilers and their flags, for a log's `build` line.
    pub fn describe_build(&self, compiler: &Compiler) -> Result<String> {
        let gcc = [&[compiler.describe()?], &self.flags[..]].concat().join(" ");
        Ok(self.rustc.as_ref().map_or(gcc.clone(), |rustc| format!("{rustc}, {gcc}")))
    }

    /// The compiler's warnings, then the notes and cautions.
    pub fn messages(&self, compiler: &Compiler) -> Vec<String> {
        let notes = self.notes.iter().map(|note| format!("note: {note}"));
        let cautions = self.cautions.iter().map(|caution| format!("warning: {caution}"));
        compiler.take_warnings().into_iter().chain(notes).chain(cautions).collect()
    }
}

pub(super) struct CompiledScheme {
    pub name: String,
    pub kind: Kind,
    pub archive: PathBuf,
    /// The names of the libraries that it uses.
    pub shared: Vec<&'static str>,
    /// Flags that only this scheme has.
    pub flags: Vec<String>,
    /// The sizes of its keys and messages, where its buffers do not show them.
    pub sizes: Option<&'static str>,
    pub assembly: Vec<AssemblyFile>,
    /// Where its manifest lets it depend on a secret.
    pub public: Vec<Allowance>,
}

pub(super) struct SharedLibrary {
    pub name: &'static str,
    pub archive: PathBuf,
}

/// A source file of assembly that holds instructions.
pub(super) struct AssemblyFile {
    pub name: String,
    /// Its global symbols.
    pub entries: Vec<String>,
}

/// The symbol of runtime/api_table.h's table, for the scheme at this index in the list.
pub(super) fn api_symbol(index: usize) -> String {
    format!("pqstat_api_{index}")
}
