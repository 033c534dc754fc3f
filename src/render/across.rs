//! The output of `table`: a column for each value of a label, with its speed-up.

use std::collections::BTreeMap;

use serde::Serialize;

use super::fitting::RATIO_HEADERS;
use super::number::decimals;
use super::{
    Cell, Scale, Table, Tabulate, basis, gate, labelled, percent_label, records, significant,
};
use crate::analysis::scheme_totals::KIB;
use crate::analysis::table::{Statistic, TableCell, TableResult};
use crate::analysis::{CommonRate, CountSource, SigningCost};
use crate::model::{Warning, WarningKind, listed};
use crate::stats::{Interval, Verdict};

/// A value shows its interval if either end is further from it than this fraction of it.
const WIDE_VALUE: f64 = 0.01;
/// An interval with an end further away than this fraction is too asymmetric to write with ±.
const LONGEST_ARM: f64 = 0.1;

#[derive(Serialize)]
pub(crate) struct ShownTableResult<'a> {
    #[serde(flatten)]
    pub result: &'a TableResult,
    #[serde(skip)]
    pub layout: TableLayout,
}

#[derive(Clone, Copy)]
pub(crate) enum TableLayout {
    /// A column for each value of the label.
    Columns {
        /// Adds the parts of each signing time.
        attempts: bool,
    },
    /// As implementation papers have it: a line for each value, with all its figures.
    Paper {
        /// Gives thousands of cycles.
        thousands: bool,
    },
}

impl TableLayout {
    pub fn new(paper: bool, thousands: bool, attempts: bool) -> Self {
        if paper { Self::Paper { thousands } } else { Self::Columns { attempts } }
    }
}

/// `value ±0.3%`, or the ends of a wide interval. Nothing is added where no arm reaches `least`.
fn with_interval(
    value: f64,
    interval: Interval,
    least: f64,
    show: impl Fn(f64) -> String,
    sign: &str,
) -> String {
    let arm = interval.bounds().map(|(low, high)| (high - value).max(value - low) / value);
    let spread = match (arm, interval.low.map(&show), interval.high.map(&show)) {
        // An exact ratio's ends are off by their rounding.
        (Some(arm), ..) if arm <= least.max(1e-12) || arm.is_nan() => String::new(),
        (Some(arm), ..) if arm < LONGEST_ARM => {
            let digits = decimals(100.0 * arm, 1).min(2);
            let step = 0.1_f64.powi(digits as i32);
            format!(" ±{:.digits$}%", (100.0 * arm / step).ceil() * step)
        }
        (_, Some(low), Some(high)) => format!(" ({low}–{high})"),
        (_, Some(low), None) => format!(" (≥ {low})"),
        (_, None, Some(high)) => format!(" (≤ {high})"),
        (_, None, None) => String::new(),
    };
    format!("{}{sign}{spread}", show(value))
}

impl TableResult {
    fn is_in_bytes(&self) -> bool {
        self.statistic.is_in_bytes()
    }

    /// What people read of a ratio: the speed-up, or for a stack the ratio itself.
    pub(crate) fn shown_ratio(&self, ratio: f64, interval: Interval) -> (f64, Interval) {
        let ends = interval.low.filter(|&low| low > 0.0).map(f64::recip);
        let inverse = Interval { low: interval.high.map(f64::recip), high: ends };
        if self.is_in_bytes() { (ratio, interval) } else { (ratio.recip(), inverse) }
    }

