//! Joins a scheme's objects into one that shows the image a single symbol.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use object::elf::SHF_ALLOC;
use object::read::elf::{ElfFile32, SectionHeader};
use object::{LittleEndian, Object as _, ObjectSection, ObjectSymbol};

use crate::compiler::{self, Compiler, Object};

/// The linker script places these. Any other would be left unset, or never run.
const SECTIONS: [&str; 5] = [".text", ".rodata", ".data", ".bss", ".ARM."];

const RANDOMBYTES: [&str; 2] = ["randombytes", "PQCLEAN_randombytes"];

#[derive(Default)]
pub struct Symbols {
    pub defined: BTreeSet<String>,
    pub needed: BTreeSet<String>,
}

impl Symbols {
    pub fn of<'a>(objects: impl IntoIterator<Item = &'a Object>) -> Result<Self> {
        let mut symbols = Self::default();
        for object in objects {
            let (bytes, source) = (fs::read(&object.path)?, object.source.display());
            let elf = ElfFile32::<LittleEndian>::parse(&*bytes)
                .with_context(|| format!("{source} gave no object: is it a .c, .s or .S file?"))?;
            for section in elf.sections().filter(|section| section.size() > 0) {
                let name = section.name()?;
                ensure!(!name.starts_with(".gnu.lto"), "take -flto out of the flags");
                let is_loaded =
                    section.elf_section_header().sh_flags(LittleEndian) & SHF_ALLOC != 0;
                ensure!(
                    !is_loaded || SECTIONS.iter().any(|known| name.starts_with(known)),
                    "{source} has the section {name}, which the image does not set up: use \
                     .text, .rodata, .data or .bss"
                );
            }
            for symbol in elf.symbols().filter(ObjectSymbol::is_global) {
                let set =
                    if symbol.is_undefined() { &mut symbols.needed } else { &mut symbols.defined };
                set.insert(symbol.name()?.into());
            }
        }
        Ok(symbols)
    }
}

/// Schemes can then share names with each other and with the harness. Their calls of
/// `randombytes` go to the harness, even where they define one.
pub fn seal(compiler: &Compiler, objects: &[Object], symbol: &str) -> Result<PathBuf> {
    let sealed = compiler.fresh("scheme.o")?;
    let Symbols { defined, .. } = Symbols::of(objects)?;
    let wrapped = defined.iter().filter_map(|name| name.strip_prefix("__wrap_"));
    let mut ld = compiler::tool("ld");
    ld.args(["-r", "--unique=.text*", "--unique=.rodata*", "--unique=.data*", "--unique=.bss*"]);
    ld.args(wrapped.chain(RANDOMBYTES).map(|name| format!("--wrap={name}")));
    ld.arg("-o").arg(&sealed).args(objects.iter().map(|object| &object.path));
    compiler::run(&mut ld)
        .context("the files do not link. If two define one thing, `exclude` one in pqstat.toml")?;

    for name in RANDOMBYTES {
        let prototypes = objects.iter().flat_map(|object| object.prototypes.lines());
        let call = format!(" {name} (");
        let mut parameters = prototypes.filter_map(|line| Some(line.split_once(&call)?.1));
        let is_wide = parameters.any(|list| list.contains("long long") || list.contains("int64_t"));
        let ours = if is_wide { "pqstat_randombytes_64" } else { "pqstat_randombytes" };
        let rename = format!("--redefine-sym=__wrap_{name}={ours}");
        compiler::run(compiler::tool("objcopy").arg(rename).arg(&sealed))?;
    }
    let kept = [symbol, "pqstat_arena"].map(|name| format!("--keep-global-symbol={name}"));
    compiler::run(compiler::tool("objcopy").args(kept).arg(&sealed))?;
    Ok(sealed)
}
