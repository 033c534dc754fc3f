//! `pqstat emulate`: times a folder of C in the model of a Cortex-M.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::code::{CodeArgs, OutFileArgs, TimeoutArgs, WorkloadArgs};
use super::output::tell;
use super::status::gate;
use super::{files, progress};
use crate::bench::cross_check::{self, Agreement};
use crate::bench::emulator;
use crate::bench::suite::scheme::Conditions;

/// Time a folder of C on a model of a Cortex-M, with no board, and write its log
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pqstat emulate --impl ~/my-ml-dsa-44 --board m4 --out mine.csv
  pqstat emulate --impl pqm4/crypto_kem/ml-kem-768/m4fspeed --board m4 --out m4fspeed.csv
  pqstat emulate --impl mlkem-native --select 'ML-KEM-512*' --count 10 --out run.csv

It needs ARM's gcc (arm-none-eabi-gcc) with newlib.")]
pub(super) struct EmulateArgs {
    #[command(flatten)]
    output: OutFileArgs,
    /// Also keep the linked code, with its debug information
    #[arg(long, value_name = "FILE")]
    elf: Option<PathBuf>,
    #[command(flatten)]
    timeout: TimeoutArgs,
    #[command(flatten)]
    code: CodeArgs,
    #[command(flatten)]
    calls: WorkloadArgs,
}

pub(super) fn run(args: &EmulateArgs, quiet: bool) -> Result<ExitCode> {
    args.output.check(args.elf.as_deref())?;
    let implementation = args.code.implementation()?;
    let executable = args.code.build(&implementation, &args.calls, quiet)?;
    let counts = args.calls.workload().counts(&executable.schemes())?;
    if let Some(path) = &args.elf {
        files::write(path, executable.elf_bytes())?;
    }
    let board = executable.board();
    let timeout = args.timeout.seconds(&implementation, &executable);
    let conditions = Conditions { seed: args.calls.seed.unwrap_or(1), leak: args.calls.leak };
    let log = progress::during("emulating", quiet, |show| {
        let on_progress = |done, total| show(&format!("emulating: {done} of {total} rounds"));
        emulator::emulate(&executable, &counts, conditions, timeout, &on_progress)
    })?;
    args.output.save(log.text.as_bytes())?;

    let out = args.output.out.display();
    if log.failures().next().is_some() {
        log.failures().for_each(|failure| tell(&format!("error: {failure}")));
        tell(&format!("What was measured is in {out}."));
        return Ok(gate(false));
    }
    if quiet {
        return Ok(gate(true));
    }
    log.cautions.iter().for_each(|caution| tell(&format!("warning: {caution}")));
    if !implementation.is_bundled() {
        // `cross-check` refuses a log that has neither ML-KEM nor ML-DSA.
        for series in cross_check::check(&log.text).unwrap_or_default() {
            let differs = series.agreement == Agreement::Different;
            tell(&format!("{}: {series}", if differs { "warning" } else { "note" }));
        }
    }
    tell(&format!(
        "Saved {} emulated rows to {out}. In tests, nine operations in ten came within {}% of a real {}.",
        log.rows(),
        board.core.model_error_pct(),
        board.core.name()
    ));
    Ok(gate(true))
}
