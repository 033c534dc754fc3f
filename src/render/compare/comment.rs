//! A comparison as a pull request comment: one screen, with the detail folded away.

use super::{notes, rows};
use crate::analysis::compare::Comparison;
use crate::model::{Warning, WarningKind};
use crate::render::dialect::markdown_text;
use crate::render::{Table, gate, labelled};

const MOST_ROWS_SHOWN: usize = 10;
const MOST_CAVEATS_SHOWN: usize = 3;
/// GitHub refuses a comment of over 65,536 characters, and there are three folds.
const LONGEST_FOLD: usize = 18_000;
/// The warnings that affect the answer itself, most serious first.
const CAVEATS: [WarningKind; 6] = [
    WarningKind::FailedSelfCheck,
    WarningKind::Unfinished,
    WarningKind::OneMessage,
    WarningKind::OffStandard,
    WarningKind::ClockDiffers,
    WarningKind::BlindGate,
];

pub(super) fn markdown(comparison: &Comparison) -> String {
    let answer = labelled(&comparison.gate.answer(&notes::tally(comparison)), comparison.origins());
    let mut parts = vec![format!("### {}\n", markdown_text(&answer))];
    parts.push(bullets(comparison.gate.first_reasons()));
    parts.extend(gate::one_run_line(&comparison.warnings).map(|line| markdown_text(&line) + "\n"));

    let series = rows::by_importance(comparison);
    let matter = series.iter().filter(|row| rows::WORDS[rows::importance(row)] != "equivalent");
    let (shown, folded) = series.split_at(matter.count().min(MOST_ROWS_SHOWN));
    let title = rows::title(comparison);
    if !shown.is_empty() {
        parts.push(Table { title: title.clone(), ..rows::means(comparison, shown) }.markdown());
    }

    let seriousness = |warning: &Warning| CAVEATS.iter().position(|&kind| kind == warning.kind);
    let mut warnings = Warning::merged(&comparison.warnings);
    warnings.sort_by_key(|warning| seriousness(warning).unwrap_or(CAVEATS.len()));
    let caveats = warnings.iter().filter_map(seriousness).count().min(MOST_CAVEATS_SHOWN);
    let (caveats, others) = warnings.split_at(caveats);
    parts
        .extend(caveats.iter().map(|caveat| format!("> {}\n", markdown_text(&caveat.to_string()))));

    if !folded.is_empty() {
        let summary = match shown.len() {
            0 => title,
            _ => format!("{} more series", folded.len()),
        };
        parts.push(fold(&summary, &rows::means(comparison, folded).markdown()));
    }
    if series.iter().any(|row| !row.quantiles.is_empty()) {
        parts.push(fold(
            "Quantiles, new over base",
            &rows::quantiles(comparison, &series, true).markdown(),
        ));
    }
    let notes = [notes::on_inconclusive(comparison), notes::comparison_notes(comparison)].concat();
    let remarks = notes.into_iter().chain(others.iter().map(Warning::to_string));
    parts.push(fold("Notes and warnings", &bullets(remarks)));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn bullets(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("- {}\n", markdown_text(&line))).collect()
}

fn fold(summary: &str, body: &str) -> String {
    let end = body.match_indices('\n').map(|(at, _)| at + 1).rfind(|&end| end <= LONGEST_FOLD);
    let (kept, cut) = body.split_at(end.unwrap_or_default());
    let rest = match cut.lines().count() {
        0 => String::new(),
        lines => format!("\n{lines} more lines do not fit; the JSON has them all.\n"),
    };
    format!("<details><summary>{summary}</summary>\n\n{kept}{rest}\n</details>\n")
}
