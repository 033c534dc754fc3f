//! Reads a linked ELF file.

use anyhow::{Context, Result};
use object::elf::PT_LOAD;
use object::read::elf::{ElfFile32, ProgramHeader};
use object::{LittleEndian, Object, ObjectSymbol, SymbolKind};

pub(super) struct Elf {
    pub bytes: Vec<u8>,
    pub symbols: Vec<ElfSymbol>,
    /// Each load address, with the bytes there.
    segments: Vec<(u32, Vec<u8>)>,
}

pub(super) struct ElfSymbol {
    /// Demangled, where it is a Rust name.
    pub name: String,
    /// That of a function has no Thumb bit.
    pub address: u32,
    pub size: u32,
    pub is_function: bool,
}

impl Elf {
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let file = ElfFile32::<LittleEndian>::parse(&*bytes)?;
        let symbols = file.symbols().filter(|symbol| !symbol.is_undefined());
        let symbols = symbols.filter_map(|symbol| {
            Some(ElfSymbol {
                name: format!("{:#}", rustc_demangle::demangle(symbol.name().ok()?)),
                address: symbol.address() as u32 & !1,
                size: symbol.size() as u32,
                is_function: symbol.kind() == SymbolKind::Text,
            })
        });
        let mut segments = Vec::new();
        for segment in file.elf_program_headers() {
            let data = segment.data(LittleEndian, &*bytes).ok().context("the ELF is cut short")?;
            if segment.p_type(LittleEndian) == PT_LOAD && !data.is_empty() {
                segments.push((segment.p_paddr(LittleEndian), data.to_vec()));
            }
        }
        Ok(Self { symbols: symbols.collect(), segments, bytes })
    }

    /// Schemes may use one name for different things.
    pub fn addresses_of(&self, name: &str) -> impl Iterator<Item = u32> {
        self.symbols.iter().filter(move |symbol| symbol.name == name).map(|symbol| symbol.address)
    }

    pub fn address_of(&self, name: &str) -> Result<u32> {
        self.addresses_of(name).next().with_context(|| format!("the ELF has no symbol {name}"))
    }

    /// What is loaded from the address `start` on, and before `end`. Gaps are zero.
    pub fn contents(&self, start: u32, end: u32) -> Vec<u8> {
        let mut contents = Vec::new();
        for (address, bytes) in self.segments.iter().filter(|(at, _)| (start..end).contains(at)) {
            let offset = (address - start) as usize;
            contents.resize(contents.len().max(offset + bytes.len()), 0);
            contents[offset..][..bytes.len()].copy_from_slice(bytes);
        }
        contents
    }
}
