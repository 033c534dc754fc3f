//! What a file says about its own run, and what its rows held, for `check` to set side by side.

use std::collections::BTreeMap;

/// Taken before `--select`, `--skip-first` or a clock changes anything.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// How many rows were left out as damaged.
    pub bad_rows: u64,
    /// The line of each banner that no end marker follows.
    pub unfinished: Vec<u64>,
    /// The line, where there is one, and the text of each self-check that failed.
    pub failed_checks: Vec<(Option<u64>, String)>,
    /// Every distinct clock that was read back, in MHz.
    pub clocks_mhz: Vec<f64>,
    pub claims: Vec<Claim>,
    pub sidecar: Option<SidecarClaims>,
    /// The name of a `_meta.json` that is there and is not JSON.
    pub unreadable_sidecar: Option<String>,
    /// By series name.
    pub tallies: BTreeMap<String, Tally>,
    /// Faults of a column that numbers the whole file and not each series.
    pub row_numbers: RunNumbers,
}

/// A `# SUMMARY` or `# PLAN` line.
#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub series: String,
    pub place: ClaimPlace,
    pub stated: Stated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ClaimPlace {
    Plan { line: u64 },
    Summary { line: u64 },
    Sidecar,
}

/// The figures of a claim, in the unit of the series.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stated {
    pub n: Option<u64>,
    pub mean: Option<Printed>,
    pub min: Option<Printed>,
    pub max: Option<Printed>,
    pub sd: Option<Printed>,
    pub cv_pct: Option<Printed>,
}

/// A number that was rounded or cut for printing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Printed {
    pub value: f64,
    /// One unit of its last digit.
    pub step: f64,
}

/// What a `_meta.json` says about its file as a whole.
#[derive(Clone, Debug, Default)]
pub(crate) struct SidecarClaims {
    pub file: String,
    pub rows_captured: Option<u64>,
    pub rows_expected: Option<u64>,
    pub completed: Option<bool>,
}

/// What the rows of one series in one file came to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub n: u64,
    pub mean: f64,
    pub min: f64,
    pub max: f64,
    /// The sum of squared deviations from the mean.
    pub squares: f64,
    pub run_numbers: RunNumbers,
}

/// How many run numbers are missing or repeated, each with the first such number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RunNumbers {
    pub missing: Option<Fault>,
    pub repeated: Option<Fault>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub count: u64,
    pub first: u64,
    /// The row that repeats the number, or that follows the gap.
    pub line: u64,
}
