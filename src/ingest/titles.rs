//! Titles above sections are labels.
//!
//! Lines of one [`Form`] are titles if the same series stands under two of them, and the file
//! shows that they are more than chatter. docs/formats.md gives the rules.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use wildmatch::WildMatch;

use super::builder::{Builder, Draft};
use super::error::{ReadError, excerpt};
use super::key::{Key, Shown};
use super::limits;
use super::text_lines::{MOST_TEXTS, TextLine, TextRole};
use super::title_forms::{Form, bare, forms};
use crate::schemes::{operations_in, scheme_in};
use crate::stats::{quantile, sorted};

/// Fewer samples than this on a side lie apart from the others too often by chance.
const FEWEST_TO_DIFFER: usize = 5;

/// The lines of one form, in order, each with its value.
struct Sections<'a> {
    form: Form,
    titles: Vec<(TextLine, &'a str)>,
}

/// Splits the drafts by the titles above their samples, and accounts for the other lines of text.
pub(super) fn apply(builder: &mut Builder) -> Result<(), ReadError> {
    let text_lines = std::mem::take(&mut builder.text_lines);
    let texts = text_lines.texts();
    let is_amid = |line: &TextLine| (1..builder.next_position).contains(&line.position);
    let mut titles = HashSet::new();
    if text_lines.lines.iter().any(is_amid) {
        let forms: Vec<_> = texts.iter().map(|text| forms_of(text, builder)).collect();
        for sections in by_form(&text_lines.lines, &forms, builder.next_position) {
            if sections.are_titled(&builder.drafts) {
                sections.split(builder)?;
                titles.extend(sections.titles.iter().map(|(title, _)| title.line));
                let TextLine { line, text, .. } = sections.titles[0].0;
                builder.note(format!(
                    "lines such as line {line}, {}, are titles that tell series apart (--titles \
                     none joins them)",
                    excerpt(texts[text as usize])
                ));
            }
        }
    }
    builder.text_lines = text_lines;
    account_for_text(builder, &titles)
}

/// Counts or reports each line of text but for the `titles`.
pub(super) fn account_for_text(
    builder: &mut Builder,
    titles: &HashSet<u64>,
) -> Result<(), ReadError> {
    let text_lines = std::mem::take(&mut builder.text_lines);
    let texts = text_lines.texts();
    for &TextLine { line, text, role, .. } in &text_lines.lines {
        match role {
            _ if titles.contains(&line) => {}
            TextRole::Comment => {}
            TextRole::Chatter => builder.skip(line),
            TextRole::Damage => builder
                .bad_row(line, format!("{} is not a number", excerpt(texts[text as usize])))?,
        }
    }
    if text_lines.is_full() {
        builder
            .note(format!("only its first {MOST_TEXTS} different lines of text could be titles"));
    }
    Ok(())
}

fn forms_of(text: &str, builder: &Builder) -> Vec<(Form, String)> {
    let globs = &builder.options.titles;
    let matches = |glob: &String| WildMatch::new_case_insensitive(glob).matches(text);
    match globs.iter().position(matches) {
        Some(glob) if !text.is_empty() => vec![(Form::Given(glob), bare(text).into())],
        _ if globs.is_empty() => forms(text),
        _ => Vec::new(),
    }
}

/// The forms that could title the sections. `end` is the position after the last sample.
fn by_form<'a>(
    lines: &[TextLine],
    forms: &'a [Vec<(Form, String)>],
    end: u32,
) -> Vec<Sections<'a>> {
    let mut all: BTreeMap<&Form, Vec<(TextLine, &str)>> = BTreeMap::new();
    for line in lines {
        for (form, value) in &forms[line.text as usize] {
            // A form that says less must have a line above the first sample, as titles do.
            let is_telling = *form < Form::FirstWord(String::new());
            if is_telling || line.position == 0 || all.contains_key(form) {
                let titles = all.entry(form).or_default();
                // Of several with no sample between them, the last is the title.
                titles.pop_if(|(last, _)| last.position == line.position);
                titles.push((*line, value));
            }
        }
    }
    let sections = all.into_iter().filter_map(|(form, mut titles)| {
        let (first, last) = (titles[0], titles[titles.len() - 1]);
        if *form == Form::Scheme && first.0.position > 0 && last.0.position == end {
            // They stand below their sections.
            let mut start = TextLine { position: 0, line: 0, ..first.0 };
            titles.iter_mut().for_each(|(line, _)| std::mem::swap(line, &mut start));
        }
        let varies = titles.iter().any(|(_, value)| *value != first.1);
        (varies || matches!(form, Form::Given(_))).then(|| Sections { form: form.clone(), titles })
    });
    sections.collect()
}

