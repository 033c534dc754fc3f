use std::collections::HashMap;
use std::fmt;

use serde::Serialize;

use super::labels::without_direction_marks;

/// The most names that one sentence lists.
const MOST_NAMES: usize = 4;

/// `a, b, c and 5 more`.
pub(crate) fn listed(names: &[&str]) -> String {
    match names.len() {
        0..=MOST_NAMES => names.join(", "),
        count => {
            format!("{} and {} more", names[..MOST_NAMES - 1].join(", "), count - MOST_NAMES + 1)
        }
    }
}

/// `text` as one word of a shell's command, for a flag that the user can paste.
pub(crate) fn shell_quoted(text: &str) -> String {
    let text = without_direction_marks(text).replace(char::is_control, " ");
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_./".contains(c);
    if text.chars().all(is_plain) { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// `count` and its noun: `1 row`, `3 rows`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The kinds of [`Warning`]. JSON spells them in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WarningKind {
    /// A row could not be read and was left out.
    BadRow,
    /// Something about the input was worked out and not stated.
    Inferred,
    /// A file in a folder, or a `_meta.json`, could not be read and was left out.
    SkippedFile,
    /// Each sample is the mean of a batch of calls, which hides the tails.
    BatchMeans,
    /// Run numbers are missing.
    MissingRuns,
    /// Run numbers occur more than once.
    RepeatedRuns,
    /// A run began and did not reach its end marker.
    Unfinished,
    /// The benchmark reported a wrong result.
    FailedSelfCheck,
    /// A `# SUMMARY` or `# PLAN` line, or a `_meta.json`, disagrees with the rows.
    SummaryMismatch,
    /// One capture names several boards.
    MixedBoards,
    /// Every sample of a series is zero, as from a counter that was never started.
    ZeroCounter,
    /// The first run is much slower than the rest.
    SlowFirstRun,
    /// The times change along the run.
    Drift,
    /// Neighbouring samples are correlated, which lowers the effective sample size.
    Autocorrelation,
    /// The timer's step is large beside the times.
    CoarseTimer,
    /// Some samples lie far from the rest.
    Outliers,
    /// Two clocks are given for one run.
    ClockMismatch,
    /// The samples are emulated or simulated.
    NotMeasured,
    /// Every sample has the same value.
    Constant,
    /// There are too few samples for what was asked.
    FewSamples,
    /// An interval may have less than its stated coverage, because the data are skewed.
    Skewed,
    /// Student's t replaced the bootstrap, because there are very few samples or very many.
    MethodSwitched,
    /// The two sides of a comparison ran at different clocks.
    ClockDiffers,
    /// The two sides of a comparison come from different builds.
    BuildDiffers,
    /// A series is on one side of a comparison only.
    Unmatched,
    /// A figure was asked for that needs times, and the samples are not known to be times.
    NoUnit,
    /// A capture that a study can do without was not found.
    MissingCapture,
    /// Recovered counts may be wrong.
    Unreliable,
    /// A name has one row where others have many, so it may be garbled. The row is kept.
    LoneRow,
    /// Signing times hardly vary, as when one message is signed again and again.
    OneMessage,
    /// A comparison is inconclusive because each side has only one run, and runs vary too much.
    SingleRun,
    /// A rejection loop repeats more or less often than its standard says.
    OffStandard,
    /// A gate could not have failed on a quantile, on stack use, or on a series with too short a
    /// history.
    BlindGate,
    /// The columns of a table differ in a second label, which may explain their ratios.
    Confounded,
    /// The order of a history's points in time is not known.
    PointOrder,
    /// The samples are from an emulator whose times can be far from a board's.
    Approximate,
    /// The column that was named as the duration seems to hold a rate or a clock's readings.
    NotDuration,
    /// A log gives a reason to doubt that the intended code was timed.
    Caution,
}

impl WarningKind {
    /// Whether the benchmarked code itself failed: it gave a wrong result, or did not finish.
    pub(crate) fn is_code_failure(self) -> bool {
        matches!(self, Self::FailedSelfCheck | Self::Unfinished)
    }
}

/// Something the user should know before relying on a result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// What kind of thing was found.
    pub kind: WarningKind,
    /// What was found, its size, and what to do about it.
    pub message: String,
    /// The file concerned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line in that file, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The name of the series concerned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series: Option<String>,
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: without_direction_marks(&message.into()),
            file: None,
            line: None,
            series: None,
        }
    }

    pub(crate) fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub(crate) fn at_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn about(self, series: impl Into<String>) -> Self {
        Self { series: Some(series.into()), ..self }
    }

    /// Merges warnings that differ only in their series into one that lists those series.
    pub(crate) fn merged(warnings: &[Self]) -> Vec<Self> {
        let mut groups: Vec<(&Self, Vec<&str>)> = Vec::new();
        let mut positions = HashMap::new();
        for warning in warnings {
            let position = *positions
                .entry((&warning.message, &warning.file, warning.line))
                .or_insert_with(|| {
                    groups.push((warning, Vec::new()));
                    groups.len() - 1
                });
            groups[position].1.extend(warning.series.as_deref());
        }
        let merge = |(first, names): (&Self, Vec<&str>)| match names.len() {
            0 => first.clone(),
            _ => first.clone().about(listed(&names)),
        };
        groups.into_iter().map(merge).collect()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        if let Some(series) = &self.series {
            write!(f, "{series}: ")?;
        }
        f.write_str(&self.message)
    }
}
