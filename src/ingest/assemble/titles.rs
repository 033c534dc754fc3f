//! A heading ends the section above it, and labels the samples below it.
//!
//! Lines of one [`Form`] are titles if the same series stands under two of them, and the file's
//! structure shows that they are more than chatter. The times play no part. docs/labels.md gives
//! the rules.

use wildmatch::WildMatch;

use crate::ingest::builder::text_lines::{MOST_TEXTS, TextLine};
use crate::ingest::headings::{Form, around_scheme, bare, forms};
use crate::ingest::prelude::*;
use crate::model::Sample;

/// Each form that a text has, with the value that it then gives.
type TextForms = Vec<(Form, String)>;

/// The lines of one form, in order, each with its value.
struct Sections<'a> {
    form: Form,
    titles: Vec<(TextLine, &'a str)>,
}

/// Splits the drafts by the titles above their samples, and accounts for the other lines of text.
pub(super) fn apply(file: &mut FileDrafts) -> Result {
    let text_lines = std::mem::take(&mut file.text_lines);
    let (lines, texts) = (&text_lines.lines, text_lines.texts());
    let is_amid = |line: &TextLine| (1..file.next_position).contains(&line.position);
    let is_looked_for = lines.iter().any(is_amid) || !file.options.titles.is_empty();
    let is_looked_for = is_looked_for && !file.is(Feature::Export);
    let forms =
        if is_looked_for { all_forms(lines, &texts, file.options.as_ref()) } else { Vec::new() };
    let (mut all, mut titles) = (by_form(lines, &forms, file), HashSet::default());
    end_schemes_at_other_headings(&mut all, &forms, file);
    let shown = |line: &TextLine| excerpt(texts[line.text as usize]);
    for sections in all {
        file.applied.insert("--titles".into());
        if file.keeps_label(sections.label()) && sections.are_titled(file) {
            sections.split(file)?;
            titles.extend(sections.titles.iter().map(|(title, _)| title.line));
            let first = &sections.titles[0].0;
            let lines = format!("lines such as line {}, {}, are titles", first.line, shown(first));
            file.note(format!("{lines} that tell series apart (--titles none joins them)"));
        }
    }
    for text in lines.iter().filter(|it| !titles.contains(&it.line)) {
        match text.role {
            TextRole::Comment => {}
            TextRole::Chatter => file.skip(text.line),
            TextRole::Damage => file.bad_row(text.line, format!("{} is not a number", shown(text))),
        }
    }
    if text_lines.is_full() {
        file.note(format!("only its first {MOST_TEXTS} different lines of text could be titles"));
    }
    Ok(())
}

fn all_forms(lines: &[TextLine], texts: &[&str], options: &ReadOptions) -> Vec<TextForms> {
    let globs = Vec::from_iter(options.titles.iter().map(|it| WildMatch::new_case_insensitive(it)));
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
    // A frame is often filled out to a fixed width.
    let frame = |text: &str| {
        String::from_iter(Vec::from_iter(text.chars()).chunk_by(char::eq).map(|it| it[0]))
    };
    let known = texts.iter().zip(&*all).filter(|(_, forms)| has(forms, Form::Scheme));
    let frames =
        known.filter_map(|(text, _)| around_scheme(text)).map(|it| [it.0, it.2].map(frame));
    // Straight below a scheme's title stands that of a part of its section.
    let below = lines.windows(2).filter(|two| two[0].position == two[1].position);
    let parts = below.filter(|two| has(&all[two[0].text as usize], Form::Scheme));
    let parts = HashSet::from_iter(parts.map(|two| two[1].text as usize));
    for frames in BTreeSet::from_iter(frames).iter().take(20) {
        let name_in = |text: &str| {
            let is_framed = |it: &&str| {
                text.split_once(it).is_some_and(|it| [it.0, it.1].map(frame) == *frames)
            };
            let words = text.split([' ', '[', ']', '(', ')', ':', '=', '"']).map(bare);
            words.filter(|it| !it.is_empty()).find(is_framed).map(String::from)
        };
        let is_free =
            |it: &TextForms| !it.is_empty() && !has(it, Form::Scheme) && !has(it, Form::Operation);
        let found = (0..texts.len()).filter(|&at| is_free(&all[at]));
        let found = Vec::from_iter(found.filter_map(|at| Some((at, name_in(texts[at])?))));
        if found.iter().all(|(at, _)| !parts.contains(at)) {
            found.into_iter().for_each(|(at, name)| all[at].push((Form::Scheme, name)));
        }
    }
}

