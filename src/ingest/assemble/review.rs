//! Settles what only the whole of a file can show: its titles, its settings, and the rows that are
//! no samples.

use super::{lone_rows, screening, settings, titles};
use crate::ingest::{builder::drafts::LISTED_BAD_ROWS, prelude::*};
use crate::model::OCCURRENCE;

/// A file is refused if it gave no samples, or fewer than it has damaged rows.
pub(in crate::ingest) fn review(file: &mut FileDrafts) -> Result {
    // Beside a table of aggregates, one bare figure for each name is more of the same.
    let is_table = file.is(Feature::Table);
    let is_figure = |draft: &Draft| is_table && draft.input_unit.is_none() && draft.len() == 1;
    if let Some(reason) = file.passed_over.take().filter(|_| file.drafts.iter().all(is_figure)) {
        return Err(NoSamples(reason));
    }
    let fits_no_row = is_table && file.drafts.is_empty();
    file.drafts.retain(|draft| draft.len() > 0);
    let is_hand_made = !file.is(Feature::Export) && !file.is(Feature::FromTool);
    if is_hand_made {
        screening::comments(file);
        settings::settle(file);
        screening::summary_section(file);
    }
    titles::apply(file)?;
    if is_hand_made {
        screening::totals(file);
        screening::unlabelled_last_row(file);
        screening::last_rows(file)?;
        let is_aggregate = |draft: &Draft| draft.len() == 1 && is_total(&draft.key.operation);
        if file.drafts.len() > 1 && file.drafts.iter().all(is_aggregate) {
            let reason = "aggregates only, no raw samples; have the benchmark print one row a run";
            return Err(NoSamples(reason.into()));
        }
    }
    if file.is(Feature::RepeatsApart) {
        part_repeats(file)?;
    } else if !file.is(Feature::Export) {
        lone_rows::report(file);
        screening::wrapped_counters(file);
    }
    file.drafts.retain(|draft| draft.len() > 0);
    let (samples, bad_rows) = (file.samples() as u64, file.source.record.bad_rows);
    match &file.first_bad_row {
        Some((line, reason)) if samples == 0 || bad_rows > samples.max(LISTED_BAD_ROWS) => {
            let place = if *line == NO_LINE { String::new() } else { format!("line {line}: ") };
            let fault = match fits_no_row {
                true => "no row fits the columns (--columns names them anew)".into(),
                false => format!("{bad_rows} of {} rows cannot be read", bad_rows + samples),
            };
            Err(Malformed(format!("{fault}; {place}{reason}")))
        }
        None if samples == 0 => Err(NoSamples("no samples: it has no data rows".into())),
        _ => Ok(()),
    }
}

/// Gives each further sample of a name a series of its own.
fn part_repeats(file: &mut FileDrafts) -> Result {
    if !file.keeps_label(OCCURRENCE) || file.samples() == file.drafts.len() {
        return Ok(());
    }
    limits::SERIES.check(file.samples())?;
    let mut earlier = HashMap::default();
    for draft in std::mem::take(&mut file.drafts) {
        for sample in draft.series.samples() {
            let own = file.drafts.push_mut(draft.emptied());
            own.series.push(sample);
            own.key.count_occurrence(&mut earlier);
        }
    }
    file.drafts.sort_by_key(Draft::start);
    let doubt = "results with one name are kept apart, as they may be of other schemes";
    file.note(format!("{doubt} (--ignore occurrence joins them)"));
    Ok(())
}
