//! pqm4's `keypair cycles:` with the count on the next line, and `keygen: 9935 us` on one.

use crate::ingest::collector::Collector;
use crate::ingest::error::excerpt;
use crate::ingest::log_line::{LogLine, classify};
use crate::ingest::meaning::{Meaning, meaning};
use crate::ingest::number::{Number, is_number, two_readings};
use crate::ingest::text::{Text, lines};
use crate::ingest::{DecimalMark, InputUnit, ReadError, clean, strays, table};
use crate::model::SeriesKey;
use crate::model::spelling::{is_among, words};

const PQM4_BANNER: &str = "==========================";

/// A label that names a duration.
struct Label {
    operation: String,
    unit: Option<InputUnit>,
    line: u64,
}

pub fn recognises(head: &str) -> bool {
    let (mut labelled, mut others, mut awaited) = (0, 0, false);
    if !head.contains(':') && !head.contains(" took ") {
        return false;
    }
    for line in lines(head).take(2000).map(clean::cleaned) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let split = split(&line).filter(|(label, value)| {
            label.ends_with("cycles") || !value.is_empty() && duration(label, value, 0).is_some()
        });
        if awaited && is_number(&line) || split.is_some_and(|(_, value)| !value.is_empty()) {
            labelled += 1;
        } else if table::may_be_row(&line)
            && (line.contains([',', ';', '\t', '|']) || !line.contains(':'))
        {
            others += 1;
        }
        awaited = split.is_some_and(|(_, value)| value.is_empty());
    }
    labelled > others
}

pub fn read(text: Text, collector: &mut Collector) -> Result<(), ReadError> {
    // The inner `None` is a label for something else, such as stack use.
    let mut awaited: Option<Option<Label>> = None;
    let (mut is_pqm4, mut banner) = (false, None);
    text.for_each_line(|number, line| {
        let line = clean::cleaned(line);
        let line = line.trim();
        if line.is_empty() {
            return Ok(());
        }
        match awaited.take() {
            Some(Some(label)) if is_number(line) => {
                is_pqm4 = true;
                return push(&label, line, number, collector);
            }
            Some(Some(label)) => no_count(&label, collector)?,
            Some(None) if is_number(line) => return Ok(()),
            _ => {}
        }
        if line == PQM4_BANNER {
            // Only a file in pqm4's two-line style is held to its end marker.
            if let Some(unfinished) = banner.replace(number).filter(|_| is_pqm4) {
                collector.log(unfinished, LogLine::Banner);
            }
        } else if line == "#" {
            banner = None;
        } else if line.starts_with('#') {
            collector.log(number, classify(line));
        } else if line.starts_with("ERROR") {
            collector.log(number, LogLine::FailedSelfCheck(line.into()));
        } else if let Some((label, value)) = split(line) {
            match duration(label, value, number) {
                label if value.is_empty() => awaited = Some(label),
                Some(label) => push(&label, value, number, collector)?,
                None => collector.skip(number),
            }
        } else if is_number(line) {
            collector.bad_row(number, format!("{} has no label before it", excerpt(line)))?;
        } else if line != "+" {
            collector.skip(number);
        }
        Ok(())
    })?;
    if let Some(Some(label)) = awaited {
        no_count(&label, collector)?;
    }
    if let Some(line) = banner.filter(|_| is_pqm4) {
        collector.log(line, LogLine::Banner);
    }
    strays::drop_strays(collector)
}

fn split(line: &str) -> Option<(&str, &str)> {
    let (label, value) = line.rsplit_once(" took ").or(line.rsplit_once(':'))?;
    let value = value.trim();
    let is_label = label.contains(char::is_alphabetic) && !label.contains([',', ';', '\t']);
    (is_label && (value.is_empty() || is_number(value))).then_some((label.trim(), value))
}

/// `None` unless the label or its value names a unit of duration.
fn duration(label: &str, value: &str, line: u64) -> Option<Label> {
    let stated = Number::parse(value).and_then(|number| number.unit);
    let name = without_counter(label) + &stated.map_or(String::new(), |unit| format!(" {unit}"));
    match meaning(&name) {
        Meaning::Duration { unit: unit @ Some(_), subject } => {
            Some(Label { operation: subject, unit, line })
        }
        _ => None,
    }
}

/// `sign` from `run 12: sign`.
fn without_counter(label: &str) -> String {
    let words = words(label);
    let counter = words.windows(2).find(|pair| {
        is_among(&pair[0].text, "run iter iteration sample trial round test")
            && is_number(&pair[1].text)
    });
    match counter {
        Some(pair) => format!("{}{}", &label[..pair[0].span.start], &label[pair[1].span.end..]),
        None => label.into(),
    }
}

fn push(label: &Label, value: &str, line: u64, collector: &mut Collector) -> Result<(), ReadError> {
    let given = collector.options.decimal;
    let number = Number::parse(value);
    let is_ambiguous = number.as_ref().is_some_and(Number::is_ambiguous) && value.contains(',');
    if is_ambiguous && given.is_none() && label.unit != Some(InputUnit::Cycles) {
        return Err(collector.ambiguous(two_readings(value, line)));
    }
    let value = number.and_then(|number| number.value(given.unwrap_or(DecimalMark::Point)));
    let key = SeriesKey::new("", &label.operation, "");
    let series = collector.series(key, label.unit)?;
    collector.push(series, value.unwrap_or(f64::NAN), label.unit, line).map(drop)
}

fn no_count(label: &Label, collector: &mut Collector) -> Result<(), ReadError> {
    collector.bad_row(label.line, format!("no number follows {}", excerpt(&label.operation)))
}
