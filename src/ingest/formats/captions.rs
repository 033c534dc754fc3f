//! Captioned numbers: pqm4's `keypair cycles:` with the count on the next line, and `keygen: 9935 us`
//! on one.

use crate::ingest::factor::unit_despite_factor;
use crate::ingest::meaning::{is_per_call, is_set_time, samples_along, without_counter};
use crate::ingest::{prelude::*, schema::advice::total_or_one_call, source::cells::may_be_row};

/// Captions past this many are not remembered, so their damaged lines pass for text.
const MOST_CAPTIONS: usize = 10_000;
const JUDGED_LINES: usize = 2000;
const NO_COUNT: &str = "it has no count for --per";
const PQM4_BANNER: &str = "==========================";

/// The words before a number, where they name a duration.
struct Caption {
    /// With its counter taken out.
    text: String,
    key: Key,
    unit: Option<InputUnit>,
}

impl Caption {
    /// `None` unless the label or its value names a unit of duration.
    fn of(label: &str, value: &str) -> Option<Self> {
        let (text, stated) = (without_counter(label), Number::parse(value).and_then(|it| it.unit));
        let name = stated.map_or(text.clone(), |unit| format!("{text} {unit}"));
        let Meaning::Duration(unit @ Some(_), operation) = meaning(&name) else { return None };
        Some(Self { text, key: Key::new("", &operation), unit })
    }

    fn has_no_number(&self, line: u64, out: &mut Sink) {
        let reason = format!("no number follows {}", excerpt(&self.key.operation));
        out.receiver.skipped(line, SkippedLine::Damaged(reason, RowPlace::default()));
    }
}

fn parts(line: &str) -> Option<(&str, &str)> {
    line.rsplit_once(" took ").or(line.rsplit_once(':')).map(|it| (it.0.trim(), it.1.trim()))
}

/// A label, and its number if that is on the same line.
fn split(line: &str) -> Option<(&str, &str)> {
    let is_label = |it: &str| it.contains(char::is_alphabetic) && !it.contains([',', ';', '\t']);
    parts(line).filter(|(label, value)| is_label(label) && (value.is_empty() || is_number(value)))
}

/// How many lines of `head` are captioned, or 0 where more are rows of a table, and whether more may be.
pub fn samples_in(head: &str) -> (usize, bool) {
    let (mut captioned, mut others, mut prose, mut awaited) = (0, 0, 0, false);
    let judged = if head.contains(':') || head.contains(" took ") { JUDGED_LINES } else { 0 };
    let lines = lines(head).take(judged).map(clean::cleaned);
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (label, value) = split(&line).unwrap_or_default();
        let has_time = || label.ends_with("cycles") || Caption::of(label, value).is_some();
        if awaited && is_number(&line) || !value.is_empty() && has_time() {
            captioned += 1;
        } else if let Some((_, samples)) = samples_along(&line) {
            others += samples;
        } else if may_be_row(&without_counter(&line)) {
            let is_marked =
                line.contains([',', ';', '\t', '|']) || line.split_whitespace().all(is_number);
            others += usize::from(is_marked);
            prose += usize::from(!is_marked && !line.contains(':'));
        }
        awaited = value.is_empty() && label.ends_with("cycles");
    }
    // Words with a number among them are more often prose than a row.
    (if captioned > others + prose / 4 { captioned } else { 0 }, others + prose >= captioned)
}

/// The captions of times that are settings, as `Delay (ms): 200` is in a list of them. A log that
/// gives a count of calls with each time is refused, unless a flag says what the time is of.
fn settings_in(head: &str, options: &ReadOptions) -> Result<HashSet<String>> {
    let lines = Vec::from_iter(lines(head).take(JUDGED_LINES).map(clean::cleaned));
    let is_setting = |at: usize| {
        let pair = lines.get(at).and_then(|line| line.rsplit_once(':'));
        pair.is_some_and(|(label, it)| {
            !it.trim().is_empty() && Caption::of(label, it.trim()).is_none()
        })
    };
    let pairs = || lines.iter().enumerate().filter_map(|(at, line)| Some((at, split(line)?)));
    let times = pairs().filter_map(|(at, (label, value))| Some((at, Caption::of(label, value)?)));
    let times = grouped(times, |(_, caption)| caption.text.clone());
    let is_count = |label: &str| meaning(label) == Meaning::Calls || is_any(["iterations"], label);
    let counts = pairs().map(|it| it.1).filter(|it| is_count(it.0) && whole_number(it.1) > Some(1));
    let mut counts = grouped(counts, |(label, _)| *label);
    // A small count that varies is that of a rejection loop's attempts.
    counts.retain(|all| all.iter().all(|it| *it == all[0]) || all.iter().any(|it| it.1.len() > 2));
    let (mut settings, most) = (HashSet::default(), times.iter().map(Vec::len).max().unwrap_or(0));
    for all in &times {
        let (at, Caption { text, key, .. }) = &all[0];
        let is_set = is_setting(at + 1) || is_setting(at.wrapping_sub(1)) || is_set_time(text);
        let is_settled =
            options.per.is_some() || options.time_column.is_some() || is_per_call(text);
        let own = counts.iter().filter(|it| it.len() == all.len() && counts_for(it[0].0, key));
        if is_set && 2 * all.len() <= most && operations_in(text).is_empty() {
            settings.insert(text.clone());
        } else if let Some(count) = own.map(|it| it[0].0).min().filter(|_| !is_settled) {
            let per = words(count).pop().map(|word| word.text).unwrap_or_default();
            let flag = format!("--time-column {}", shell_word(text));
            return Err(total_or_one_call(&excerpt(text), &excerpt(count), &per, &flag));
        }
    }
    Ok(settings)
}

