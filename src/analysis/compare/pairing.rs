//! Which series of one side goes with which of the other.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crate::analysis::InvalidInput;
use crate::model::{Capture, Series, SeriesKey, Unit, Warning, WarningKind};

pub(super) type Pair<'a> = (&'a Series, &'a Series);

/// The pairs, in the base's order. One that is not matched by its whole name is noted in
/// `warnings`.
pub(super) fn pair_up<'a>(
    base: &'a Capture,
    new: &'a Capture,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Pair<'a>>, InvalidInput> {
    let mut pairs = by_key(base, new, SeriesKey::identity);
    if pairs.is_empty() {
        pairs = by_elimination(base, new);
        warnings.extend(pairs.iter().map(|(old, fresh)| {
            let message = format!(
                "'{}' is compared with '{}', the only series it can be",
                old.name(),
                fresh.name()
            );
            Warning::new(WarningKind::Inferred, message)
        }));
    }
    if pairs.is_empty() {
        let first = |side: &Capture| side.series.first().map(Series::name).unwrap_or_default();
        return Err(InvalidInput(format!(
            "the two sides share no series: the base has '{}' and the new side '{}'; run `pqstat \
             summary` on each to see all their names",
            first(base),
            first(new)
        )));
    }
    let Some((old, fresh)) = pairs.iter().find(|(old, fresh)| old.unit != fresh.unit) else {
        return Ok(pairs);
    };
    let remedy = match old.unit == Unit::Unknown || fresh.unit == Unit::Unknown {
        true => "one side has no unit; give it with --unit",
        false => "one side counts cycles and the other time; give the clock with --clock-mhz",
    };
    Err(InvalidInput(format!("{}: {remedy}", old.name())))
}

fn index(capture: &Capture, key: impl Fn(&SeriesKey) -> String) -> HashMap<String, Vec<&Series>> {
    let mut index: HashMap<String, Vec<&Series>> = HashMap::new();
    capture
        .series
        .iter()
        .for_each(|series| index.entry(key(&series.key)).or_default().push(series));
    index
}

/// Series whose `key` is theirs alone on both sides, or whose names are the same to the letter.
fn by_key<'a>(base: &'a Capture, new: &'a Capture, key: fn(&SeriesKey) -> String) -> Vec<Pair<'a>> {
    let (in_base, in_new) = (index(base, key), index(new, key));
    let partner = |old: &'a Series| {
        let key = key(&old.key);
        match (in_base[&key].len(), in_new.get(&key)?.as_slice()) {
            (1, [only]) => Some((old, *only)),
            (_, several) => {
                several.iter().find(|fresh| fresh.name() == old.name()).map(|fresh| (old, *fresh))
            }
        }
    };
    base.series.iter().filter_map(partner).collect()
}

/// For a side that does not say what it timed: `after.txt`, or pqm4's bare `keypair`.
fn by_elimination<'a>(base: &'a Capture, new: &'a Capture) -> Vec<Pair<'a>> {
    if let ([old], [fresh]) = (base.series.as_slice(), new.series.as_slice())
        && (is_named_after_its_file(base, old) || is_named_after_its_file(new, fresh))
    {
        return vec![(old, fresh)];
    }
    let operation = |key: &SeriesKey| match key.operation.is_empty() {
        true => key.identity(),
        false => SeriesKey::new("", &key.operation, "").identity(),
    };
    let names_no_scheme = |series: &Series| series.key.identity() == operation(&series.key);
    let mut pairs = by_key(base, new, operation);
    pairs.retain(|(old, fresh)| names_no_scheme(old) || names_no_scheme(fresh));
    pairs
}

fn is_named_after_its_file(capture: &Capture, series: &Series) -> bool {
    let mut stems = series
        .sources
        .iter()
        .filter_map(|&index| Path::new(&capture.sources[index].file).file_stem());
    stems.any(|stem| *stem == *series.key.algorithm)
}

/// The names in `capture` that are not among `paired`, each with a warning.
pub(super) fn unmatched<'a>(
    capture: &Capture,
    paired: impl Iterator<Item = &'a Series>,
    side: &str,
    warnings: &mut Vec<Warning>,
) -> Vec<String> {
    let paired: BTreeSet<String> = paired.map(Series::name).collect();
    let names: Vec<String> =
        capture.series.iter().map(Series::name).filter(|name| !paired.contains(name)).collect();
    let message = format!("only on the {side} side, so not compared");
    warnings.extend(
        names.iter().map(|name| Warning::new(WarningKind::Unmatched, &message).about(name)),
    );
    names
}
