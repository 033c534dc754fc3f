//! The timer's resolution, read from the times.

/// The share of samples that must lie on a grid for it to be the timer's.
const ON_GRID: f64 = 0.95;
/// One tick of a 32,768 Hz watch crystal.
const CRYSTAL_TICK_US: f64 = 1e6 / 32_768.0;
const USUAL_TICKS_US: [f64; 4] = [1e3, CRYSTAL_TICK_US, 1.0, 1e-3];

/// The coarsest grid that nearly all of `sorted` lie on, or zero.
///
/// A tick need not be a whole number of the unit: 1/1024 s printed in microseconds is found too.
pub(crate) fn tick(sorted: &[f64]) -> f64 {
    let rounding = 1e-11 * sorted[sorted.len() / 2];
    let printed = common_divisor(sorted, rounding);
    let enough = |hits: usize| hits as f64 >= ON_GRID * sorted.len() as f64;
    // A loop with one exit is also near a grid, but only a timer's grid runs through zero.
    let rounded = steps(sorted, 1.001 * printed).find(|&(_, step)| {
        // Rounded; cut short; or, where that is safe to allow, the difference of two cut readings.
        let errors = [(-0.51, 0.51), (-1.01, 0.01), (-1.01, 1.01)];
        let errors = &errors[..if step > 200.0 * printed { 3 } else { 2 }];
        printed > 0.0
            && errors.iter().any(|&(low, high)| {
                enough(on_rounded_grid(sorted, step, printed, (low * printed, high * printed)))
            })
    });
    let exact = || {
        steps(sorted, rounding).find(|&(origin, step)| {
            let ticks = sorted.iter().map(|time| (time - origin) / step);
            step > printed && enough(ticks.filter(|t| (t - t.round()).abs() < 1e-6).count())
        })
    };
    rounded.or_else(exact).map_or(printed, |(_, step)| step)
}

/// The timer's step, where the samples are tied often enough to show one.
pub(crate) fn visible_tick(sorted: &[f64], are_microseconds: bool) -> Option<f64> {
    let mut distinct = sorted.to_vec();
    distinct.dedup();
    // Without ties, round numbers are a coincidence.
    if sorted.len() < 5 || distinct.len() * 2 > sorted.len() + 1 || sorted[sorted.len() - 1] > 1e12
    {
        return None;
    }
    let are_on = |step: f64, error: f64| {
        distinct.iter().all(|value| (value - (value / step).round() * step).abs() < error)
    };
    // One or two values lie on many a grid that is no timer's, so usual timers are tried first.
    let spans_ticks = distinct[distinct.len() - 1] - distinct[0] > 2.0;
    let usual = USUAL_TICKS_US.into_iter().find(|&step| match step {
        _ if !are_microseconds || distinct == [0.0] => step == 1.0 && are_on(step, 5e-7),
        CRYSTAL_TICK_US => spans_ticks && are_on(step, 1.0),
        _ => are_on(step, 5e-7),
    });
    // Only a timer's grid runs through zero, give or take the rounding of what was printed.
    let found = Some(tick(sorted)).filter(|&step| distinct.len() > 2 && step > 0.0);
    let found = found.filter(|&step| are_on(step, (0.01 * step).max(5e-7)));
    found.filter(|&step| usual.is_none_or(|usual| step > 1.1 * usual)).or(usual)
}

/// The last digit that `values` were written to: the coarsest power of ten, up to one `unit`, of
/// which all are multiples. Zero where they have more than nine decimals.
pub(crate) fn last_digit(values: impl Iterator<Item = f64> + Clone, unit: f64) -> f64 {
    let is_multiple = |ticks: f64| (ticks - ticks.round()).abs() < 1e-6 + 1e-14 * ticks;
    let mut steps = (0..=9).map(|decimals| unit / 10_f64.powi(decimals));
    steps.find(|step| values.clone().all(|value| is_multiple(value / step))).unwrap_or(0.0)
}

