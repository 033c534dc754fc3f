//! Infers the timer's tick, its resolution, from the measured times.

/// The proportion of samples that must lie on a grid for its spacing to count as the tick.
const ON_GRID: f64 = 0.95;
/// One tick of a 32,768 Hz watch crystal.
const CRYSTAL_TICK_US: f64 = 1e6 / 32_768.0;
const USUAL_TICKS_US: [f64; 4] = [1e3, CRYSTAL_TICK_US, 1.0, 1e-3];

/// The spacing of the coarsest grid that nearly all of `sorted` lie on, or zero if there is none.
///
/// A tick need not be a whole number of the unit: 1/1024 s printed in microseconds is found too.
pub(crate) fn tick(sorted: &[f64]) -> f64 {
    let rounding = 1e-11 * sorted[sorted.len() / 2];
    let printed = common_divisor(sorted, rounding);
    let enough = |hits: usize| hits as f64 >= ON_GRID * sorted.len() as f64;
    // The times of a rejection loop with one exit also lie near a grid. Only a timer's grid passes
    // through zero.
    let rounded = steps(sorted, 1.001 * printed).find(|&(_, step)| {
        // The range of the printing error, in units of the last digit: rounded, truncated, or the
        // difference of two truncated readings. The last is allowed only for a step so large that
        // times would seldom fit it by chance.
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

/// The tick, if the samples have enough ties to show one.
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
    // One or two distinct values fit many grids by chance, so the ticks of common timers are tried
    // first.
    let spans_ticks = distinct[distinct.len() - 1] - distinct[0] > 2.0;
    let usual = USUAL_TICKS_US.into_iter().find(|&step| match step {
        _ if !are_microseconds || distinct == [0.0] => step == 1.0 && are_on(step, 5e-7),
        CRYSTAL_TICK_US => spans_ticks && are_on(step, 1.0),
        _ => are_on(step, 5e-7),
    });
    // A timer's grid passes through zero, to within the rounding of the printed times.
    let found = Some(tick(sorted)).filter(|&step| distinct.len() > 2 && step > 0.0);
    let found = found.filter(|&step| are_on(step, (0.01 * step).max(5e-7)));
    found.filter(|&step| usual.is_none_or(|usual| step > 1.1 * usual)).or(usual)
}

/// The value of the last digit that `values` were written with: the largest of `unit`, `unit` / 10,
/// `unit` / 100 and so on that divides them all. Zero if they have more than nine decimals.
pub(crate) fn last_digit(values: impl Iterator<Item = f64> + Clone, unit: f64) -> f64 {
    let is_multiple = |ticks: f64| (ticks - ticks.round()).abs() < 1e-6 + 1e-14 * ticks;
    let mut steps = (0..=9).map(|decimals| unit / 10_f64.powi(decimals));
    steps.find(|step| values.clone().all(|value| is_multiple(value / step))).unwrap_or(0.0)
}

/// Candidate grids, as (origin, step). A step is the smallest gap between values, divided by 1
/// to 8. Gaps between repeated values are tried first, since stray times cannot affect them. Values
/// within `slack` of each other count as equal.
fn steps(sorted: &[f64], slack: f64) -> impl Iterator<Item = (f64, f64)> {
    [2, 1].into_iter().flat_map(move |repeats| {
        let clusters = sorted.chunk_by(|a, b| b - a <= slack).filter(|some| some.len() >= repeats);
        let values: Vec<f64> = clusters.map(|cluster| cluster[cluster.len() / 2]).collect();
        let gaps = values.windows(2).map(|pair| (pair[0], pair[1] - pair[0]));
        let (origin, gap) = gaps.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let steps = (1..=8).map(move |parts| (origin, gap / f64::from(parts)));
        // A step of only a few times the slack would fit many times by chance.
        steps.take_while(move |&(_, step)| step > slack * if step == gap { 8.0 } else { 24.0 })
    })
}

/// The greatest common divisor of the gaps between values, by Euclid's algorithm. The gaps are
/// known only to within `rounding`.
fn common_divisor(sorted: &[f64], rounding: f64) -> f64 {
    let gaps = sorted.windows(2).map(|pair| pair[1] - pair[0]);
    let mut gaps: Vec<f64> = gaps.filter(|&gap| gap > rounding).collect();
    gaps.sort_by(f64::total_cmp);
    let mut divisor = gaps.first().copied().unwrap_or(0.0);
    for &gap in &gaps {
        // Dividing a far longer gap would magnify the divisor's rounding error too much.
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

/// The largest number of `sorted` that lie on the multiples of a single step, to within the range
/// `error`. The step may differ from `step` by about `slack`.
fn on_rounded_grid(sorted: &[f64], step: f64, slack: f64, error: (f64, f64)) -> usize {
    // Each guess at the number of ticks in the first time gives a range for the step. Every later
    // time that fits narrows that range.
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
