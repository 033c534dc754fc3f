//! The tables of a comparison, with no titles or notes.

use crate::analysis::compare::{Comparison, QuantileComparison, SeriesComparison};
use crate::render::{Cell, Scale, Table, interval_label, number};
use crate::stats::{Interval, Verdict, quantile};

/// The words of a verdict, with the one that matters most first.
pub(super) const WORDS: [&str; 4] = ["slower", "faster", "inconclusive", "equivalent"];

impl Comparison {
    /// Such as `90% CI`. Two one-sided tests at α correspond to a 1 − 2α interval.
    pub(crate) fn interval_label(&self) -> String {
        interval_label(1.0 - 2.0 * self.alpha)
    }
}

impl SeriesComparison {
    /// The change in percent, and its interval. A textbook interval can reach below −100%, and that
    /// end is then left open.
    pub(crate) fn change_cells(&self) -> (Cell, Cell) {
        let low = self.tost_ci_pct.low.filter(|&low| low > -100.0);
        Cell::change(self.diff_pct, Interval { low, ..self.tost_ci_pct })
    }
}

/// Whether a quantile is slower or faster, and the mean has another verdict.
fn disagrees_with_mean(row: &SeriesComparison, compared: &QuantileComparison) -> bool {
    compared.verdict == Verdict::Different && compared.word() != row.word()
}

/// The index in [`WORDS`] of the most important verdict: the mean's, or that of a quantile that
/// disagrees with it.
pub(super) fn importance(row: &SeriesComparison) -> usize {
    let of_quantiles = row
        .quantiles
        .iter()
        .filter(|own| disagrees_with_mean(row, own))
        .map(QuantileComparison::word);
    let words = Vec::from_iter(of_quantiles.chain([row.word()]));
    WORDS.iter().position(|known| words.contains(known)).unwrap_or_default()
}

/// Sorts by importance, and then by the size of the difference. Series with no difference keep
/// their order.
pub(super) fn by_importance(comparison: &Comparison) -> Vec<&SeriesComparison> {
    let size = |row: &SeriesComparison| match (row.verdict, row.diff_pct) {
        (Verdict::Different, Some(percent)) => percent.abs(),
        _ => 0.0,
    };
    let mut rows = Vec::from_iter(&comparison.series);
    rows.sort_by(|a, b| importance(a).cmp(&importance(b)).then(size(b).total_cmp(&size(a))));
    rows
}

fn common_margin(comparison: &Comparison) -> Option<f64> {
    let first = comparison.series.first()?.margin_pct;
    comparison.series.iter().all(|row| row.margin_pct == first).then_some(first)
}

pub(super) fn title(comparison: &Comparison) -> String {
    let how = if comparison.paired { ", pair by pair" } else { "" };
    let margin = common_margin(comparison).map(|margin| format!(", with a margin of ±{margin}%"));
    format!("New against base{how}{}", margin.unwrap_or_default())
}

/// One row for each series, with the figures behind its verdict.
pub(super) fn means(comparison: &Comparison, rows: &[&SeriesComparison]) -> Table {
    let (mut table, shows_margin) = (Table::default(), common_margin(comparison).is_none());
    for row in rows {
        let (means, mark) = (row.value, if row.raw.is_some() { "*" } else { "" });
        let scale = Scale::new(row.unit, means[0]);
        let (change, interval) = row.change_cells();
        let disagreeing =
            row.quantiles.iter().filter(|compared| disagrees_with_mean(row, compared));
        let disagreeing =
            disagreeing.map(|own| format!(", {} {}", quantile::label(own.q), own.word()));
        table.row([
            ("series", Cell::text(&row.name)),
            ("unit", scale.unit()),
            ("base", scale.cell(means[0])),
            ("new", scale.cell(means[1])),
            ("change %", change),
            (&comparison.interval_label(), interval),
            (
                "margin",
                Cell::number(shows_margin.then_some(row.margin_pct), |own| format!("±{own}")),
            ),
            (
                "verdict",
                Cell::text(format!("{}{mark}{}", row.word(), String::from_iter(disagreeing))),
            ),
            ("needs", needs(row)),
        ]);
    }
    table.without_empty_columns()
}

/// The samples or replicates that would give an inconclusive series a verdict.
pub(super) fn needs(row: &SeriesComparison) -> Cell {
    let count = |count: Option<u64>| count.map(|count| count as f64);
    match (row.n_needed, row.n_needed_if_equal) {
        (Some(_), _) => Cell::number(count(row.n_needed), |n| format!("n = {n}")),
        (None, Some(_)) => Cell::number(count(row.n_needed_if_equal), |n| format!("n ≥ {n}")),
        (None, None) => Cell::number(count(row.replicates_needed), |runs| format!("{runs} runs")),
    }
}

pub(super) fn quantiles(comparison: &Comparison, rows: &[&SeriesComparison], all: bool) -> Table {
    let mut table = Table::default();
    for row in rows {
        for compared in
            row.quantiles.iter().filter(|compared| all || disagrees_with_mean(row, compared))
        {
            let width = compared.ratio_ci.bounds().map_or(0.1, |(low, high)| high - low);
            let decimals = number::decimals(width, 2).clamp(2, 5);
            table.row([
                ("series", Cell::text(&row.name)),
                ("quantile", Cell::text(quantile::label(compared.q))),
                ("ratio", Cell::fixed(compared.ratio, decimals)),
                (&comparison.interval_label(), Cell::interval(compared.ratio_ci, decimals)),
                ("verdict", Cell::text(compared.word())),
            ]);
        }
    }
    if table.rows.iter().any(|row| row[3] == Cell::Missing) {
        table.note("A quantile with no interval has too few samples to bound it, or replicates on one side only.");
    }
    table
}
