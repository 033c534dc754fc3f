//! Every public item of release e74ed16, used as a program of that time could use it.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::process::ExitCode;

use polars::prelude::{DataFrame, DataType, PolarsResult};
use pqstat::ingest::{self, DecimalMark, InputUnit, ReadError, ReadOptions};
use pqstat::model::{Capture, Series, Unit, Warning, WarningKind};
use pqstat::recovery::Abstention;
use pqstat::recovery::exits::{self, Exit, ExitFit, ExitOptions};
use pqstat::recovery::simulate::{Simulated, Simulation};
use pqstat::stats::{Estimate, Interval};
use pqstat::{
    IntervalMethod, InvalidInput, Quantile, SeriesSummary, Statistics, Summary, SummaryOptions,
};
use serde::Serialize;

use crate::support::{assert_near, input};

/// Compiles only while each type has the traits named.
macro_rules! implement {
    ($($bound:path),+: $types:tt) => {{
        fn has<T: $($bound +)+>() {}
        implement!(@each has $types);
    }};
    (@each $has:ident [$($name:ty),+]) => { $($has::<$name>();)+ };
}

const _: fn() = || {
    implement!(Clone, Debug, Send, Sync, UnwindSafe, RefUnwindSafe: [
        Capture, Series, Warning, ReadOptions, SummaryOptions, Summary, SeriesSummary, Statistics,
        Quantile, InvalidInput, Abstention, ExitFit, ExitOptions, Simulation, Simulated
    ]);
    implement!(Default: [Capture, ReadOptions, SummaryOptions, ExitOptions, Interval]);
    implement!(PartialEq: [Series, Warning, InvalidInput, ExitOptions, Simulation, Simulated]);
    implement!(Copy, Debug, PartialEq: [Interval, Estimate, Exit]);
    implement!(Copy, Debug, Eq: [DecimalMark, IntervalMethod]);
    implement!(Copy, Debug, Eq, Hash: [Unit, WarningKind, InputUnit]);
    implement!(Eq: [Abstention]);
    implement!(Display: [Warning, InputUnit]);
    implement!(Error, Send, Sync: [ReadError, InvalidInput, Abstention]);
    implement!(Serialize: [
        Unit, Warning, WarningKind, Summary, SeriesSummary, Statistics, Quantile, IntervalMethod,
        Interval, Estimate, Exit, Abstention
    ]);
    let _: fn() -> ExitCode = pqstat::cli::main;
};

#[test]
fn a_capture_is_read() {
    let mut options = ReadOptions::default();
    options.time_column = Some(String::from("time_us"));
    options.unit = Some(InputUnit::Microseconds);
    (options.group_by, options.columns) = (Vec::<String>::new(), Vec::<String>::new());
    options.select = vec![String::from("ML-*")];
    (options.skip_first, options.strict, options.pool) = (1usize, false, true);
    options.clock_mhz = Some(125f64);
    options.decimal = Some(DecimalMark::Point);
    options.encoding = Some(String::from("utf-8"));
    let capture: Capture = ingest::read(&[input("damaged.log")], &options).unwrap();
    let series: &[Series] = capture.series();
    let seen: (String, Unit, &[f64]) =
        (series[0].name(), series[0].unit(), &series[0].values()[..2]);
    assert_eq!(seen, ("ML-KEM-512 keygen".into(), Unit::Microseconds, &[9947.0, 9921.0][..]));

    let Warning { kind, message, file, line, series, .. } = capture.warnings()[0].clone();
    let seen: (WarningKind, Option<String>, Option<u64>, Option<String>) =
        (kind, file, line, series);
    assert_eq!(seen, (WarningKind::BadRow, Some(input("damaged.log")), Some(6), None));
    assert!(capture.warnings()[0].to_string().ends_with(&message));
}

#[test]
fn errors_keep_their_variants() {
    let mut strict = ReadOptions::default();
    strict.strict = true;
    let variant = |name: &str| match ingest::read(&[input(name)], &strict).unwrap_err() {
        ReadError::Io { file: _, cause } => format!("{:?}", cause.kind()),
        ReadError::BadRow { file: _, line, reason: _ } => format!("line {line}"),
        ReadError::NoSamples { file: _, reason: _ } => "no samples".into(),
        ReadError::Ambiguous { file: _, reason }
        | ReadError::Malformed { file: _, reason }
        | ReadError::OverLimit { file: _, limit: reason }
        | ReadError::InvalidOption(reason) => reason,
        other => other.to_string(),
    };
    assert_eq!(
        ["absent.csv", "damaged.log", "no-header.log"].map(variant),
        ["NotFound", "line 6", "no samples"]
    );
}

#[test]
fn enums_keep_their_spellings_and_their_order() {
    use {InputUnit as In, WarningKind::*};
    let units = [In::Seconds, In::Milliseconds, In::Microseconds, In::Nanoseconds, In::Cycles];
    let spellings = ["s", "ms", "us", "ns", "cycles"];
    assert_eq!(units.map(|unit| unit.to_string()), spellings);
    assert_eq!(spellings.map(|text| text.parse::<InputUnit>().unwrap()), units);
    assert_eq!("comma".parse::<DecimalMark>().unwrap(), DecimalMark::Comma);
    let methods = [IntervalMethod::Bca, IntervalMethod::Percentile, IntervalMethod::T];
    assert_eq!(
        serde_json::to_string(&([Unit::Microseconds, Unit::Cycles, Unit::Unknown], methods))
            .unwrap(),
        r#"[["us","cycles",null],["bca","percentile","t"]]"#
    );
    let kinds = [
        BadRow,
        Inferred,
        SkippedFile,
        BatchMeans,
        MissingRuns,
        RepeatedRuns,
        Unfinished,
        FailedSelfCheck,
        SummaryMismatch,
        MixedBoards,
        SlowFirstRun,
        Drift,
        Autocorrelation,
        CoarseTimer,
        Outliers,
        ClockMismatch,
        NotMeasured,
        Constant,
        FewSamples,
        Skewed,
        MethodSwitched,
        ClockDiffers,
        BuildDiffers,
        Unmatched,
        NoUnit,
        MissingCapture,
        Unreliable,
    ];
    assert!(kinds.iter().enumerate().all(|(place, &kind)| kind as usize == place));
    assert_eq!(
        kinds
            .map(|kind| serde_json::to_value(kind).unwrap().as_str().unwrap().to_owned())
            .join(" "),
        "bad_row inferred skipped_file batch_means missing_runs repeated_runs unfinished \
         failed_self_check summary_mismatch mixed_boards slow_first_run drift autocorrelation \
         coarse_timer outliers clock_mismatch not_measured constant few_samples skewed \
         method_switched clock_differs build_differs unmatched no_unit missing_capture unreliable"
    );
}

