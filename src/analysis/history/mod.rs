//! Each series along a label such as the commit, with the points at which it changed.

mod follow;
mod points;
mod result;

use foldhash::HashSet;
use rayon::prelude::*;

use self::follow::{Followed, follow};
use self::points::PointSamples;
pub(crate) use self::points::is_hash;
pub use self::result::{
    ChangePoint, Creep, History, HistoryGate, HistoryPoint, LevelRatio, NewestPoint, SeriesHistory,
    Spike,
};
use super::compare::CompareOptions;
use super::projection::{Placed, label_named, project};
use super::{check, provenance};
use crate::model::{Capture, InvalidInput, Warning, WarningKind, validate};
use crate::schemes::spelling::squashed;
use crate::stats::Verdict;
use crate::stats::equivalence::hold_to_alpha;

/// What to follow. Start from [`along`](Self::along).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HistoryOptions {
    /// The label whose values are the points.
    pub along: String,
    /// The largest change that does not matter, in percent.
    pub margin: f64,
    /// The level of the tests of the newest point, over all series together. It is below 0.5.
    pub alpha: f64,
    /// Whether a slower newest point fails the gate.
    pub fail_on_slower: bool,
    /// The seed of the fits to signing times.
    pub seed: u64,
}

impl HistoryOptions {
    /// A point for each value of `label`, in input order.
    pub fn along(label: &str) -> Self {
        let CompareOptions { margin, alpha, seed, .. } = CompareOptions::default();
        Self { along: label.into(), margin, alpha, fail_on_slower: false, seed }
    }
}

/// Finds the steps, creeps and spikes of each series along a label, and tests its newest point.
///
/// Read a long history with [`ReadOptions::along`](crate::ingest::ReadOptions::along), so that its
/// points do not count as series.
///
/// ```
/// use pqstat::{Capture, HistoryOptions, Series, Unit};
///
/// let cycles = [1000.0, 1001.0, 999.0, 1000.0, 1050.0, 1051.0, 1049.0, 1050.0];
/// let mut releases = Vec::new();
/// for (number, figure) in cycles.into_iter().enumerate() {
///     let series = Series::new("keygen", Unit::Cycles, &[figure])?;
///     releases.push(series.with_label("release", &format!("v{number}")));
/// }
/// let history = pqstat::history(&Capture::new(releases)?, &HistoryOptions::along("release"))?;
/// assert_eq!(history.series[0].changes[0].at, "v4");
/// # Ok::<(), pqstat::InvalidInput>(())
/// ```
///
/// # Errors
///
/// Where an option is out of range, or no sample has the label.
pub fn history(capture: &Capture, options: &HistoryOptions) -> Result<History, InvalidInput> {
    let &HistoryOptions { margin, alpha, seed, .. } = options;
    validate::between("the margin", margin, 0.0, f64::INFINITY)?;
    validate::between("alpha", alpha, 0.0, 0.5)?;
    let along = points_label(capture, &options.along)?;
    let mut warnings = [provenance::warnings(capture), check::damage_footnotes(capture)].concat();
    let lines = project(&place(capture, &along, &mut warnings), &along, &[]);
    let samples: Vec<_> = lines.par_iter().map(|line| points::of_line(line, &along)).collect();
    let samples = samples.into_iter().collect::<Result<Vec<_>, _>>()?;
    let follow = |(line, own): (_, &Vec<_>)| follow(line, own, margin, alpha, seed);
    let mut followed: Vec<Followed> = lines.par_iter().zip(&samples).map(follow).collect();

    let ends = HashSet::from_iter(samples.iter().filter_map(|own| Some(own.last()?.at)));
    let older = samples.par_iter().flat_map_iter(|own| &own[..own.len() - 1]).map(|point| point.at);
    let passed_ends: HashSet<_> = older.filter(|at| ends.contains(at)).collect();
    for (one, own) in followed.iter_mut().zip(&samples) {
        warnings.append(&mut one.warnings);
        let misordered = points::sorted_by_name(capture, own);
        warnings.extend(misordered.map(|found| found.about(&one.history.name)));
        if let Some(last) = own.last().filter(|last| passed_ends.contains(last.at)) {
            let message = format!("it ends at {}, before the newest point", last.at);
            warnings.push(Warning::new(WarningKind::Unmatched, message).about(&one.history.name));
            one.newest = None;
        }
    }
    hold_to_alpha(followed.iter_mut().flat_map(|one| &mut one.newest), alpha);
    let series =
        Vec::from_iter(followed.into_iter().map(|Followed { history, newest, .. }| {
            let newest = newest.zip(history.points.last()).map(|(shift, point)| NewestPoint {
                at: point.at.clone(),
                size: LevelRatio {
                    ratio: Some(1.0 + shift.percent / 100.0),
                    ratio_ci: shift.interval_pct.as_ratio(),
                },
                verdict: shift.verdict(margin, alpha).unwrap_or(Verdict::Inconclusive),
            });
            SeriesHistory { newest, ..history }
        }));
    let gate = options.fail_on_slower.then(|| gate(&series, &mut warnings));
    Ok(History { series, warnings, along, margin_pct: margin, alpha, gate })
}

fn points_label(capture: &Capture, name: &str) -> Result<String, InvalidInput> {
    let has_points =
        capture.series.iter().any(|series| series.samples().any(|sample| sample.point.is_some()));
    match capture.along.as_ref().filter(|_| has_points) {
        None => label_named(capture, name),
        Some(read) if squashed(read) == squashed(name) => {
            Ok(label_named(capture, name).unwrap_or(name.trim().to_lowercase()))
        }
        Some(read) => {
            Err(InvalidInput(format!("the capture was read along `{read}`, not `{name}`")))
        }
    }
}

/// The series that have a point.
fn place<'a>(capture: &'a Capture, label: &str, warnings: &mut Vec<Warning>) -> Vec<Placed<'a>> {
    let placed = capture.series.iter().filter_map(|series| {
        let (lost, points): (Vec<_>, Vec<_>) =
            PointSamples::all(series, label).partition(|point| point.at.is_empty());
        warnings.extend(lost.iter().map(|lost| {
            let message = format!("left out: {} samples have no `{label}`", lost.n());
            Warning::new(WarningKind::Unmatched, message).about(series.name())
        }));
        Some(Placed { series, at: Some(points.first()?.at).filter(|_| points.len() == 1) })
    });
    placed.collect()
}

fn gate(series: &[SeriesHistory], warnings: &mut Vec<Warning>) -> HistoryGate {
    let reasons = Vec::from_iter(series.iter().filter_map(|one| {
        let newest = one.newest.as_ref().filter(|newest| newest.word() == "slower")?;
        Some(format!("{} is {:.1}% slower at {}", one.name, newest.size.percent()?, newest.at))
    }));
    let untested = series.iter().filter(|one| one.newest.is_none());
    let blind_to = Vec::from_iter(untested.map(|one| one.name.clone()));
    warnings.extend(blind_to.iter().map(|name| {
        Warning::new(WarningKind::BlindGate, "the gate could not test its newest point").about(name)
    }));
    HistoryGate { failed: !reasons.is_empty(), reasons, blind_to }
}
