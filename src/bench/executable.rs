//! The code under test, linked with the C library and with nothing else.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::board::{self, Board, RAM_START};
use super::compiled::{CompiledCode, CompiledScheme, api_symbol};
use super::compiler::{Compiler, GccFlags, Optimisation, STRICT};
use super::elf::Elf;
use super::folder::Implementation;
use super::functions::Functions;
use super::hash_code::HashCode;
use super::link_map::{IN_FLASH, IN_RAM, LinkMap};
use super::source_lines::{self, SourceFrame};
use super::suite::scheme::{Api, Counts, Kind};
use super::{baselines, tools};
use crate::cortex::Core;
use crate::parallel;

/// RAM that a flashable image's harness takes, which the model leaves unused so that the same
/// code fits both.
const HARNESS_RAM_BYTES: u32 = 9 * 1024;
const LEAST_STACK_BYTES: u32 = 1024;

/// Everything that decides the code.
#[derive(Clone, Copy)]
pub(crate) struct Recipe<'a> {
    pub implementation: &'a Implementation,
    pub board: &'static Board,
    pub optimisation: Optimisation,
    /// The length of a signed message, if it is not the usual one.
    pub message_bytes: Option<u32>,
    pub with_baselines: bool,
}

pub(crate) struct Executable {
    board: &'static Board,
    pub(super) compiler: Compiler,
    pub(super) code: CompiledCode,
    /// The objects and archives, in the order in which they are linked.
    pub(super) inputs: Vec<PathBuf>,
    pub(super) elf: Elf,
    pub(super) map: LinkMap,
    pub(super) functions: Functions,
    pub(super) hash_code: HashCode,
    /// For each scheme.
    pub(super) apis: Vec<Api>,
    /// The stack ends where the static data starts.
    pub(super) stack: Range<u32>,
    pub(super) statics: Range<u32>,
    pub(super) elf_path: PathBuf,
    system_libraries: Vec<PathBuf>,
}

/// A scheme's code and constants, in bytes. Neither figure counts the C library.
pub(crate) struct FlashSize<'a> {
    pub scheme: &'a str,
    /// Without hashes, even where the folder brings its own.
    pub own: u32,
    /// With its hashes, and any other library that schemes share.
    pub with_shared: u32,
    /// What the second figure adds.
    pub shared: Vec<&'static str>,
}

impl Executable {
    pub fn build(recipe: Recipe) -> Result<Self> {
        let compiler = Compiler::new(Some(recipe.board), recipe.optimisation)?;
        let compiled = recipe.implementation.compile(&compiler, recipe.message_bytes);
        let mut code = compiled.map_err(|error| needs_another_core(recipe).unwrap_or(error))?;
        if recipe.with_baselines {
            baselines::add(&compiler, &mut code)?;
        }
        Self::link(recipe.board, compiler, code)
    }

