//! `--pattern`: each line that matches is a row, and the named groups are its columns.

use regex::{Match, Regex};

use super::Records;
use super::fields::Content;
use crate::ingest::{Meaning, Meta, ReadError, Sink, Text, clean, excerpt, meaning};

const EXAMPLE: &str = r"'(?<operation>\w+) done in (?<time_ms>[\d.]+)'";

pub struct Pattern {
    regex: Regex,
    /// Each group's name, and whether that is a duration's.
    groups: Vec<(String, bool)>,
}

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self, ReadError> {
        let invalid = |why: &str| {
            let pattern = excerpt(pattern);
            ReadError::InvalidOption(format!(
                "--pattern {pattern}: {why}; write it as in {EXAMPLE}"
            ))
        };
        let regex = Regex::new(pattern).map_err(|error| {
            invalid(
                error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: "),
            )
        })?;
        let group = |name: &str| (name.into(), matches!(meaning(name), Meaning::Duration { .. }));
        let groups = Vec::from_iter(regex.capture_names().flatten().map(group));
        if groups.is_empty() {
            Err(invalid("no group has a name"))
        } else {
            Ok(Self { regex, groups })
        }
    }

    pub fn read(&self, text: Text, out: &mut Sink) -> Result<(), ReadError> {
        let (mut records, mut has_matched, mut again) = (Records::default(), false, None);
        text.for_each_line(|line| {
            let (whole, bare) = (clean::printable(line.text), clean::cleaned(line.text));
            // The pattern may be written for the line with or without a terminal's prefix.
            let found = [&*bare, &whole]
                .into_iter()
                .find_map(|text| Some((text, self.regex.captures(text)?)));
            let Some((text, found)) = found else {
                return records.push_line(line, |_| Content::Text, out);
            };
            has_matched = true;
            if self.regex.is_match_at(text, found.get_match().end()) {
                again.get_or_insert(line.number);
            }
            let durations =
                self.groups.iter().filter(|group| group.1).filter_map(|(name, _)| found.name(name));
            let content = if let Some(part) =
                durations.into_iter().find(|part| cuts_a_number(text, part))
            {
                let (part, text) = (excerpt(part.as_str()), excerpt(text));
                Content::Damage(format!("--pattern takes only {part} of a longer number in {text}"))
            } else {
                let cell = |name| found.name(name).map_or("", |cell| cell.as_str().trim()).into();
                Content::Record(
                    self.groups.iter().map(|(name, _)| (name.clone(), cell(name))).collect(),
                )
            };
            records.push_line(line, |_| content, out)
        })?;
        if !has_matched {
            return Err(out.no_samples("no line matches --pattern"));
        } else if let Some(line) = again {
            out.note(format!(
                "--pattern matches twice in lines such as line {line}; the first match is the row"
            ));
        }
        out.meta(Meta::Applied("--pattern".into()));
        records.finish(out)
    }
}

/// Whether digits go on to either side of `part`, as when `\d+` meets `9.935`.
fn cuts_a_number(line: &str, part: &Match) -> bool {
    let (before, after) = (&line.as_bytes()[..part.start()], &line.as_bytes()[part.end()..]);
    matches!(before, [.., b'0'..=b'9'] | [.., b'0'..=b'9', b'.'])
        || matches!(
            after,
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] | [b'e' | b'E', b'-' | b'+', ..]
        )
}