/// Possible grids, as a point and a step: fractions of the least gap between repeated values,
/// which stray times cannot spoil, and then of the least gap of all.
fn steps(sorted: &[f64], slack: f64) -> impl Iterator<Item = (f64, f64)> {
    [2, 1].into_iter().flat_map(move |repeats| {
        let clusters = sorted.chunk_by(|a, b| b - a <= slack).filter(|some| some.len() >= repeats);
        let values: Vec<f64> = clusters.map(|cluster| cluster[cluster.len() / 2]).collect();
        let gaps = values.windows(2).map(|pair| (pair[0], pair[1] - pair[0]));
        let (origin, gap) = gaps.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let steps = (1..=8).map(move |parts| (origin, gap / f64::from(parts)));
        // A step of a few times the slack fits too much by chance.
        steps.take_while(move |&(_, step)| step > slack * if step == gap { 8.0 } else { 24.0 })
    })
}

/// Euclid's algorithm on the gaps, which are known only to within `rounding`.
fn common_divisor(sorted: &[f64], rounding: f64) -> f64 {
    let gaps = sorted.windows(2).map(|pair| pair[1] - pair[0]);
    let mut gaps: Vec<f64> = gaps.filter(|&gap| gap > rounding).collect();
    gaps.sort_by(f64::total_cmp);
    let mut divisor = gaps.first().copied().unwrap_or(0.0);
    for &gap in &gaps {
        // A far longer gap would multiply the divisor's rounding error past all use.
        if gap > 1e4 * divisor {
            break;
        }
        let mut dividend = gap;
        loop {
            let remainder = (dividend - (dividend / divisor).round() * divisor).abs();
            if remainder <= (1e-5 * divisor).max(rounding) {
                break;
            }
            (dividend, divisor) = (divisor, remainder);
        }
    }
    if divisor > 100.0 * rounding { divisor } else { 0.0 }
}

/// The most of `sorted` that lie, give or take `error`, on the multiples of any one step that is
/// within about `slack` of `step`.
fn on_rounded_grid(sorted: &[f64], step: f64, slack: f64, error: (f64, f64)) -> usize {
    // The first time fixes the step for each number of ticks it may hold; later times narrow it.
    let first = sorted[sorted.partition_point(|&time| time <= slack).min(sorted.len() - 1)];
    let fewest = (first / (step + 2.0 * slack)).max(1.0) as u32;
    let most = ((first / (step - 2.0 * slack)) as u32).min(fewest.saturating_add(64));
    let hits = |ticks: u32| {
        let (mut low, mut high) =
            ((first - error.1) / f64::from(ticks), (first - error.0) / f64::from(ticks));
        let fits = |&&time: &&f64| {
            let ticks = (2.0 * time / (low + high)).round();
            let (from, to) =
                (low.max((time - error.1) / ticks), high.min((time - error.0) / ticks));
            if from < to {
                (low, high) = (from, to);
            }
            from < to || time == 0.0
        };
        sorted.iter().filter(fits).count()
    };
    (fewest..=most.saturating_add(1)).map(hits).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tick_of(time_of: impl Fn(f64) -> f64) -> f64 {
        let mut times: Vec<f64> = (0..300).map(|i| time_of(f64::from(70 + i * i % 101))).collect();
        times.sort_by(f64::total_cmp);
        tick(&times)
    }

    #[test]
    fn finds_whole_decimal_and_rounded_ticks() {
        assert_eq!(tick_of(|ticks| ticks * 1000.0 + 17.0), 1000.0);
        assert!((tick_of(|ticks| ticks * 0.001) - 0.001).abs() < 1e-12);
        assert!((tick_of(|ticks| (ticks * 976.5625).round()) - 976.5625).abs() < 1.0);
    }

    #[test]
    fn a_loop_seen_through_a_timer_is_not_the_timer() {
        assert_eq!(tick_of(|m| (9.0 + (m - 68.0) * 25.583).round() * 1000.0), 1000.0);
    }

    #[test]
    fn unrounded_times_have_no_tick_to_speak_of() {
        assert!(tick_of(|ticks| ticks.powf(1.37)) < 1e-4);
    }
}
