//! `pqstat trace`: the source lines where a secret decides a branch, an address or a division.

use std::process::ExitCode;

use anyhow::Result;

use super::code::{self, LEVELS, MODELLED_BOARDS, SelectionArgs, SourceArgs, TimeoutArgs};
use super::output::{OutputArgs, tell};
use super::{progress, status, values};
use crate::analysis::trace::TraceResult;
use crate::bench::Optimisation;
use crate::bench::board::Board;
use crate::bench::executable::Recipe;
use crate::bench::profile::CodeFailure;
use crate::bench::trace::trace;

/// A branch on one secret bit goes the same way under all of these keys once in 128 traces. It is
/// then still listed, as inconclusive.
const USUAL_KEYS: &str = "8";

/// Find the source lines where a secret decides a branch, an address or a division
#[derive(clap::Args)]
#[command(after_help = "\
It follows the secrets through the compiled code, on a model of the core. It sees the paths that its inputs take.

Examples:
  pqstat trace --impl ~/my-ml-kem-768 --board m4 --fail-on leak
  pqstat trace --impl ~/my-ml-kem-768 --board pico --board m4 -O3 -Os
  pqstat trace --impl mldsa-native --select 'ML-DSA-44 sign' --details

It needs ARM's gcc (arm-none-eabi-gcc) with newlib.")]
#[command(mut_arg("implementation", |it| it.long_help(None)))]
#[command(mut_arg("seed", |it| it.help("Seed of the keys and messages")))]
#[command(mut_arg("plot", |it| it.hide(true).value_parser(|_: &str| Err::<String, _>("a trace has no figure"))))]
#[command(mut_arg("select", |it| it.help("Trace only the series that match, such as '*decaps' (repeatable)")))]
#[command(mut_arg("count", |it| it.long_help(None).help("Keys for each series, or for those that match [default: 8]")))]
pub(super) struct TraceArgs {
    /// Exit with status 1 if any series leaks, and with 3 if one is inconclusive
    #[arg(long, value_name = "WHEN", value_parser = ["leak"])]
    fail_on: Option<String>,
    #[command(flatten)]
    timeout: TimeoutArgs,
    #[command(flatten)]
    source: SourceArgs,
    /// The Pico (Cortex-M0+), the Pico 2 (Cortex-M33) or pqm4's board (Cortex-M4) (repeatable)
    #[arg(long, help_heading = "Code", default_value = "pico", value_parser = values::one_of(MODELLED_BOARDS))]
    board: Vec<&'static Board>,
    /// Compile for speed (-O3) or for size (-Os) (repeatable)
    #[arg(short = 'O', long, help_heading = "Code", value_name = "LEVEL", default_value = "3")]
    #[arg(value_parser = values::one_of(LEVELS))]
    optimise: Vec<Optimisation>,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &TraceArgs, quiet: bool) -> Result<ExitCode> {
    let result = match all_builds(args, quiet) {
        Err(error) if error.is::<CodeFailure>() => {
            tell(&format!("error: {error}"));
            return Ok(status::gate(false));
        }
        result => result?,
    };
    args.output.print(&result, quiet)?;
    Ok(status::of_gate(Some(&result.gate)))
}

fn all_builds(args: &TraceArgs, quiet: bool) -> Result<TraceResult> {
    let implementation = args.source.implementation()?;
    let mut workload = args.selection.workload();
    workload.count.insert(0, USUAL_KEYS.into());
    let (mut done, mut builds) = (Vec::new(), Vec::new());
    for &board in &args.board {
        for &optimisation in &args.optimise {
            let label = format!("{} {}", board.name, optimisation.flag());
            if done.contains(&label) {
                continue;
            }
            let message_bytes = args.source.message_bytes;
            let implementation = &implementation;
            let recipe = Recipe {
                implementation,
                board,
                optimisation,
                message_bytes,
                with_baselines: false,
            };
            let executable = code::build(recipe, quiet)?;
            let counts = workload.counts(&executable.schemes())?;
            let timeout = args.timeout.seconds(implementation, &executable);
            builds.push(progress::during(&format!("tracing on {label}"), quiet, |_| {
                trace(&executable, &counts, args.output.seed, timeout)
            })?);
            done.push(label);
        }
    }
    Ok(TraceResult::new(builds, args.fail_on.is_some(), implementation.is_bundled()))
}