/// The forms that could title the sections.
fn by_form<'a>(lines: &[TextLine], forms: &'a [TextForms], file: &FileDrafts) -> Vec<Sections<'a>> {
    let mut all: BTreeMap<&Form, Vec<(TextLine, &str)>> = BTreeMap::new();
    let gaps = lines.chunk_by(|a, b| a.position == b.position).filter(|_| !forms.is_empty());
    for (line, is_alone) in gaps.flat_map(|gap| gap.iter().map(move |line| (line, gap.len() == 1)))
    {
        // A firmware's comments say what they are.
        let is_comment = line.role == TextRole::Comment;
        let is_remark = is_comment && file.source.record.has_banner;
        // Above anything but a table, `Mean` is the caption of one figure.
        let own = forms[line.text as usize].iter();
        for (form, value) in own.filter(|it| it.0 != Form::Statistic || line.is_above_header) {
            // Loose text must begin as titles do: above the first sample, or on its own, as a few
            // words or above a header.
            let is_brief =
                value.split(' ').count() <= 4 && !value.contains([':', '=', ',', ';', '\t']);
            let stands_out = is_alone && (line.is_above_header || is_brief && !is_comment);
            let may_begin = line.position == 0 || *form == Form::Any && stands_out;
            let is_loose = *form >= Form::FirstWord(String::new());
            if !is_loose || !is_remark && (may_begin || all.contains_key(form)) {
                let titles = all.entry(form).or_default();
                // Of several with no sample between them, the last is the title.
                titles.pop_if(|(last, _)| last.position == line.position);
                titles.push((*line, value));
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
    let [others @ .., any @ Sections { form: Form::Any, .. }] = all else { return };
    let Some(schemes) = others.iter_mut().find(|it| it.form == Form::Scheme) else { return };
    let headings = HashSet::from_iter(any.titles.iter().map(|(title, _)| title.line));
    if schemes.titles.iter().all(|it| headings.contains(&it.0.line)) && any.are_titled(file) {
        let says_no_more = |text| forms[text as usize].iter().all(|it| it.0 >= Form::Framed('\0'));
        let once = grouped(&any.titles, |it| it.0.text).into_iter().filter(|it| it.len() == 1);
        schemes.titles.extend(once.flatten().filter(|it| says_no_more(it.0.text)));
        schemes.titles.sort_by_key(|(title, _)| title.line);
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
        file.drafts.iter().filter(|draft| self.applies_to(&draft.key)).any(|draft| {
            // Most series lie under one title.
            let above = |at: u32| self.titles.partition_point(|(title, _)| title.position <= at);
            above(draft.start()) < above(draft.series.positions[draft.len() - 1])
                && self.tell_apart(draft, file)
        })
    }

    /// Whether the samples of a draft under each title are series of their own.
    fn tell_apart(&self, draft: &Draft, file: &FileDrafts) -> bool {
        let title = |at: &u32| self.title(|title| title.position <= *at);
        let runs = variation::runs(draft.series.positions.iter().map(title));
        // Text that is new for nearly every sample describes that sample.
        let sizes = variation::sizes(&runs);
        let large = Vec::from_iter(sizes.values().copied().filter(|&n| n > 1));
        let are_sections = large.len() > 1 && 2 * large.iter().sum::<usize>() > draft.len();
        let are_names = variation::differ_in_letters(sizes.keys().copied());
        // A number on its own may count or measure. In `FrodoKEM-640` it is part of a word.
        let is_word =
            |it: &&str| it.trim_start_matches(['-', '(', '[']).starts_with(char::is_alphabetic);
        let words =
            |title: &&str| String::from_iter(title.split([' ', ':', '=', ',']).filter(is_word));
        let differ_in_words = BTreeSet::from_iter(sizes.keys().map(words)).len() > 1;
        let lines = self.titles.iter().map(|(line, _)| line);
        let mut later = lines.filter(|line| (1..file.next_position).contains(&line.position));
        let head_tables = later.clone().all(|title| title.is_above_header);
        // Run numbers that go on past a line show that it interrupts a section.
        let counts = [&draft.numbering, &file.numbering];
        let interrupt = later.any(|title| counts.iter().any(|it| it.continues_past(title.line)));
        let by_form = match self.form {
            Form::Given(_) | Form::Scheme | Form::Operation | Form::Statistic => true,
            Form::Label(_) => {
                differ_in_words || are_sections || variation::of(&[runs]) == Variation::Setting
            }
            Form::Framed(_) => differ_in_words,
            Form::FirstWord(_) | Form::LastWord(_) => are_names || differ_in_words && are_sections,
            Form::Any => false,
        };
        let by_place = !interrupt && (are_sections || head_tables || are_names && large.is_empty());
        sizes.len() > 1 && (by_form || by_place)
    }

    fn split(&self, file: &mut FileDrafts) -> Result {
        for draft in Vec::from_iter(file.drafts.extract_if(.., |it| self.applies_to(&it.key))) {
            let numbering = draft.numbering.split(|line, _| self.title(|title| title.line < line));
            let title_of = |sample: &Sample| self.title(|title| title.position <= sample.position);
            for (title, mut part) in draft.split(title_of, numbering, file.drafts.len())? {
                match &self.form {
                    Form::Scheme if part.key.scheme.is_empty() => part.key.scheme = title.into(),
                    Form::Operation => part.key.operation = title.into(),
                    _ => part.key.label(self.label(), title, Shown::Always),
                }
                file.drafts.push(part);
            }
        }
        file.drafts.sort_by_key(Draft::start);
        Ok(())
    }
}
