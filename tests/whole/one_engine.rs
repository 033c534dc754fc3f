//! `compare` and `table` are two views of one engine, whose textbook figures are SciPy's.

use pqstat::analysis::compare::SeriesComparison;
use pqstat::{Capture, CompareOptions, Series, Statistic, TableOptions, Unit, Verdict};
use proptest::prelude::*;
use serde_json::Value;

use crate::support::*;

fn compared(base: &[f64], new: &[f64], set: impl Fn(&mut CompareOptions)) -> SeriesComparison {
    let [base, new] = [base, new]
        .map(|times| Capture::new([Series::new("run", Unit::Cycles, times).unwrap()]).unwrap());
    let mut options = CompareOptions::default();
    set(&mut options);
    pqstat::compare(&base, &new, &options).unwrap().series.remove(0)
}

fn textbook(base: &[f64], new: &[f64]) -> SeriesComparison {
    compared(base, new, |options| options.independent = true)
}

#[test]
fn the_textbook_figures_are_scipys() {
    let all: Value = serde_json::from_str(include_str!("../reference/scipy.json")).unwrap();
    assert_eq!(all["pairs"].as_array().unwrap().len(), 5);
    for case in all["pairs"].as_array().unwrap() {
        let [base, new]: [Vec<f64>; 2] =
            ["base", "new"].map(|side| serde_json::from_value(case[side].clone()).unwrap());
        let matches = |ours: Option<f64>, key: &str| {
            let theirs = number(case.pointer(key).unwrap());
            assert_near(ours.unwrap(), theirs, 1e-8 * theirs.abs());
        };
        let row = textbook(&base, &new);
        matches(row.p_welch, "/p_welch");
        matches(row.p_tost, "/p_tost");
        matches(row.tost_ci_pct.low, "/interval_pct/0");
        matches(row.tost_ci_pct.high, "/interval_pct/1");
        matches(row.ratio_ci.low, "/ratio_ci/0");
        matches(row.ratio_ci.high, "/ratio_ci/1");
        if base.len() == new.len() {
            let row = compared(&base, &new, |own| (own.independent, own.paired) = (true, true));
            matches(row.ratio_ci.low, "/paired_ratio_ci/0");
            matches(row.ratio_ci.high, "/paired_ratio_ci/1");
        }
    }
}

#[test]
fn the_advised_n_settles_it_and_fewer_do_not() {
    let pattern =
        |n: u64, mean| Vec::from_iter((0..n).map(|at| mean + [-3.0, 3.0][at as usize % 2]));
    let run = |n| textbook(&pattern(n, 100.0), &pattern(n, 100.5));
    let advised = run(40).n_needed.unwrap().next_multiple_of(2);
    assert_eq!(run(advised).verdict, Verdict::Equivalent);
    assert_eq!(run(advised - 20).verdict, Verdict::Inconclusive);
}

/// How the two sides of one series are drawn.
#[derive(Clone, Copy, Debug)]
struct Draw {
    n: usize,
    factor: f64,
    jitter: f64,
    replicates: [usize; 2],
    signs: bool,
    seed: u64,
}

fn draws() -> impl Strategy<Value = Draw> {
    let factor = prop_oneof![Just(1.0), 0.97..1.03, 0.3..3.0];
    let replicates = prop_oneof![Just([1, 1]), Just([4, 4]), Just([1, 3])];
    (1..90_usize, factor, 1e-4..0.05, replicates, prop::bool::weighted(0.2), any::<u32>()).prop_map(
        |(n, factor, jitter, replicates, signs, seed)| Draw {
            n,
            factor,
            jitter,
            replicates,
            signs,
            seed: seed.into(),
        },
    )
}

fn drawn(draw: Draw, case: usize, side: usize) -> Series {
    let scale = [1.0, draw.factor][side];
    let mut model = signer([71_000.0, 25_600.0, 31_000.0].map(|cost| cost * scale));
    if !draw.signs {
        (model.exits, model.jitter) = (Vec::new(), draw.jitter * model.base);
    }
    let times = model.run(draw.n, 2 * draw.seed + side as u64).times;
    let name = if draw.signs { "ML-DSA-44 sign" } else { "ML-KEM-512 keygen" };
    let launches = Vec::from_iter((0..draw.n).map(|at| at * draw.replicates[side] / draw.n));
    let series = Series::new(name, Unit::Microseconds, &times).unwrap();
    series.with_label("case", &case.to_string()).with_replicates(&launches).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn compare_equals_a_table_of_two_columns(
        draws in prop::collection::vec(draws(), 1..4),
        paired in prop::bool::weighted(0.2),
        run_noise in prop::option::weighted(0.3, 0.0..3.0),
        margin in 0.2..5.0,
    ) {
        let side = |side| (0..).zip(&draws).map(move |(case, &draw)| drawn(draw, case, side));
        let mut options = CompareOptions::default();
        (options.paired, options.run_noise, options.margin) = (paired, run_noise, margin);
        options.quantiles = vec![0.5];
        let [base, new] = [0, 1].map(|at| Capture::new(side(at)).unwrap());
        let comparison = pqstat::compare(&base, &new, &options).unwrap();

        let column = |at: usize| side(at).map(move |one| one.with_label("build", ["a", "b"][at]));
        let both = Capture::new(column(0).chain(column(1))).unwrap();
        for statistic in [Statistic::Mean, Statistic::P50] {
            let mut options = TableOptions::across("build");
            (options.paired, options.run_noise, options.margin) = (paired, run_noise, margin);
            options.statistic = statistic;
            let table = pqstat::table(&both, &options).unwrap();
            let cells = Vec::from_iter(table.series.iter().filter(|cell| cell.column == "b"));
            prop_assert_eq!(cells.len(), draws.len());
            for cell in cells {
                let is_same = |row: &&SeriesComparison| row.labels.get("case") == cell.labels.get("case");
                let row = comparison.series.iter().find(is_same).unwrap();
                let (median, ours) = (&row.quantiles[0], (cell.ratio, cell.ratio_ci, cell.verdict));
                prop_assert_eq!(ours, match statistic {
                    Statistic::Mean => (row.ratio, row.ratio_ci, Some(row.verdict)),
                    _ => (median.ratio, median.ratio_ci, Some(median.verdict)),
                });
            }
        }
    }

    #[test]
    fn the_verdict_is_what_the_interval_shows_from_either_side(
        base in prop::collection::vec(2000..2060_u32, 2..40),
        new in prop::collection::vec(2000..2060_u32, 2..40),
        shift in 0..80_u32,
    ) {
        let base = Vec::from_iter(base.into_iter().map(f64::from));
        let new = Vec::from_iter(new.into_iter().map(|time| f64::from(time + shift)));
        let exact = |options: &mut CompareOptions| options.run_noise = Some(0.0);
        let (row, swapped) = (compared(&base, &new, exact), compared(&new, &base, exact));
        let (low, high) = (row.ratio_ci.low.unwrap(), row.ratio_ci.high.unwrap());
        prop_assert_eq!(row.verdict == Verdict::Equivalent, 0.99 < low && high < 1.01);
        prop_assert!(row.verdict != Verdict::Different || low >= 1.01 || high <= 0.99);
        prop_assert!((low * swapped.ratio_ci.high.unwrap() - 1.0).abs() < 1e-9);
    }
}