/// Whether the caption of a count names the operation of `key`, or none.
fn counts_for(count: &str, key: &Key) -> bool {
    operations_in(count).is_empty() || operations_in(count) == operations_in(&key.operation)
}

/// Yields the times. Under `--per`, each waits for its count, which may stand above it or below.
#[derive(Default)]
struct Times {
    counts_above: Vec<(String, u64)>,
    waiting: Vec<(Key, Reading)>,
}

impl Times {
    fn push(&mut self, Caption { text, key, unit }: Caption, cell: &str, out: &mut Sink) -> Result {
        let (options, line, number) = (out.options, out.line, Number::parse(cell));
        let is_ambiguous = number.is_some_and(Number::is_ambiguous) && cell.contains(',');
        if is_ambiguous && options.decimal.is_none() && unit != Some(InputUnit::Cycles) {
            return Err(number::two_readings_at(line, cell));
        }
        let value =
            number.and_then(|it| it.value(options.decimal.unwrap_or_default())).unwrap_or(f64::NAN);
        let unit = unit_despite_factor(&text, unit, options, |note| out.note(note))?;
        match self.counts_above.iter().rfind(|(count, _)| counts_for(count, &key)) {
            Some(&(_, calls)) => out.sample(key, value / calls as f64, unit)?,
            None if options.per.is_none() => out.sample(key, value, unit)?,
            None if self.waiting.len() == MOST_CAPTIONS => out.bad_row(NO_COUNT.into()),
            None => self.waiting.push((key, Reading { value, unit, line, ..Reading::default() })),
        }
        Ok(())
    }

    fn count(&mut self, caption: &str, calls: u64, out: &mut Sink) -> Result {
        let message = "each sample is a total over its count of calls, and batch means hide tails";
        out.warn(WarningKind::BatchMeans, message);
        out.meta(Meta::Applied("--per"));
        if !self.waiting.iter().any(|(key, _)| counts_for(caption, key)) {
            self.counts_above.retain(|(known, _)| known != caption);
            self.counts_above.push((caption.into(), calls));
        }
        let mut own = self.waiting.extract_if(.., |(key, _)| counts_for(caption, key));
        own.try_for_each(|(key, it)| out.at(it.line).sample(key, it.value / calls as f64, it.unit))
    }
}

pub fn read(text: Text, out: &mut Sink) -> Result {
    let (settings, options) = (settings_in(&text.head(), out.options)?, out.options);
    let is_sample = |caption: &Caption| match options.time_column {
        Some(_) => options.is_time_column(&caption.text),
        None => !settings.contains(&caption.text),
    };
    let is_count = |label: &str| {
        is_any(&options.per, label)
            || words(label).last().is_some_and(|it| is_any(&options.per, &it.text))
    };
    // The line whose number is on the next. It has no caption if it is about something else, such as stack.
    let mut awaited: Option<(u64, Option<Caption>)> = None;
    let (mut is_pqm4, mut banner, mut seen, mut times) =
        (false, None, HashSet::default(), Times::default());
    out.each_line(text, |out, line, raw| {
        match awaited.take_if(|_| !line.is_empty()) {
            _ if line.is_empty() => return Ok(()),
            Some((_, Some(caption))) if is_number(line) => {
                is_pqm4 = true;
                if raw.is_unended {
                    out.meta(Meta::Unended(raw.number));
                }
                return times.push(caption, line, out);
            }
            Some((above, Some(caption))) => caption.has_no_number(above, out),
            Some((_, None)) if is_number(line) => return Ok(()),
            _ => {}
        }
        let (label, value) = split(line).unwrap_or_default();
        if line == PQM4_BANNER {
            // Only a file in pqm4's two-line style is held to its end marker.
            if let Some(unfinished) = banner.replace(raw.number).filter(|_| is_pqm4) {
                out.meta(Meta::Log(unfinished, LogLine::Banner));
            }
        } else if line == "#" {
            banner = None;
        } else if line.starts_with('#') {
            out.comment(line);
        } else if line.starts_with("ERROR") {
            out.failed_check(line);
        } else if let Some(calls) = whole_number(value).filter(|_| is_count(label)) {
            times.count(label, calls, out)?;
        } else if let Some(mut caption) = Caption::of(label, value).filter(is_sample) {
            let whole = clean::printable(raw.text);
            caption.key.label(
                "tag",
                clean::leading_label(&whole).unwrap_or(""),
                Shown::WhereItVaries,
            );
            seen.extend((seen.len() < MOST_CAPTIONS).then(|| caption.text.clone()));
            match value {
                "" => awaited = Some((raw.number, Some(caption))),
                _ => times.push(caption, value, out)?,
            }
        } else if is_number(line) {
            out.bad_row(format!("{} has no label before it", excerpt(line)));
        } else if parts(line).is_some_and(|(label, _)| seen.contains(&without_counter(label))) {
            out.bad_row(format!("{} has no duration after its label", excerpt(line)));
        } else {
            awaited = line.ends_with(':').then_some((raw.number, None));
            out.chatter(line);
        }
        Ok(())
    })?;
    if let Some((above, Some(caption))) = awaited {
        caption.has_no_number(above, out);
    }
    times.waiting.iter().for_each(|(_, time)| out.at(time.line).bad_row(NO_COUNT.into()));
    if let Some(unfinished) = banner.filter(|_| is_pqm4) {
        out.meta(Meta::Log(unfinished, LogLine::Banner));
    }
    out.meta(Meta::Applied("--time-column"));
    match options.time_column.as_ref().filter(|_| seen.is_empty()) {
        Some(name) => Err(NoSamples(format!("no caption `{name}` for --time-column"))),
        None => Ok(()),
    }
}
