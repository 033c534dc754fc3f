//! Each series along a label such as the commit, with the points at which it changed.

mod follow;
mod newest;
mod order;
mod points;
mod result;

use self::follow::{Followed, follow, is_young};
use self::newest::{NewestPoints, Reach};
use self::order::Chronology;
pub(crate) use self::order::is_hash;
use self::points::{PointSamples, SeriesPoints};
pub use self::result::{
    ChangePoint, Creep, History, HistoryPoint, LevelRatio, NewestPoint, SeriesHistory, Spike,
};
use super::compare::CompareOptions;
use super::projection::{Placed, Projected, label_named, project};
use super::{check, provenance};
use crate::contrast::{Decision, FailOn, GateFindings, holm_adjust, sides};
use crate::model::{Capture, InvalidInput, Series, Warning, WarningKind};
use crate::parallel;
use crate::schemes::spelling::normalised;

/// What to follow. Start from [`along`](Self::along).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HistoryOptions {
    /// The label whose values are the points.
    pub along: String,
    /// The largest change that does not matter, in percent.
    pub margin: f64,
    /// Other margins, for the series whose names match a glob.
    pub margins: Vec<(String, f64)>,
    /// The level of the tests of the newest point, over all series together. It is below 0.5.
    pub alpha: f64,
    /// The least that a lone run varies by, in percent. Zero says that runs repeat exactly.
    pub run_noise: Option<f64>,
    /// Gives each point its plain mean, and its textbook sampling error alone.
    pub independent: bool,
    /// Whether a slower newest point fails the gate.
    pub fail_on_slower: bool,
    /// Lets the gate judge what is left of a damaged newest point.
    pub allow_damage: bool,
    /// The seed of the fits to signing times.
    pub seed: u64,
}

impl HistoryOptions {
    /// A point for each value of `label`: in the order of their dates, or else of the input.
    pub fn along(label: &str) -> Self {
        Self::deciding_as(label, CompareOptions::default())
    }

    /// The same, with the margins and the errors of a comparison.
    pub(crate) fn deciding_as(label: &str, options: CompareOptions) -> Self {
        let CompareOptions { margin, margins, alpha, run_noise, independent, seed, .. } = options;
        let (along, fail_on_slower, allow_damage) = (label.into(), false, false);
        Self {
            along,
            margin,
            margins,
            alpha,
            run_noise,
            independent,
            fail_on_slower,
            allow_damage,
            seed,
        }
    }

    fn decision(&self) -> Decision<'_> {
        let &Self { margin, ref margins, alpha, run_noise, independent, seed, .. } = self;
        Decision { margin, margins, alpha, run_noise, independent, paired: false, seed }
    }
}

/// Finds the steps, creeps and spikes of each series along a label, and tests its newest point.
///
/// Read a long history with [`read_along`](crate::ingest::read_along), so that its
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
    let (decision, alpha) = (options.decision(), options.alpha);
    decision.validate()?;
    let capture = &*capture.at_finest_resolution();
    let along = points_label(capture, &options.along)?;
    let mut warnings = [provenance::warnings(capture), check::damage_footnotes(capture)].concat();
    let mut lines = project(&place(&capture.series, &along, &mut warnings), &along, &[]);
    let selected = lines.len();
    lines.extend(project(&place(&capture.unselected, &along, &mut Vec::new()), &along, &[]));
    let chronology =
        Chronology::of(capture, capture.series.iter().filter_map(|one| one.labels.get(&along)));
    let points = parallel::map(&lines, |line| SeriesPoints::of(capture, line, &along, &chronology));
    let points = points.collect::<Result<Vec<_>, _>>()?;
    let ends =
        Vec::from_iter(lines.iter().zip(&points).map(|(line, own)| (&line.labels, &own.names[..])));
    let newest = NewestPoints::of(&ends, &chronology);

    let (points, unselected) = points.split_at(selected);
    let compared = Vec::from_iter(points.iter().flat_map(|own| &own.captures));
    let has_young = points.iter().any(is_young);
    let uncompared =
        Vec::from_iter(unselected.iter().filter(|_| has_young).flat_map(|own| &own.captures));
    let sides = sides(
        capture,
        &compared,
        &uncompared,
        |one| one.sample(0).point.or(one.labels.get(&along)),
        &decision,
    );
    let mut rest = &sides[..];
    let by_line =
        Vec::from_iter(points.iter().filter_map(|own| rest.split_off(..own.captures.len())));
    let doubts = Vec::from_iter(points.iter().map(|own| chronology.doubt(&own.names)));
    let follow = |at: usize| follow(&lines[at], &points[at], by_line[at], doubts[at], &decision);
    let mut followed: Vec<Followed> = parallel::map(0..selected, follow).collect();

    let reach =
        |own: &SeriesPoints| newest.reach(&own.names, own.sound.last().map(|point| point.at));
    for (one, own) in followed.iter_mut().zip(points) {
        warnings.append(&mut one.warnings);
        if let Some(last) = own.sound.last().filter(|_| reach(own) != Reach::Newest) {
            let message = format!("it ends at {}, before the newest point", last.at);
            warnings.push(Warning::new(WarningKind::Unmatched, message).about(&one.history.name));
            one.last_point = None;
        }
    }
    holm_adjust(followed.iter_mut().flat_map(|one| &mut one.last_point), alpha);
    warnings.extend(
        decision.unused_margins(&Vec::from_iter(lines[..selected].iter().map(Projected::name))),
    );
    let gate = options.fail_on_slower.then(|| {
        let mut findings = GateFindings::default();
        if !options.allow_damage {
            findings.damage(&newest.damage(capture, &chronology));
            findings.damage(&unplaced_at_end(capture, &along, &chronology));
        }
        match doubts.iter().flatten().next() {
            Some(why) => findings.obstacle("the order of the points is unknown", why.to_string()),
            None => (0..selected).for_each(|at| {
                let own = &points[at];
                warnings.extend(judge(
                    &mut findings,
                    &lines[at],
                    &followed[at],
                    reach(own),
                    is_young(own),
                    alpha,
                ));
            }),
        }
        findings.close(FailOn::Slower.label())
    });
    let series = followed.into_iter().filter_map(|Followed { history, last_point, .. }| {
        let at = history.points.last()?.at.clone();
        let newest = last_point.map(|effect| NewestPoint {
            at,
            size: LevelRatio { ratio: effect.ratio, ratio_ci: effect.interval },
            verdict: effect.verdict(alpha),
            reason: effect.reason(alpha),
        });
        Some(SeriesHistory { newest, ..history })
    });
    Ok(History {
        series: series.collect(),
        warnings,
        along,
        margin_pct: options.margin,
        alpha,
        gate,
    })
}

