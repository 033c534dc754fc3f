//! Links the code under test to the harness that runs it on a real board.

mod harness;
mod table;
mod uf2;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

pub(crate) use self::table::Startup;
use super::board::{Board, Boot, RAM_START};
use super::compiled::api_symbol;
use super::compiler::{GccFlags, STRICT};
use super::elf::Elf;
use super::executable::{self, Executable};
use super::log_text::{LogNotes, one_line};
use super::suite::scheme::Counts;
use super::tools;

/// At the top of RAM, above the static data.
const HARNESS_STACK_BYTES: u32 = 8 * 1024;
/// More memory than any image needs, for a first link that only measures its size.
const AMPLE_BYTES: u32 = 0x0800_0000;

pub(crate) struct FlashImage {
    pub elf: Vec<u8>,
    /// The bytes from the start of flash on.
    pub flash: Vec<u8>,
    pub uf2: Vec<u8>,
    /// Reasons to doubt that the intended code will be timed. The log has them too.
    pub cautions: Vec<String>,
}

pub(crate) fn boot_of(board: &Board) -> Result<&Boot> {
    board.boot.as_ref().with_context(|| {
        format!(
            "there is no image for --board {}: use `pqstat emulate`, or time a real one with \
             firmware/portable/pqstat_log.h",
            board.name
        )
    })
}

pub(crate) fn build(
    executable: &Executable,
    counts: &[Counts],
    startup: Startup,
) -> Result<FlashImage> {
    let (compiler, board) = (&executable.compiler, executable.board());
    let boot = boot_of(board)?;
    let harness = harness::build(&compiler.firmware, board)?;

    let notes = LogNotes::of(executable)?;
    let schemes = notes.schemes(executable, counts);
    let unlinked = schemes.iter().map(|&(index, _)| executable.unused_assembly(index, |_| true));
    let cautions = Vec::from_iter(unlinked.flatten());
    let caution_lines = cautions.iter().map(|caution| format!("caution: {}\n", one_line(caution)));
    let head = notes.head.clone() + &String::from_iter(caution_lines);
    let table = compiler.write("table.c", &table::source(&head, &schemes, startup))?;
    let flags = GccFlags::default().with(STRICT).including(&compiler.firmware.join("image"));
    let table = compiler.compile(&table, &flags)?.path;

    let (code, linker) = (with_its_c_library(executable)?, harness::linker()?);
    let sections = compiler.firmware.join("boards").join(board.name).join("sections.x");
    let sections = fs::read_to_string(sections)?;
    let link = |flash_bytes: u32, stack_bytes: u32, ram_bytes: u32| {
        let (flash, loader, top) = (board.flash_start, boot.loader_bytes, RAM_START + stack_bytes);
        let memory = format!(
            "MEMORY {{\n\
             BOOT : ORIGIN = {flash}, LENGTH = {loader}\n\
             FLASH : ORIGIN = {flash} + {loader}, LENGTH = {flash_bytes} - {loader}\n\
             RAM : ORIGIN = {top}, LENGTH = {ram_bytes} - {stack_bytes}\n}}\n\
             pqstat_stack_floor = {RAM_START};\npqstat_stack_top = {top};\n{sections}"
        );
        let memory = compiler.write("memory.x", &memory)?;
        let mut lld = Command::new(&linker);
        lld.current_dir(memory.parent().context("a file has a folder")?);
        lld.args(["-flavor", "gnu", "--gc-sections", "--nmagic", "-Tlink.x", "-o", "image.elf"]);
        lld.args(harness.script_folders.iter().flat_map(|folder| ["-L", folder]));
        // Every scheme is kept and the table comes last, so that no setting moves any code.
        lld.args((0..counts.len()).flat_map(|index| ["-u".into(), api_symbol(index)]));
        tools::run(lld.args([&code, &harness.path, &table])).context("the image does not link")?;
        Elf::parse(fs::read(memory.with_file_name("image.elf"))?)
    };
    let trial = link(AMPLE_BYTES, 0, AMPLE_BYTES)?;
    executable::check_flash(board, trial.contents(board.flash_start, RAM_START).len())?;
    let statics = trial.address_of("__sheap")? - RAM_START;
    let stack_bytes = executable::stack_bytes(board, statics + HARNESS_STACK_BYTES)?;
    let elf = link(board.flash_bytes, stack_bytes, board.ram_bytes)?;
    let flash = elf.contents(board.flash_start, RAM_START);
    Ok(FlashImage { uf2: uf2::encode(board, boot, &flash), flash, elf: elf.bytes, cautions })
}

/// Joins the code under test into one object that exports only what the harness needs. That code
/// then has newlib's `memcpy` and gcc's division, and the harness has its own.
fn with_its_c_library(executable: &Executable) -> Result<PathBuf> {
    let object = executable.compiler.fresh("under-test.o")?;
    let tables = (0..executable.apis.len()).map(api_symbol);
    let shown = Vec::from_iter(tables.chain(["pqstat_pool".into()]));
    let mut ld = tools::gnu("ld");
    ld.args(["-r", "-d", "--gc-sections", "--unique=.text*", "--unique=.rodata*"]);
    ld.args(shown.iter().flat_map(|name| ["-u", name])).arg("-o").arg(&object);
    tools::run(ld.arg("--start-group").args(&executable.inputs).arg("--end-group"))?;
    let kept = shown.iter().map(|name| format!("--keep-global-symbol={name}"));
    // Where only some inputs have this note, as Rust's do, ld makes it ask for an executable stack.
    let without_note = "--remove-section=.note.GNU-stack";
    tools::run(tools::gnu("objcopy").args(kept).arg(without_note).arg(&object))?;
    Ok(object)
}
