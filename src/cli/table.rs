use std::path::PathBuf;
use std::process::ExitCode;

use super::decision::DecisionArgs;
use super::input::InputArgs;
use super::output::OutputArgs;
use super::{progress, values};
use crate::analysis::table::{Statistic, TableOptions, table};
use crate::ingest;
use crate::plot;
use crate::render::{ShownTableResult, TableLayout};

const STATISTICS: &[(&str, Statistic)] = &[
    ("mean", Statistic::Mean),
    ("p50", Statistic::P50),
    ("median", Statistic::P50),
    ("p99", Statistic::P99),
    ("stack", Statistic::Stack),
    ("flash", Statistic::Flash),
];

/// Set implementations, boards or builds side by side, with their speed-ups
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pqstat table results/ --path-labels '{board}/{impl}' --across impl --baseline clean
  pqstat table all.csv --across toolchain --cycles --format latex
  pqstat table runs/ --across implementation --paper --format latex
  pqstat table O3.csv Os.csv --across file --statistic stack")]
pub(super) struct TableArgs {
    /// Capture files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The label whose values are the columns: a column, a path label, or file
    #[arg(long, value_name = "LABEL")]
    across: String,
    /// The column that the others are measured against [default: the first]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    baseline: Option<String>,
    /// What the cells hold
    #[arg(long, default_value = "mean", value_parser = values::one_of(STATISTICS))]
    statistic: Statistic,
    /// Give cycles in place of times: the log's own, or else at each capture's clock
    #[arg(long)]
    cycles: bool,
    /// Make an implementation paper's table: for each operation and implementation, the mean, least
    /// and most cycles, the speed-up, the stack, the code size and the share of hashing
    #[arg(long, conflicts_with_all = ["statistic", "attempts"])]
    paper: bool,
    /// Give that table's cycles in thousands
    #[arg(long, requires = "paper")]
    thousands: bool,
    /// Under each signing row, give the time of a first-try signature and of one attempt
    #[arg(long)]
    attempts: bool,
    /// All columns ran the same inputs in the same order: compare them sample by sample
    #[arg(long)]
    paired: bool,
    #[command(flatten)]
    decision: DecisionArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: &TableArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    let &TableArgs { statistic, paper, thousands, attempts, paired, .. } = args;
    let cycles = args.cycles || paper;
    let capture = ingest::read_across(&args.paths, &args.across, &args.input.options())?;
    let shared = TableOptions::deciding_as(&args.across, args.decision.options(args.output.seed));
    let options =
        TableOptions { baseline: args.baseline.clone(), statistic, cycles, paired, ..shared };
    let result = progress::during("comparing", quiet, |_| table(&capture, &options))?;
    let shown =
        ShownTableResult { result: &result, layout: TableLayout::new(paper, thousands, attempts) };
    args.output.emit(&shown, || plot::speed_ups(&result), quiet)?;
    Ok(ExitCode::SUCCESS)
}
