//! Rounds of launches, each in a random order, until the answer is settled or the time is up.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rand::seq::SliceRandom;
use serde::Serialize;

use super::program::{Launch, LaunchError, Program};
use crate::analysis::check;
use crate::ingest::ReadOptions;
use crate::model::{Capture, SIDE, Sample, Series, Warning, WarningKind};
use crate::stats::rng::stream;

/// The answer is first tested after this many rounds, and again each time they have grown by a
/// tenth.
const FIRST_TEST: usize = 10;
/// Tests are spaced so that launching takes at least this many times as long as testing.
const LAUNCHING_OVER_TESTING: u32 = 10;
/// After the deadline, a launch is killed as hung once it has run this many times as long as its
/// program's longest launch so far, plus a second.
const HANG_FACTOR: u32 = 10;
const MOST_SAMPLES: u32 = 20_000_000;

pub(crate) struct Plan {
    /// Each program, with the name of its side.
    pub programs: Vec<(String, Program)>,
    /// How their output is read. `None` times each launch as a whole.
    pub reading: Option<ReadOptions>,
    pub max_time: Duration,
    pub allow_damage: bool,
    pub seed: u64,
}

/// Why the launches ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stop {
    Settled,
    MaxTime,
    MaxSamples,
    Interrupted,
}

/// All that has been measured so far. The warm-up is no part of it.
#[derive(Default)]
pub(crate) struct Launched {
    /// One capture for each program. Each round is a replicate.
    pub sides: Vec<Capture>,
    /// The number of complete rounds.
    pub rounds: usize,
    pub launches: usize,
    samples: u32,
}

/// Is told of each launch, and decides when to stop.
pub(crate) trait Observer {
    type Error: From<LaunchError>;

    /// Each of `samples` comes with the index of its series in that side.
    fn launched(
        &mut self,
        all: &Launched,
        side: usize,
        samples: &[(usize, Sample)],
    ) -> Result<(), Self::Error>;

    fn is_settled(&mut self, all: &Launched) -> Result<bool, Self::Error>;
}

/// Launches each program once to warm up, and then in rounds.
pub(crate) fn in_turns<O: Observer>(
    plan: &Plan,
    interrupted: &AtomicBool,
    observer: &mut O,
) -> Result<(Launched, Stop), O::Error> {
    let (deadline, mut all) = (Instant::now() + plan.max_time, Launched::default());
    let mut longest = vec![None; plan.programs.len()];
    let mut launch = |side: usize| {
        let started = Instant::now();
        let usual = longest[side].map(|time: Duration| HANG_FACTOR * time + Duration::from_secs(1));
        let limit =
            usual.map_or(plan.max_time, |usual| usual.max(deadline - started.min(deadline)));
        let launched = plan.programs[side].1.launch(plan.reading.as_ref(), limit, interrupted);
        longest[side] = longest[side].max(Some(started.elapsed()));
        launched
    };
    for side in 0..plan.programs.len() {
        let Some(warm_up) = launch(side)? else { return Ok((all, Stop::Interrupted)) };
        all.sides.push(emptied(plan, side, &warm_up)?);
        require_undamaged(plan, side, &warm_up, &mut all.sides[side])?;
    }
    let (mut rng, mut order) = (stream(plan.seed, 0), Vec::from_iter(0..plan.programs.len()));
    let mut next_test = (FIRST_TEST, Instant::now());
    loop {
        order.shuffle(&mut rng);
        let round = (all.rounds + 1).to_string();
        for &side in &order {
            let Some(launched) = launch(side)? else { return Ok((all, Stop::Interrupted)) };
            require_undamaged(plan, side, &launched, &mut all.sides[side])?;
            let samples = all.add(side, &launched.capture, &round);
            observer.launched(&all, side, &samples)?;
        }
        all.rounds += 1;
        let now = Instant::now();
        if all.rounds >= next_test.0 && now >= next_test.1 || now >= deadline {
            if observer.is_settled(&all)? {
                return Ok((all, Stop::Settled));
            }
            next_test =
                (all.rounds + all.rounds / 10, now + LAUNCHING_OVER_TESTING * now.elapsed());
        }
        if interrupted.load(Ordering::SeqCst) {
            return Ok((all, Stop::Interrupted));
        } else if now >= deadline {
            return Ok((all, Stop::MaxTime));
        } else if all.samples >= MOST_SAMPLES {
            return Ok((all, Stop::MaxSamples));
        }
    }
}

