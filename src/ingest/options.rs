use std::str::FromStr;

use foldhash::HashSet;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::{InputUnit, ReadError};
use crate::schemes::spelling::normalised;

/// The column or label that needs no flag to be the replicate.
const REPLICATE: &str = "replicate";
/// The label that needs no flag to be a history's point.
pub(super) const COMMIT: &str = "commit";

/// How to read. The default works everything out, and stops where a file is ambiguous.
///
/// Each field is a flag of every command, and a key of a study's `[[capture]]`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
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
    #[serde(deserialize_with = "positive")]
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
    #[serde(deserialize_with = "positive")]
    pub scale: Option<f64>,
    /// The label that tells classes of input apart. A column of that name is read as a label,
    /// whatever it holds. In a table with none, several columns of times are a class each.
    pub classes: Option<String>,
    /// Records each file's SHA-256.
    #[serde(skip)]
    pub(crate) hash: bool,
    /// Columns that are labels whatever they hold.
    #[serde(skip)]
    pub(crate) label_columns: Vec<String>,
    /// The label that is held sample by sample, since it may have very many values. The default is
    /// `commit`.
    #[serde(skip)]
    pub(crate) point_column: Option<String>,
    /// Reads as a study of format 1 expects. docs/study.md lists the differences.
    #[serde(skip)]
    pub(crate) follows_format_1: bool,
}

impl ReadOptions {
    /// These flags, and those of `defaults` where these give none.
    pub(crate) fn or(&self, defaults: &Self) -> Self {
        let fields = |options: &Self| serde_json::to_value(options).expect("is plain data");
        let (own, unset, mut merged) = (fields(self), fields(&Self::default()), fields(defaults));
        for (name, value) in own.as_object().into_iter().flatten().filter(|it| *it.1 != unset[it.0])
        {
            merged[name] = value.clone();
        }
        serde_json::from_value(merged).expect("was written from the same type")
    }

    pub(super) fn is_replicate(&self, name: &str) -> bool {
        is_any([self.replicates.as_deref().unwrap_or(REPLICATE)], name)
    }

    /// `None` where a flag gives `commit` another part.
    pub(super) fn point_label(&self) -> Option<&str> {
        let is_taken =
            || self.groups_by(COMMIT) || self.is_replicate(COMMIT) || self.is_class(COMMIT);
        self.point_column.as_deref().or_else(|| (!is_taken()).then_some(COMMIT))
    }

    pub(super) fn is_point(&self, name: &str) -> bool {
        is_any([self.point_column.as_deref().unwrap_or(COMMIT)], name)
            && self.point_label().is_some()
    }

    /// Whether the user has said that `name` is a label.
    pub(super) fn is_named_label(&self, name: &str) -> bool {
        is_any(self.label_columns.iter().chain(&self.point_column), name)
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

    /// Refuses a flag that applied to no file. `applied` has the other flags, and the normalised names
    /// of all columns and labels.
    pub(super) fn require_applied(
        &self,
        applied: &HashSet<String>,
        input: &str,
    ) -> Result<(), ReadError> {
        let is_checked = !self.follows_format_1;
        let flags = [
            (
                self.time_column.is_some() && is_checked,
                "--time-column",
                "the input has no such column",
            ),
            (self.per.is_some(), "--per", "the input has no such count"),
            (!self.columns.is_empty(), "--columns", "the input names its own fields"),
            (self.pattern.is_some(), "--pattern", "the input is not text"),
            (self.unit.is_some() && is_checked, "--unit", "the input gives another unit"),
            (self.titles.iter().any(|it| it != "none"), "--titles", "no line of text matches"),
        ];
        let refuse = |flag: &str, why| {
            Err(ReadError::InvalidOption(format!(
                "{input}: {flag} cannot apply: {why}; leave it out"
            )))
        };
        if let Some((_, flag, why)) = flags.iter().find(|it| it.0 && !applied.contains(it.1)) {
            return refuse(flag, *why);
        }
        for (flag, names) in [("--ignore", &self.ignore), ("--group-by", &self.group_by)] {
            if let Some(name) = names.iter().find(|name| !applied.contains(&normalised(name))) {
                return refuse(&format!("{flag} `{name}`"), "no column or label has that name");
            }
        }
        Ok(())
    }

    pub(crate) fn validate(&self) -> Result<(), ReadError> {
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

/// Checked as it is read, so that the error has the line of a study.
fn positive<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    match Option::<f64>::deserialize(deserializer)? {
        Some(number) if number <= 0.0 || !number.is_finite() => {
            Err(D::Error::custom(format!("{number} is out of range; give a number above 0")))
        }
        number => Ok(number),
    }
}

/// Whether a flag's `values` have `name`, in any case and spacing.
pub(super) fn is_any(values: impl IntoIterator<Item = impl AsRef<str>>, name: &str) -> bool {
    values.into_iter().any(|value| normalised(value.as_ref()) == normalised(name))
}

/// The character between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DecimalMark {
    /// `1,234.5`
    #[default]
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
