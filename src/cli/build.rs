//! `pqstat build`: an image that times a folder of C on a real board.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::code::{CodeArgs, OutFileArgs, WorkloadArgs};
use super::output::{print, tell};
use super::{files, progress};
use crate::bench::executable::FlashSize;
use crate::bench::flashable::{self, Startup};
use crate::bench::host;

/// `pqstat run` does best with many short launches.
const HOST_RUNS: &str = "30";

/// Build an image that times a folder of C on a Pico or a Pico 2, and give its sizes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pqstat build --out pico.uf2
  pqstat build --impl ~/my-ml-dsa-44 --board pico2 --seed 1 --out mine.uf2
  pqstat build --impl ~/my-ml-dsa-44 --board host --out ./new

The file is a UF2, unless its name ends in .elf or .bin. This needs ARM's gcc with newlib, and
`rustup target add thumbv6m-none-eabi` (Pico) or `thumbv8m.main-none-eabihf` (Pico 2).
With --board host it is a program for `pqstat run`, and needs only the host's C compiler.")]
pub(super) struct BuildArgs {
    #[command(flatten)]
    output: OutFileArgs,
    /// Also keep the image as an ELF file, with its debug information
    #[arg(long, value_name = "FILE")]
    elf: Option<PathBuf>,
    /// Print on the UART from power-up, with USB off, and wait for no host
    #[arg(long)]
    no_wait: bool,
    #[command(flatten)]
    code: CodeArgs,
    #[command(flatten)]
    calls: WorkloadArgs,
}

pub(super) fn run(args: &BuildArgs, quiet: bool) -> Result<ExitCode> {
    if args.code.is_for_the_host() {
        return build_for_the_host(args, quiet);
    }
    let out = &args.output.out;
    let extension = out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    ensure!(extension != "hex", "--out {}: write a .uf2, .elf or .bin file", out.display());
    let boot = flashable::boot_of(args.code.board()?)?;
    args.output.check(args.elf.as_deref())?;
    let executable = args.code.build(&args.code.implementation()?, &args.calls, quiet)?;
    let counts = args.calls.workload().counts(&executable.schemes())?;
    let startup =
        Startup { seed: args.calls.seed, leak: args.calls.leak, starts_at_once: args.no_wait };
    let image = progress::during("building the image's harness", quiet, |_| {
        flashable::build(&executable, &counts, startup)
    })?;
    let (bytes, is_uf2) = match &*extension {
        "elf" => (&image.elf, false),
        "bin" => (&image.flash, false),
        _ => (&image.uf2, true),
    };
    args.output.save(bytes)?;
    if let Some(path) = &args.elf {
        files::write(path, &image.elf)?;
    }
    print(sizes(&executable.flash_sizes(), image.flash.len()).as_bytes())?;
    if !quiet {
        image.cautions.iter().for_each(|caution| tell(&format!("warning: {caution}")));
        if is_uf2 {
            let (out, drive) = (out.display(), boot.drive);
            tell(&format!("Hold BOOTSEL, plug the Pico in, and copy {out} to {drive}."));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn build_for_the_host(args: &BuildArgs, quiet: bool) -> Result<ExitCode> {
    let BuildArgs { output, code, calls, .. } = args;
    ensure!(args.elf.is_none() && !args.no_wait, "--elf and --no-wait are not for --board host");
    output.check(None)?;
    let (implementation, mut workload) = (code.implementation()?, calls.workload());
    workload.count.insert(0, HOST_RUNS.into());
    let seed = calls.seed.unwrap_or(1);
    let program = progress::during("compiling", quiet, |_| {
        host::build(&implementation, code.optimise, code.source.message_bytes, &workload, seed)
    })?;
    output.save(&program.bytes)?;
    files::allow_execution(&output.out)?;
    if !quiet {
        program.messages.iter().for_each(|message| tell(message));
        tell(&format!("{} prints a log. `pqstat run` compares two such.", output.out.display()));
    }
    Ok(ExitCode::SUCCESS)
}

fn sizes(schemes: &[FlashSize], whole_image: usize) -> String {
    let width = schemes.iter().map(|size| size.scheme.len()).fold(12, usize::max);
    let mut table =
        format!("{:<width$} {:>8} {:>12}  shares\n", "flash, bytes", "own", "with shared");
    for FlashSize { scheme, own, with_shared, shared } in schemes {
        table += &format!("{scheme:<width$} {own:>8} {with_shared:>12}  {}\n", shared.join(", "));
    }
    table + &format!("{:<width$} {whole_image:>21}\n", "whole image")
}
