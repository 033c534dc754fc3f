//! A heading ends the section above it, and labels the samples below it.
//!
//! Lines of one [`Form`] are titles if the same series stands under two of them, and the file's
//! structure shows that they are more than chatter. The times play no part. docs/labels.md gives
//! the rules.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use wildmatch::WildMatch;

use crate::ingest::builder::drafts::Draft;
use crate::ingest::builder::text_lines::{MOST_TEXTS, TextLine};
use crate::ingest::headings::{Form, around_scheme, bare, forms};
use crate::ingest::variation::{self, Variation};
use crate::ingest::{Feature, FileDrafts, Key, ReadError, Shown, TextRole, excerpt};
use crate::model::Sample;
use crate::schemes::{operations_in, scheme_in};

/// Each form that a text has, with the value that it then gives.
type TextForms = Vec<(Form, String)>;

/// The lines of one form, in order, each with its value.
struct Sections<'a> {
    form: Form,
    titles: Vec<(TextLine, &'a str)>,
}

/// Splits the drafts by the titles above their samples, and accounts for the other lines of text.
pub(super) fn apply(file: &mut FileDrafts) -> Result<(), ReadError> {
    let text_lines = std::mem::take(&mut file.text_lines);
    let (lines, texts) = (&text_lines.lines, text_lines.texts());
    let is_amid = |line: &TextLine| (1..file.next_position).contains(&line.position);
    let is_looked_for = lines.iter().any(is_amid) || !file.options.titles.is_empty();
    let forms = if is_looked_for && !file.is(Feature::Export) {
        all_forms(lines, &texts, file)
    } else {
        Vec::new()
    };
    let mut titles = HashSet::new();
    let mut all = by_form(lines, &forms, file);
    end_schemes_at_other_headings(&mut all, &forms, file);
    for sections in all {
        let (TextLine { line, text, .. }, name) = (sections.titles[0].0, sections.label());
        file.has_column(name);
        file.applied.insert("--titles".into());
        if !file.options.ignores(name) && sections.are_titled(file) {
            sections.split(file)?;
            titles.extend(sections.titles.iter().map(|(title, _)| title.line));
            file.note(format!(
                "lines such as line {line}, {}, are titles that tell series apart (--titles none \
                 joins them)",
                excerpt(texts[text as usize])
            ));
        }
    }
    for &TextLine { line, text, role, .. } in lines.iter().filter(|it| !titles.contains(&it.line)) {
        match role {
            TextRole::Comment => {}
            TextRole::Chatter => file.skip(line),
            TextRole::Damage => {
                file.bad_row(line, format!("{} is not a number", excerpt(texts[text as usize])))
            }
        }
    }
    if text_lines.is_full() {
        file.note(format!("only its first {MOST_TEXTS} different lines of text could be titles"));
    }
    Ok(())
}

fn all_forms(lines: &[TextLine], texts: &[&str], file: &FileDrafts) -> Vec<TextForms> {
    let globs =
        Vec::from_iter(file.options.titles.iter().map(|it| WildMatch::new_case_insensitive(it)));
    let of_text = |text: &&str| match globs.iter().position(|glob| glob.matches(text)) {
        Some(glob) if !text.is_empty() => vec![(Form::Given(glob), bare(text).into())],
        _ if globs.is_empty() => forms(text),
        _ => Vec::new(),
    };
    let mut all = Vec::from_iter(texts.iter().map(of_text));
    add_unknown_schemes(lines, texts, &mut all);
    all
}

