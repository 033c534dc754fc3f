//! What to tell a user whose table has no column that is plainly the duration.

use super::columns::Columns;
use crate::ingest::error::{excerpt, listed, shell_word};
use crate::ingest::meaning::{Meaning, is_rate, names_a_moment, unit_in};

impl Columns<'_> {
    /// The flags that choose each of some columns, as a user would type them.
    pub fn choices(&self, columns: impl IntoIterator<Item = usize>) -> String {
        let flags = |index: usize| {
            let name = &self.names[index];
            let unit = unit_in(name).filter(|_| self.as_duration(index).unit.is_none());
            let unit = unit.map_or(String::new(), |unit| format!(" --unit {unit}"));
            format!("--time-column {}{unit}", shell_word(name))
        };
        Vec::from_iter(columns.into_iter().take(6).map(flags)).join(" or ")
    }

    /// How to go on where no name says that its column holds durations.
    pub fn other_choices(&self) -> String {
        let open = self.with(Meaning::Unknown).chain(self.with(Meaning::Value));
        let open = open.filter(|&at| !self.names[at].is_empty() && self.may_be_durations(at));
        match self.choices(open).as_str() {
            "" => "have the benchmark print the time of each call".into(),
            flags => format!("if one holds durations, pass {flags}, and give its unit with --unit"),
        }
    }

    pub fn why_no_duration(&self) -> String {
        let aggregates = self.with(Meaning::Aggregate).chain(self.with(Meaning::Statistic));
        let aggregates = listed(aggregates.map(|index| &self.names[index]));
        if aggregates.is_empty() {
            let (names, remedy) = (listed(self.names), self.other_choices());
            return format!("no column is a duration, such as time_us, among {names}; {remedy}");
        }
        let flags = match self.choices(self.typical_times()).as_str() {
            "" => String::new(),
            flags => format!(", or take each row's figure as one sample with {flags}"),
        };
        format!(
            "aggregates only ({aggregates}), no raw samples; have the benchmark print one row a \
             run{flags}"
        )
    }

    /// Why the column that the user chose seems to hold no durations.
    pub fn doubt_about(&self, index: usize) -> Option<String> {
        let name = &self.names[index];
        let is_named_so = self.meanings[index] == Meaning::Other && names_a_moment(name);
        let what = if is_rate(name) {
            "is a rate, so a larger figure is faster"
        } else if self.rises(index, if is_named_so { 1 } else { 5 })
            && !self.has(Meaning::Point)
            && !self.has(Meaning::Calls)
            && self.calls_summed_in(&self.as_duration(index)).is_none()
        {
            "rises from row to row, as a clock's reading does"
        } else {
            return None;
        };
        Some(format!("{} {what}; every result takes its values for durations", excerpt(name)))
    }
}
