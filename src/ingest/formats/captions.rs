//! Captioned numbers: pqm4's `keypair cycles:` with the count on the next line, and `keygen: 9935 us`
//! on one.

use std::collections::{HashMap, HashSet};

use crate::ingest::log_line::LogLine;
use crate::ingest::meaning::{
    is_per_call, is_set_time, samples_along, unit_despite_factor, without_counter,
};
use crate::ingest::number::{Number, is_number, two_readings, whole_number};
use crate::ingest::options::is_any;
use crate::ingest::source::cells::may_be_row;
use crate::ingest::{
    DecimalMark, InputUnit, Key, Line, Meaning, Meta, ReadError, Reading, Shown, Sink, Text,
    TextRole,
};
use crate::ingest::{ReadOptions, clean, excerpt, lines, meaning, shell_word};
use crate::model::WarningKind;
use crate::schemes::operations_in;
use crate::schemes::spelling::words;

/// Captions past this many are not remembered, so their damaged lines pass for text.
const MOST_CAPTIONS: usize = 10_000;
const JUDGED_LINES: usize = 2000;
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

/// How many lines of `head` are captioned, or 0 where more are rows of a table, and whether more may be.
pub fn samples_in(head: &str, options: &ReadOptions) -> (usize, bool) {
    let (mut captioned, mut others, mut awaited) = (0, 0, false);
    let mut prose = 0;
    if !options.columns.is_empty() || !head.contains(':') && !head.contains(" took ") {
        return (0, true);
    }
    for line in lines(head).take(JUDGED_LINES).map(clean::cleaned) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let split = split(&line).filter(|(label, value)| {
            label.ends_with("cycles") || !value.is_empty() && duration(label, value, 0).is_some()
        });
        if awaited && is_number(&line) || split.is_some_and(|(_, value)| !value.is_empty()) {
            captioned += 1;
        } else if let Some((_, samples)) = samples_along(&line) {
            others += samples;
        } else if may_be_row(&without_counter(&line)) {
            let is_marked =
                line.contains([',', ';', '\t', '|']) || line.split_whitespace().all(is_number);
            others += usize::from(is_marked);
            prose += usize::from(!is_marked && !line.contains(':'));
        }
        awaited = split.is_some_and(|(_, value)| value.is_empty());
    }
    // Words with a number among them are more often prose than a row.
    (if captioned > others + prose / 4 { captioned } else { 0 }, others + prose >= captioned)
}

/// The captions of times that are settings, as `Delay (ms): 200` is in a list of them. A log that
/// gives a count of calls with each time is refused, unless a flag says what the time is of.
fn settings_in(head: &str, out: &Sink) -> Result<HashSet<String>, ReadError> {
    let lines = Vec::from_iter(lines(head).take(JUDGED_LINES).map(clean::cleaned));
    let is_count =
        |label: &str| meaning(label) == Meaning::Calls || label.eq_ignore_ascii_case("iterations");
    let is_setting = |at: usize| {
        let pair = lines.get(at).and_then(|line| line.rsplit_once(':'));
        pair.is_some_and(|(label, value)| {
            !value.trim().is_empty() && duration(label, value.trim(), 0).is_none()
        })
    };
    let (mut times, mut counts) =
        (Vec::<(Caption, usize, bool)>::new(), HashMap::<_, Vec<&str>>::new());
    for (at, (label, value)) in
        lines.iter().enumerate().filter_map(|(at, line)| Some((at, split(line)?)))
    {
        if let Some(caption) = duration(label, value, 0) {
            match times.iter_mut().find(|known| known.0.text == caption.text) {
                Some(known) => known.1 += 1,
                None => {
                    times.push((caption, 1, is_setting(at + 1) || is_setting(at.wrapping_sub(1))))
                }
            }
        } else if is_count(label) && whole_number(value) > Some(1) {
            counts.entry(label).or_default().push(value);
        }
    }
    // A small count that varies is that of a rejection loop's attempts.
    counts.retain(|_, all| all.iter().all(|it| *it == all[0]) || all.iter().any(|it| it.len() > 2));
    let (options, most) = (out.options, times.iter().map(|time| time.1).max().unwrap_or(0));
    let (settings, times): (Vec<_>, Vec<_>) =
        times.into_iter().partition(|(caption, n, is_listed)| {
            2 * n <= most
                && operations_in(&caption.text).is_empty()
                && (*is_listed || is_set_time(&caption.text))
        });
    for (Caption { text, operation, .. }, n, _) in
        times.iter().filter(|it| !is_per_call(&it.0.text))
    {
        let own =
            counts.iter().filter(|(count, all)| all.len() == *n && counts_for(count, operation));
        if let Some((count, _)) =
            own.min().filter(|_| options.per.is_none() && options.time_column.is_none())
        {
            let word = words(count).pop().map(|word| word.text).unwrap_or_default();
            return Err(out.ambiguous(format!(
                "{} stands beside {}, a count of calls; if it is their total, pass --per {word}, and \
                 if it is the time of one call, --time-column {}",
                excerpt(text),
                excerpt(count),
                shell_word(text)
            )));
        }
    }
    Ok(settings.into_iter().map(|(caption, ..)| caption.text).collect())
}