/// A line that has another name where a line like it has a scheme of the catalog names a scheme too.
fn add_unknown_schemes(lines: &[TextLine], texts: &[&str], all: &mut [TextForms]) {
    let has = |forms: &TextForms, form: Form| forms.iter().any(|own| own.0 == form);
    let known = texts.iter().zip(&*all).filter(|(_, forms)| has(forms, Form::Scheme));
    // A frame is often filled out to a fixed width.
    let frame = |text: &str| {
        String::from_iter(text.chars().collect::<Vec<_>>().chunk_by(|a, b| a == b).map(|it| it[0]))
    };
    let frames = BTreeSet::from_iter(
        known.filter_map(|(text, _)| around_scheme(text)).map(|it| [it.0, it.2].map(frame)),
    );
    // Straight below a scheme's title stands that of a part of its section.
    let is_below = |two: &&[TextLine]| {
        two[0].position == two[1].position && has(&all[two[0].text as usize], Form::Scheme)
    };
    let parts = HashSet::<u32>::from_iter(lines.windows(2).filter(is_below).map(|two| two[1].text));
    for frames in frames.iter().take(20) {
        let name_in = |text: &'_ str| {
            let word = |word: &&str| {
                text.split_once(word)
                    .is_some_and(|(before, after)| [before, after].map(frame) == *frames)
            };
            text.split([' ', '[', ']', '(', ')', ':', '=', '"'])
                .map(bare)
                .filter(|it| !it.is_empty())
                .find(word)
                .map(String::from)
        };
        let is_free = |forms: &TextForms| {
            !forms.is_empty() && !has(forms, Form::Scheme) && !has(forms, Form::Operation)
        };
        let found = (0..texts.len()).filter(|&at| is_free(&all[at]));
        let found = Vec::from_iter(found.filter_map(|at| Some((at, name_in(texts[at])?))));
        if found.iter().all(|(at, _)| !parts.contains(&(*at as u32))) {
            found.into_iter().for_each(|(at, name)| all[at].push((Form::Scheme, name)));
        }
    }
}

/// The forms that could title the sections.
fn by_form<'a>(lines: &[TextLine], forms: &'a [TextForms], file: &FileDrafts) -> Vec<Sections<'a>> {
    let mut all: BTreeMap<&Form, Vec<(TextLine, &str)>> = BTreeMap::new();
    for gap in lines.chunk_by(|a, b| a.position == b.position).filter(|_| !forms.is_empty()) {
        for line in gap {
            // A firmware's comments say what they are.
            let is_remark = file.source.record.has_banner && line.role == TextRole::Comment;
            // Above anything but a table, `Mean` is the caption of one figure.
            let own = forms[line.text as usize].iter();
            for (form, value) in own.filter(|it| it.0 != Form::Statistic || line.is_above_header) {
                // Loose text must begin as titles do: above the first sample, or on its own, as a
                // few words or above a header.
                let is_brief = || {
                    value.split(' ').count() <= 4
                        && !value.contains([':', '=', ',', ';', '\t'])
                        && line.role != TextRole::Comment
                };
                let is_alone = *form == Form::Any && gap.len() == 1;
                let may_begin =
                    line.position == 0 || is_alone && (line.is_above_header || is_brief());
                let is_loose = *form >= Form::FirstWord(String::new());
                if !is_loose || !is_remark && (may_begin || all.contains_key(form)) {
                    let titles = all.entry(form).or_default();
                    // Of several with no sample between them, the last is the title.
                    titles.pop_if(|(last, _)| last.position == line.position);
                    titles.push((*line, value));
                }
            }
        }
    }
    let sections = all.into_iter().map(|(form, mut titles)| {
        let (first, last) = (titles[0].0, titles[titles.len() - 1].0);
        if *form == Form::Scheme && first.position > 0 && last.position == file.next_position {
            // They stand below their sections.
            let mut start = TextLine { position: 0, line: 0, ..first };
            titles.iter_mut().for_each(|(line, _)| std::mem::swap(line, &mut start));
        }
        Sections { form: form.clone(), titles }
    });
    sections.collect()
}

/// Where no scheme's title has another heading below it, any heading that comes once is of their
/// rank, and names a scheme too.
fn end_schemes_at_other_headings(all: &mut [Sections], forms: &[TextForms], file: &FileDrafts) {
    let Some((any, others)) = all.split_last_mut().filter(|(last, _)| last.form == Form::Any)
    else {
        return;
    };
    let Some(schemes) = others.iter_mut().find(|it| it.form == Form::Scheme) else { return };
    let is_heading =
        |line: &TextLine| any.titles.binary_search_by_key(&line.line, |it| it.0.line).is_ok();
    if schemes.titles.iter().all(|(line, _)| is_heading(line)) && any.are_titled(file) {
        let mut counts = BTreeMap::<u32, usize>::new();
        any.titles.iter().for_each(|(line, _)| *counts.entry(line.text).or_default() += 1);
        let says_no_more =
            |text: u32| forms[text as usize].iter().all(|it| it.0 >= Form::Framed('\0'));
        let others = any
            .titles
            .iter()
            .filter(|(line, _)| counts[&line.text] == 1 && says_no_more(line.text));
        schemes.titles.extend(others);
        schemes.titles.sort_by_key(|(line, _)| line.line);
    }
}