    fn link(board: &'static Board, compiler: Compiler, code: CompiledCode) -> Result<Self> {
        let firmware = &compiler.firmware;
        let heap = format!("-DHEAP_KIB={}", code.heap_kib);
        let flags = GccFlags::default().with(STRICT).with(["-O2", &heap]);
        let mut sources = Vec::from(["runtime/runtime.c", "runtime/random.c"].map(String::from));
        sources.extend(board.sources.iter().map(|file| format!("boards/{}/{file}", board.name)));
        let sources = Vec::from_iter(sources.iter().map(|file| firmware.join(file)));
        let runtime = compiler.compile_all(&sources, &flags)?;
        let services = compiler.compile(&firmware.join("runtime/emulated.s"), &flags)?;
        let system_libraries =
            parallel::map(["c", "m", "gcc", "nosys"], |name| compiler.system_library(name))
                .collect::<Result<Vec<_>>>()?;
        let mut inputs = Vec::from_iter(runtime.into_iter().map(|object| object.path));
        inputs.extend(code.schemes.iter().map(|scheme| scheme.archive.clone()));
        inputs.extend(code.libraries.iter().map(|library| library.archive.clone()));
        inputs.extend(system_libraries.iter().cloned());

        // The static data starts where the board's RAM would end, so that one link is enough: the
        // stack then gets what the data leaves of that much RAM, below it.
        let statics_start = RAM_START + board.ram_bytes;
        let script = compiler.write("model.ld", &linker_script(board, statics_start))?;
        let (elf_path, map_path) = (script.with_extension("elf"), script.with_extension("map"));
        let tables = Vec::from_iter((0..code.schemes.len()).map(api_symbol));
        let mut ld = tools::gnu("ld");
        ld.args(["--gc-sections", "--nmagic", "--entry=pqstat_return", "-u", "pqstat_pool"]);
        ld.args(tables.iter().flat_map(|table| ["-u", table]));
        ld.arg("-T").arg(&script).arg("-Map").arg(&map_path).arg("-o").arg(&elf_path);
        ld.arg(services.path).arg("--start-group").args(&inputs).arg("--end-group");
        tools::run(&mut ld).context(
            "the code does not link. If a file elsewhere defines what it lacks, add that to \
             `sources` in pqstat.toml",
        )?;
        let elf = Elf::parse(fs::read(&elf_path)?)?;
        let map = LinkMap::parse(&String::from_utf8_lossy(&fs::read(map_path)?));

        let flash = elf.contents(board.flash_start, RAM_START);
        check_flash(board, flash.len() + elf.contents(RAM_START, u32::MAX).len())?;
        let statics = statics_start..elf.address_of("pqstat_statics_end")?;
        let harness = if board.boot.is_some() { HARNESS_RAM_BYTES } else { 0 };
        let stack_bytes = stack_bytes(board, statics.end - statics.start + harness)?;
        let read_table = |name: &String| {
            let offset = elf.address_of(name)?.wrapping_sub(board.flash_start) as usize;
            let (words, _) = flash.get(offset..).unwrap_or_default().as_chunks();
            let words = words.first_chunk().context("a scheme's table is not in flash")?;
            anyhow::Ok(Api::from_table(&words.map(u32::from_le_bytes)))
        };
        let apis = tables.iter().map(read_table).collect::<Result<_>>()?;
        let stack = statics_start - stack_bytes..statics_start;
        let functions = Functions::of(&elf, board.flash_start, flash.len());
        let archives = code.schemes.iter().map(|scheme| &scheme.archive);
        let archives = archives.chain(code.libraries.iter().map(|library| &library.archive));
        let instructions = archives.flat_map(|archive| map.code(archive));
        let hash_code = HashCode::find(&elf_path, &functions, board.flash_start, instructions)?;
        Ok(Self {
            board,
            compiler,
            code,
            inputs,
            elf,
            map,
            functions,
            hash_code,
            apis,
            stack,
            statics,
            elf_path,
            system_libraries,
        })
    }

