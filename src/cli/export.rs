use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use super::input::InputArgs;
use super::{files, output};
use crate::analysis::{check, provenance};
use crate::export::{write_csv, write_parquet};

/// Write every sample as one table, with a column for each label
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pqstat export capture.log > samples.csv
  pqstat export results/ --path-labels '{board}/{impl}' --out samples.parquet")]
pub(super) struct ExportArgs {
    /// Capture files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The file to write: Parquet if it ends in .parquet, else CSV [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: &ExportArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    let capture = args.input.read(&args.paths)?;
    match &args.out {
        None => output::print_with(|out| write_csv(&capture, out))?,
        Some(path) => {
            let target = fs::canonicalize(path).ok();
            let is_target = |file: &str| target.is_some() && fs::canonicalize(file).ok() == target;
            anyhow::ensure!(
                !capture.sources.iter().any(|source| is_target(&source.file)),
                "{} is among the files read, and an export keeps only its samples; choose another \
                 --out",
                path.display()
            );
            let is_parquet =
                path.extension().is_some_and(|end| end.eq_ignore_ascii_case("parquet"));
            files::write_with(path, |out| match is_parquet {
                true => write_parquet(&capture, out),
                false => write_csv(&capture, out),
            })?;
        }
    }
    if !quiet {
        // The table cannot say that its files were damaged.
        output::warn(&[provenance::warnings(&capture), check::damage_footnotes(&capture)].concat());
    }
    Ok(ExitCode::SUCCESS)
}
