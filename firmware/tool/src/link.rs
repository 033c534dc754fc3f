//! Links the harness to the code under test, and lays out the memory.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::board::RAM_START;
use crate::compiler::{self, Compiler, Flags, STRICT};
use crate::contents::Contents;
use crate::harness::Harness;
use crate::image::{self, FLASH_START};
use crate::in_firmware;

/// At the top of RAM, above the statics.
const HARNESS_STACK_BYTES: u32 = 8 * 1024;
const LEAST_STACK_BYTES: u32 = 1024;
/// For a first link that only measures.
const AMPLE_BYTES: u32 = 0x0800_0000;

pub struct Linked {
    pub elf: Vec<u8>,
    pub map: String,
    /// What is left for the code under test.
    pub stack_bytes: u32,
}

/// Links twice: the first shows the sizes, which place the statics and go into the log.
pub fn link(
    compiler: &Compiler,
    harness: &Harness,
    contents: &Contents,
    heap_kib: u32,
) -> Result<Linked> {
    let board = compiler.board;
    let board_folder = in_firmware("boards").join(board.name);
    let flags = Flags::default().with(STRICT).including(&in_firmware("image/c"));
    let flags = flags.with([format!("-DHEAP_KIB={heap_kib}")]);
    let mut sources = vec![in_firmware("image/c/runtime.c")];
    sources.extend(board.sources.iter().map(|file| board_folder.join(file)));
    let mut inputs =
        Vec::from_iter(compiler.compile_all(&sources, &flags)?.into_iter().map(|it| it.path));
    inputs.extend(contents.archives.iter().cloned());
    // Ahead of the harness, so that C gets memcpy and division from these and not from Rust.
    for library in ["c", "m", "gcc", "nosys"] {
        inputs.push(compiler.system_library(library)?);
    }
    inputs.push(harness.library.clone());
    let (linker, sections) = (rust_lld()?, fs::read_to_string(board_folder.join("sections.x"))?);

    let link_with = |map: &str, flash_bytes: u32, stack_bytes: u32, ram_bytes: u32| {
        let table = compiler.compile(&compiler.write("table.c", &contents.table(map))?, &flags)?;
        let (boot, top) = (board.boot_bytes, RAM_START + stack_bytes);
        let memory = format!(
            "MEMORY {{\n\
             BOOT : ORIGIN = {FLASH_START}, LENGTH = {boot}\n\
             FLASH : ORIGIN = {FLASH_START} + {boot}, LENGTH = {flash_bytes} - {boot}\n\
             RAM : ORIGIN = {top}, LENGTH = {ram_bytes} - {stack_bytes}\n}}\n\
             pqstat_stack_floor = {RAM_START};\npqstat_stack_top = {top};\n{sections}"
        );
        let memory = compiler.write("memory.x", &memory)?;
        let mut lld = Command::new(&linker);
        lld.current_dir(memory.parent().context("a file has a folder")?);
        lld.args(["-flavor", "gnu", "--gc-sections", "--nmagic", "-Tlink.x"]);
        lld.args(harness.script_folders.iter().flat_map(|folder| ["-L", folder]));
        lld.args(["-o", "image.elf", "-Map=image.map"]).arg(table.path).args(&inputs);
        compiler::run(&mut lld).context(
            "the code does not link. If a file elsewhere defines what it lacks, add that to \
             `sources` in pqstat.toml",
        )?;
        let map = fs::read(memory.with_file_name("image.map"))?;
        let elf = fs::read(memory.with_file_name("image.elf"))?;
        anyhow::Ok(Linked { elf, map: String::from_utf8_lossy(&map).into_owned(), stack_bytes })
    };

    let trial = link_with("", AMPLE_BYTES, 0, AMPLE_BYTES)?;
    let (name, flash) = (board.name, image::flash_contents(&trial.elf)?.len());
    ensure!(
        flash <= board.flash_bytes as usize,
        "the code does not fit: it needs {flash} bytes of flash, and the {name} has {}",
        board.flash_bytes
    );
    let statics = image::address_in(&trial.elf, "__sheap")? - RAM_START;
    let taken = (statics + HARNESS_STACK_BYTES).next_multiple_of(256);
    ensure!(
        taken + LEAST_STACK_BYTES <= board.ram_bytes,
        "the code does not fit: its keys, static data and heap need {taken} bytes of RAM with \
         the harness, and the {name} has {} for those and the stack",
        board.ram_bytes
    );
    link_with(&trial.map, board.flash_bytes, board.ram_bytes - taken, board.ram_bytes)
}

/// The linker that comes with Rust.
fn rust_lld() -> Result<PathBuf> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    let libraries = compiler::run(rustc.args(["--print", "target-libdir"]))?;
    Ok(Path::new(libraries.trim()).with_file_name("bin").join("rust-lld"))
}