    pub fn board(&self) -> &'static Board {
        self.board
    }

    /// Whether it was built as a folder of a pqm4 checkout.
    pub fn is_in_pqm4(&self) -> bool {
        self.code.is_in_pqm4
    }

    pub fn elf_bytes(&self) -> &[u8] {
        &self.elf.bytes
    }

    /// Each scheme's name and kind.
    pub fn schemes(&self) -> Vec<(&str, Kind)> {
        self.code.kinds()
    }

    /// The length of the messages that it signs, if it signs any.
    pub fn message_bytes(&self) -> Option<u32> {
        let mut schemes = self.code.schemes.iter().zip(&self.apis);
        schemes.find(|(scheme, _)| scheme.kind == Kind::Signature).map(|(_, api)| api.input.bytes)
    }

    /// For each of its schemes, the counts of the scheme of that name in `other`, or else none.
    pub fn counts_like(&self, other: &Self, counts: &[Counts]) -> Vec<Counts> {
        let theirs = other.schemes();
        let like = |scheme| theirs.iter().position(|&other| other == scheme).map(|at| counts[at]);
        let none = Counts { runs: [0; 3], keys: 0 };
        self.schemes().into_iter().map(|scheme| like(scheme).unwrap_or(none)).collect()
    }

    /// What gcc warned of, and what the user should know of how the folder was read.
    pub fn messages(&self) -> Vec<String> {
        self.code.messages(&self.compiler)
    }

    pub fn flash_sizes(&self) -> Vec<FlashSize<'_>> {
        let in_flash = |archive: &Path| self.map.bytes(archive, &IN_FLASH);
        let sizes =
            self.code.schemes.iter().map(|CompiledScheme { name, archive, shared, .. }| {
                let sections = self.map.addresses(archive, &IN_FLASH);
                let own_hashes: u32 = sections.map(|section| self.hash_code.bytes(section)).sum();
                let libraries = self.code.libraries.iter().filter(|it| shared.contains(&it.name));
                let in_libraries: u32 = libraries.map(|it| in_flash(&it.archive)).sum();
                FlashSize {
                    scheme: name,
                    own: in_flash(archive).saturating_sub(own_hashes),
                    with_shared: in_flash(archive) + in_libraries,
                    shared: (shared.iter().copied())
                        .chain((own_hashes > 0).then_some("its own hashes"))
                        .collect(),
                }
            });
        sizes.collect()
    }

    pub(super) fn static_ram(&self, scheme: &CompiledScheme) -> u32 {
        self.map.bytes(&scheme.archive, &IN_RAM)
    }

    /// A warning for the files of a scheme's assembly none of whose entry points `is_reached`.
    pub(super) fn unused_assembly(
        &self,
        index: usize,
        is_reached: impl Fn(u32) -> bool,
    ) -> Option<String> {
        let scheme = &self.code.schemes[index];
        let is_used = |name: &String| {
            let mut addresses = self.elf.addresses_of(name);
            addresses.any(|at| self.map.has_code_at(&scheme.archive, at) && is_reached(at))
        };
        let unused = scheme.assembly.iter().filter(|file| !file.entries.iter().any(is_used));
        let names = Vec::from_iter(unused.map(|file| &*file.name)).join(", ");
        (!names.is_empty()).then(|| {
            format!(
                "{}: the assembly in {names} was compiled and never runs. If a macro selects it, \
                 add that -D to `flags` in pqstat.toml",
                scheme.name
            )
        })
    }

    /// The runtime's code, as address ranges, each with the name of the library that it is from.
    pub(super) fn runtime_code(&self) -> Vec<(&'static str, Range<u32>)> {
        let own = self.inputs.iter().filter(|input| input.extension().is_some_and(|it| it == "o"));
        let system = self.system_libraries.iter().map(|library| {
            (if library.ends_with("libgcc.a") { "libgcc" } else { "newlib" }, library)
        });
        let files = own.map(|object| ("pqstat", object)).chain(system);
        files
            .flat_map(|(from, file)| self.map.code(file).map(move |code| (from, code.clone())))
            .collect()
    }

    /// Whether an address is in the C library or the compiler's.
    pub(super) fn is_in_system_library(&self, address: u32) -> bool {
        self.system_libraries.iter().any(|library| self.map.has_code_at(library, address))
    }

    /// The function and source line at an address: `poly_add (poly.c:12)`. Inlined code names
    /// the function that it was inlined into as well.
    pub(super) fn describe(&self, address: u32) -> String {
        let found = source_lines::frames_at(&self.elf_path, [address]).unwrap_or_default();
        let address = format!("{address:#010x}");
        let frames = found.values().flatten().map(|SourceFrame { function, line }| {
            let function = function.as_ref().unwrap_or(&address);
            line.as_ref()
                .map_or(function.clone(), |(file, line)| format!("{function} ({file}:{line})"))
        });
        let frames = Vec::from_iter(frames).join(", inlined in ");
        if frames.is_empty() { address } else { frames }
    }
}

/// A one-line error in place of the compiler's, if the code compiles for the Cortex-M4 instead.
fn needs_another_core(recipe: Recipe) -> Option<anyhow::Error> {
    if recipe.board.core != Core::M0Plus {
        return None;
    }
    let compiler = Compiler::new(Some(&board::M4), recipe.optimisation).ok()?;
    recipe.implementation.compile(&compiler, recipe.message_bytes).ok()?;
    Some(anyhow!(
        "this code compiles for the Cortex-M4, and not for the Cortex-M0+ of the Pico: pass \
         --board m4 or --board pico2"
    ))
}

fn linker_script(board: &Board, statics_start: u32) -> String {
    format!(
        "SECTIONS {{
            .text {} : {{ *(.text .text*) }}
            .rodata : {{ *(.rodata .rodata*) }}
            .ARM.extab : {{ *(.ARM.extab*) }}
            .ARM.exidx : {{ __exidx_start = .; *(.ARM.exidx*) __exidx_end = .; }}
            . = {statics_start};
            .data : {{ *(.data .data*) }}
            .bss (NOLOAD) : {{ *(.bss .bss*) *(COMMON) . = ALIGN(8); pqstat_statics_end = .; }}
        }}\n",
        board.flash_start
    )
}

pub(super) fn check_flash(board: &Board, bytes: usize) -> Result<()> {
    ensure!(
        bytes <= board.flash_bytes as usize,
        "the code does not fit: it needs {bytes} bytes of flash, and the {} has {}",
        board.name,
        board.flash_bytes
    );
    Ok(())
}

/// What is left for the stack of the code under test, once `taken` bytes of RAM are set aside.
pub(super) fn stack_bytes(board: &Board, taken: u32) -> Result<u32> {
    let taken = taken.next_multiple_of(256);
    ensure!(
        taken + LEAST_STACK_BYTES <= board.ram_bytes,
        "the code does not fit: its keys, static data and heap need {taken} bytes of RAM, and the \
         {} has {} for those and the stack",
        board.name,
        board.ram_bytes
    );
    Ok(board.ram_bytes - taken)
}
