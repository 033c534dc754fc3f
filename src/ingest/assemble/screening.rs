//! Rows that fit their table and are still no samples, or may be none. Only the whole file shows
//! which.
//!
//! A row's place and name decide. Its time leaves it out only where a counter wrapped, or the file
//! stops inside it.

use crate::ingest::{
    builder::drafts::ESTABLISHED, headings::bare, meaning::is_total_of, prelude::*,
};
use crate::model::Series;
use crate::stats::{quantile, sorted};

/// A wrapped reading is off a power of two by the length of a call, and by the span of any narrower
/// counter. A 24-bit one spans under this share of 2^32.
const NEAR_WRAP: f64 = 0.01;
/// It must also be this many times the median, which a rejection loop's tail hardly ever is.
const FAR_ABOVE: f64 = 16.0;

/// A `#` row is a comment where the rest of it names a series that the file has. Otherwise the `#`
/// is part of a name.
pub(super) fn comments(file: &mut FileDrafts) {
    let uncommented = file.drafts.iter().filter(|draft| draft.key.uncommented.is_none());
    let keys: HashSet<Key> = uncommented.map(|draft| draft.key.folded()).collect();
    pass_over(file, |it| {
        it.key.uncommented.take().is_some_and(|rest| keys.contains(&rest.folded()))
    });
}

/// Under one last title such as `Summary`, a series' only row is its mean or its total.
pub(super) fn summary_section(file: &mut FileDrafts) {
    let is_summary = |text: &str| !text.contains(char::is_numeric) && is_total(bare(text));
    let are_summaries = Vec::from_iter(file.text_lines.texts().into_iter().map(is_summary));
    let mut titles = file.text_lines.lines.iter().filter(|line| are_summaries[line.text as usize]);
    let (Some(&title), None) = (titles.next(), titles.next()) else { return };
    let below = |it: &Draft| {
        it.series.positions.iter().rev().take_while(|&&at| at >= title.position).count()
    };
    let is_last = file.drafts.iter().all(|draft| below(draft) <= 1);
    for index in 0..file.drafts.len() {
        if is_last && file.drafts[index].len() > ESTABLISHED && below(&file.drafts[index]) == 1 {
            let line = pop(file, index);
            file.skip(line);
        }
    }
}

/// Passes over series that sum up the others: by their name, and their place.
pub(super) fn totals(file: &mut FileDrafts) {
    let established = file.drafts.iter().filter(|draft| draft.len() >= ESTABLISHED);
    let familiar =
        established.clone().flat_map(|draft| words(&draft.key.text())).map(|it| it.text).collect();
    let (longest, series) = (established.map(Draft::len).max().unwrap_or(0), file.drafts.len());
    // `Manual restarts:;0` is a line of a footer.
    let is_caption = |key: &Key| key.text().ends_with(':');
    let is_table_captioned = file.drafts.iter().any(|it| it.len() > 1 && is_caption(&it.key));
    pass_over(file, |Draft { key, series: Series { positions, .. }, .. }| {
        let (rows, labels) = (positions.len(), key.labels.iter().map(|label| &label.value));
        let mut parts = [&key.scheme, &key.operation].into_iter().chain(labels);
        // One row below each series is a total. Rows in a block, or one after each round of phases,
        // are a series.
        let stand_alone =
            rows < series && 2 * rows <= longest && positions.is_sorted_by(|a, b| a + 1 < *b);
        rows == 1 && longest > 0 && is_caption(key) && !is_table_captioned
            || stand_alone && parts.any(|part| is_total_of(part, &familiar))
    });
}

/// Leaves out a file's last row if it alone lacks a label that every other row has.
pub(super) fn unlabelled_last_row(file: &mut FileDrafts) {
    let line = file.line_of(file.next_position.saturating_sub(1));
    let (last, others): (Vec<_>, Vec<_>) =
        file.drafts.iter().partition(|it| file.line_of(it.start()) == line);
    let fewest = others.iter().map(|draft| draft.key.labels.len()).min().unwrap_or(0);
    let is_established =
        |name| others.iter().any(|it| it.len() >= ESTABLISHED && it.key.subject() == name);
    let lack_label =
        last.iter().all(|it| it.key.labels.len() < fewest && is_established(it.key.subject()));
    if let Some(first) =
        last.iter().map(|it| it.start()).min().filter(|_| lack_label && line != NO_LINE)
    {
        file.drafts.retain(|draft| draft.start() < first);
        file.bad_row(line, "it ends the file and alone lacks a label, so it may be a total".into());
    }
}

