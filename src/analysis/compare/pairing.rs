//! Pairs each series of the base with one of the new side: by labels, and never by position.
//!
//! Two series pair if their scheme and operation agree, and so does each label that varies within a
//! side. A label that is constant within each side may differ: it is what is being compared.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::path::Path;

use crate::model::{
    Capture, FILE, InvalidInput, Labels, OCCURRENCE, OPERATION, SCHEME, Series, Unit, Warning,
    WarningKind,
};
use crate::schemes::{identity, operations_in};

pub(super) type SeriesPair<'a> = (&'a Series, &'a Series);

struct Sides<'a> {
    series: [&'a [Series]; 2],
    /// The labels, besides the scheme and the operation, that vary within either side.
    varying: BTreeSet<&'a str>,
    /// For each series of the base, its partner.
    partners: Vec<Option<usize>>,
}

/// The pairs, in the base's order. A pair whose labels leave doubt gets a warning. Finding no pair
/// is an error, unless `may_be_empty`.
pub(super) fn pair_up<'a>(
    base: &'a Capture,
    new: &'a Capture,
    may_be_empty: bool,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<SeriesPair<'a>>, InvalidInput> {
    let mut sides = Sides::new([&base.series, &new.series]);
    sides.pair_by_labels();
    sides.pair_by_name(warnings);
    if sides.pairs().is_empty() {
        sides.pair_by_elimination(base, new);
        warnings.extend(sides.pairs().iter().map(|(old, fresh)| {
            let (old, fresh) = (old.name(), fresh.name());
            let message = format!("'{old}' is compared with '{fresh}', the only series it can be");
            Warning::new(WarningKind::Inferred, message)
        }));
    }
    let repeated =
        base.series.iter().chain(&new.series).find(|s| s.labels.get(OCCURRENCE).is_some());
    let repeated = repeated.map(|series| {
        let name = &series.subject;
        format!(
            "'{name}' is on one side twice, and only its place tells which is which; rename one"
        )
    });
    let pairs = sides.pairs();
    if pairs.is_empty() && !may_be_empty {
        let first = |side: &Capture| side.series.first().map(Series::name).unwrap_or_default();
        return Err(InvalidInput(repeated.unwrap_or_else(|| {
            format!(
                "the two sides share no series: the base has '{}' and the new side '{}'; run \
                 `pqstat summary` on each to see all their names",
                first(base),
                first(new)
            )
        })));
    }
    warnings.extend(repeated.map(|message| Warning::new(WarningKind::Unmatched, message)));
    let Some((old, fresh)) = pairs.iter().find(|(old, fresh)| old.unit != fresh.unit) else {
        return Ok(pairs);
    };
    let remedy = match old.unit == Unit::Unknown || fresh.unit == Unit::Unknown {
        true => "one side has no unit; give it with --unit",
        false => "one side counts cycles and the other time; give the clock with --clock-mhz",
    };
    Err(InvalidInput(format!("{}: {remedy}", old.name())))
}

impl<'a> Sides<'a> {
    fn new(series: [&'a [Series]; 2]) -> Self {
        let varying =
            series.iter().flat_map(|side| Labels::varying(side.iter().map(Series::labels)));
        let varying = varying.filter(|name| ![SCHEME, OPERATION, OCCURRENCE].contains(name));
        Self { series, varying: varying.collect(), partners: vec![None; series[0].len()] }
    }

    fn pairs(&self) -> Vec<SeriesPair<'a>> {
        let partnered = self.series[0].iter().zip(&self.partners);
        partnered.filter_map(|(old, partner)| Some((old, &self.series[1][(*partner)?]))).collect()
    }