impl Sections<'_> {
    fn label(&self) -> &str {
        match &self.form {
            Form::Label(name) => name,
            Form::Statistic => "statistic",
            _ => "title",
        }
    }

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

    fn are_titled(&self, file: &FileDrafts) -> bool {
        let mut drafts = file.drafts.iter().filter(|draft| self.applies_to(&draft.key));
        drafts.any(|draft| {
            let title = |at: &u32| self.title(|title| title.position <= *at);
            let positions = &draft.series.positions;
            // Most series lie under one title.
            let above = |at: u32| self.titles.partition_point(|(title, _)| title.position <= at);
            above(positions[0]) < above(positions[positions.len() - 1])
                && self.tell_apart(variation::runs(positions.iter().map(title)), draft, file)
        })
    }

    /// Whether the samples of a draft under each title are series of their own.
    fn tell_apart(&self, runs: variation::ValueRuns, draft: &Draft, file: &FileDrafts) -> bool {
        let mut sizes = BTreeMap::<&str, usize>::new();
        runs.iter().for_each(|&(title, rows)| *sizes.entry(title).or_default() += rows);
        // Text that is new for nearly every sample describes that sample.
        let large = Vec::from_iter(sizes.values().copied().filter(|&n| n > 1));
        let are_sections =
            large.len() > 1 && 2 * large.iter().sum::<usize>() > draft.series.values.len();
        let are_names = variation::differ_in_letters(sizes.keys().copied());
        // A number on its own may count or measure. In `FrodoKEM-640` it is part of a word.
        let words = |title: &&str| {
            let is_word = |word: &&str| {
                word.trim_start_matches(['-', '(', '[']).starts_with(char::is_alphabetic)
            };
            String::from_iter(title.split([' ', ':', '=', ',']).filter(is_word))
        };
        let differ_in_words = BTreeSet::from_iter(sizes.keys().map(words)).len() > 1;
        let later = || {
            self.titles
                .iter()
                .map(|title| title.0)
                .filter(|title| title.position > 0 && title.position < file.next_position)
        };
        let head_tables = later().all(|title| title.is_above_header);
        // Run numbers that go on past a line show that it interrupts a section.
        let counts = [&draft.numbering, &file.numbering];
        let interrupt = later().any(|title| counts.iter().any(|it| it.continues_past(title.line)));
        sizes.len() > 1
            && match self.form {
                Form::Given(_) | Form::Scheme | Form::Operation | Form::Statistic => true,
                Form::Label(_) if are_sections || variation::of(&[runs]) == Variation::Setting => {
                    true
                }
                Form::Label(_) | Form::Framed(_) if differ_in_words => true,
                Form::FirstWord(_) | Form::LastWord(_)
                    if are_names || differ_in_words && are_sections =>
                {
                    true
                }
                _ => !interrupt && (are_sections || head_tables || are_names && large.is_empty()),
            }
    }

    fn split(&self, file: &mut FileDrafts) -> Result<(), ReadError> {
        for draft in std::mem::take(&mut file.drafts) {
            if !self.applies_to(&draft.key) {
                file.drafts.push(draft);
                continue;
            }
            let mut numbering = draft.numbering.split(|line| self.title(|title| title.line < line));
            let title_of = |sample: &Sample| self.title(|title| title.position <= sample.position);
            for (title, part) in draft.split(title_of, file.drafts.len(), &file.source.file)? {
                let numbering = numbering.remove(title).unwrap_or_default();
                file.drafts.push(Draft { key: self.titled(part.key, title), numbering, ..part });
            }
        }
        file.drafts.sort_by_key(|draft| draft.series.positions[0]);
        Ok(())
    }

    fn titled(&self, mut key: Key, title: &str) -> Key {
        match &self.form {
            Form::Scheme if key.scheme.is_empty() => key.scheme = title.into(),
            Form::Operation => key.operation = title.into(),
            _ => key.label(self.label(), title, Shown::Always),
        }
        key
    }
}
