//! pqm4's `keypair cycles:` with the count on the next line, and `keygen: 9935 us` on one.

use std::collections::HashSet;

use crate::ingest::builder::{Builder, Reading};
use crate::ingest::error::excerpt;
use crate::ingest::key::{Key, Shown};
use crate::ingest::log_line::LogLine;
use crate::ingest::meaning::{Meaning, meaning};
use crate::ingest::number::{Number, is_number, two_readings};
use crate::ingest::text::{Line, Text, lines};
use crate::ingest::text_lines::TextRole;
use crate::ingest::{DecimalMark, InputUnit, ReadError, clean, finish, scale, table};
use crate::schemes::spelling::{is_among, words};

/// Labels past this many are not remembered, so their damaged lines pass for text.
const MOST_CAPTIONS: usize = 10_000;
const PQM4_BANNER: &str = "==========================";

/// The words before a number, where they name a duration.
struct Caption {
    /// With its counter taken out.
    text: String,
    operation: String,
    /// The `ref` of `[ref] sign: 7 us`.
    tag: String,
    unit: Option<InputUnit>,
    line: u64,
}

/// How many lines of `head` are labelled, or 0 where more are rows of a table.
pub fn samples_in(head: &str) -> usize {
    let (mut labelled, mut others, mut awaited) = (0, 0, false);
    if !head.contains(':') && !head.contains(" took ") {
        return 0;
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
        } else if let Some((_, samples)) = table::samples_along(&line) {
            others += samples;
        } else if table::may_be_row(&line)
            && without_counter(&line).contains(char::is_alphanumeric)
            && (line.contains([',', ';', '\t', '|']) || !line.contains(':'))
        {
            others += 1;
        }
        awaited = split.is_some_and(|(_, value)| value.is_empty());
    }
    if labelled > others { labelled } else { 0 }
}

pub fn read(text: Text, builder: &mut Builder) -> Result<(), ReadError> {
    // The inner `None` is a label for something else, such as stack use.
    let mut awaited: Option<Option<Caption>> = None;
    let (mut is_pqm4, mut banner) = (false, None);
    let (mut seen, mut unended) = (HashSet::new(), None);
    text.for_each_line(|Line { number, text, is_unended, .. }| {
        let line = clean::cleaned(text);
        let line = line.trim();
        if line.is_empty() {
            return Ok(());
        }
        match awaited.take() {
            Some(Some(label)) if is_number(line) => {
                (is_pqm4, unended) = (true, is_unended.then_some(number));
                return push(&label, line, number, builder);
            }
            Some(Some(label)) => no_count(&label, builder)?,
            Some(None) if is_number(line) => return Ok(()),
            _ => {}
        }
        if line == PQM4_BANNER {
            // Only a file in pqm4's two-line style is held to its end marker.
            if let Some(unfinished) = banner.replace(number).filter(|_| is_pqm4) {
                builder.log(unfinished, LogLine::Banner);
            }
        } else if line == "#" {
            banner = None;
        } else if line.starts_with('#') {
            builder.comment(number, line);
        } else if line.starts_with("ERROR") {
            builder.log(number, LogLine::FailedSelfCheck(line.into()));
        } else if let Some((label, value)) = split(line)
            && let Some(mut caption) = duration(label, value, number)
        {
            caption.tag = clean::leading_label(&clean::printable(text)).unwrap_or_default().into();
            if !seen.contains(&caption.text) && seen.len() < MOST_CAPTIONS {
                seen.insert(caption.text.clone());
            }
            if value.is_empty() {
                awaited = Some(Some(caption));
            } else {
                push(&caption, value, number, builder)?;
            }
        } else if is_number(line) {
            builder.bad_row(number, format!("{} has no label before it", excerpt(line)))?;
        } else if line
            .rsplit_once(" took ")
            .or(line.rsplit_once(':'))
            .is_some_and(|(label, _)| seen.contains(&without_counter(label.trim())))
        {
            builder
                .bad_row(number, format!("{} has no duration after its label", excerpt(line)))?;
        } else if line != "+" {
            awaited = line.ends_with(':').then_some(None);
            builder.text(number, line, TextRole::Chatter);
        }
        Ok(())
    })?;
    if let Some(Some(label)) = awaited {
        no_count(&label, builder)?;
    }
    if let Some(line) = banner.filter(|_| is_pqm4) {
        builder.log(line, LogLine::Banner);
    }
    finish::review_rows(builder, unended)
}

fn split(line: &str) -> Option<(&str, &str)> {
    let (label, value) = line.rsplit_once(" took ").or(line.rsplit_once(':'))?;
    let value = value.trim();
    let is_label = label.contains(char::is_alphabetic) && !label.contains([',', ';', '\t']);
    (is_label && (value.is_empty() || is_number(value))).then_some((label.trim(), value))
}

/// `None` unless the label or its value names a unit of duration.
fn duration(label: &str, value: &str, line: u64) -> Option<Caption> {
    let stated = Number::parse(value).and_then(|number| number.unit);
    let name = without_counter(label) + &stated.map_or(String::new(), |unit| format!(" {unit}"));
    match meaning(&name) {
        Meaning::Duration { unit: unit @ Some(_), subject } => Some(Caption {
            text: without_counter(label),
            operation: subject,
            tag: String::new(),
            unit,
            line,
        }),
        _ => None,
    }
}

/// `sign` from `run 12: sign`.
pub(super) fn without_counter(label: &str) -> String {
    if !label.contains(|c: char| c.is_ascii_digit()) {
        return label.into();
    }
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

fn push(label: &Caption, value: &str, line: u64, builder: &mut Builder) -> Result<(), ReadError> {
    let given = builder.options.decimal;
    let number = Number::parse(value);
    let is_ambiguous = number.as_ref().is_some_and(Number::is_ambiguous) && value.contains(',');
    if is_ambiguous && given.is_none() && label.unit != Some(InputUnit::Cycles) {
        return Err(builder.ambiguous(two_readings(value, line)));
    }
    let value = number.and_then(|number| number.value(given.unwrap_or(DecimalMark::Point)));
    let unit = scale::unit_of(&label.text, label.unit, builder)?;
    let mut key = Key::new("", &label.operation);
    key.label("tag", &label.tag, Shown::WhereItVaries);
    builder.add(key, Reading::new(value.unwrap_or(f64::NAN), unit, line))
}

fn no_count(label: &Caption, builder: &mut Builder) -> Result<(), ReadError> {
    builder.bad_row(label.line, format!("no number follows {}", excerpt(&label.operation)))
}
