//! Rows that fit their table and are still no samples, or may be none. Only the whole file shows
//! which.
//!
//! A row's place and name decide. Its time leaves it out only where a counter wrapped, or the file
//! stops inside it.

use std::collections::HashSet;

use crate::ingest::builder::drafts::{Draft, ESTABLISHED};
use crate::ingest::headings::bare;
use crate::ingest::meaning::is_total;
use crate::ingest::{FileDrafts, InputUnit, Key, NO_LINE, ReadError, excerpt, units};
use crate::model::Series;
use crate::schemes::known_parts;
use crate::schemes::spelling::words;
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
    pass_over(file, |draft| {
        draft.key.uncommented.take().is_some_and(|rest| keys.contains(&rest.folded()))
    });
}

/// Under one last title such as `Summary`, a series' only row is its mean or its total.
pub(super) fn summary_section(file: &mut FileDrafts) {
    let lines = &file.text_lines.lines;
    let texts = file.text_lines.texts();
    let is_summary =
        |text: &str| !text.contains(char::is_numeric) && is_total(bare(text), |_| false);
    let are_summaries: Vec<bool> = texts.into_iter().map(is_summary).collect();
    let mut titles = lines.iter().filter(|line| are_summaries[line.text as usize]);
    let (Some(&title), None) = (titles.next(), titles.next()) else { return };
    let split = |series: &Series| series.positions.partition_point(|&at| at < title.position);
    let is_sum = |draft: &Draft| {
        let above = split(&draft.series);
        above >= ESTABLISHED && above + 1 == draft.series.values.len()
    };
    let goes_on = |draft: &Draft| draft.series.values.len() > split(&draft.series) + 1;
    if !file.drafts.iter().any(goes_on) {
        for index in 0..file.drafts.len() {
            if is_sum(&file.drafts[index]) {
                let line = pop(file, index);
                file.skip(line);
            }
        }
    }
}

/// Passes over series that sum up the others: by their name, and their place.
pub(super) fn totals(file: &mut FileDrafts) {
    let is_named_so = |key: &Key, familiar: &HashSet<String>| {
        let labels = key.labels.iter().map(|label| &label.value);
        let mut parts = [&key.scheme, &key.operation].into_iter().chain(labels);
        parts.any(|part| is_total(part, |word| familiar.contains(word)))
    };
    let established = file.drafts.iter().filter(|draft| draft.series.values.len() >= ESTABLISHED);
    let names = established.clone().flat_map(|draft| words(&draft.key.text()));
    let familiar: HashSet<String> = names.map(|word| word.text).collect();
    let longest = established.map(|draft| draft.series.values.len()).max().unwrap_or(0);
    let others = file.drafts.len().saturating_sub(1);
    // `Manual restarts:;0` is a line of a footer.
    let is_caption = |key: &Key| key.text().ends_with(':');
    let is_table_captioned =
        (file.drafts.iter()).any(|draft| draft.series.values.len() > 1 && is_caption(&draft.key));
    pass_over(file, |Draft { key, series, .. }| {
        let rows = series.positions.len();
        // One row below each series is a total. Rows in a block, or one after each round of phases,
        // are a series.
        let stand_alone = series.positions.windows(2).all(|two| two[1] > two[0] + 1);
        rows == 1 && longest > 0 && is_caption(key) && !is_table_captioned
            || rows <= others && 2 * rows <= longest && stand_alone && is_named_so(key, &familiar)
    });
}

/// Leaves out a file's last row if it alone lacks a label that every other row has.
pub(super) fn unlabelled_last_row(file: &mut FileDrafts) {
    let line = file.line_of(file.next_position.saturating_sub(1));
    let is_last = |draft: &&Draft| file.line_of(draft.series.positions[0]) == line;
    let (last, others): (Vec<&Draft>, Vec<&Draft>) = file.drafts.iter().partition(is_last);
    let fewest = others.iter().map(|draft| draft.key.labels.len()).min().unwrap_or(0);
    let lacks_label = |lone: &&Draft| {
        lone.key.labels.len() < fewest
            && others.iter().any(|other| {
                other.series.values.len() >= ESTABLISHED
                    && other.key.subject() == lone.key.subject()
            })
    };
    if line == NO_LINE || last.is_empty() || !last.iter().all(lacks_label) {
        return;
    }
    let first = last.iter().map(|draft| draft.series.positions[0]).min().unwrap_or(0);
    file.drafts.retain(|draft| draft.series.positions[0] < first);
    file.bad_row(line, "it ends the file and alone lacks a label, so it may be a total".into());
}

/// Whether the catalog knows its operation, which is then no total and no slip.
pub(super) fn is_known(key: &Key) -> bool {
    known_parts(&key.subject()).is_some_and(|(_, operation)| !operation.is_empty())
}

/// Leaves out a last row that has plainly lost digits because the file stops inside it. A series
/// that ends in what may be its total is refused or reported.
pub(super) fn last_rows(file: &mut FileDrafts) -> Result<(), ReadError> {
    for index in 0..file.drafts.len() {
        let Series { values, positions, .. } = &file.drafts[index].series;
        let Some((&last, others)) = values.split_last().filter(|_| values.len() > ESTABLISHED + 1)
        else {
            continue;
        };
        let (line, sum) = (file.line_of(positions[others.len()]), others.iter().sum::<f64>());
        let is_cut =
            Some(line) == file.unended && positions[others.len()] + 1 == file.next_position;
        let exceeds = |factor: f64| others.iter().all(|&other| factor * other < last);
        if is_cut && last > 0.0 && others.iter().all(|&other| other > 5.0 * last) {
            pop(file, index);
            let reason = "the file stops inside this line, whose number is far below all others";
            file.bad_row(line, reason.into());
        } else if (last / sum - 1.0).abs() < 1e-6 && exceeds(4.0) {
            return Err(ReadError::ambiguous(
                file.name(),
                format!(
                    "line {line} is the sum of its series' other rows; delete it, or label it Total"
                ),
            ));
        } else if 2.0 * last > sum && exceeds(5.0) {
            file.note(format!(
                "line {line} ends its series far above the rest; if it is a total, delete it"
            ));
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
            let is_near = |wrap: f64| {
                (value - wrap).abs() <= NEAR_WRAP * wrap + 2.0 * median.min(wrap / FAR_ABOVE)
            };
            // 2^64 is centuries, even in nanoseconds.
            steps.iter().any(|step| is_near(step * 2f64.powi(bits)))
                && (bits == 64 || value > FAR_ABOVE * median)
        };
        let mut wrapped = Vec::new();
        series.retain(|sample| {
            let bits = [32, 64].into_iter().find(|&bits| is_wrapped(sample.value, bits));
            wrapped.extend(bits.map(|bits| (sample.position, bits)));
            bits.is_none()
        });
        let name = excerpt(&key.text());
        for (position, bits) in wrapped {
            let line = file.line_of(position);
            let which =
                if line == NO_LINE { format!("a time of {name}") } else { "its time".into() };
            let reason =
                format!("{which} is near 2^{bits} and far above the rest: a counter wrapped");
            file.bad_row(line, reason);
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
