//! The number of attempts behind each time of a series: counted by the device, or else recovered
//! from the times.

use std::collections::HashMap;

use serde::Serialize;

use super::loop_time::deviations;
use super::rate::Rate;
use super::rejection_noise::{is_spread_out, repeats_its_messages, varies_from_call_to_call};
use crate::model::Series;
use crate::parallel;
use crate::recovery::Abstention;
use crate::recovery::counted::CountedFit;
use crate::recovery::counted_run::CountedRun;
use crate::recovery::exits::{self, ExitFit, ExitOptions};
use crate::schemes::Looping;
use crate::stats::{Moments, is_sorted};

/// A recovered fit is used in place of the device's counts if it gets this proportion of the
/// attempts right.
const MATCHING_ATTEMPTS: f64 = 0.99;
/// With fewer calls, the standard errors of a regression on the counts are unreliable.
const FEWEST_COUNTED: usize = 10;
/// Where many series share a name that is not known to have a rejection loop, this many are fitted
/// first. The rest are fitted only if one of those shows a loop.
const PROBES: usize = 3;

/// Where the counts of attempts come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CountSource {
    /// From the times alone.
    Recovered,
    /// From the capture.
    Counted,
}

/// A rejection loop, fitted to one series.
pub(crate) enum LoopFit {
    /// A cost for each exit. The source is `Counted` if the capture's own counts confirm the fit.
    Exits(Box<ExitFit>, CountSource),
    /// One mean cost of a rejection, by regressing the times on the capture's own counts.
    Line(Box<CountedFit>, Box<CountedRun>),
}

/// What is known of the attempts of a series that is to be compared.
pub(crate) enum Attempts {
    /// It has no rejection loop, or none is known.
    NoLoop,
    Fitted(LoopFit),
    /// It has a rejection loop, but its attempts are not known, for this reason.
    Unknown(String),
}

/// Abstains if the samples cannot show attempts whatever their values: the scheme has no rejection
/// loop, or they are batch means.
pub(crate) fn require_loop(series: &Series) -> Result<(), Abstention> {
    match series.scheme() {
        Some(scheme) if series.is_signing() && series.looping() == Looping::No => {
            let reason = format!(
                "{} signs with no rejection loop, so there are no attempts to count",
                scheme.name()
            );
            Err(Abstention::new("no_loop", reason))
        }
        _ if series.are_batch_means => Err(Abstention::new(
            "batch_means",
            "each sample is the mean of a batch of calls, which hides their attempts. Time each \
             call on its own",
        )),
        _ => Ok(()),
    }
}

impl LoopFit {
    /// A column of counts is trusted only if the series is signing, or is an unknown operation of a
    /// scheme with a rejection loop. Elsewhere such a column may hold a setting or a batch size.
    pub fn of(series: &Series, options: &ExitOptions) -> Result<Self, Abstention> {
        require_loop(series)?;
        let fit = exits::recover(&series.values, options);
        let is_signing = series.is_signing()
            || series.looping() == Looping::Unknown && series.scheme().is_some();
        let Some(counts) = series.true_iterations.as_ref().filter(|_| is_signing) else {
            return fit.map(|fit| Self::Exits(fit.into(), CountSource::Recovered));
        };
        // A fit also tells which exits were taken, so it removes more rejection noise than the
        // counts alone.
        let matches = |fit: &ExitFit| {
            let wrong = fit.iterations.iter().zip(counts).map(|(a, b)| f64::from(a.abs_diff(*b)));
            let all: f64 = counts.iter().copied().map(f64::from).sum();
            1.0 - wrong.sum::<f64>() / all >= MATCHING_ATTEMPTS
        };
        match fit.ok().filter(matches) {
            Some(fit) => Ok(Self::Exits(fit.into(), CountSource::Counted)),
            None => Self::line(&series.values, counts, options.cutoff),
        }
    }

    /// For the launches of `pqstat run`, only the capture's own counts are used. The errors of
    /// recovered counts would not shrink with more rounds.
    fn of_launches(series: &Series) -> Result<Self, String> {
        match series.true_iterations.as_ref().filter(|_| series.is_signing()) {
            _ if repeats_its_messages(series) => Err("each launch signs the same messages".into()),
            Some(counts) => Self::line(&series.values, counts, None).map_err(|why| why.reason),
            None => Err("a column `iterations` would remove that, and settle it sooner".into()),
        }
    }

