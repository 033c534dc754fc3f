//! `--pattern`: each line that matches is a row, and the named groups are its columns.

use super::{Records, fields::Content};
use crate::ingest::prelude::*;

const EXAMPLE: &str = r"'(?<operation>\w+) done in (?<time_ms>[\d.]+)'";

pub struct Pattern {
    regex: Regex,
    /// Each group's name, and whether that is a duration's.
    groups: Vec<(String, bool)>,
}

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self, ReadError> {
        let invalid = |why: &str| {
            let shown = excerpt(pattern);
            ReadError::InvalidOption(format!("--pattern {shown}: {why}; write it as in {EXAMPLE}"))
        };
        let regex = Regex::new(pattern).map_err(|error| error.to_string());
        let regex = regex.map_err(|why| invalid(why.rsplit("error: ").next().unwrap_or(&why)))?;
        let group = |name: &str| (name.into(), matches!(meaning(name), Meaning::Duration(..)));
        let groups = Vec::from_iter(regex.capture_names().flatten().map(group));
        if groups.is_empty() {
            Err(invalid("no group has a name"))
        } else {
            Ok(Self { regex, groups })
        }
    }

    pub fn read(&self, text: Text, out: &mut Sink) -> Result {
        let (mut has_matched, mut again) = (false, None);
        Records::default().read(text, out, |bare, line| {
            // The pattern may be written for the line with or without a terminal's prefix.
            let both = [bare, &clean::printable(line.text)];
            let found = both.into_iter().find_map(|text| Some((text, self.regex.captures(text)?)));
            let Some((text, found)) = found else { return Content::Text };
            has_matched = true;
            again =
                again.or(self.regex.find_at(text, found.get_match().end()).map(|_| line.number));
            let mut durations =
                self.groups.iter().filter(|it| it.1).filter_map(|it| found.name(&it.0));
            if let Some(part) = durations.find(|part| cuts_a_number(text, part.range())) {
                let (part, text) = (excerpt(part.as_str()), excerpt(text));
                return Content::Damage(format!(
                    "--pattern takes only {part} of a longer number in {text}"
                ));
            }
            let cell = |name| found.name(name).map_or("", |cell| cell.as_str().trim()).into();
            Content::Record(
                self.groups.iter().map(|(name, _)| (name.clone(), cell(name))).collect(),
            )
        })?;
        if let Some(line) = again {
            let twice = format!("--pattern matches twice in lines such as line {line}");
            out.note(format!("{twice}; the first match is the row"));
        }
        out.meta(Meta::Applied("--pattern"));
        if has_matched { Ok(()) } else { Err(NoSamples("no line matches --pattern".into())) }
    }
}

/// Whether digits go on to either side of `part`, as when `\d+` meets `9.935`.
fn cuts_a_number(line: &str, part: std::ops::Range<usize>) -> bool {
    let (before, after) = (&line.as_bytes()[..part.start], &line.as_bytes()[part.end..]);
    matches!(before, [.., b'0'..=b'9'] | [.., b'0'..=b'9', b'.'])
        || matches!(
            after,
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] | [b'e' | b'E', b'-' | b'+', ..]
        )
}
