use std::str::FromStr;

use super::error::ReadError;
use super::units::InputUnit;
use crate::model::FILE;
use crate::schemes::spelling::squashed;

/// The column or label that needs no flag to be the replicate.
pub(crate) const REPLICATE: &str = "replicate";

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
}

impl ReadOptions {
    pub(super) fn is_replicate(&self, name: &str) -> bool {
        squashed(name) == squashed(self.replicates.as_deref().unwrap_or(REPLICATE))
    }

    pub(super) fn is_point(&self, name: &str) -> bool {
        self.along.as_ref().is_some_and(|along| squashed(along) == squashed(name))
    }

    pub(super) fn is_across(&self, name: &str) -> bool {
        self.across.as_ref().is_some_and(|across| squashed(across) == squashed(name))
    }

    pub(super) fn is_class(&self, name: &str) -> bool {
        self.classes.as_ref().is_some_and(|classes| squashed(classes) == squashed(name))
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

    pub(super) fn validate(&self) -> Result<(), ReadError> {
        let fault = if let Some(mhz) = self.clock_mhz.filter(|mhz| !(1e-6..1e6).contains(mhz)) {
            format!("--clock-mhz {mhz} is out of range: give the clock in MHz, such as 125")
        } else if let Some(scale) = self.scale.filter(|scale| !(1e-12..1e12).contains(scale)) {
            format!("--scale {scale} is out of range: give a factor above 0, such as 100")
        } else if self.pattern.is_some() && !self.columns.is_empty() {
            "--pattern names the columns, so leave out --columns".into()
        } else {
            return Ok(());
        };
        Err(ReadError::InvalidOption(fault))
    }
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
