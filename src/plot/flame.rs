//! A flame graph of each operation: a function's width is its share of the cycles, and what it
//! calls lies on top of it.

use super::figure::NamedSpan;
use super::{Axis, Figure, Mark, Panel, Pen};
use crate::bench::profile::{ADAPTER, ProfileResult, SeriesProfile, StackName};

/// Narrower frames would not be seen.
const LEAST_PCT: f64 = 0.2;

pub(crate) fn flames(result: &ProfileResult) -> Figure {
    let panels = result.series.iter().map(|series| flame(&series.profile));
    let note = "What a function calls or inlines lies on top of it, in order of name.";
    Figure::new(result.title("Flame graph"), 1, panels).noted(note)
}

fn flame(profile: &SeriesProfile) -> Panel {
    let all = profile.stacks.values().sum::<u64>().max(1) as f64;
    let stacks = Vec::from_iter(profile.stacks.iter().map(|(stack, &cycles)| {
        let starts_in_adapter = stack.first().is_some_and(|root| root.name == ADAPTER);
        (&stack[usize::from(starts_in_adapter)..], 100.0 * cycles as f64 / all)
    }));
    // The stacks are sorted, so those that share their lowest frames are neighbours.
    let mut levels: Vec<Vec<(&StackName, f64, f64)>> = Vec::new();
    for depth in 0.. {
        let (mut level, mut from) = (Vec::new(), 0.0);
        for group in stacks.chunk_by(|(a, _), (b, _)| a.get(..=depth) == b.get(..=depth)) {
            let to = from + group.iter().map(|(_, pct)| pct).sum::<f64>();
            let frame = group[0].0.get(depth).filter(|_| to - from >= LEAST_PCT);
            level.extend(frame.map(|frame| (frame, from, to)));
            from = to;
        }
        if level.is_empty() {
            break;
        }
        levels.push(level);
    }
    let title = format!("{}: {:.0} cycles", profile.name, profile.cycles);
    let axis = Axis::linear("% of the cycles").between(0.0, 100.0);
    let mut panel = Panel::new(title, axis, Axis::default());
    let (mut hashing, mut other) = (Vec::new(), Vec::new());
    for level in levels.iter().rev() {
        let y = panel.row("", "");
        for &(frame, from, to) in level {
            let span = NamedSpan { name: profile.short(&frame.name).into(), from, to, y };
            if frame.is_hashing { &mut hashing } else { &mut other }.push(span);
        }
    }
    panel.add("hashing", Pen::SAND, Mark::Spans(hashing));
    panel.add("the rest", Pen::SKY, Mark::Spans(other));
    panel
}
