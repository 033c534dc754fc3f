//! Rows that two files both hold, such as a CSV and the log it was cut from, count once.

use std::collections::{BTreeSet, HashMap};

use super::finish::FileContents;
use crate::model::{Capture, Series, Source, Warning, WarningKind};

/// One capture with the series of all `files`, in their order.
pub(super) fn join(files: Vec<FileContents>) -> Capture {
    let (mut capture, mut by_name) = (Capture::default(), HashMap::new());
    for file in files {
        add(file, &mut capture, &mut by_name);
    }
    capture
}

fn add(file: FileContents, capture: &mut Capture, by_name: &mut HashMap<String, Vec<usize>>) {
    // For each earlier file, the pairs of series that it and this one both name.
    let mut shared: HashMap<usize, Vec<(usize, usize)>> = HashMap::new();
    for (new, series) in file.series.iter().enumerate() {
        for &old in by_name.get(&series.name()).into_iter().flatten() {
            shared.entry(capture.series[old].sources[0]).or_default().push((new, old));
        }
    }
    let mut originals: Vec<_> = shared.into_iter().collect();
    originals.sort();
    originals.retain(|(earlier, pairs)| {
        !are_other_boards(&capture.sources[*earlier], &file.source)
            && pairs.iter().all(|&(new, old)| same_rows(&file.series[new], &capture.series[old]))
    });

    capture.warnings.extend(file.warnings);
    let mut copy_of = HashMap::new();
    for (earlier, pairs) in originals {
        let earlier = &capture.sources[earlier].file;
        let message = format!("holds the same rows as {earlier}; they count once");
        capture
            .warnings
            .push(Warning::new(WarningKind::Inferred, message).in_file(&file.source.file));
        copy_of.extend(pairs);
    }
    let source = capture.sources.len();
    capture.sources.push(file.source);
    for (new, mut series) in file.series.into_iter().enumerate() {
        if let Some(&old) = copy_of.get(&new) {
            let kept: &mut Series = &mut capture.series[old];
            kept.sources.push(source);
            let fullness =
                |series: &Series| (series.values.len(), series.true_iterations.is_some());
            if fullness(&series) > fullness(kept) {
                (kept.values, kept.true_iterations) = (series.values, series.true_iterations);
            }
        } else {
            series.sources = vec![source];
            by_name.entry(series.name()).or_default().push(capture.series.len());
            capture.series.push(series);
        }
    }
}

fn are_other_boards(one: &Source, other: &Source) -> bool {
    let (one, other) = (&one.metadata.board_ids, &other.metadata.board_ids);
    !one.is_empty() && !other.is_empty() && one != other
}

/// Equal, or equal but for rows that one copy lost.
fn same_rows(one: &Series, other: &Series) -> bool {
    let mut both = [&one.values, &other.values];
    both.sort_by_key(|values| values.len());
    let [short, long] = both;
    if one.unit != other.unit || short.len() == long.len() {
        return one.unit == other.unit && short == long;
    }
    // Two runs of a series with few distinct values could agree by chance.
    let distinct: BTreeSet<u64> = short.iter().take(1000).map(|value| value.to_bits()).collect();
    let mut rest = long.iter();
    let nearly_all = short.len() * 5 >= long.len() * 4
        && short.iter().all(|value| rest.any(|candidate| candidate == value));
    nearly_all || distinct.len() >= 3 && (long.starts_with(short) || long.ends_with(short))
}
