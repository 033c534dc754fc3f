use std::path::PathBuf;
use std::process::ExitCode;

use super::input::InputArgs;
use super::output::OutputArgs;
use super::{progress, status, values};
use crate::analysis::leak::{LeakOptions, LeakVerdict, leak};
use crate::ingest;
use crate::plot;

/// Tell whether the time of a call depends on the class of its input
#[derive(clap::Args)]
#[command(after_help = "\
The classes must be mixed at random in one run. A test can find a leak; it cannot show that there is none.

Examples:
  pqstat leak decaps.csv --plot leak.png
  pqstat leak calls.csv --classes ciphertext --fail-on leak
  pqstat leak timing.csv --unit s")]
pub(super) struct LeakArgs {
    /// Capture files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The chance of a false alarm, over all tests of all series together
    #[arg(long, default_value_t = LeakOptions::default().alpha)]
    #[arg(value_parser = values::alpha, allow_negative_numbers = true)]
    alpha: f64,
    /// Exit with status 1 if any series is like this, and with 3 if that cannot be judged
    #[arg(long, value_name = "WHEN")]
    fail_on: Option<Failing>,
    /// Let the gate judge what is left of damaged input
    #[arg(long, requires = "fail_on")]
    allow_damage: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Failing {
    /// It leaks
    Leak,
    /// It leaks, or the capture cannot tell
    Inconclusive,
}

pub(super) fn run(args: &LeakArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    let mut reading = args.input.options();
    let classes = reading.classes.get_or_insert(LeakOptions::default().classes).clone();
    let (label, fail_on) = match args.fail_on {
        None => (None, Vec::new()),
        Some(Failing::Leak) => (Some("leak"), vec![LeakVerdict::Leak]),
        Some(Failing::Inconclusive) => {
            (Some("inconclusive"), vec![LeakVerdict::Leak, LeakVerdict::Inconclusive])
        }
    };
    let capture = match ingest::read(&args.paths, &reading) {
        Ok(capture) => capture,
        Err(error) => return status::of_unread(error, label, &args.output),
    };
    let &LeakArgs { alpha, allow_damage, .. } = args;
    let options = LeakOptions { classes, alpha, fail_on, allow_damage };
    let result = progress::during("testing", quiet, |_| leak(&capture, &options))?;
    args.output.emit(&result, || plot::leaks(&result), quiet)?;
    Ok(status::of_gate(result.gate.as_ref()))
}
