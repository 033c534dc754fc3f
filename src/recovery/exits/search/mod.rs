//! The best model of a run of times, at one speed or at a speed that varies.

mod delay_refit;
pub(crate) mod em;
pub(crate) mod local;
pub(crate) mod moves;
pub(crate) mod neighbourhood;
pub(crate) mod restarts;
mod second_kind;
pub(crate) mod starts;
pub(crate) mod unexplained;

use self::delay_refit::refit_delays;
use self::em::run_em;
use self::local::Search;
use self::moves::with_initial_delays;
use self::starts::{by_quantiles, by_ratio, fitted_starts};
use super::decision::loopless::{LooplessLead, best_rival};
use super::decision::order::has_serial_dependence;
use super::decision::rivals::Leader;
use super::decision::thresholds::{MAX_LONG_DELAYS, MIN_SECOND_KIND};
use super::estimate::assignment::{Assignment, along_the_run, at_one_speed, long_delays};
use super::machine::log_grid::LogGrid;
use super::machine::speed::SPEED_STEP;
use super::machine::time_slices::{self, Wait};
use super::model::likelihood::ScoredModel;
use super::model::sample::{FitSample, Timer, at_share, fine_layers, stretches, thin};
use super::model::{Model, Noise};
use crate::stats::{is_sorted, sorted};

/// The sample sizes for choosing the starts, for the search, and for the final fit. All other calls
/// are still counted.
pub(crate) const SIZES: [usize; 3] = [300, 1200, 20_000];
/// The same where the speed varies. Consecutive calls hold less information than evenly spaced ranks.
const SIZES_IN_ORDER: [usize; 3] = [1000, 2000, 10_000];
/// EM steps from each start, at one speed and where it varies.
const START_STEPS: [usize; 2] = [10, 3];
/// The fewest and the most nodes of the grid from one speed to the next.
const FINENESS: (f64, f64) = (2.0, 16.0);
/// A share of delayed calls that suggests a host, even with no serial dependence.
const DELAYED_ON_A_HOST: f64 = 0.05;
/// The length of the stretches over which the speed is followed when calls are counted.
const COUNTED_IN_A_ROW: usize = 4096;

pub(crate) struct BestModel {
    pub fit: ScoredModel,
    pub sample: FitSample,
    /// What loops with other counts add to the error of E\[k\], as a share of it.
    pub rival_error: f64,
    pub loopless: LooplessLead,
    /// In input order.
    pub calls: Vec<Assignment>,
}

/// The best model of one kind of machine.
pub(crate) struct MachineFit {
    fit: ScoredModel,
    rival_error: f64,
    /// The sample of the search, and that of the final fit.
    some: FitSample,
    all: FitSample,
}

impl MachineFit {
    /// `rough` are fits of one exit, the best first.
    fn new(rough: Vec<Model>, some: FitSample, all: FitSample) -> Option<Self> {
        let search = Search::from_rough(rough, &some)?;
        let (some, all) = (some.with_final_floor(), all.with_final_floor());
        let (fit, rival_error) = search.refined(&some, &all);
        Some(Self { fit, rival_error, some, all })
    }

    /// Allows for the other kind of machine, whose best `model` is `behind` by this many nats.
    fn beside(mut self, model: &Model, behind: f64) -> Self {
        let leader = Leader { model: &self.fit.model, n: self.all.size };
        self.rival_error = self.rival_error.max(leader.error([(behind, model)]));
        self
    }

    fn at_one_speed(mut self, times: &[f64], mut calls: Vec<Assignment>) -> BestModel {
        if let Some(fit) = refit_delays(&self.fit, &self.all) {
            (calls, self.fit) = (at_one_speed(&fit.model, times), fit);
        }
        self.with_calls(times, calls)
    }

    fn with_calls(self, times: &[f64], mut calls: Vec<Assignment>) -> BestModel {
        let Self { rival_error, fit, some, all } = self;
        for (call, &time) in calls.iter_mut().zip(times) {
            if !all.timer.is_before_cutoff(time) {
                call.posterior = call.posterior.censored(fit.model.acceptance);
            }
        }
        // More calls only widen a lead, so all are needed only where some leave it short.
        let mut loopless = best_rival(&ScoredModel::new(fit.model.clone(), &some), &some);
        if loopless.nats < loopless.rival.lead_needed() && all.size > some.size {
            loopless = best_rival(&fit, &all);
        }
        BestModel { fit, sample: all, rival_error, loopless, calls }
    }
}

/// The better kind of machine. Following the speed through a long run is most of the work, and is
/// left until the counts are wanted.
pub(crate) enum Choice {
    /// With the assignments before the delays are refitted.
    Steady(MachineFit, Vec<Assignment>),
    /// With the shape of its grid.
    Varying { fit: MachineFit, range: (f64, f64), fineness: usize },
}

impl Choice {
    pub fn counted(self, times: &[f64]) -> Option<BestModel> {
        let (mut varying, range, fineness) = match self {
            Self::Steady(steady, calls) => return Some(steady.at_one_speed(times, calls)),
            Self::Varying { fit, range, fineness } => (fit, range, fineness),
        };
        varying.fit = refit_delays(&varying.fit, &varying.all).unwrap_or(varying.fit);
        let run = LogGrid::new(&Vec::from_iter(times.chunks(COUNTED_IN_A_ROW)), range, fineness);
        let model = &varying.fit.model;
        let layers = fine_layers(model, times.len(), run.times().pop()?);
        let calls = along_the_run(model, model.speed.as_ref()?, &layers, &run, times);
        Some(varying.with_calls(times, calls))
    }
}