impl Sections<'_> {
    /// The value of the last title that `is_above` holds for, or nothing.
    fn title(&self, is_above: impl Fn(&TextLine) -> bool) -> &str {
        let above = self.titles.partition_point(|(title, _)| is_above(title));
        self.titles[..above].last().map_or("", |(_, value)| value)
    }

    /// A title cannot say what the rows say already.
    fn applies_to(&self, key: &Key) -> bool {
        match self.form {
            Form::Scheme => scheme_in(&key.text()).is_none(),
            Form::Operation => key.operation.is_empty() && operations_in(&key.text()).is_empty(),
            _ => true,
        }
    }

    fn are_titled(&self, drafts: &[Draft]) -> bool {
        let drafts = drafts.iter().filter(|draft| self.applies_to(&draft.key));
        drafts.into_iter().any(|draft| {
            let mut pieces: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
            for sample in draft.series.samples() {
                let title = self.title(|title| title.position <= sample.position);
                pieces.entry(title).or_default().push(sample.value);
            }
            pieces.len() > 1 && self.tell_apart(&pieces, draft)
        })
    }

    /// Whether the `pieces` of a draft under each title are series of their own.
    fn tell_apart(&self, pieces: &BTreeMap<&str, Vec<f64>>, draft: &Draft) -> bool {
        // Text that is new for nearly every sample describes that sample.
        let sizes = Vec::from_iter(pieces.values().map(Vec::len).filter(|&n| n > 1));
        let are_sections =
            sizes.len() > 1 && 2 * sizes.iter().sum::<usize>() > draft.series.values.len();
        // A number on its own may count or measure. In `FrodoKEM-640` it is part of a word.
        let words = |title: &&str| {
            let words = title.split([' ', ':', '=', ',']);
            String::from_iter(words.filter(|word| {
                word.trim_start_matches(['-', '(', '[']).starts_with(char::is_alphabetic)
            }))
        };
        let differ_in_words = BTreeSet::from_iter(pieces.keys().map(words)).len() > 1;
        let mut later = self.titles.iter().skip(1).map(|(title, _)| title);
        let count_goes_on = later.clone().any(|title| draft.numbering.continues_past(title.line));
        match self.form {
            Form::Given(_) | Form::Scheme => true,
            Form::Label(_) => differ_in_words || are_sections,
            _ if !are_sections => false,
            Form::Operation => true,
            Form::Any if count_goes_on => false,
            Form::Any => later.all(|title| title.is_above_header) || lie_apart(pieces),
            _ => differ_in_words && !count_goes_on || lie_apart(pieces),
        }
    }

    fn split(&self, builder: &mut Builder) -> Result<(), ReadError> {
        for draft in std::mem::take(&mut builder.drafts) {
            if !self.applies_to(&draft.key) {
                builder.drafts.push(draft);
                continue;
            }
            let Draft { key, series, input_unit, numbering } = draft;
            let mut numbering = numbering.split(|line| self.title(|title| title.line < line));
            let mut indices = BTreeMap::new();
            for sample in series.samples() {
                let title = self.title(|title| title.position <= sample.position);
                let index = *indices.entry(title).or_insert(builder.drafts.len());
                if index == builder.drafts.len() {
                    limits::SERIES.check(index + 1, builder.file())?;
                    let numbering = numbering.remove(title).unwrap_or_default();
                    let (key, series) = (self.titled(key.clone(), title), series.emptied());
                    builder.drafts.push(Draft { key, series, input_unit, numbering });
                }
                builder.drafts[index].series.push(sample);
            }
        }
        builder.drafts.sort_by_key(|draft| draft.series.positions[0]);
        Ok(())
    }

    fn titled(&self, mut key: Key, title: &str) -> Key {
        match &self.form {
            Form::Scheme if key.scheme.is_empty() => key.scheme = title.into(),
            Form::Operation => key.operation = title.into(),
            Form::Label(name) => key.label(name, title, Shown::Always),
            _ => key.label("title", title, Shown::Always),
        }
        key
    }
}

/// Whether, of two pieces, one's 10th percentile is above the other's 90th.
fn lie_apart(pieces: &BTreeMap<&str, Vec<f64>>) -> bool {
    let large = pieces.values().filter(|values| values.len() >= FEWEST_TO_DIFFER);
    let ranges = large.map(|values| {
        let values = sorted(values);
        (quantile::nearest_rank(&values, 0.1), quantile::nearest_rank(&values, 0.9))
    });
    let (highest_low, lowest_high) =
        ranges.fold((f64::MIN, f64::MAX), |all, one| (all.0.max(one.0), all.1.min(one.1)));
    highest_low > lowest_high
}
