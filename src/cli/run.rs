use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use super::decision::DecisionArgs;
use super::export::{TableFormat, table_file};
use super::gate::GateArgs;
use super::input::InputArgs;
use super::output::{self, OutputArgs};
use super::{files, interrupt, progress, status};
use crate::analysis::compare::{CompareOptions, FailOn, Verdict, compare};
use crate::analysis::table::{TableOptions, TableResult, table};
use crate::contrast::GateFindings;
use crate::export::LaunchLog;
use crate::launch::{LaunchError, Launched, Observer, Plan, Program, Stop, in_turns};
use crate::model::{Capture, SIDE, Sample};
use crate::plot;
use crate::render::{Cell, ShownComparison, ShownLaunches, ShownTableResult, TableLayout};
use crate::stats::Interval;

/// Launch two programs in random turns, until it is settled which is slower
#[derive(clap::Args)]
#[command(after_help = "\
Each command is split into words as a shell would, and run with no shell. What it prints is read like
any capture.

Examples:
  pqstat run old/bench new/bench
  pqstat run 'old/bench -n 20' 'new/bench -n 20' --margin 3 --fail-on regression --out times.csv
  pqstat run --whole 'gzip -1 -c big' 'gzip -6 -c big' 'gzip -9 -c big'")]
pub(super) struct RunArgs {
    /// The command to compare against
    base: Program,
    /// The command to judge. Several give a table
    #[arg(required = true)]
    new: Vec<Program>,
    /// Stop after this long, such as 30s or 5min, even if it is not settled
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = duration)]
    max_time: Duration,
    /// Time each launch from start to exit, and ignore what it prints
    #[arg(long)]
    whole: bool,
    /// Save every sample in this CSV file as it arrives, for `pqstat compare FILE`
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the --out file if it exists
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    decision: DecisionArgs,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = seconds.or_else(|| humantime::parse_duration(text).ok());
    time.filter(|time| !time.is_zero() && time.as_secs() < 1 << 32)
        .ok_or("expected a time above zero, such as 30s or 5min")
}

impl RunArgs {
    /// Two sides are named `base` and `new`. With more, each is named by its command.
    fn plan(&self, allow_damage: bool) -> Plan {
        let programs = Vec::from_iter([&self.base].into_iter().chain(&self.new));
        let name = |at: usize| {
            let text = &programs[at].text;
            match programs[..at].iter().any(|earlier| earlier.text == *text) {
                _ if programs.len() == 2 => ["base", "new"][at].into(),
                true => format!("{text} #{}", at + 1),
                false => text.clone(),
            }
        };
        Plan {
            programs: (0..programs.len()).map(|at| (name(at), programs[at].clone())).collect(),
            reading: (!self.whole).then(|| self.input.options()),
            max_time: self.max_time,
            allow_damage,
            seed: self.output.seed,
        }
    }
}

/// Saves each launch, and shows the current interval.
struct Watcher<'a> {
    out: Option<&'a Path>,
    log: Option<LaunchLog<File>>,
    /// These have no quantiles, since only the means decide when to stop.
    options: CompareOptions,
    show: &'a (dyn Fn(&str) + Sync),
}

impl Observer for Watcher<'_> {
    type Error = anyhow::Error;

    fn launched(
        &mut self,
        all: &Launched,
        side: usize,
        samples: &[(usize, Sample)],
    ) -> anyhow::Result<()> {
        let Some(path) = self.out else { return Ok(()) };
        let mut write = || {
            let log = match &mut self.log {
                Some(log) => log,
                none => none.insert(LaunchLog::new(&all.sides, File::create(path)?)?),
            };
            log.write(&all.sides, side, all.launches, samples)
        };
        write().with_context(|| files::cannot_write(path))
    }

    fn is_settled(&mut self, all: &Launched) -> anyhow::Result<bool> {
        let rows: Vec<(String, Verdict, Option<f64>, Interval)> = match &all.captures()[..] {
            [base, new] => (compare(base, new, &self.options)?.series.into_iter())
                .map(|row| (row.name, row.verdict, row.ratio, row.ratio_ci))
                .collect(),
            sides => (tabulated(sides, &self.options)?.series.into_iter())
                .filter_map(|cell| Some((cell.name, cell.verdict?, cell.ratio, cell.ratio_ci)))
                .collect(),
        };
        let open = rows.iter().find(|row| row.1 == Verdict::Inconclusive);
        if let Some((name, _, ratio, interval)) = open {
            let percent = ratio.map(|ratio| 100.0 * (ratio - 1.0));
            let (change, ends) = Cell::change(percent, interval.as_percent());
            (self.show)(&format!(
                "{} rounds: {name} {}% ({})",
                all.rounds,
                change.shown(),
                ends.shown()
            ));
        }
        Ok(open.is_none())
    }
}

