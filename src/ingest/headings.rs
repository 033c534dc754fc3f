//! The forms that a heading can have. Lines of one form take each other's place, as the values of
//! a label do.

use super::meaning::without_counter;
use super::prelude::*;
use crate::schemes::{known_parts, mention};

/// In the order they are tried: the most telling first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// It matches this glob of `--titles`.
    Given(usize),
    /// It names a scheme.
    Scheme,
    /// It mentions one operation.
    Operation,
    /// It begins with this name of a label, as `Board: pico` does.
    Label(String),
    /// It is one word for an aggregate, as `median` is above a table of medians.
    Statistic,
    /// It begins with this mark and ends with one, as `== ref ==` and `[ref]` do.
    Framed(char),
    FirstWord(String),
    LastWord(String),
    /// Any other text.
    Any,
}

const MARKS: &[char] = &['=', '-', '*', '#', '~', '_', '[', ']', '<', '>', ':', '.', '"', '|', ' '];
const VERBS: &str = "testing benchmarking running using measuring timing";
/// A line with one of these tells of the board's state, and not of what is timed next.
const STATUS_WORDS: &str = "rst reset boot booting reboot rebooting restarting ets seed date heap \
    temp temperature uptime battery wifi watchdog progress retry retrying done ok passed complete \
    completed finished valid verified match failed error warning nan inf null";

/// `text` without the marks around it.
pub(super) fn bare(text: &str) -> &str {
    let inner = text.trim_matches(|c| MARKS.contains(&c) || ",;\t".contains(c));
    // `-O3` keeps its dash.
    let start = text.find(inner).unwrap_or(0);
    let is_flag = text[..start].rsplit([' ', '[']).next() == Some("-");
    &text[start - usize::from(is_flag)..start + inner.len()]
}

/// Whether a line reports a state, a time of day, an address or a dump of bytes.
fn is_status(title: &str) -> bool {
    let is_time = |four: &[u8]| matches!(four, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']);
    says(title, STATUS_WORDS)
        || title.as_bytes().windows(4).any(is_time)
        || title.contains("0x")
        || title.split(|c: char| !c.is_ascii_hexdigit()).any(|digits| digits.len() >= 16)
        || is_total(title)
}

/// The text before the scheme that a line names, the scheme, and the text after it. A variant or a
/// hybrid, such as `Kyber512-90s`, keeps its own name.
pub(super) fn around_scheme(text: &str) -> Option<(&str, String, &str)> {
    let found = mention(text)?;
    let is_inside = |c: char| c.is_alphanumeric() || "-_+".contains(c);
    let (before, after) = (&text[..found.span.start], &text[found.span.end..]);
    let word = &text[before.trim_end_matches(is_inside).len()
        ..text.len() - after.trim_start_matches(is_inside).len()];
    let word = word.trim_matches(['-', '_']);
    let (before, after) = text.split_once(word).filter(|_| !word.is_empty())?;
    let is_plain =
        known_parts(word).is_some() || text.contains('/') || says(word, "bench test speed");
    Some((before, if is_plain { found.name() } else { word.into() }, after))
}

/// Each form that `text` has, with the value that it gives as a title of that form.
pub(super) fn forms(text: &str) -> Vec<(Form, String)> {
    let mut forms = Vec::from_iter(around_scheme(text).map(|found| (Form::Scheme, found.1)));
    let uncounted = without_counter(bare(text));
    let title = bare(&uncounted);
    let words = words(title);
    let Some((first, last)) = words.first().zip(words.last()) else { return forms };
    if words.len() == 1 && meaning(title) == Meaning::Aggregate {
        return vec![(Form::Statistic, title.into())];
    } else if is_status(title) || !title.contains(char::is_alphabetic) {
        return forms;
    }
    if let [operation] = operations_in(title)[..] {
        forms.push((Form::Operation, operation.into()));
    }
    let named = &words[usize::from(is_among(&first.text, VERBS))..];
    forms.extend(named.iter().take(2).rev().find_map(|end| {
        let (name, rest) = (&title[named[0].span.start..end.span.end], &title[end.span.end..]);
        let value = bare(rest.strip_prefix([' ', ':', '=', ',', ';', '\t'])?);
        (matches!(meaning(name), Meaning::Label | Meaning::Level) && !value.is_empty())
            .then(|| (Form::Label(name.to_lowercase().replace(' ', "_")), value.to_owned()))
    }));
    let is_framed = |mark: &char| MARKS.contains(mark) && text.ends_with([*mark, ']', '>', '<']);
    let framed = text.chars().next().filter(is_framed).map(Form::Framed);
    // A logger's message begins with its module, as in `net: link lost`.
    let is_message = title.starts_with(char::is_lowercase) && title.contains(": ");
    let ends = [Form::FirstWord(first.text.clone()), Form::LastWord(last.text.clone())];
    let others = ends.into_iter().chain(framed).chain((!is_message).then_some(Form::Any));
    forms.extend(others.map(|form| (form, title.to_owned())));
    forms
}
