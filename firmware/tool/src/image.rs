//! Builds the image and lays it out as it lies in flash.

use anyhow::{Context, Result};
use object::read::elf::{ElfFile32, ProgramHeader};
use object::{LittleEndian, Object, ObjectSymbol, SymbolKind};
use plan::Plan;

use crate::board::Board;
use crate::compiler::Compiler;
use crate::contents::Entry;
use crate::implementation::Implementation;
use crate::link::{Linked, link};
use crate::{baselines, harness, in_firmware};

pub const FLASH_START: u32 = 0x1000_0000;

/// How the C is optimised.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Optimisation {
    /// -O3
    #[value(name = "3")]
    Speed,
    /// -Os
    #[value(name = "s")]
    Size,
}

#[derive(Clone)]
pub struct Image {
    /// The bytes from [`FLASH_START`] on.
    pub flash: Vec<u8>,
    /// The linker's account of what went where.
    pub map: String,
    elf: Vec<u8>,
    pub(crate) board: Board,
    pub(crate) schemes: Vec<Entry>,
    /// What the code under test may use.
    pub(crate) stack_bytes: u32,
}

impl Image {
    /// Compiles the default image: PQClean and the baselines, for the Pico. Its plan is empty.
    pub fn build(optimisation: Optimisation) -> Result<Self> {
        Self::assemble(
            &Implementation::at(&in_firmware("implementations/pqclean"))?,
            None,
            optimisation,
        )
    }

    /// Compiles an image of one implementation, whose log has labels, cycles and sizes.
    pub fn of(
        implementation: &Implementation,
        board: Board,
        optimisation: Optimisation,
    ) -> Result<Self> {
        Self::assemble(implementation, Some(board), optimisation)
    }

    fn assemble(
        implementation: &Implementation,
        chosen: Option<Board>,
        optimisation: Optimisation,
    ) -> Result<Self> {
        let board = chosen.unwrap_or_default();
        let flag = match optimisation {
            Optimisation::Speed => "-O3",
            Optimisation::Size => "-Os",
        };
        let compiler = Compiler::new(board.facts(), flag)?;
        let (mut contents, sha256) = implementation.compile(&compiler)?;
        if chosen.is_none() {
            baselines::add(&compiler, &mut contents)?;
        }
        let build = [&[compiler.describe()?], implementation.flags()].concat().join(" ");
        let packages = contents.packages.iter().map(|it| format!("{} {}", it.name, it.version));
        let packages = Vec::from_iter(packages).join(", ");
        contents.notes.push(format!("build: {build}"));
        contents.notes.extend((!packages.is_empty()).then(|| format!("sources: {packages}")));
        if chosen.is_some() {
            contents.is_detailed = true;
            contents.notes.extend([
                format!("sources_sha256: {sha256}"),
                format!("implementation: {}", implementation.name()),
                format!("board: {}", board.facts().name),
            ]);
        }
        let harness = harness::build(board.facts())?;
        let Linked { elf, map, stack_bytes } =
            link(&compiler, &harness, &contents, implementation.heap_kib())?;
        let schemes = contents.schemes;
        Ok(Self { flash: flash_contents(&elf)?, map, elf, board, schemes, stack_bytes })
    }

    pub fn with_plan(&self, plan: &Plan) -> Result<Self> {
        self.patched("PLAN", bytemuck::bytes_of(plan))
    }

    /// A copy in which a symbol starts with other bytes.
    pub fn patched(&self, symbol: &str, bytes: &[u8]) -> Result<Self> {
        let mut image = self.clone();
        let start = self.address_of(symbol)?.wrapping_sub(FLASH_START) as usize;
        let place = image.flash.get_mut(start..start + bytes.len());
        place.with_context(|| format!("{symbol} is not in flash"))?.copy_from_slice(bytes);
        Ok(image)
    }

    pub fn address_of(&self, symbol: &str) -> Result<u32> {
        address_in(&self.elf, symbol)
    }

    /// The function that holds an address, or else the address.
    pub fn describe(&self, address: u32) -> String {
        let function = || {
            let elf = ElfFile32::<LittleEndian>::parse(&*self.elf).ok()?;
            // Assembly often gives its functions neither type nor size.
            let code = elf.symbols().filter(|symbol| {
                symbol.kind() != SymbolKind::Data
                    && symbol.name().is_ok_and(|name| !name.is_empty() && !name.starts_with('$'))
                    && (FLASH_START.into()..=address.into()).contains(&(symbol.address() & !1))
            });
            let nearest = code.max_by_key(|symbol| (symbol.address() & !1, symbol.size()))?;
            let is_in_flash = ((address - FLASH_START) as usize) < self.flash.len();
            Some(nearest.name().ok()?.to_owned()).filter(|_| is_in_flash)
        };
        function().unwrap_or_else(|| format!("{address:#010x}"))
    }
}

pub(crate) fn address_in(elf: &[u8], symbol: &str) -> Result<u32> {
    let elf = ElfFile32::<LittleEndian>::parse(elf)?;
    let found = elf.symbol_by_name(symbol).with_context(|| format!("no symbol {symbol}"))?;
    // A function's lowest bit only marks it as Thumb code.
    Ok(u32::try_from(found.address())? & !1)
}

pub(crate) fn flash_contents(elf: &[u8]) -> Result<Vec<u8>> {
    let mut flash = Vec::new();
    for segment in ElfFile32::<LittleEndian>::parse(elf)?.elf_program_headers() {
        let bytes = segment.data(LittleEndian, elf).ok().context("the ELF file is cut short")?;
        if segment.p_type(LittleEndian) == object::elf::PT_LOAD && !bytes.is_empty() {
            let start = segment.p_paddr(LittleEndian).checked_sub(FLASH_START);
            let start = start.context("a segment lies outside flash")? as usize;
            flash.resize(flash.len().max(start + bytes.len()), 0);
            flash[start..][..bytes.len()].copy_from_slice(bytes);
        }
    }
    Ok(flash)
}
