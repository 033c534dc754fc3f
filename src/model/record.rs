//! What a file states about its run, and what its rows contained, so that `check` can compare them.

use super::warning::{Warning, WarningKind};

/// Recorded before `--select`, `--skip-first` or a clock changes the samples.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// How many rows were left out as damaged.
    pub bad_rows: u64,
    pub lone_rows: Vec<LoneRow>,
    /// Whether a known firmware's banner is in it.
    pub has_banner: bool,
    /// Whether `pqstat_log.h` printed it, which runs on hosts as well as boards.
    pub is_portable: bool,
    /// Whether its `#` lines gave labels to its rows.
    pub has_run_labels: bool,
    /// Whether its format keeps its points oldest first.
    pub is_in_time_order: bool,
    /// Whether it was found in a folder, which gives files in the order of their names.
    pub is_from_folder: bool,
    /// Whether it has a column for each class, and so does not say which ran first in a row.
    pub has_class_columns: bool,
    /// Why it gave no samples, if it was skipped while other files were read.
    pub left_out: Option<String>,
    /// The points of a history at which it has rows, including damaged rows, in file order.
    pub points: Vec<PointRecord>,
    /// The line of each banner that no end marker follows.
    pub unfinished: Vec<u64>,
    /// The line, where there is one, and the text of each self-check that failed.
    pub failed_checks: Vec<(Option<u64>, String)>,
    /// Every distinct clock that was read back, in MHz.
    pub clocks_mhz: Vec<f64>,
    /// Each code size that it states, with the scheme's name in lower case and with no punctuation.
    pub code_sizes: Vec<(String, CodeSize)>,
    /// Each share of hashing that it states, in percent, with the scheme and the operation.
    pub hashing_pct: Vec<(String, f64)>,
    pub statements: Vec<Statement>,
    pub sidecar: Option<SidecarCounts>,
    /// The name of a `_meta.json` that is there and is not JSON.
    pub unreadable_sidecar: Option<String>,
    /// One for each of its series, in order.
    pub totals: Vec<RowTotals>,
    /// Missing and repeated numbers in a column that numbers the rows of the whole file.
    pub row_numbers: RunNumbers,
}

/// One point of a history, as one file has it.
#[derive(Clone, Debug, Default)]
pub(crate) struct PointRecord {
    /// Empty where the rows name none.
    pub name: String,
    /// The date of its first row, as it is written.
    pub date: Option<String>,
    /// Whether any damage that its file has may lie at this point.
    pub may_hold_damage: bool,
}

/// The only row of its name, in a file where other names have many.
#[derive(Clone, Debug)]
pub(crate) struct LoneRow {
    pub name: String,
    pub line: u64,
    /// The name of a neighbour that it could be garbled from.
    pub resembles: Option<String>,
}

impl LoneRow {
    pub fn warning(&self, file: &str) -> Warning {
        let name = &self.name;
        let message = match &self.resembles {
            Some(whole) => format!("{name} occurs once, and looks like {whole} garbled"),
            None => format!("{name} occurs once, where other names have many rows"),
        };
        Warning::new(WarningKind::LoneRow, format!("{message}; it is kept as a series of its own"))
            .in_file(file)
            .at_line(self.line)
    }
}

/// A `# SUMMARY` or `# PLAN` line.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub series: String,
    pub place: StatementPlace,
    pub stated: Stated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum StatementPlace {
    Plan { line: u64 },
    Summary { line: u64 },
    Sidecar,
}

/// The figures of a statement, in the unit of the series.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stated {
    pub n: Option<u64>,
    pub mean: Option<Printed>,
    pub min: Option<Printed>,
    pub max: Option<Printed>,
    pub sd: Option<Printed>,
    pub cv_pct: Option<Printed>,
}

/// A number that was rounded or truncated for printing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Printed {
    pub value: f64,
    /// One unit of its last digit.
    pub step: f64,
}

/// What a `_meta.json` says about its file as a whole.
#[derive(Clone, Debug, Default)]
pub(crate) struct SidecarCounts {
    pub file: String,
    pub rows_captured: Option<u64>,
    pub rows_expected: Option<u64>,
    pub completed: Option<bool>,
}

/// Statistics of the rows of one series in one file.
#[derive(Clone, Debug, Default)]
pub(crate) struct RowTotals {
    /// The scheme and operation, by which a statement names the series.
    pub subject: String,
    pub n: u64,
    pub mean: f64,
    pub min: f64,
    pub max: f64,
    /// The sum of squared deviations from the mean.
    pub squares: f64,
    pub run_numbers: RunNumbers,
    /// Whether a failed self-check of the file may be about this series.
    pub is_wrong: bool,
    pub footprint: Footprint,
}

/// What a file states of one series beside its times.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Footprint {
    pub stack_bytes: Option<u64>,
    pub code: Option<CodeSize>,
    /// The share of its cycles that hashes took.
    pub hashing_pct: Option<f64>,
}

/// The code and constants of a whole scheme, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CodeSize {
    /// Without its hashes.
    pub own: u64,
    pub with_hashes: Option<u64>,
}

/// How many run numbers are missing or repeated, each with the first such number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RunNumbers {
    pub missing: Option<NumberingFault>,
    pub repeated: Option<NumberingFault>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NumberingFault {
    pub count: u64,
    pub first: u64,
    /// The row that repeats the number, or that follows the gap.
    pub line: u64,
}