/// Hands one series to the gate. It gives a warning for one that is too young to block it.
fn judge(
    findings: &mut GateFindings,
    line: &Projected,
    Followed { history, last_point, .. }: &Followed,
    reach: Reach,
    is_young: bool,
    alpha: f64,
) -> Option<Warning> {
    let (name, selected_as) = (&history.name, [line.members[0].series.name()]);
    match (
        reach,
        last_point.filter(|effect| !is_young || !GateFindings::may_be_far_slower(effect, alpha)),
    ) {
        (Reach::Earlier, _) => {}
        (Reach::Previous, _) => {
            findings.gone(&selected_as[0], "it has no sound time at the newest point")
        }
        (Reach::Newest, Some(effect)) if effect.is_slower(alpha) => {
            let (percent, at) = (effect.percent()?, &history.points.last()?.at);
            findings.fail(format!("{name} is {percent:.1}% slower at {at}"));
        }
        (Reach::Newest, Some(effect)) => {
            findings.mean(name, &selected_as, &effect, FailOn::Slower, alpha)
        }
        (Reach::Newest, None) => {
            findings.untested(name);
            let message = "it has too few points for the gate to test its newest";
            return Some(Warning::new(WarningKind::BlindGate, message).about(name));
        }
    }
    None
}

fn points_label(capture: &Capture, name: &str) -> Result<String, InvalidInput> {
    let has_points =
        capture.series.iter().any(|series| series.samples().any(|sample| sample.point.is_some()));
    match capture.along.as_ref().filter(|_| has_points) {
        None => label_named(capture, name),
        Some(read) if normalised(read) == normalised(name) => {
            Ok(label_named(capture, name).unwrap_or(name.trim().to_lowercase()))
        }
        Some(read) => {
            Err(InvalidInput(format!("the capture was read along `{read}`, not `{name}`")))
        }
    }
}

/// The series that have a point.
fn place<'a>(all: &'a [Series], label: &str, warnings: &mut Vec<Warning>) -> Vec<Placed<'a>> {
    let placed = all.iter().filter_map(|series| {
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

/// Samples with no point may be the newest point's, unless samples with one follow them in time.
fn unplaced_at_end(capture: &Capture, label: &str, chronology: &Chronology) -> Vec<Warning> {
    let is_unplaced = |series: &&Series| {
        let (lost, points): (Vec<_>, Vec<_>) =
            PointSamples::all(series, label).partition(|point| point.at.is_empty());
        let ends_so = series.sample(series.values.len() - 1).point.is_none();
        !lost.is_empty() && !points.is_empty() && (ends_so || chronology.is_reordered)
    };
    let message = format!("samples with no `{label}` may be those of the newest point");
    let warning =
        |series: &Series| Warning::new(WarningKind::BadRow, &message).about(series.name());
    capture.series.iter().filter(is_unplaced).map(warning).collect()
}