/// Whether the caption of a count names this operation, or none.
fn counts_for(count: &str, operation: &str) -> bool {
    operations_in(count).is_empty() || operations_in(count) == operations_in(operation)
}

/// Under `--per`, pairs each time with its count, which may stand above it or below.
#[derive(Default)]
struct BatchCounts {
    above: Vec<(String, u64)>,
    waiting: Vec<(Key, Reading)>,
}

impl BatchCounts {
    fn time(&mut self, key: Key, time: Reading, out: &mut Sink) -> Result<(), ReadError> {
        match self.above.iter().rfind(|(count, _)| counts_for(count, &key.operation)) {
            Some(&(_, calls)) => {
                out.sample(key, Reading { value: time.value / calls as f64, ..time })
            }
            None if out.options.per.is_none() => out.sample(key, time),
            None if self.waiting.len() == MOST_CAPTIONS => {
                out.bad_row(time.line, "it has no count for --per".into());
                Ok(())
            }
            None => {
                self.waiting.push((key, time));
                Ok(())
            }
        }
    }

    fn count(&mut self, caption: &str, calls: u64, out: &mut Sink) -> Result<(), ReadError> {
        out.meta(Meta::Applied("--per".into()));
        out.warn(
            WarningKind::BatchMeans,
            "each sample is a total over its count of calls, and batch means hide tails",
        );
        let own = Vec::from_iter(
            self.waiting.extract_if(.., |(key, _)| counts_for(caption, &key.operation)),
        );
        if own.is_empty() {
            self.above.retain(|(known, _)| known != caption);
            self.above.push((caption.into(), calls));
        }
        own.into_iter().try_for_each(|(key, time)| {
            out.sample(key, Reading { value: time.value / calls as f64, ..time })
        })
    }
}

