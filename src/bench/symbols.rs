//! What object files define and need.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use object::elf::SHF_ALLOC;
use object::read::archive::ArchiveFile;
use object::{Architecture, Object, ObjectSection, ObjectSymbol, SectionFlags};

use super::compiler::ObjectFile;

/// The linker script places these. Any other would be left unset, or never run.
const SECTIONS: [&str; 5] = [".text", ".rodata", ".data", ".bss", ".ARM."];

#[derive(Default)]
pub(super) struct Symbols {
    pub defined: BTreeSet<String>,
    pub needed: BTreeSet<String>,
    /// Whether there is any Thumb code, which the assembler marks with the symbol `$t`.
    pub has_instructions: bool,
    /// Whether any was compiled with `-flto`.
    pub has_lto: bool,
}

impl Symbols {
    pub fn of<'a>(objects: impl IntoIterator<Item = &'a ObjectFile>) -> Result<Self> {
        let mut symbols = Self::default();
        for ObjectFile { path, source, .. } in objects {
            let bytes = fs::read(path).with_context(|| no_object(source))?;
            match ArchiveFile::parse(&*bytes) {
                Ok(archive) => archive.members().try_for_each(|member| {
                    let member = member.and_then(|member| member.data(&*bytes));
                    // The copy is aligned, as the parser requires.
                    symbols.add(&Vec::from(member.with_context(|| no_object(source))?), source)
                })?,
                Err(_) => symbols.add(&bytes, source)?,
            }
        }
        symbols.needed.retain(|name| !symbols.defined.contains(name));
        Ok(symbols)
    }

    fn add(&mut self, bytes: &[u8], source: &Path) -> Result<()> {
        let elf = object::File::parse(bytes).with_context(|| no_object(source))?;
        // A host's linker has a script of its own, which places every section.
        let is_for_a_board = elf.architecture() == Architecture::Arm;
        for section in elf.sections().filter(|section| section.size() > 0) {
            let name = section.name()?;
            self.has_lto |= name.starts_with(".gnu.lto");
            let is_loaded = matches!(section.flags(), SectionFlags::Elf { sh_flags } if sh_flags & u64::from(SHF_ALLOC) != 0);
            ensure!(
                !is_for_a_board
                    || !is_loaded
                    || SECTIONS.iter().any(|known| name.starts_with(known)),
                "{} has the section {name}, which the image does not set up: use .text, .rodata, \
                 .data or .bss",
                source.display()
            );
        }
        for symbol in elf.symbols() {
            let name = symbol.name()?;
            self.has_instructions |= name == "$t" || name.starts_with("$t.");
            if symbol.is_global() {
                let set = if symbol.is_undefined() { &mut self.needed } else { &mut self.defined };
                set.insert(name.into());
            }
        }
        Ok(())
    }
}

fn no_object(source: &Path) -> String {
    format!(
        "{} gives no ELF object: a source is a .c, .s or .S file, or a .o or .a file that was \
         compiled for this board",
        source.display()
    )
}
