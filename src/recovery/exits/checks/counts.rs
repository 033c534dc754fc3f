//! Checks on the counts that a model gives.

use super::shared::{
    ENOUGH_SAMPLES, FEW_SAMPLES, MIN_LEAD, NO_LOOP, QUIETER, REJECTING_P, is_sharp, require,
};
use crate::recovery::Abstention;
use crate::recovery::exits::assignment::Assignments;
use crate::recovery::exits::model::Model;
use crate::stats::{dist, geometric};

const MAX_OUTLIERS: f64 = 0.05;
/// The share of calls that must take three attempts or more.
const MIN_REPEATS: f64 = 0.05;
/// The mean probability of the counts.
const MIN_PROBABILITY: f64 = 0.93;
/// The same, where the clusters are sharp and the doubt comes only from sums of unlike costs.
const MIN_PROBABILITY_IF_SHARP: f64 = 0.75;
/// The posterior standard deviation of the mean count, as a share of it.
const MAX_MEAN_ERROR: f64 = 0.015;
const MAX_MEAN_ERROR_IF_SHARP: f64 = 0.03;

/// Judges the counts, and returns the cautions that go with them.
pub(in super::super) fn counts(
    model: &Model,
    assignments: &Assignments,
    lead: f64,
) -> Result<Vec<String>, Abstention> {
    let (n, mean, outliers) =
        (assignments.size(), assignments.mean_iterations(), assignments.totals.outliers);
    require(outliers as f64 <= MAX_OUTLIERS * n, "outliers", || {
        format!(
            "{outliers} of the {n} times fit no sum of exit costs, and at most 5% may. \
             Check that the series holds one kind of call. {QUIETER}"
        )
    })?;
    let repeats = assignments.iterations.iter().filter(|&&k| k >= 3).count();
    require(repeats as f64 >= (MIN_REPEATS * n).max(4.0), "no_loop", || {
        format!(
            "only {repeats} of the {n} times lie two or more steps above the base, too few \
             to tell a loop from an occasional slow path. {NO_LOOP}"
        )
    })?;

    let probability = assignments.probability.iter().sum::<f64>() / n;
    let lenient = is_sharp(model) && assignments.iterations.len() >= ENOUGH_SAMPLES;
    let needed = if lenient { MIN_PROBABILITY_IF_SHARP } else { MIN_PROBABILITY };
    let (percent, needed_percent) = (100.0 * probability, 100.0 * needed);
    require(probability >= needed, "ambiguous", || {
        format!(
            "the clusters overlap: about {percent:.0}% of the counts would be right, and \
             {needed_percent:.0}% are needed. {QUIETER}"
        )
    })?;
    let mean_error = assignments.totals.variance.sqrt() / n / mean;
    let allowed = if is_sharp(model) { MAX_MEAN_ERROR_IF_SHARP } else { MAX_MEAN_ERROR };
    // In a small sample the luck of the draw is larger still, and the interval says so.
    require(mean_error <= allowed * (FEW_SAMPLES as f64 / n).sqrt().max(1.0), "ambiguous", || {
        format!(
            "doubt about single counts leaves their mean uncertain by {:.1}%. Capture more samples",
            100.0 * mean_error
        )
    })?;
    require(lead >= MIN_LEAD, "rival", || {
        "two sets of exit costs fit about equally well and give different counts. Capture \
         more samples"
            .into()
    })?;

    let mut cautions = Vec::from_iter(geometric_law(model, assignments, probability)?);
    if probability < MIN_PROBABILITY {
        cautions.push(format!(
            "different numbers of rejections can take the same time here, so expect about \
             {percent:.0}% of the counts to be right; use each count's probability"
        ));
    }
    if outliers as f64 > n / FEW_SAMPLES as f64 {
        cautions.push(format!(
            "{outliers} of the {n} times fit no sum of exit costs: a rare exit, or a delay. \
             A delay that lands on a site looks like certain rejections, and a very long \
             run of rejections can look like a delay, so E[k] may be a little off"
        ));
    }
    if assignments.iterations.len() < ENOUGH_SAMPLES {
        cautions.push(format!(
            "{n} samples can miss an exit altogether, and then many counts are wrong. \
             Capture {ENOUGH_SAMPLES} or more"
        ));
    }
    Ok(cautions)
}

/// Abstains where the counts are far from geometric, and cautions where they are a little off.
fn geometric_law(
    model: &Model,
    assignments: &Assignments,
    probability: f64,
) -> Result<Option<String>, Abstention> {
    let (counts, n) = (&assignments.iterations, assignments.size());
    // A small sample with a long mean leaves Pearson's test no bins, but has too many first tries.
    let first_tries =
        counts.iter().zip(&assignments.probability).filter(|&(&k, &p)| k == 1 && p > 0.9).count();
    let expected = (1.15 / assignments.mean_iterations()).min(1.0);
    let mut p = dist::binomial_at_least(first_tries as u64, counts.len() as u64, expected);
    let mut gross = p < REJECTING_P;
    if let Some(fit) = geometric::fit(counts, None).filter(|fit| fit.p < REJECTING_P) {
        // With enough samples a few miscounts fail any test, so the departure must be large too.
        let excused = 0.004 + model.outliers.share() + 0.2 * (1.0 - probability);
        gross |= fit.chi2 - fit.dof as f64 > excused * n;
        p = p.min(fit.p);
    }
    require(!gross, "not_geometric", || {
        format!(
            "the counts are far from geometric (p < {REJECTING_P}), so the attempts are \
             not independent tries at one test. Check that every call has its own message \
             or fresh randomness"
        )
    })?;
    Ok((p < REJECTING_P).then(|| {
        format!(
            "the counts are not quite geometric (p = {p:.1e}), so tails predicted from them may \
         be off"
        )
    }))
}

/// Calls accepted at once must be spread along the run, by Kolmogorov's test. Two runs with
/// different bases, one after the other, can otherwise pass for one loop with more exits.
pub(in super::super) fn steady(times: &[f64], counts: &[u32]) -> Result<(), Abstention> {
    let places: Vec<usize> = (0..counts.len()).filter(|&place| counts[place] == 1).collect();
    let (found, n) = (places.len() as f64, counts.len() as f64);
    let gaps = places
        .iter()
        .enumerate()
        .map(|(rank, &place)| (rank as f64 + 0.5) / found - place as f64 / n);
    let distance = gaps.map(f64::abs).fold(0.0, f64::max);
    let p = 2.0 * (-2.0 * found * distance * distance).exp();
    let was_sorted = times.is_sorted() || times.iter().rev().is_sorted();
    require(p >= REJECTING_P || distance < 0.15 || was_sorted, "unsteady", || {
        "the shortest times all come from one part of the run, as if two runs had been \
         joined or the clock had changed. Recover each part by itself"
            .into()
    })
}
