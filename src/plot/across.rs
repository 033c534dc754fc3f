//! Each cell's speed-up over its baseline, with its interval.

use super::{Axis, Figure, Mark, Panel, Pen};
use crate::analysis::table::TableResult;
use crate::render::significant;

const MOST_CELLS: usize = 200;

pub(crate) fn speed_ups(result: &TableResult) -> Figure {
    let label = format!("{} over {}", result.ratio_name(), result.baseline);
    let compared = result.series.iter().filter(|cell| cell.verdict.is_some());
    let cells = Vec::from_iter(compared.filter_map(|cell| Some((cell, cell.ratio?))));
    let shown = &cells[..cells.len().min(MOST_CELLS)];
    let ratios = shown.iter().map(|&(cell, ratio)| result.shown_ratio(ratio, cell.ratio_ci));
    // One axis for all groups, which holds the margin and every closed interval.
    let band = [-1.0, 1.0].map(|side| 1.0 + side * result.margin_pct / 100.0);
    let ends = ratios.flat_map(|(ratio, ends)| [Some(ratio), ends.low, ends.high]).flatten();
    let ends = Vec::from_iter(ends.chain(band).filter(|end| end.is_normal() && *end > 0.0));
    let [low, high] = [f64::min, f64::max].map(|pick| ends.iter().copied().fold(1.0, pick));
    let room = (high / low).powf(0.05);
    let axis = Axis::log(format!("{label} (log scale)")).between(low / room, high * room);

    let panels = shown.chunk_by(|a, b| a.0.group == b.0.group).map(|group| {
        let mut panel = Panel::new(&group[0].0.group, axis.clone(), Axis::default());
        let margin = vec![[(band[0], f64::NEG_INFINITY), (band[1], f64::INFINITY)]];
        panel.add(format!("margin, ±{}%", result.margin_pct), Pen::SHADE, Mark::Boxes(margin));
        panel.add("", Pen::GREY, Mark::Verticals(vec![1.0]));
        for (index, &(cell, ratio)) in group.iter().enumerate() {
            let (ratio, interval) = result.shown_ratio(ratio, cell.ratio_ci);
            let name = format!("{}{}", cell.subject, if cell.signing.is_some() { "*" } else { "" });
            let is_first = index == 0 || group[index - 1].0.row != cell.row;
            let y =
                panel.row(if is_first { name } else { String::new() }, significant(ratio, 3) + "×");
            if is_first && index > 0 {
                panel.add("", Pen::GREY, Mark::Horizontals(vec![y - 0.5]));
            }
            let place = result.columns[1..].iter().position(|column| *column == cell.column);
            let pen = Pen::nth(place.unwrap_or_default());
            panel.add("", pen, Mark::interval(y, interval));
            panel.add(&cell.column, pen, Mark::Markers(vec![(ratio, y)]));
        }
        panel
    });
    let mut panels = Vec::from_iter(panels);
    panels
        .extend(shown.is_empty().then(|| Panel::message("", "No cell has a baseline in its row.")));
    let confidence = result.confidence_label();
    let mut notes =
        vec![format!("Whiskers are {confidence} intervals; a narrow one hides behind its mark.")];
    notes.extend(result.signing_note());
    notes.extend(
        (cells.len() > MOST_CELLS).then(|| format!("Only the first {MOST_CELLS} cells are drawn.")),
    );
    Figure::new(result.title(), 1, panels).noted(&notes.join(" "))
}
