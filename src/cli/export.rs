use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use super::input::InputArgs;
use super::{files, output};
use crate::analysis::{check, provenance};
use crate::export::{write_csv, write_parquet};
use crate::ingest::{self, Grouping};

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
    /// The file to write, as .csv or .parquet [default: CSV on standard output]
    #[arg(long, value_name = "FILE", value_parser = table_file)]
    out: Option<(PathBuf, TableFormat)>,
    /// Replace the --out file if it exists
    #[arg(long)]
    force: bool,
    /// The label of a history's points, as for `history`. A label `commit` needs no flag
    #[arg(long, value_name = "LABEL")]
    along: Option<String>,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy)]
pub(super) enum TableFormat {
    Csv,
    Parquet,
}

/// A name with no extension, as a pipe or a device has, gets CSV.
pub(super) fn table_file(text: &str) -> Result<(PathBuf, TableFormat), &'static str> {
    let path = PathBuf::from(text);
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("" | "csv") => Ok((path, TableFormat::Csv)),
        Some("parquet") => Ok((path, TableFormat::Parquet)),
        _ => Err("export writes CSV and Parquet, so the name must end in .csv or .parquet"),
    }
}

pub(super) fn run(args: &ExportArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    let capture = ingest::read_paths(
        &args.paths,
        &args.input.options(),
        Grouping::Along(args.along.as_deref()),
    )?;
    match &args.out {
        None => output::print_with(|out| write_csv(&capture, out))?,
        Some((path, format)) => {
            let target = fs::canonicalize(path).ok();
            let is_target = |file: &str| target.is_some() && fs::canonicalize(file).ok() == target;
            anyhow::ensure!(
                !capture.sources.iter().any(|source| is_target(&source.file)),
                "{} is among the files read, and an export keeps only its samples; choose another \
                 --out",
                path.display()
            );
            files::refuse_to_replace(path, args.force)?;
            files::write_with(path, |out| match format {
                TableFormat::Csv => write_csv(&capture, out),
                TableFormat::Parquet => write_parquet(&capture, out),
            })?;
        }
    }
    if !quiet {
        if capture.series.len() > ingest::MOST_SERIES {
            output::tell(
                "note: these are more series than pqstat reads back; for a history, name its label with --along",
            );
        }
        // The table cannot say that its files were damaged.
        output::warn(&[provenance::warnings(&capture), check::damage_footnotes(&capture)].concat());
    }
    Ok(ExitCode::SUCCESS)
}
