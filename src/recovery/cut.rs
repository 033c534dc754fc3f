//! Whether times look cut off by a timeout. It needs no fit, since a cut can prevent one.

use crate::stats::Moments;

/// The false-alarm rate of each of the two tests.
const FALSE_ALARM: f64 = 5e-4;
/// Calls that are recorded at a timeout pile up there. The test looks at this many of the longest.
const PILE: usize = 4;

/// A loop's tail is about exponential, with the mean excess τ over the median. So about
/// n/2 · exp(−(max − median)/τ) calls should exceed the longest one, and the last few should lie
/// some τ apart.
pub(crate) fn looks_cut(sorted: &[f64]) -> bool {
    let upper = &sorted[sorted.len() / 2..];
    let Some(pile) = upper.len().checked_sub(PILE).map(|from| upper[from]) else { return false };
    let (median, longest) = (upper[0], upper[upper.len() - 1]);
    let tau = Moments::of(upper).mean - median;
    let missing = upper.len() as f64 * (-(longest - median) / tau).exp();
    (-missing).exp() < FALSE_ALARM
        || ((longest - pile) / tau).powi(PILE as i32 - 1) < FALSE_ALARM / 10.0
}

#[test]
fn missing_and_piled_calls_show_and_whole_loops_seldom_do() {
    use super::simulate::Simulation;
    let signer =
        Simulation { jitter: 50.0, ..Simulation::new(71e3, &[(25.6e3, 0.46), (31e3, 0.31)]) };
    let alarms = |n: usize, cut: fn(f64) -> Option<f64>| {
        let times = |seed| Vec::from_iter(signer.run(n, seed).times.into_iter().filter_map(cut));
        (0..300).filter(|&seed| looks_cut(&crate::stats::sorted(&times(seed)))).count()
    };
    assert!(alarms(100, Some) + alarms(1000, Some) <= 6);
    // One call in twenty takes longer.
    assert_eq!(alarms(1000, |time| (time < 380e3).then_some(time)), 300);
    assert_eq!(alarms(300, |time| Some(time.min(380e3))), 300);
}
