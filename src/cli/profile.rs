//! `pqstat profile`: where the cycles and the stack go.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::code::{self, CodeArgs, SelectionArgs, TimeoutArgs};
use super::output::{FORMATS_OF_PROFILES, OutputArgs, tell};
use super::status::gate;
use super::{progress, values};
use crate::bench::executable::{Executable, Recipe};
use crate::bench::folder::Implementation;
use crate::bench::profile::{CodeFailure, ProfileResult, profile};
use crate::plot;

const USUAL_RUNS: &str = "10";

/// Show where a folder of C spends its cycles and its stack, function by function
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pqstat profile --impl ~/my-ml-dsa-44 --board m4 --plot flame.svg
  pqstat profile --impl tuned --against original --select '*sign'
  pqstat profile --impl mlkem-native --select 'ML-KEM-768*' --format folded

It needs ARM's gcc (arm-none-eabi-gcc) with newlib.")]
#[command(mut_arg("format", |it| it.value_parser(values::one_of(FORMATS_OF_PROFILES))))]
#[command(mut_arg("seed", |it| it.help("Seed of the keys and messages")))]
#[command(mut_arg("plot", |it| it.help("Also draw a flame graph, as .svg, .png or .pdf")))]
#[command(mut_arg("count", |it| it.long_help(None).help("Runs of each series, or of those that match [default: 10]")))]
pub(super) struct ProfileArgs {
    /// Another implementation, to run on the same inputs and set this one against
    #[arg(long, value_name = "NAME|FOLDER")]
    against: Option<PathBuf>,
    #[command(flatten)]
    timeout: TimeoutArgs,
    #[command(flatten)]
    code: CodeArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &ProfileArgs, quiet: bool) -> Result<ExitCode> {
    let result = match both_builds(args, quiet) {
        Err(error) if error.is::<CodeFailure>() => {
            tell(&format!("error: {error}"));
            return Ok(gate(false));
        }
        result => result?,
    };
    args.output.emit(&result, || plot::flames(&result), quiet)?;
    Ok(ExitCode::SUCCESS)
}

fn both_builds(args: &ProfileArgs, quiet: bool) -> Result<ProfileResult> {
    let run = |implementation: &Implementation, executable: &Executable, counts: &[_]| {
        let timeout = args.timeout.seconds(implementation, executable);
        progress::during("profiling", quiet, |_| {
            profile(executable, counts, args.output.seed, timeout)
        })
    };
    let implementation = args.code.implementation()?;
    let other = args.against.as_ref().map(|it| Implementation::find(it, None)).transpose()?;
    let recipe = Recipe { with_baselines: false, ..args.code.recipe(&implementation)? };
    let executable = code::build(recipe, quiet)?;
    let mut workload = args.selection.workload();
    workload.count.insert(0, USUAL_RUNS.into());
    let counts = workload.counts(&executable.schemes())?;
    let base = other.as_ref().map(|other| {
        let message_bytes = recipe.message_bytes.or(executable.message_bytes());
        let base = code::build(Recipe { implementation: other, message_bytes, ..recipe }, quiet)?;
        run(other, &base, &base.counts_like(&executable, &counts))
    });
    let base = base.transpose()?;
    ProfileResult::new(run(&implementation, &executable, &counts)?, base)
}
