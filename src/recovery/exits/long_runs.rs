//! Long delays can pass for long runs of rejections. They show as a tail too heavy for the rest.

use super::ExitFit;
use crate::stats::geometric::mean_count;

/// In standard errors. Honest counts seldom go past it.
const SUSPICIOUS: f64 = 3.0;
/// The smallest share of E\[k\] that is worth a warning.
const NOTICEABLE: f64 = 0.02;

/// Warns, and lowers the interval of E\[k\], where the long counts pull the mean well above what
/// the short ones imply. This is Hausman's test, against the geometric law censored at 2·mean.
pub(super) fn allow_for(mut fit: ExitFit) -> ExitFit {
    let counts = || fit.iterations.iter().map(|&k| f64::from(k));
    let n = fit.iterations.len() as f64;
    let mean = mean_count(&fit.iterations);
    let cut = (2.0 * mean).ceil();
    let implied =
        counts().map(|k| k.min(cut)).sum::<f64>() / counts().filter(|&k| k <= cut).count() as f64;
    let beyond = (1.0 - 1.0 / implied).powf(cut);
    let standard_error = (implied * (implied - 1.0) / n * beyond / (1.0 - beyond)).sqrt();
    let excess = mean - implied;
    if excess > (SUSPICIOUS * standard_error).max(NOTICEABLE * mean) {
        let interval = &mut fit.mean_iterations.ci;
        interval.low = interval.low.map(|low| (low - excess).max(1.0));
        fit.cautions.push(format!(
            "there are more long calls than the short ones imply, and those alone give E[k] = \
             {implied:.2}. Long delays may have been counted as rejections, so the interval \
             reaches lower; time it with interrupts off"
        ));
    }
    fit
}

#[test]
fn long_delays_are_warned_of_and_honest_runs_are_not() {
    use crate::recovery::simulate::Simulation;
    let mut simulation = Simulation::new(70_000.0, &[(25_000.0, 0.45), (31_000.0, 0.3)]);
    (simulation.jitter, simulation.longest_spike) = (1000.0, 750_000.0);
    for (spikes, seed) in
        [0.0, 0.02].into_iter().flat_map(|spikes| (0..4).map(move |seed| (spikes, seed)))
    {
        simulation.spikes = spikes;
        let fit = super::recover(&simulation.run(3000, seed).times, &Default::default()).unwrap();
        let is_off = fit.mean_iterations.value > 1.05 * 4.0;
        let warned = fit.cautions.iter().any(|caution| caution.contains("more long calls"));
        assert!(if spikes > 0.0 { warned || !is_off } else { !warned }, "{spikes}, seed {seed}");
    }
}