    pub(crate) fn ratio_name(&self) -> &'static str {
        RATIO_HEADERS[usize::from(self.is_in_bytes())]
    }

    pub(crate) fn title(&self) -> String {
        let is_cycles = self.series.iter().all(|cell| cell.unit == Some("cycles"));
        let what = if is_cycles { "cycles" } else { "time" };
        let statistic = match self.statistic {
            Statistic::Mean => format!("Mean {what}"),
            Statistic::P50 => format!("Median {what}"),
            Statistic::P99 => format!("p99 of {what}"),
            Statistic::Stack => "Peak stack".into(),
            Statistic::Flash => "Code and constants".into(),
        };
        let (across, ratio, baseline) = (&self.across, self.ratio_name(), &self.baseline);
        let how = if self.paired { ", pair by pair" } else { "" };
        labelled(
            &format!("{statistic} by {across}, with the {ratio} over {baseline}{how}"),
            self.origins(),
        )
    }

    pub(super) fn ratio_cell(
        &self,
        ratio: Option<f64>,
        interval: Interval,
        verdict: Option<Verdict>,
    ) -> Cell {
        let Some((ratio, interval)) = ratio.map(|ratio| self.shown_ratio(ratio, interval)) else {
            return Cell::Missing;
        };
        let mark = match verdict {
            Some(Verdict::Equivalent) => "≈ ",
            Some(Verdict::Inconclusive) => "? ",
            _ => "",
        };
        let is_narrow = interval.bounds().is_some_and(|(low, high)| high - low < 0.02 * ratio);
        let show = |value| significant(value, if is_narrow && value >= 1.0 { 4 } else { 3 });
        Cell::number(ratio, |ratio| {
            format!("{mark}{}", with_interval(ratio, interval, 0.0, show, "×"))
        })
    }

    /// `parts` gives each column's value and, but for the baseline, its ratio.
    fn line(&self, name: Cell, unit: Cell, parts: impl Fn(&str) -> [Cell; 2]) -> Vec<Cell> {
        let cells = self.columns.iter().flat_map(|column| {
            parts(column).into_iter().take(if *column == self.baseline { 1 } else { 2 })
        });
        [name, unit].into_iter().chain(cells).collect()
    }

    fn value_line(&self, row: &[TableCell]) -> Vec<Cell> {
        let least = row.iter().map(|cell| cell.value).fold(f64::MAX, f64::min);
        let scale = match self.is_in_bytes() {
            true => Scale::of(KIB, "KiB", 2),
            false => Scale::new(row[0].time_unit, least),
        };
        let mark = if row.iter().any(|cell| cell.signing.is_some()) { "*" } else { "" };
        self.line(Cell::text(format!("{}{mark}", row[0].subject)), scale.unit(), |column| {
            let Some(cell) = row.iter().find(|cell| cell.column == column) else {
                return [Cell::Missing, Cell::Missing];
            };
            let show = |value: f64| scale.cell(value).shown().to_owned();
            let text = with_interval(cell.value, cell.ci, WIDE_VALUE, show, "");
            let ratio = self.ratio_cell(cell.ratio, cell.ratio_ci, cell.verdict);
            [Cell::Number(cell.value / scale.divisor, text), ratio]
        })
    }

    fn attempt_lines(&self, row: &[TableCell]) -> Vec<Vec<Cell>> {
        type SigningPart = fn(&SigningCost) -> f64;
        let parts: [(&str, SigningPart); 2] = [
            ("first try", |cost| cost.first_try.value),
            ("one attempt", |cost| cost.attempt.value),
        ];
        let line = |(name, part): (&str, SigningPart)| {
            let least =
                row.iter().filter_map(|cell| cell.signing.as_ref()).map(part).reduce(f64::min)?;
            let scale = Scale::new(row[0].time_unit, least);
            Some(self.line(
                Cell::text(format!("{}, {name}", row[0].subject)),
                scale.unit(),
                |column| {
                    let cost = row
                        .iter()
                        .find(|cell| cell.column == column)
                        .and_then(|cell| cell.signing.as_ref());
                    [scale.cell(cost.map(part)), Cell::Blank]
                },
            ))
        };
        parts.into_iter().filter_map(line).collect()
    }

    fn mean_line(&self) -> Option<Vec<Cell>> {
        self.geometric_mean.first().filter(|mean| mean.rows > 1 && self.columns.len() > 1)?;
        Some(self.line(Cell::Heading("geometric mean".into()), Cell::Blank, |column| {
            let mean = self.geometric_mean.iter().find(|mean| mean.column == column);
            [
                Cell::Blank,
                mean.map_or(Cell::Missing, |own| {
                    let is_open = own.ratio_ci.bounds().is_none();
                    self.ratio_cell(
                        Some(own.ratio),
                        own.ratio_ci,
                        is_open.then_some(Verdict::Inconclusive),
                    )
                }),
            ]
        }))
    }

    fn in_columns(&self, attempts: bool) -> Table {
        let header = |column: &str| [column, self.ratio_name()].map(Cell::text);
        let headers = self.line(Cell::text("series"), Cell::text("unit"), header);
        let mut table = Table::new(self.title());
        table.headers = headers.iter().map(|cell| cell.shown().into()).collect();
        let mut group = "";
        for row in self.rows() {
            if row[0].group != group {
                group = &row[0].group;
                let heading = Cell::Heading(if group.is_empty() { "others" } else { group }.into());
                table.rows.push(self.line(heading, Cell::Blank, |_| [Cell::Blank, Cell::Blank]));
            }
            table.rows.push(self.value_line(row));
            if attempts {
                table.rows.extend(self.attempt_lines(row));
            }
        }
        table.rows.extend(self.mean_line());
        table.notes = self.notes(match self.statistic {
            Statistic::Flash => "A ratio under 1 is less code. Hashes are not counted.".into(),
            Statistic::Stack => "A ratio under 1 is less stack.".into(),
            _ => format!(
                "Speed-ups have {} intervals, and values 95% ones where those pass ±1%.",
                self.confidence_label()
            ),
        });
        let shared = self.geometric_mean.first().map(|mean| mean.rows);
        let is_partial = |&rows: &usize| 1 < rows && rows < self.rows().count();
        table.notes.extend(shared.filter(is_partial).map(|rows| {
            format!("The geometric mean is over the {rows} rows that all columns share.")
        }));
        table
    }

    /// The confidence of the ratios' intervals, such as `90%`.
    pub(crate) fn confidence_label(&self) -> String {
        percent_label(1.0 - 2.0 * self.alpha)
    }

    /// `key` says what the figures are. The meaning of their marks is added to it.
    pub(super) fn notes(&self, mut key: String) -> Vec<String> {
        let has = |verdict| self.series.iter().any(|cell| cell.verdict == Some(verdict));
        let is_common = self.series.iter().all(|cell| cell.margin_pct == self.margin_pct);
        let margin =
            if is_common { format!("±{}%", self.margin_pct) } else { "its margin".into() };
        key.extend(has(Verdict::Equivalent).then(|| format!(" ≈ is equivalent within {margin}.")));
        key.extend(has(Verdict::Inconclusive).then_some(" ? is inconclusive."));
        key.extend(
            has(Verdict::Different)
                .then(|| format!(" With no mark, its interval lies beyond {margin}.")),
        );
        let mut notes = vec![key];
        notes.extend(gate::one_run_line(&self.warnings));
        let mut withheld: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for cell in self.series.iter().filter(|cell| cell.ratio_ci == Interval::OPEN) {
            cell.reason.iter().for_each(|why| withheld.entry(why).or_default().push(&cell.name));
        }
        notes
            .extend(withheld.into_iter().map(|(why, names)| format!("{}: {why}.", listed(&names))));
        notes.extend(self.signing_note());
        let mut raw: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for cell in &self.series {
            cell.raw_because.iter().for_each(|why| raw.entry(why).or_default().push(&cell.name));
        }
        notes.extend(raw.into_iter().map(|(why, names)| {
            format!(
                "{}: the raw mean, with its rejection noise; {}.",
                listed(&names),
                why.trim_end_matches('.')
            )
        }));
        if !self.is_in_bytes() {
            notes.extend(basis::notes(&Vec::from_iter(
                self.series.iter().map(|cell| (&*cell.name, cell.basis)),
            )));
        }
        notes.extend(gate::model_note(self.model_error_pct));
        notes
    }

    pub(crate) fn signing_note(&self) -> Option<String> {
        let costs = || self.series.iter().filter_map(|cell| Some((cell, cell.signing.as_ref()?)));
        costs().next()?;
        let mut rates = Vec::new();
        for (cell, cost) in costs() {
            let whose =
                if cost.rate == CommonRate::Standard { "the standard's" } else { "the row's own" };
            let rate = format!("{:.2} for {} ({whose})", cost.mean_iterations, cell.subject);
            rates.extend((!rates.contains(&rate)).then_some(rate));
        }
        let sources = [
            (CountSource::Recovered, "recovered from the times"),
            (CountSource::Counted, "taken from the capture"),
        ];
        let used = sources.iter().filter(|source| costs().any(|(_, cost)| cost.source == source.0));
        Some(format!(
            "* The time expected at a common number of attempts a signature: {}. Attempts were {}.",
            listed(&Vec::from_iter(rates.iter().map(String::as_str))),
            Vec::from_iter(used.map(|source| source.1)).join(", or ")
        ))
    }
}

impl Tabulate for ShownTableResult<'_> {
    fn tables(&self) -> Vec<Table> {
        vec![match self.layout {
            TableLayout::Columns { attempts } => self.result.in_columns(attempts),
            TableLayout::Paper { thousands } => self.result.for_a_paper(thousands),
        }]
    }

    fn warnings(&self) -> &[Warning] {
        &self.result.warnings
    }

    fn is_in_brief(&self, warning: &Warning) -> bool {
        warning.kind == WarningKind::SingleRun
    }

    fn records(&self) -> Table {
        records::of_series(&self.result.series, |cell| &cell.labels)
    }
}