/// The warm-up's capture without its samples, to which later launches are added.
fn emptied(plan: &Plan, side: usize, warm_up: &Launch) -> Result<Capture, LaunchError> {
    let ((name, program), mut capture) = (&plan.programs[side], warm_up.capture.clone());
    if capture.series.iter().any(|series| series.labels.get(SIDE).is_some()) {
        let what = format!("printed a label `{SIDE}`, which tells the commands apart; rename it");
        return Err(program.error(what, &[]));
    }
    for series in &mut capture.series {
        *series = series.emptied().with_label(SIDE, name);
        series.is_in_rounds = true;
    }
    capture.unselected.clear();
    Ok(capture)
}

fn is_same(one: &Series, other: &Series) -> bool {
    (&one.subject, &one.qualifiers, one.unit) == (&other.subject, &other.qualifiers, other.unit)
}

/// Checks a launch for damage, which ends the run. Under `--allow-damage` it is added to the
/// warnings of `known` instead, unless it is a failed self-check.
fn require_undamaged(
    plan: &Plan,
    side: usize,
    launch: &Launch,
    known: &mut Capture,
) -> Result<(), LaunchError> {
    let mut damage = check::all_damage(&launch.capture);
    let (printed, usual) = (&launch.capture.series, &known.series);
    if printed.len() != usual.len() || !printed.iter().zip(usual).all(|(a, b)| is_same(a, b)) {
        for (these, those, what) in [
            (usual, printed, "this launch lacks it, and the first one had it"),
            (printed, usual, "left out: the first launch did not have it"),
        ] {
            let odd = these.iter().filter(|one| !those.iter().any(|other| is_same(one, other)));
            damage.extend(
                odd.map(|one| Warning::new(WarningKind::Unmatched, what).about(one.name())),
            );
        }
    }
    let is_wrong = damage.iter().any(|found| found.kind == WarningKind::FailedSelfCheck);
    match damage.first() {
        Some(first) if is_wrong || !plan.allow_damage => {
            let remedy = if is_wrong { "" } else { "; --allow-damage goes on with what is left" };
            let what = format!("printed a damaged capture: {first}{remedy}");
            let mut error = plan.programs[side].1.error(what, &launch.errors);
            (error.damage, error.side) = (damage, side);
            Err(error)
        }
        _ => {
            damage.retain(|found| !known.warnings.contains(found));
            known.warnings.extend(damage);
            Ok(())
        }
    }
}

impl Launched {
    /// Adds a launch's samples, and returns them in the order they were printed.
    fn add<'a>(
        &mut self,
        side: usize,
        launch: &Capture,
        round: &'a str,
    ) -> Vec<(usize, Sample<'a>)> {
        let (known, mut samples) = (&mut self.sides[side].series, Vec::new());
        for (place, series) in launch.series.iter().enumerate() {
            let mut places = (place..known.len()).chain(0..place.min(known.len()));
            let Some(index) = places.find(|&at| is_same(&known[at], series)) else { continue };
            samples.extend(series.samples().map(
                |Sample { value, position, true_iterations, cycles, .. }| {
                    (
                        index,
                        Sample {
                            value,
                            position,
                            replicate: Some(round),
                            point: None,
                            true_iterations,
                            cycles,
                        },
                    )
                },
            ));
        }
        samples.sort_by_key(|(_, sample)| sample.position);
        for (index, sample) in &mut samples {
            (sample.position, self.samples) = (self.samples, self.samples + 1);
            known[*index].push(*sample);
        }
        self.launches += 1;
        samples
    }

    /// Each program's capture, without the series that have no samples yet.
    pub fn captures(&self) -> Cow<'_, [Capture]> {
        let has_samples = |series: &Series| !series.values.is_empty();
        let mut sides = Cow::from(&self.sides);
        if !self.sides.iter().flat_map(|side| &side.series).all(has_samples) {
            sides.to_mut().iter_mut().for_each(|side| side.series.retain(has_samples));
        }
        sides
    }
}