pub fn read(head: &str, text: Text, out: &mut Sink) -> Result<(), ReadError> {
    let (settings, options) = (settings_in(head, out)?, out.options);
    let is_sample = |caption: &Caption| match options.time_column {
        Some(_) => options.is_time_column(&caption.text),
        None => !settings.contains(&caption.text),
    };
    let is_count = |label: &str| {
        is_any(&options.per, label)
            || words(label).last().is_some_and(|last| is_any(&options.per, &last.text))
    };
    // The inner `None` is a caption of something else, such as stack use.
    let mut awaited: Option<Option<Caption>> = None;
    let (mut is_pqm4, mut banner, mut seen, mut counts) =
        (false, None, HashSet::new(), BatchCounts::default());
    text.for_each_line(|Line { number, text, is_unended, .. }| {
        let line = clean::cleaned(text);
        let line = line.trim();
        if line.is_empty() {
            return Ok(());
        }
        match awaited.take() {
            Some(Some(caption)) if is_number(line) => {
                is_pqm4 = true;
                if is_unended {
                    out.meta(Meta::Unended(number));
                }
                return push(&caption, line, number, &mut counts, out);
            }
            Some(Some(caption)) => no_number(&caption, out),
            Some(None) if is_number(line) => return Ok(()),
            _ => {}
        }
        let (label, value) = split(line).unwrap_or_default();
        if line == PQM4_BANNER {
            // Only a file in pqm4's two-line style is held to its end marker.
            if let Some(unfinished) = banner.replace(number).filter(|_| is_pqm4) {
                out.meta(Meta::Log(unfinished, LogLine::Banner));
            }
        } else if line == "#" {
            banner = None;
        } else if line.starts_with('#') {
            out.comment(number, line);
        } else if line.starts_with("ERROR") {
            out.meta(Meta::Log(number, LogLine::FailedSelfCheck(line.into())));
        } else if let Some(calls) = whole_number(value).filter(|_| is_count(label)) {
            counts.count(label, calls, out)?;
        } else if let Some(mut caption) = duration(label, value, number).filter(is_sample) {
            caption.tag = clean::leading_label(&clean::printable(text)).unwrap_or_default().into();
            seen.extend((seen.len() < MOST_CAPTIONS).then(|| caption.text.clone()));
            match value {
                "" => awaited = Some(Some(caption)),
                _ => push(&caption, value, number, &mut counts, out)?,
            }
        } else if is_number(line) {
            out.bad_row(number, format!("{} has no label before it", excerpt(line)));
        } else if parts(line)
            .is_some_and(|(label, _)| seen.contains(&without_counter(label.trim())))
        {
            out.bad_row(number, format!("{} has no duration after its label", excerpt(line)));
        } else {
            awaited = line.ends_with(':').then_some(None);
            out.text(number, line, TextRole::Chatter);
        }
        Ok(())
    })?;
    awaited.flatten().inspect(|caption| no_number(caption, out));
    for (_, time) in counts.waiting {
        out.bad_row(time.line, "it has no count for --per".into());
    }
    if let Some(line) = banner.filter(|_| is_pqm4) {
        out.meta(Meta::Log(line, LogLine::Banner));
    }
    if let Some(name) = options.time_column.as_ref().filter(|_| seen.is_empty()) {
        return Err(out.no_samples(format!("no caption `{name}` for --time-column")));
    }
    out.meta(Meta::Applied("--time-column".into()));
    Ok(())
}

fn parts(line: &str) -> Option<(&str, &str)> {
    line.rsplit_once(" took ").or(line.rsplit_once(':'))
}

fn split(line: &str) -> Option<(&str, &str)> {
    let (label, value) = parts(line).map(|(label, value)| (label.trim(), value.trim()))?;
    let is_label = label.contains(char::is_alphabetic) && !label.contains([',', ';', '\t']);
    (is_label && (value.is_empty() || is_number(value))).then_some((label, value))
}

/// `None` unless the label or its value names a unit of duration.
fn duration(label: &str, value: &str, line: u64) -> Option<Caption> {
    let (text, stated) =
        (without_counter(label), Number::parse(value).and_then(|number| number.unit));
    match meaning(&(text.clone() + &stated.map_or(String::new(), |unit| format!(" {unit}")))) {
        Meaning::Duration { unit: unit @ Some(_), subject } => {
            Some(Caption { text, operation: subject, tag: String::new(), unit, line })
        }
        _ => None,
    }
}

fn push(
    caption: &Caption,
    value: &str,
    line: u64,
    counts: &mut BatchCounts,
    out: &mut Sink,
) -> Result<(), ReadError> {
    let (given, number) = (out.options.decimal, Number::parse(value));
    let is_ambiguous = number.as_ref().is_some_and(Number::is_ambiguous) && value.contains(',');
    if is_ambiguous && given.is_none() && caption.unit != Some(InputUnit::Cycles) {
        return Err(out.ambiguous(format!("line {line}: {}", two_readings(value))));
    }
    let value = number.and_then(|number| number.value(given.unwrap_or(DecimalMark::Point)));
    let unit = unit_despite_factor(&caption.text, caption.unit, out.options);
    let (unit, note) = unit.map_err(|why| out.ambiguous(why))?;
    note.into_iter().for_each(|note| out.note(note));
    let mut key = Key::new("", &caption.operation);
    key.label("tag", &caption.tag, Shown::WhereItVaries);
    counts.time(key, Reading::new(value.unwrap_or(f64::NAN), unit, line), out)
}

fn no_number(caption: &Caption, out: &mut Sink) {
    out.bad_row(caption.line, format!("no number follows {}", excerpt(&caption.operation)))
}
