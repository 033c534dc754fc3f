use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};

use super::input::InputArgs;
use super::print::PrintArgs;
use super::status::gate;
use super::{output, progress, publish, values};
use crate::model::WarningKind;
use crate::render::paragraph;
use crate::report::{self, Overrides, PAGE, Report, Subject};

/// Make every table and figure of a study, and check its published numbers
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pqstat report                                   the bundled study, of emulated captures
  pqstat report captures/ --out report/           whatever these captures allow
  pqstat report --study paper --data results/ --out paper/ --verify
  pqstat report --study my-chip.toml --out report/")]
pub(super) struct ReportArgs {
    /// Captures to report on without a study: files, folders or -
    #[arg(value_name = "PATH", conflicts_with_all = ["study", "data"])]
    paths: Vec<PathBuf>,
    /// A built-in study or a study file [default: bundled]
    #[arg(long, value_name = "bundled|paper|FILE")]
    study: Option<PathBuf>,
    /// The folder that the study's paths start from [default: that of the study file]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The folder to write
    #[arg(long, value_name = "DIR", default_value = "figures")]
    out: PathBuf,
    /// Print each claim beside its recomputed value; exit 1 if one fails or cannot be checked
    #[arg(long)]
    verify: bool,
    /// The seed of all resampling [default: the study's, else 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// A constant power draw, in place of the study's
    #[arg(long, value_name = "F", value_parser = values::positive, allow_negative_numbers = true)]
    power_mw: Option<f64>,
    #[command(flatten)]
    print: PrintArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl ReportArgs {
    fn subject(&self) -> anyhow::Result<Subject<'_>> {
        let (study, data) =
            (self.study.as_deref().unwrap_or(Path::new("bundled")), self.data.as_deref());
        if let Some(data) = data {
            ensure!(data.is_dir(), "--data {} is not a folder", data.display());
        }
        Ok(match study.to_str() {
            _ if !self.paths.is_empty() => Subject::Paths(&self.paths),
            Some("bundled") if data.is_some() => bail!(
                "the bundled study has its own data; --data goes with --study paper or a study \
                 file"
            ),
            Some("bundled") => Subject::Bundled,
            Some("paper") => Subject::Paper {
                data: data.context(
                    "--study paper needs --data DIR, the results folder of a clone of \
                     github.com/rojinc/pqc-cortex-m0-benchmark",
                )?,
            },
            _ => Subject::File { study, data },
        })
    }
}

/// Whether a warning is about what was read, and not about the statistics of one series.
fn is_pressing(kind: WarningKind) -> bool {
    use WarningKind::*;
    matches!(
        kind,
        BadRow
            | LoneRow
            | Inferred
            | SkippedFile
            | MissingCapture
            | MissingRuns
            | RepeatedRuns
            | Unfinished
            | FailedSelfCheck
            | SummaryMismatch
            | MixedBoards
            | ZeroCounter
            | Caution
    )
}

pub(super) fn run(args: &ReportArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    let subject = args.subject()?;
    let overrides = Overrides {
        read: args.input.options(),
        seed: args.seed,
        power_mw: args.power_mw,
        print: args.print.print(),
    };
    let Report { files, results } = progress::during("reading the captures", quiet, |step| {
        report::build(&subject, &overrides, step)
    })?;
    ensure!(
        !args.verify || !results.claims.is_empty(),
        "--verify has nothing to check; it needs a study with [[claim]] entries"
    );
    publish::replace_report(&args.out, &files, || {
        if !quiet {
            output::tell(&format!("note: waiting for another report into {}", args.out.display()));
        }
    })?;

    let page = args.out.join(PAGE);

    let mut text = match args.verify {
        true => results.claims.table(false).terminal(),
        false => {
            results.findings.iter().map(|finding| paragraph(&format!("- {finding}"))).collect()
        }
    };
    text += &format!("\nWrote {} files. Open {}\n", files.len(), page.display());
    output::print(text.as_bytes())?;
    if !quiet {
        // Advice on single series would bury these, so it is left to the page.
        let (pressing, advice): (Vec<_>, Vec<_>) =
            results.warnings.into_iter().partition(|warning| is_pressing(warning.kind));
        output::warn(&pressing);
        for same in results.skipped.chunk_by(|a, b| a.reason == b.reason) {
            let names: Vec<&str> = same.iter().map(|skipped| skipped.name.as_str()).collect();
            output::tell(&format!("skipped: {}: {}", names.join(", "), same[0].reason));
        }
        if !advice.is_empty() {
            output::tell(&format!("note: {} lists more warnings", page.display()));
        }
    }
    Ok(gate(!args.verify || results.claims.passed()))
}
