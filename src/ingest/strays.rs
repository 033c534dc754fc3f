//! Damage that leaves a row with the right number of fields.

use std::ops::Range;

use super::ReadError;
use super::collector::{Collector, Draft};
use super::error::excerpt;
use super::meaning::is_total;

/// A series needs this many samples before a row is judged against it.
const ESTABLISHED: usize = 4;

/// A series, by its name and where its rows lie.
struct Span {
    name: String,
    lines: Range<u64>,
    first_run: Option<u64>,
}

impl Span {
    fn of(draft: &Draft) -> Self {
        let lines = draft.first_line..draft.last_line;
        Self { name: draft.key.to_string(), lines, first_run: draft.numbering.first() }
    }

    /// Whether this single row is a row of `whole` with its name garbled.
    fn is_garbled_from(&self, whole: &Self) -> bool {
        let (name, line) = (&self.name, self.lines.start);
        let is_inside = whole.lines.contains(&line);
        let is_beside =
            [whole.lines.start, whole.lines.end].iter().any(|end| end.abs_diff(line) <= 2);
        let has_debris = name.contains('\u{fffd}') || name.matches('"').count() % 2 == 1;
        is_inside && (lacks_letters(name, &whole.name) || lacks_letters(&whole.name, name))
            || is_beside && (is_cut_from(name, &whole.name) || is_run_into(name, &whole.name))
            || (is_inside || is_beside) && has_debris
    }

    /// Whether this single row stands where a row of `whole` should.
    fn is_amid(&self, whole: &Self) -> bool {
        let leads = self.lines.start + 1 == whole.lines.start
            && self.first_run.is_some_and(|run| whole.first_run == Some(run + 1));
        leads || whole.lines.contains(&self.lines.start)
    }
}

/// Leaves out series of one row that are a total, or another series' row with its name garbled.
pub(super) fn drop_strays(collector: &mut Collector) -> Result<(), ReadError> {
    let established = collector.drafts.iter().filter(|draft| draft.values.len() >= ESTABLISHED);
    let established: Vec<Span> = established.map(Span::of).collect();
    for index in 0..collector.drafts.len() {
        let draft = &collector.drafts[index];
        if draft.values.len() != 1 || established.is_empty() {
            continue;
        }
        let (stray, key) = (Span::of(draft), &draft.key);
        let (name, line) = (excerpt(&stray.name), stray.lines.start);
        let label = if key.algorithm.is_empty() { &key.operation } else { &key.algorithm };
        if let Some(whole) = established.iter().find(|whole| stray.is_garbled_from(whole)) {
            let whole = excerpt(&whole.name);
            collector
                .bad_row(line, format!("{name} occurs once, and looks like {whole} garbled"))?;
        } else if is_total(label) || key.groups.iter().any(|group| is_total(group)) {
            collector.skip(line);
        } else {
            if let Some(whole) = established.iter().find(|whole| stray.is_amid(whole)) {
                collector.note(format!(
                    "line {line} is the only row of {name}, among those of {}; it is kept apart, \
                     so correct its name if that is a slip",
                    excerpt(&whole.name)
                ));
            }
            continue;
        }
        collector.drafts[index].values.clear();
    }
    let is_garbled =
        |draft: &Draft| !draft.values.is_empty() && draft.key.to_string().contains('\u{fffd}');
    if collector.drafts.iter().any(is_garbled) {
        collector.note("a name is not UTF-8; for a Windows file pass --encoding windows-1252");
    }
    Ok(())
}

/// Whether `short` is `long` with letters taken out.
fn lacks_letters(short: &str, long: &str) -> bool {
    let mut rest = long.chars();
    short != long && short.chars().all(|letter| rest.any(|other| other == letter))
}

/// `KEM-512 keygen` from `ML-KEM-512 keygen`.
fn is_cut_from(name: &str, whole: &str) -> bool {
    name != whole && whole.ends_with(name)
}

/// `ML-KML-KEM-512 keygen`: the start of one row, then all of the next.
fn is_run_into(name: &str, whole: &str) -> bool {
    name.strip_suffix(whole).is_some_and(|start| !start.is_empty() && whole.starts_with(start))
}

/// Leaves out the sample on a file's unended last `line` if it has plainly lost digits.
pub(super) fn drop_cut_number(line: u64, collector: &mut Collector) -> Result<(), ReadError> {
    let Some(draft) = collector.drafts.iter_mut().rfind(|draft| draft.last_line == line) else {
        return Ok(());
    };
    let Some((&last, others)) = draft.values.split_last() else { return Ok(()) };
    if others.len() > ESTABLISHED && last > 0.0 && others.iter().all(|&other| other > 5.0 * last) {
        draft.values.pop();
        draft.iterations.truncate(draft.values.len());
        let reason = "the file stops inside this line, whose number is far below all others";
        collector.bad_row(line, reason.into())?;
    }
    Ok(())
}