/// How many nats better `varying` explains its calls than `steady`, which has one speed, does.
fn gain_over_one_speed(varying: &MachineFit, steady: &Model, same_calls: &FitSample) -> f64 {
    // A spell between two of the grid's speeds blurs the sites, which is no fault of the machine.
    let (blur, steps) =
        (varying.fit.model.noise.0, steady.mean_cost() / varying.fit.model.mean_cost());
    let noise =
        Noise([0, 1, 2].map(|term| steady.noise.0[term].max(blur[term] * steps.powi(term as i32))));
    let gain = |own: &ScoredModel, steady: &Model| {
        own.score() - ScoredModel::new(Model { noise, ..steady.clone() }, same_calls).score()
    };
    // A time slice is as long at any speed, so `steady` may lead only by fitting it as a pause.
    let without_rare_pauses = |model: &Model, sample: &FitSample| {
        let common = model.pauses.iter().copied().filter(|pause| pause.share >= MIN_SECOND_KIND);
        let common = Vec::from_iter(common);
        (common.len() < model.pauses.len()).then(|| {
            let start = with_initial_delays(model.with_pauses(common));
            run_em(start, sample, START_STEPS[0], f64::NEG_INFINITY)
        })
    };
    let as_fitted = gain(&varying.fit, steady);
    without_rare_pauses(steady, same_calls).map_or(as_fitted, |steady| {
        let own = without_rare_pauses(&varying.fit.model, &varying.all);
        gain(own.as_ref().unwrap_or(&varying.fit), &steady.model).max(as_fitted)
    })
}

/// `times` are in order, and `kept` is a sorted choice of those to fit. `None` where no start
/// can be read from them.
pub(crate) fn choose(times: &[f64], kept: &[f64], timer: Timer) -> Option<Choice> {
    let [few, some, all] = SIZES.map(|size| FitSample::steady(thin(kept, size), timer));
    let steady =
        MachineFit::new(fitted_starts(by_quantiles(&few), &few, START_STEPS[0]), some, all)?;
    let model = &steady.fit.model;
    let calls = at_one_speed(model, times);
    let is_dependent = has_serial_dependence(&times[1..], &calls[1..]);
    let delayed = long_delays(model, &calls) / times.len() as f64;
    if is_sorted(times.iter().copied()) || !(is_dependent || delayed > DELAYED_ON_A_HOST) {
        return Some(Choice::Steady(steady, calls));
    }

    // The fastest calls set the model's own speed, and the grid need be no finer than the noise.
    let base = at_share(kept, 0.005).max(at_share(kept, 0.9) / 50.0);
    let fineness =
        (SPEED_STEP * base / model.noise.variance(0).sqrt()).clamp(FINENESS.0, FINENESS.1);
    let range = (base / 2.0, 1000.0 * at_share(kept, 0.9));
    let fineness = fineness.round() as usize;
    let grid = |stretches: &[&[f64]]| LogGrid::new(stretches, range, fineness);
    let fitted = times[1..].iter().filter(|&&time| timer.is_before_cutoff(time));
    let fitted = Vec::from_iter(fitted.map(|time| time.clamp(range.0, range.1)));
    let [few, some, all] =
        SIZES_IN_ORDER.map(|size| FitSample::drifting(grid(&stretches(&fitted, size)), timer));
    let mut rough = fitted_starts(by_ratio(base, &few), &few, START_STEPS[1]);
    let same_loop = model.with_pauses(Vec::new()).on_a_host();
    rough.insert(1, same_loop.slowed(base / model.base.max(base)));
    let varying = MachineFit::new(rough, some, all)?;

    let same_calls =
        FitSample::steady(sorted(&stretches(&fitted, SIZES_IN_ORDER[2]).concat()), timer);
    // So many delays mean a scheduler, and only the model of a host allows for one.
    let gain = match is_dependent && delayed > MAX_LONG_DELAYS[0] {
        true => f64::INFINITY,
        false => gain_over_one_speed(&varying, model, &same_calls),
    };
    if gain <= 0.0 {
        return Some(Choice::Steady(steady.beside(&varying.fit.model, -gain), calls));
    }
    Some(Choice::Varying { fit: varying.beside(model, gain), range, fineness })
}

/// On a host that made calls wait for time slices: the best model of the times without those
/// waits, those times, and the waits. `whole` is the model of the whole `times`.
pub(crate) fn without_time_slices(
    whole: &Choice,
    times: &[f64],
) -> Option<(BestModel, Vec<f64>, Vec<Wait>)> {
    let Choice::Varying { fit, .. } = whole else { return None };
    let timer = Some(fit.all.timer).filter(|timer| timer.cutoff.is_none())?;
    let waits = time_slices::waits(times)?;
    let own = Vec::from_iter(times.iter().zip(&waits).map(|(time, wait)| time - wait.time));
    let model = choose(&own, &thin(&sorted(&own[1..]), SIZES[2]), timer)?.counted(&own)?;
    // Unless slices explain most of the long waits, subtracting them only hides the others.
    let waited = waits.iter().filter(|wait| wait.time > 0.0).count() as f64;
    (long_delays(&model.fit.model, &model.calls) < waited).then_some((model, own, waits))
}
