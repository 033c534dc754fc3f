//! The randomisation test of a sum of scores, by a saddlepoint approximation.
//!
//! The statistic S is the sum of the centred scores cᵢ of the second class. If each call is in that
//! class with probability p, S has the cumulant generating function K(θ) = Σ ln(1 − p + p·e^(θcᵢ)).
//! At the θ that solves K′(θ) = S, the upper tail is 1 − Φ(r*), with r* = w + ln(u/w)/w, w = √(2(θS
//! − K)) and u = θ√K″ (Barndorff-Nielsen).
//!
//! Unlike the normal approximation, this is accurate in the far tail and for skewed scores. It
//! needs no simulation.

use super::scores::{CHUNK, WINDOW};
use crate::parallel;
use crate::stats::dist;

/// Within this many standard deviations of zero, r* is ill-conditioned and the normal approximation
/// is as good.
const NEAR_ZERO: f64 = 0.5;
/// The running z is recorded at about this many points of the run.
const CHECKPOINTS: usize = 100;

/// What one test found.
#[derive(Clone, Debug)]
pub(crate) struct ScoreTest {
    /// In standard deviations. It is positive where the second class scores higher.
    pub z: f64,
    /// Two-sided.
    pub p: f64,
    /// At each checkpoint, the number of calls so far and their z.
    pub running_z: Vec<(usize, f64)>,
}

pub(crate) fn randomisation_test(mut scores: Vec<f64>, is_second: &[bool]) -> ScoreTest {
    let n = scores.len() as f64;
    let share = is_second.iter().filter(|&&second| second).count() as f64 / n;
    let deflation = design_effect(&scores, is_second).sqrt();
    let mut running_z = running_z(&scores, is_second);
    running_z.iter_mut().for_each(|point| point.1 /= deflation);
    let z = running_z.last().map_or(0.0, |point| point.1);
    if z.abs() < NEAR_ZERO {
        return ScoreTest { z, p: 2.0 * dist::normal_sf(z.abs()), running_z };
    }
    let mean = scores.iter().sum::<f64>() / n;
    let squares: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
    // Scales the scores so that S has variance 1 and is positive.
    let scale = (share * (1.0 - share) * squares).sqrt().copysign(z);
    scores.iter_mut().for_each(|score| *score = (*score - mean) / scale);
    ScoreTest { z, p: (2.0 * upper_tail(&scores, share, z.abs())).min(1.0), running_z }
}

/// z = (S − mean) / sd, with the permutation mean and sd of S, for the calls up to each checkpoint.
pub(super) fn running_z(scores: &[f64], is_second: &[bool]) -> Vec<(usize, f64)> {
    let step = scores.len().div_ceil(CHECKPOINTS);
    let (mut n, mut seconds, mut sum, mut squares, mut of_second) = (0, 0.0, 0.0, 0.0, 0.0);
    let z_after = |(scores, is_second): (&[f64], &[bool])| {
        for (score, &second) in scores.iter().zip(is_second) {
            let second = f64::from(second);
            (sum, squares) = (sum + score, squares + score * score);
            (seconds, of_second) = (seconds + second, of_second + second * score);
        }
        n += scores.len();
        let (count, share) = (n as f64, seconds / n as f64);
        let variance =
            share * (1.0 - share) * (squares - sum * sum / count) * count / (count - 1.0);
        (n, if variance > 0.0 { (of_second - share * sum) / variance.sqrt() } else { 0.0 })
    };
    scores.chunks(step).zip(is_second.chunks(step)).map(z_after).collect()
}

/// The factor on the variance of S if the classes are autocorrelated, as in shuffled pairs: 1 +
/// 2·Σₖ ρ_class(k)·ρ_score(k), and at least 1. The sum is over the lags k at which the scores'
/// windows overlap. Each score is centred on its class's mean, so that a real leak does not raise
/// the factor.
pub(super) fn design_effect(scores: &[f64], is_second: &[bool]) -> f64 {
    let (mut sums, mut sizes) = ([0.0; 2], [0.0; 2]);
    for (score, &second) in scores.iter().zip(is_second) {
        sums[usize::from(second)] += score;
        sizes[usize::from(second)] += 1.0;
    }
    let (means, share) = ([0, 1].map(|at| sums[at] / sizes[at]), sizes[1] / scores.len() as f64);
    let residuals =
        scores.iter().zip(is_second).map(|(score, &second)| score - means[usize::from(second)]);
    let classes = is_second.iter().map(|&second| f64::from(second) - share);
    let (of_scores, of_classes) = (correlations(residuals), correlations(classes));
    let shared: f64 = of_scores.iter().zip(of_classes).map(|(one, other)| one * other).sum();
    (1.0 + 2.0 * shared).max(1.0)
}

/// The autocorrelations of centred values, from lag 1.
fn correlations(values: impl Iterator<Item = f64>) -> [f64; WINDOW] {
    let (mut earlier, mut products, mut squares) = ([0.0; WINDOW], [0.0; WINDOW], 0.0);
    for value in values {
        products = std::array::from_fn(|lag| products[lag] + value * earlier[lag]);
        earlier = std::array::from_fn(|lag| if lag == 0 { value } else { earlier[lag - 1] });
        squares += value * value;
    }
    products.map(|sum| if squares > 0.0 { sum / squares } else { 0.0 })
}

/// P(S ≥ `sum`). Near the largest possible sum r* breaks down, and Chernoff's bound takes over.
fn upper_tail(scores: &[f64], share: f64, sum: f64) -> f64 {
    let (mut low, mut high, mut theta) = (0.0, f64::INFINITY, sum);
    let mut chernoff = 1.0_f64;
    for _ in 0..40 {
        let [value, slope, curvature] = cumulants(scores, share, theta);
        // Chernoff's bound, exp(K − θS), holds for every θ.
        chernoff = chernoff.min((value - theta * sum).exp());
        if chernoff == 0.0 {
            break;
        }
        if (slope - sum).abs() < 1e-3 * curvature.sqrt() {
            let (w, u) = ((2.0 * (theta * sum - value)).sqrt(), theta * curvature.sqrt());
            return chernoff.min(dist::normal_sf(w + (u / w).ln() / w));
        }
        *(if slope < sum { &mut low } else { &mut high }) = theta;
        // Newton's step, or bisection if that would leave the bracket around the root.
        let next = (theta + (sum - slope) / curvature).min(4.0 * theta);
        theta = if low < next && next < high { next } else { (low + high) / 2.0 };
    }
    chernoff
}

/// K, K′ and K″ at `theta`.
fn cumulants(scores: &[f64], share: f64, theta: f64) -> [f64; 3] {
    let log_odds = (share / (1.0 - share)).ln();
    let log_first = (-share).ln_1p();
    let of_call = |&score: &f64| {
        let tilted = log_odds + theta * score;
        let small = (-tilted.abs()).exp();
        let chance = if tilted > 0.0 { 1.0 } else { small } / (1.0 + small);
        let value = log_first + tilted.max(0.0) + small.ln_1p();
        [value, score * chance, score * score * small / (1.0 + small).powi(2)]
    };
    let add = |a: [f64; 3], b: [f64; 3]| [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
    // Fixed chunks, added in order, give the same sums at any thread count.
    let chunks =
        parallel::map(scores.chunks(CHUNK), |own| own.iter().map(of_call).fold([0.0; 3], add));
    chunks.fold([0.0; 3], add)
}