    /// Regresses time on the count of attempts, over the calls that ended before `cutoff`.
    pub fn line(times: &[f64], counts: &[u32], cutoff: Option<f64>) -> Result<Self, Abstention> {
        let whole = times.iter().zip(counts).filter(|call| cutoff.is_none_or(|cut| *call.0 < cut));
        let (times, counts): (Vec<f64>, Vec<u32>) = whole.unzip();
        let fit = || {
            let line = CountedFit::new(&times, &counts)?;
            Some(Self::Line(line.into(), CountedRun::new(&times, &counts, cutoff)?.into()))
        };
        (counts.len() >= FEWEST_COUNTED).then(fit).flatten().ok_or_else(|| {
            let reason = "its own counts are too few or too alike to show what a rejection costs, \
                          or do not rise with its times. Capture more signatures, each of a fresh \
                          message";
            Abstention::new("no_loop", reason)
        })
    }

    pub fn source(&self) -> CountSource {
        if let Self::Exits(_, source) = self { *source } else { CountSource::Counted }
    }

    pub fn rate(&self) -> Rate {
        match self {
            Self::Exits(fit, _) => Rate::of(fit),
            Self::Line(_, run) => Rate {
                mean_iterations: 1.0 / run.model.acceptance,
                log_rejections_se: run.log_rejections_se,
            },
        }
    }

    pub(super) fn exits(&self) -> Option<&ExitFit> {
        if let Self::Exits(fit, _) = self { Some(fit) } else { None }
    }

    /// Each of `times` minus the time that the fit predicts for its attempts.
    pub fn residuals(&self, times: &[f64]) -> Vec<f64> {
        match self {
            Self::Exits(fit, _) => deviations(times, fit),
            Self::Line(line, _) => line.residuals.clone(),
        }
    }
}

impl Attempts {
    fn of(series: &Series, seed: u64) -> Self {
        let looping = series.looping();
        let has_none = looping == Looping::No
            || looping == Looping::Unknown && !varies_from_call_to_call(&series.values);
        if has_none || series.values.len() == 1 || series.are_batch_means {
            return Self::NoLoop;
        }
        let times = &series.values;
        // Sorting hides how calls vary from one to the next, and counts need no search.
        let may_show_attempts = || {
            varies_from_call_to_call(times)
                || is_sorted(times.iter().copied())
                || series.true_iterations.is_some()
        };
        let fit = match is_spread_out(&Moments::of(times)) {
            true if series.is_in_rounds => LoopFit::of_launches(series),
            true if may_show_attempts() => {
                LoopFit::of(series, &ExitOptions { seed, ..ExitOptions::default() })
                    .map_err(|abstention| abstention.reason)
            }
            _ => Err("its times hardly vary from call to call, so they show no attempts".into()),
        };
        match fit {
            Ok(fit) => Self::Fitted(fit),
            Err(why) if looping == Looping::Yes => Self::Unknown(why),
            Err(_) => Self::NoLoop,
        }
    }

    pub fn fit(&self) -> Option<&LoopFit> {
        if let Self::Fitted(fit) = self { Some(fit) } else { None }
    }
}

/// The attempts of each of `all`.
pub(crate) fn attempts_of(all: &[&Series], seed: u64) -> Vec<Attempts> {
    let mut unknown: HashMap<&str, Vec<&Series>> = HashMap::new();
    for series in all.iter().filter(|series| series.looping() == Looping::Unknown) {
        unknown.entry(&series.subject).or_default().push(series);
    }
    unknown.retain(|_, same_name| {
        let mut probes = same_name.iter().step_by(same_name.len().div_ceil(PROBES));
        same_name.len() > PROBES && probes.all(|one| Attempts::of(one, seed).fit().is_none())
    });
    let of_one = |series: &&Series| match unknown.contains_key(&*series.subject) {
        true if series.looping() == Looping::Unknown => Attempts::NoLoop,
        _ => Attempts::of(series, seed),
    };
    parallel::map(all, of_one).collect()
}
