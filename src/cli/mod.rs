//! Arguments, printing, writing files and exit codes.

mod build;
mod capture;
mod carry_counts;
mod check;
mod code;
mod common;
mod compare;
mod cross_check;
mod cutoff;
mod deadline;
mod decision;
mod emulate;
mod export;
mod files;
mod gate;
mod history;
mod input;
mod interrupt;
mod leak;
mod output;
mod print;
mod profile;
mod progress;
mod publish;
mod recover;
mod report;
mod run;
mod status;
mod summary;
mod table;
mod trace;
mod values;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::ingest::formats::parquet;

/// Statistics of timing captures from post-quantum cryptography on microcontrollers
#[derive(Parser)]
#[command(
    name = "pqstat",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  pqstat report                      every table and figure of the bundled study
  pqstat summary capture.csv         means, quantiles and their intervals
  pqstat compare old/ new/           are two runs equivalent?

Exit status: 0 done, 1 a gate failed, 2 bad usage or unreadable input, 3 a gate could not judge."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print no warnings, notes or progress (errors are printed, and JSON keeps its warnings)
    #[arg(short, long, global = true)]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    Summary(summary::SummaryArgs),
    Compare(compare::CompareArgs),
    Run(run::RunArgs),
    Table(table::TableArgs),
    History(history::HistoryArgs),
    Recover(recover::RecoverArgs),
    Deadline(deadline::DeadlineArgs),
    Leak(leak::LeakArgs),
    Emulate(emulate::EmulateArgs),
    Profile(profile::ProfileArgs),
    Trace(trace::TraceArgs),
    Build(build::BuildArgs),
    Capture(capture::CaptureArgs),
    CrossCheck(cross_check::CrossCheckArgs),
    CarryCounts(carry_counts::CarryCountsArgs),
    Check(check::CheckArgs),
    Export(export::ExportArgs),
    Report(report::ReportArgs),
    /// Print a completion script for a shell
    #[command(
        after_help = "Examples:\n  pqstat completions bash > ~/.local/share/bash-completion/completions/pqstat"
    )]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = "Examples:\n  pqstat man > pqstat.1\n  pqstat man summary | man -l -")]
    Man {
        /// The command whose page to print
        command: Option<String>,
    },
}

/// Runs the program on this process's arguments.
pub fn main() -> ExitCode {
    let Cli { command, quiet } = Cli::parse();
    silence_caught_panics();
    let outcome = match command {
        Command::Summary(args) => summary::run(&args, quiet),
        Command::Compare(args) => compare::run(&args, quiet),
        Command::Run(args) => run::run(&args, quiet),
        Command::Table(args) => table::run(&args, quiet),
        Command::History(args) => history::run(&args, quiet),
        Command::Recover(args) => recover::run(&args, quiet),
        Command::Deadline(args) => deadline::run(&args, quiet),
        Command::Leak(args) => leak::run(&args, quiet),
        Command::Emulate(args) => emulate::run(&args, quiet),
        Command::Profile(args) => profile::run(&args, quiet),
        Command::Trace(args) => trace::run(&args, quiet),
        Command::Build(args) => build::run(&args, quiet),
        Command::Capture(args) => capture::run(&args, quiet),
        Command::CrossCheck(args) => cross_check::run(&args),
        Command::CarryCounts(args) => carry_counts::run(&args),
        Command::Check(args) => check::run(&args, quiet),
        Command::Export(args) => export::run(&args, quiet),
        Command::Report(args) => report::run(&args, quiet),
        Command::Completions { shell } => completions(shell),
        Command::Man { command } => manual(command.as_deref()),
    };
    outcome.unwrap_or_else(|error| {
        output::tell(&format!("error: {error:#}"));
        ExitCode::from(status::BAD_INPUT)
    })
}

/// polars panics at some damaged Parquet files. The reader catches that, and says what is wrong.
fn silence_caught_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !parquet::is_being_read() {
            report(panic);
        }
    }));
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "pqstat", &mut script);
    output::print(&script).map(|()| ExitCode::SUCCESS)
}

fn manual(name: Option<&str>) -> anyhow::Result<ExitCode> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let command = match name {
        None => &program,
        Some(name) => program
            .find_subcommand(name)
            .ok_or_else(|| anyhow::anyhow!("there is no command '{name}'; see pqstat --help"))?,
    };
    let mut page = Vec::new();
    clap_mangen::Man::new(command.clone()).render(&mut page)?;
    output::print(&page).map(|()| ExitCode::SUCCESS)
}
