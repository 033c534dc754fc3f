//! The forms that a title can have. Lines of one form take each other's place, as the values of a
//! label do.

use super::meaning::{Meaning, is_total, meaning};
use crate::schemes::spelling::{is_among, words};
use crate::schemes::{mention, operations_in};

/// In the order they are tried: the most telling first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// It matches this glob of `--titles`.
    Given(usize),
    /// It mentions a scheme of the catalog.
    Scheme,
    /// It mentions one operation.
    Operation,
    /// It begins with this name of a label, as `Board: pico` does.
    Label(String),
    FirstWord(String),
    /// It begins with this mark, as `== ref ==` and `[ref]` do.
    Mark(char),
    LastWord(String),
    /// Any other text.
    Any,
}

const MARKS: &[char] = &['=', '-', '*', '#', '~', '_', '[', ']', '<', '>', ':', '.', '"', '|', ' '];
const VERBS: &str = "testing benchmarking running using measuring timing";
/// A line that begins so counts repeats of one thing.
const COUNTERS: &str =
    "run iter iteration round trial sample pass batch rep repetition replicate page";
/// A line with one of these tells of the board's state, and not of what is timed next.
const STATUS_WORDS: &str = "rst reset boot booting reboot rebooting restarting ets seed date heap free temp temperature uptime \
    progress done ok passed complete completed finished valid verified match failed error warning";

/// `text` without the marks around it.
pub(super) fn bare(text: &str) -> &str {
    let inner = text.trim_matches(|c| MARKS.contains(&c) || ",;\t".contains(c));
    // `-O3` keeps its dash.
    let start = text.find(inner).unwrap_or(0);
    let is_flag = text[..start].rsplit([' ', '[']).next() == Some("-");
    &text[start - usize::from(is_flag)..start + inner.len()]
}

fn has_time_of_day(text: &str) -> bool {
    text.as_bytes()
        .windows(4)
        .any(|four| matches!(four, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']))
}

/// Each form that `text` has, with the value that it gives as a title of that form.
pub(super) fn forms(text: &str) -> Vec<(Form, String)> {
    let title = bare(text);
    let words = words(title);
    let Some((first, last)) = words.first().zip(words.last()) else { return Vec::new() };
    let mut forms = Vec::from_iter(mention(title).map(|found| (Form::Scheme, found.name())));
    let counts =
        |at: usize| words.get(at + 1).is_some_and(|next| next.text.starts_with(char::is_numeric));
    let is_verb = is_among(&first.text, VERBS);
    let is_status = words.iter().any(|word| is_among(&word.text, STATUS_WORDS))
        || is_among(&first.text, COUNTERS) && counts(0) && forms.is_empty()
        || has_time_of_day(title)
        || title.contains("0x")
        || title.contains('%')
        || is_total(title, |_| false);
    if is_status {
        return forms;
    }
    if let [operation] = operations_in(title)[..] {
        forms.push((Form::Operation, operation.into()));
    }
    let named = &words[usize::from(is_verb)..];
    let label = named.iter().take(2).rev().find_map(|end| {
        let (name, rest) =
            title[named[0].span.start..].split_at(end.span.end - named[0].span.start);
        let value = bare(rest.strip_prefix([' ', ':', '=', ',', ';', '\t'])?);
        let is_label =
            matches!(meaning(name), Meaning::Label | Meaning::Level) && !value.is_empty();
        is_label.then(|| (Form::Label(name.to_lowercase().replace(' ', "_")), value.to_owned()))
    });
    forms.extend(label);
    let mark = text.chars().next().filter(|mark| MARKS.contains(mark)).map(Form::Mark);
    let others =
        [Form::FirstWord(first.text.clone()), Form::LastWord(last.text.clone()), Form::Any];
    forms.extend(others.into_iter().chain(mark).map(|form| (form, title.to_owned())));
    forms
}