    /// Pairs the unpaired series that have equal keys, if each is the only one on its side with
    /// that `key`.
    fn pair<K: Hash + Eq>(
        &mut self,
        key: impl Fn(&'a Series) -> K,
        mut accepts: impl FnMut(SeriesPair<'a>) -> bool,
    ) {
        let taken: BTreeSet<usize> = self.partners.iter().flatten().copied().collect();
        let keys = self.series.map(|side| Vec::from_iter(side.iter().map(&key)));
        let [in_base, in_new] = keys.each_ref().map(|keys| {
            let mut alone: HashMap<&K, Option<usize>> = HashMap::new();
            for (index, key) in keys.iter().enumerate() {
                alone.entry(key).and_modify(|known| *known = None).or_insert(Some(index));
            }
            alone
        });
        for (old, key) in keys[0].iter().enumerate().filter(|(_, key)| in_base[key].is_some()) {
            let fresh = in_new.get(key).copied().flatten().filter(|fresh| !taken.contains(fresh));
            if self.partners[old].is_none() {
                self.partners[old] =
                    fresh.filter(|&at| accepts((&self.series[0][old], &self.series[1][at])));
            }
        }
    }

    /// Matches exact labels first, then other spellings of them. The file's name and the unit only
    /// break ties.
    fn pair_by_labels(&mut self) {
        let varying = self.varying.clone();
        for (by_file, by_unit) in [(false, false), (true, false), (true, true)] {
            for spelling in [str::to_owned, identity] {
                let key = |series: &Series| {
                    let names = varying.iter().filter(|name| by_file || **name != FILE);
                    let values = names.map(|name| series.labels.get(name).map(spelling));
                    let unit = by_unit.then_some(series.unit);
                    (spelling(&series.labelled_subject()), Vec::from_iter(values), unit)
                };
                self.pair(key, |_| true);
            }
        }
    }

    /// Matches the series' names. This handles sides that use different names for a label, or whose
    /// files each have their own value of a label.
    fn pair_by_name(&mut self, warnings: &mut Vec<Warning>) {
        let mut distinguishing: HashMap<&str, BTreeSet<&str>> = HashMap::new();
        for side in self.series {
            let mut alike: HashMap<&str, Vec<&Labels>> = HashMap::new();
            side.iter().for_each(|one| alike.entry(&one.subject).or_default().push(&one.labels));
            for (subject, labels) in alike {
                let repeats =
                    labels.iter().find_map(|labels| labels.get(OCCURRENCE)).map(|_| OCCURRENCE);
                distinguishing
                    .entry(subject)
                    .or_default()
                    .extend(Labels::varying(labels).into_iter().chain(repeats));
            }
        }
        let varying = self.varying.clone();
        let mut accepts = |(old, fresh): SeriesPair| {
            let distinguishes = |name: &str| {
                [old, fresh].iter().any(|one| distinguishing[&*one.subject].contains(name))
            };
            let differs = |name: &&str| {
                let [old, fresh] = [old, fresh].map(|one| one.labels.get(name).map(identity));
                old.zip(fresh).is_some_and(|(old, fresh)| old != fresh)
            };
            let differing = Vec::from_iter(varying.iter().copied().filter(differs));
            if distinguishes(OCCURRENCE)
                || differs(&SCHEME)
                || differing.iter().any(|name| distinguishes(name))
            {
                return false;
            }
            warnings.extend(differing.iter().map(|name| {
                let message = format!("paired by name, although the two differ in `{name}`");
                Warning::new(WarningKind::Unmatched, message).about(old.name())
            }));
            true
        };
        self.pair(Series::name, &mut accepts);
        self.pair(|series| identity(&series.name()), &mut accepts);
    }

    /// Pairs series that have only one possible partner. This handles a side that does not say what
    /// it timed: a file `after.txt`, pqm4's bare `keypair`, or another program that was run over
    /// the same parameters.
    fn pair_by_elimination(&mut self, base: &Capture, new: &Capture) {
        if let [[old], [fresh]] = self.series
            && (is_named_after_its_file(base, old) || is_named_after_its_file(new, fresh))
        {
            self.partners[0] = Some(0);
            return;
        }
        let varying = self.varying.clone();
        let values = |series: &Series| {
            Vec::from_iter(varying.iter().map(|name| series.labels.get(name).map(identity)))
        };
        self.pair(
            |series| (identity(series.labels.operation()), values(series)),
            |(old, fresh)| old.labels.scheme().is_empty() || fresh.labels.scheme().is_empty(),
        );
        let is_unknown =
            |one: &Series| one.scheme().is_none() && operations_in(&one.subject).is_empty();
        if !varying.is_empty() {
            self.pair(values, |(old, fresh)| is_unknown(old) && is_unknown(fresh));
        }
    }
}

fn is_named_after_its_file(capture: &Capture, series: &Series) -> bool {
    let mut stems =
        series.sources().filter_map(|at| Path::new(&capture.sources[at].file).file_stem());
    stems.any(|stem| *stem == *series.subject)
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

/// The base's labels that the new side does not contradict, and both values of those that it does.
pub(super) fn shared_labels(
    base: &Series,
    new: &Series,
) -> (Labels, BTreeMap<String, [String; 2]>) {
    let (mut shared, mut differing) = (base.labels.clone(), BTreeMap::new());
    for (name, old) in base.labels.others() {
        if let Some(fresh) = new.labels.get(name).filter(|fresh| identity(fresh) != identity(old)) {
            shared.set(name, "");
            differing.insert(name.into(), [old, fresh].map(String::from));
        }
    }
    (shared, differing)
}