#[test]
fn a_frame_is_summarised_into_a_frame() {
    let frame: DataFrame = polars::df!("op" => ["sign"; 3], "time_ms" => [1, 2, 3]).unwrap();
    let capture = ingest::from_dataframe(&frame, &ReadOptions::default()).unwrap();
    let mut options = SummaryOptions::default();
    (options.quantiles, options.confidence) = (vec![0.5f64], 0.9f64);
    (options.resamples, options.interval) = (0usize, Some(IntervalMethod::T));
    (options.power_mw, options.seed) = (Some(1000f64), 2u64);
    let summary: Result<Summary, InvalidInput> = pqstat::summarize(&capture, &options);
    let summary = summary.unwrap();
    let _: &Vec<Warning> = &summary.warnings;
    let SeriesSummary { name, unit, statistics, mean_cycles, energy_uj, .. } = &summary.series[0];
    assert_eq!(
        (name.as_str(), *unit, statistics.mean, *mean_cycles, *energy_uj),
        ("sign", Unit::Microseconds, 2000.0, None::<f64>, Some(2000.0))
    );

    let table: PolarsResult<DataFrame> = summary.to_dataframe();
    let table = table.unwrap();
    let released = "name unit origin n mean mean_ci_low mean_ci_high mean_ci_method sd cv_pct \
                    cv_ci_pct_low cv_ci_pct_high min max p50 p50_ci_low p50_ci_high \
                    p50_bootstrap_ci_low p50_bootstrap_ci_high mean_cycles energy_uj";
    for (place, name) in released.split(' ').enumerate() {
        let is_text = ["name", "unit", "origin", "mean_ci_method"].contains(&name);
        let column = &table.columns()[place];
        let dtype = if is_text { DataType::String } else { DataType::Float64 };
        assert_eq!((column.name().as_str(), column.dtype()), (name, &dtype));
    }
}

#[test]
fn a_slice_has_statistics() {
    let statistics: Statistics = pqstat::statistics(&[1.0, 2.0, 3.0], &Default::default()).unwrap();
    let Statistics { n, mean, mean_ci, mean_ci_method, sd, cv_pct, cv_ci_pct, min, max, .. } =
        statistics;
    assert_eq!((n, mean, sd, cv_pct, min, max), (3usize, 2.0, Some(1.0), Some(50.0), 1.0, 3.0));
    assert_eq!((mean_ci_method, cv_ci_pct), (IntervalMethod::T, Interval::default()));
    assert!(mean_ci.contains(2.0) && mean_ci.low < mean_ci.high);
    let median: &Quantile = statistics.quantile(0.5).unwrap();
    assert_eq!((median.q, median.value, statistics.quantiles.len()), (0.5, 2.0, 3));
    assert!(median.ci.contains(2.0) && median.bootstrap_ci.contains(2.0));
}

#[test]
fn a_simulated_loop_is_recovered() {
    let mut simulation = Simulation::new(71_000.0, &[(25_600.0, 0.7)]);
    assert_eq!((simulation.base, &simulation.exits), (71_000.0, &vec![(25_600.0, 0.7)]));
    (simulation.jitter, simulation.attempt_jitter, simulation.tick) = (50.0, 0.0, 1.0);
    (simulation.spikes, simulation.longest_spike) = (0.0, 0.0);
    (simulation.drift, simulation.slow_first_call) = (0.0, 0.0);
    let Simulated { times, iterations: truth, .. } = simulation.run(300usize, 1u64);
    let mut options = ExitOptions::default();
    (options.confidence, options.seed) = (0.99f64, 1u64);

    let fit: ExitFit = exits::recover(&times, &options).unwrap();
    let (base, exit, mean): (Estimate, Exit, Estimate) =
        (fit.base, fit.exits[0], fit.mean_iterations);
    assert_near(base.value, 71_000.0, 50.0);
    assert_near(exit.cost.value, 25_600.0, 50.0);
    assert!(exit.share.ci.contains(1.0) && mean.ci.contains(1.0 / 0.3));
    let each: (Vec<u32>, Vec<f64>, Vec<f64>) = (fit.iterations, fit.probability, fit.fitted);
    assert_eq!((each.0, each.1.len(), each.2.len()), (truth, 300, 300));
    let rest: (f64, usize, Vec<String>) = (fit.residual_sd, fit.outliers, fit.cautions);
    assert!(rest.0 < 100.0 && rest.1 == 0 && rest.2.is_empty());

    let Abstention { check, reason, .. } = exits::recover(&times[..5], &options).unwrap_err();
    let (check, reason): (&'static str, String) = (check, reason);
    assert!(!check.is_empty() && reason.contains("30"), "{reason}");
}