/// Leaves out a last row that has plainly lost digits because the file stops inside it. A series
/// that ends in what may be its total is refused or reported.
pub(super) fn last_rows(file: &mut FileDrafts) -> Result {
    for index in 0..file.drafts.len() {
        let Series { values, positions, .. } = &file.drafts[index].series;
        let (&last, others) = values.split_last().unwrap_or((&0.0, &[]));
        let Some(&position) = positions.last().filter(|_| others.len() > ESTABLISHED) else {
            continue;
        };
        let (line, sum) = (file.line_of(position), others.iter().sum::<f64>());
        let is_cut = Some(line) == file.unended && position + 1 == file.next_position;
        let exceeds = |factor: f64| others.iter().all(|&other| factor * other < last);
        if is_cut && last > 0.0 && others.iter().all(|&other| other > 5.0 * last) {
            pop(file, index);
            let reason = "the file stops inside this line, whose number is far below all others";
            file.bad_row(line, reason.into());
        } else if (last / sum - 1.0).abs() < 1e-6 && exceeds(4.0) {
            let remedy = "delete it, or label it Total";
            return Err(Ambiguous(format!(
                "line {line} is the sum of its series' other rows; {remedy}"
            )));
        } else if 2.0 * last > sum && exceeds(5.0) {
            let remedy = "if it is a total, delete it";
            file.note(format!("line {line} ends its series far above the rest; {remedy}"));
        }
    }
    Ok(())
}

/// Leaves out differences of two readings of a counter that wrapped between them.
pub(super) fn wrapped_counters(file: &mut FileDrafts) {
    let scale = file.options.scale.unwrap_or(1.0);
    for index in 0..file.drafts.len() {
        let Draft { series, input_unit, key, .. } = &mut file.drafts[index];
        // A counter counts in the file's unit, or in µs where the file has a coarser one.
        let step = units::convert(scale, *input_unit);
        let is_time = input_unit.and_then(InputUnit::picoseconds).is_some();
        let steps = [step, if is_time { step.min(1.0) } else { step }];
        if series.values.iter().all(|&value| value < steps[1] * 2f64.powi(31)) {
            continue;
        }
        let median = quantile::nearest_rank(&sorted(&series.values), 0.5);
        let is_wrapped = |value: f64, bits: i32| {
            let reach = |wrap: f64| NEAR_WRAP * wrap + 2.0 * median.min(wrap / FAR_ABOVE);
            let mut wraps = steps.iter().map(|step| step * 2f64.powi(bits));
            // 2^64 is centuries, even in nanoseconds.
            (bits == 64 || value > FAR_ABOVE * median)
                && wraps.any(|it| (value - it).abs() <= reach(it))
        };
        let mut wrapped = Vec::new();
        series.retain(|sample| {
            let bits = [32, 64].into_iter().find(|&bits| is_wrapped(sample.value, bits));
            wrapped.extend(bits.map(|bits| (sample.position, bits)));
            bits.is_none()
        });
        let name = format!("a time of {}", excerpt(&key.text()));
        for (position, bits) in wrapped {
            let line = file.line_of(position);
            let which = if line == NO_LINE { &name } else { "its time" };
            let cause = format!("{which} is near 2^{bits} and far above the rest");
            file.bad_row(line, format!("{cause}: a counter wrapped"));
        }
    }
}

/// Takes away the drafts that `is_no_series` holds for, and counts their lines as skipped.
fn pass_over(file: &mut FileDrafts, is_no_series: impl FnMut(&mut Draft) -> bool) {
    let gone: Vec<Draft> = file.drafts.extract_if(.., is_no_series).collect();
    let positions = gone.iter().flat_map(|draft| &draft.series.positions);
    let lines: HashSet<u64> = positions.map(|&position| file.line_of(position)).collect();
    lines.into_iter().for_each(|line| file.skip(line));
}

/// Takes away a draft's last sample, and gives its line.
fn pop(file: &mut FileDrafts, draft: usize) -> u64 {
    let series = &mut file.drafts[draft].series;
    let last = series.positions[series.positions.len() - 1];
    series.retain(|sample| sample.position != last);
    file.line_of(last)
}