fn tabulated(sides: &[Capture], options: &CompareOptions) -> anyhow::Result<TableResult> {
    Ok(table(&Capture::of_sides(sides), &TableOptions::deciding_as(SIDE, options.clone()))?)
}

pub(super) fn run(args: &RunArgs, quiet: bool) -> anyhow::Result<ExitCode> {
    let options = args.gate.options(args.decision.options(args.output.seed));
    ensure!(
        !options.independent,
        "the textbook figures do not hold where the launches stop once they are settled; save them \
         with --out, and pass --independent to `pqstat compare`"
    );
    ensure!(
        args.new.len() == 1 || options.fail_on.is_none(),
        "--fail-on judges one command against another; give two commands"
    );
    if let Some(path) = &args.out {
        let is_csv = matches!(table_file(&path.to_string_lossy()), Ok((_, TableFormat::Csv)));
        ensure!(
            is_csv,
            "{}: --out is written as CSV, so its name must end in .csv",
            path.display()
        );
        files::refuse_to_replace(path, args.force)?;
    }
    let (plan, interrupted, started) =
        (args.plan(options.allow_damage), interrupt::defer()?, Instant::now());
    let launched = progress::during("warming up", quiet, |show| {
        let options = CompareOptions { quantiles: Vec::new(), ..options.clone() };
        in_turns(
            &plan,
            interrupted,
            &mut Watcher { out: args.out.as_deref(), log: None, options, show },
        )
    });
    let (all, stopped) = match launched {
        Ok(launched) => launched,
        Err(error) => return of_failed_launch(error.downcast()?, options.fail_on, &args.output),
    };
    if all.rounds == 0 {
        output::tell("interrupted before the first round was done, so there is no answer");
        return Ok(status::interrupted());
    }
    let commands = Vec::from_iter(plan.programs.iter().map(|(_, program)| &*program.text));
    let (launches, rounds, seconds) = (all.launches, all.rounds, started.elapsed().as_secs_f64());
    let code = match &all.captures()[..] {
        [base, new] => {
            let comparison = compare(base, new, &options)?;
            let result = ShownComparison {
                comparison: &comparison,
                all_quantiles: args.gate.quantiles.is_some(),
            };
            let shown = ShownLaunches { result, commands, launches, rounds, seconds, stopped };
            args.output.emit(&shown, || plot::intervals(&comparison), quiet)?;
            status::of_gate(Some(&comparison.gate))
        }
        sides => {
            let table = tabulated(sides, &options)?;
            let result = ShownTableResult {
                result: &table,
                layout: TableLayout::Columns { attempts: false },
            };
            let shown = ShownLaunches { result, commands, launches, rounds, seconds, stopped };
            args.output.emit(&shown, || plot::speed_ups(&table), quiet)?;
            ExitCode::SUCCESS
        }
    };
    Ok(if stopped == Stop::Interrupted { status::interrupted() } else { code })
}

/// Without a gate, a failed launch is an error. With one, the outcome is "cannot judge", or "fail"
/// if the failure is itself a regression.
fn of_failed_launch(
    error: LaunchError,
    fail_on: Option<FailOn>,
    output: &OutputArgs,
) -> anyhow::Result<ExitCode> {
    let Some(fail_on) = fail_on else { return Err(error.into()) };
    let is_regression =
        error.side > 0 && error.damage.iter().any(|found| found.kind.is_code_failure());
    let mut findings = GateFindings::default();
    match fail_on == FailOn::Regression && is_regression {
        true => findings.fail(error.to_string()),
        false => findings.obstacle("a launch gave no sound capture", error.to_string()),
    }
    status::with_no_result(findings.close(fail_on.label()), output)
}
