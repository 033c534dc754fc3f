//! Tells the user how a table was read.

use super::durations::Columns;
use super::layout::{Layout, Part};
use crate::ingest::collector::Collector;
use crate::ingest::error::{excerpt, listed};
use crate::ingest::log_line::setting;
use crate::ingest::meaning::Meaning;

/// Says what was made of each column, unless they are the firmware's own.
pub(super) fn explain(layout: &Layout, columns: &Columns, collector: &mut Collector) {
    let (names, sample) = (columns.names, columns.sample);
    let groups = || layout.keys.iter().filter(|key| key.part == Part::Group);
    for key in groups() {
        let values = sample.distinct(key.index);
        if let (1, Some(said)) =
            (values.len(), values.first().and_then(|value| setting(&names[key.index], value)))
        {
            collector.log(layout.header.line, said);
        }
    }
    for index in columns.with(Meaning::Unknown).filter(|&index| !layout.is_key(index)) {
        let values = sample.distinct(index).len();
        if sample.is_text(index) && values > 1 && values * 3 <= sample.cells(index).count() {
            let name = excerpt(&names[index]);
            collector.note(format!(
                "rows with different {name} are pooled; --group-by {name} separates them"
            ));
        }
    }
    let is_plain =
        columns.is_firmware() && layout.durations[0].index == 3 && groups().next().is_none();
    if is_plain || names.len() == 1 && !layout.header.is_written() {
        return;
    }
    let mut said: Vec<String> = Vec::new();
    for column in layout.durations.iter().take(12) {
        let unit = column.unit.map_or(String::new(), |unit| format!(" in {unit}"));
        said.push(format!("{}{unit}", excerpt(&names[column.index])));
    }
    let mut note = format!("read durations from {}", said.join(", "));
    if !layout.keys.is_empty() {
        note +=
            &format!(", in series by {}", listed(layout.keys.iter().map(|key| &names[key.index])));
    }
    let unused: Vec<&String> = (0..names.len())
        .filter(|&index| {
            !layout.is_key(index)
                && ![layout.run, layout.iterations, layout.unit].contains(&Some(index))
        })
        .filter(|&index| layout.durations.iter().all(|column| column.index != index))
        .map(|index| &names[index])
        .filter(|name| !name.is_empty())
        .collect();
    if !unused.is_empty() {
        note += &format!("; not used: {}", listed(unused));
    }
    collector.note(note);
}
