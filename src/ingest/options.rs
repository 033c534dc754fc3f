use std::collections::HashSet;
use std::str::FromStr;

use super::{InputUnit, ReadError};
use crate::model::FILE;
use crate::schemes::spelling::normalised;

/// The column or label that needs no flag to be the replicate.
const REPLICATE: &str = "replicate";
/// The label that needs no flag to be a history's point.
pub(super) const COMMIT: &str = "commit";

/// How to read. The default works everything out, and stops where a file is ambiguous.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The column that holds the durations.
    pub time_column: Option<String>,
    /// The unit of numbers whose file names none.
    pub unit: Option<InputUnit>,
    /// Further columns that separate series.
    pub group_by: Vec<String>,
    /// Columns or labels to pool over.
    pub ignore: Vec<String>,
    /// The column that counts the calls of which each duration is the total.
    pub per: Option<String>,
    /// Names for the columns of a file with no header.
    pub columns: Vec<String>,
    /// A regular expression. Each line that matches is a row, and its named groups are the columns.
    pub pattern: Option<String>,
    /// Globs on the series name. With none, every series is kept. One with a leading `!` leaves
    /// out what it matches.
    pub select: Vec<String>,
    /// How many samples to leave out at the start of each series in each replicate.
    pub skip_first: usize,
    /// Makes a damaged row an error.
    pub strict: bool,
    /// The processor's clock, which turns cycles into microseconds.
    pub clock_mhz: Option<f64>,
    /// Settles whether `9,935` is near ten or ten thousand.
    pub decimal: Option<DecimalMark>,
    /// Such as `windows-1252`. The default is UTF-8, or UTF-16 after a byte-order mark.
    pub encoding: Option<String>,
    /// Joins series with the same labels from several files, each as a replicate.
    pub pool: bool,
    /// Such as `{board}/{impl}`: labels from the end of each path, less its extension.
    pub path_labels: Option<String>,
    /// The column or label that says which boot or process a sample is from. The default is
    /// `replicate`.
    pub replicates: Option<String>,
    /// Globs for the lines of text that are titles. With none, they are worked out.
    pub titles: Vec<String>,
    /// Multiplies each duration, as for a timer that counts in steps of 100 ns.
    pub scale: Option<f64>,
    /// The label of a history, such as `commit`. Its values become
    /// [points](crate::model::Sample::point) of one series, and files are pooled.
    pub along: Option<String>,
    /// The label of a table. A column of that name is read as a label, whatever it holds.
    pub across: Option<String>,
    /// The label that tells classes of input apart. A column of that name is read as a label,
    /// whatever it holds. In a table with none, several columns of times are a class each.
    pub classes: Option<String>,
    /// Records each file's SHA-256.
    pub(crate) hash: bool,
    /// Holds commits as points, as `along` does, so that a long history is not a series a commit.
    pub(crate) keeps_commits: bool,
}

impl ReadOptions {
    pub(super) fn is_replicate(&self, name: &str) -> bool {
        is_any([self.replicates.as_deref().unwrap_or(REPLICATE)], name)
    }

    pub(super) fn point_label(&self) -> Option<&str> {
        self.along.as_deref().or(self.keeps_commits.then_some(COMMIT))
    }

    pub(super) fn is_point(&self, name: &str) -> bool {
        is_any(self.point_label(), name)
    }

    pub(super) fn is_across(&self, name: &str) -> bool {
        is_any(&self.across, name)
    }

    pub(super) fn is_class(&self, name: &str) -> bool {
        is_any(&self.classes, name)
    }

    pub(super) fn is_time_column(&self, name: &str) -> bool {
        is_any(&self.time_column, name)
    }

    pub(super) fn ignores(&self, name: &str) -> bool {
        is_any(&self.ignore, name)
    }

    pub(super) fn groups_by(&self, name: &str) -> bool {
        is_any(&self.group_by, name)
    }

    /// Whether the capture is for a table or a history.
    pub(super) fn is_projected(&self) -> bool {
        self.along.is_some() || self.across.is_some()
    }

    pub(super) fn pools(&self) -> bool {
        self.pool || self.along.is_some()
    }

    /// The label `file` needs no pattern.
    pub(super) fn path_pattern(&self) -> Option<&str> {
        let is_by_file = self.is_point(FILE) || self.is_across(FILE) || self.is_class(FILE);
        self.path_labels.as_deref().or(is_by_file.then_some("{file}"))
    }

    /// Refuses a flag that applied to no file. `applied` has the other flags, and the normalised names
    /// of all columns and labels.
    pub(super) fn require_applied(
        &self,
        applied: &HashSet<String>,
        input: &str,
    ) -> Result<(), ReadError> {
        let has_titles = self.titles.iter().any(|glob| glob != "none");
        let flags = [
            (self.time_column.is_some(), "--time-column", "the input has no such column"),
            (self.per.is_some(), "--per", "the input has no such count"),
            (!self.columns.is_empty(), "--columns", "the input names its own fields"),
            (self.pattern.is_some(), "--pattern", "the input is not text"),
            (self.unit.is_some(), "--unit", "the input gives another unit"),
            (has_titles, "--titles", "no line of text matches"),
        ];
        let flags = flags.into_iter().filter(|flag| flag.0 && !applied.contains(flag.1));
        let named = [("--ignore", &self.ignore), ("--group-by", &self.group_by)];
        let names = named.iter().flat_map(|(flag, names)| names.iter().map(move |it| (flag, it)));
        let names = names.filter(|(_, name)| !applied.contains(&normalised(name)));
        let mut unused =
            (flags.map(|(_, flag, why)| (flag.to_owned(), why))).chain(names.map(
                |(flag, name)| (format!("{flag} `{name}`"), "no column or label has that name"),
            ));
        unused.next().map_or(Ok(()), |(flag, why)| {
            Err(ReadError::InvalidOption(format!(
                "{input}: {flag} cannot apply: {why}; leave it out"
            )))
        })
    }

    pub(super) fn validate(&self) -> Result<(), ReadError> {
        let fault = if let Some(mhz) = self.clock_mhz.filter(|mhz| !(1e-6..1e6).contains(mhz)) {
            format!("--clock-mhz {mhz} is out of range: give the clock in MHz, such as 125")
        } else if let Some(scale) = self.scale.filter(|scale| !(1e-12..1e12).contains(scale)) {
            format!("--scale {scale} is out of range: give a factor above 0, such as 100")
        } else if self.pattern.is_some() && !self.columns.is_empty() {
            "--pattern names the columns, so leave out --columns".into()
        } else if let Some(name) = self.ignore.iter().find(|name| {
            self.groups_by(name) || self.is_time_column(name) || is_any(&self.per, name)
        }) {
            format!("--ignore `{name}` contradicts another flag that names it; leave one out")
        } else {
            return Ok(());
        };
        Err(ReadError::InvalidOption(fault))
    }
}

/// Whether a flag's `values` have `name`, in any case and spacing.
pub(super) fn is_any(values: impl IntoIterator<Item = impl AsRef<str>>, name: &str) -> bool {
    values.into_iter().any(|value| normalised(value.as_ref()) == normalised(name))
}

/// The character between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl FromStr for DecimalMark {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        match text {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err(ReadError::InvalidOption(format!("`{text}` is not `point` or `comma`"))),
        }
    }
}
