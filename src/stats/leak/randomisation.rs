//! The randomisation test of a sum of scores, by a saddlepoint approximation.
//!
//! With centred scores cᵢ, and each call in the second class with chance p, the sum S of that
//! class's scores has the cumulant function K(θ) = Σ ln(1 − p + p·e^(θcᵢ)). Where K′(θ) = S, its
//! tail is 1 − Φ(r*), with r* = w + ln(u/w)/w, w = √(2(θS − K)) and u = θ√K″ (Barndorff-Nielsen).
//! That holds far out and for skewed scores, where a normal tail does not, and needs no shuffling.

use rayon::prelude::*;

use super::scores::{CHUNK, REACH};
use crate::stats::dist;

/// Within this many standard deviations, r* is ill-conditioned and the normal tail is as good.
const CENTRAL: f64 = 0.5;
/// The evidence is noted at this many places along the run.
const CHECKPOINTS: usize = 100;

/// What one test found.
#[derive(Clone, Debug)]
pub(crate) struct ScoreTest {
    /// In standard deviations. It is positive where the second class scores higher.
    pub z: f64,
    /// Two-sided.
    pub p: f64,
    /// The number of calls so far, and z of those.
    pub growth: Vec<(usize, f64)>,
}

pub(crate) fn evidence(mut scores: Vec<f64>, is_second: &[bool]) -> ScoreTest {
    let n = scores.len() as f64;
    let share = is_second.iter().filter(|&&second| second).count() as f64 / n;
    let deflation = order_factor(&scores, is_second).sqrt();
    let mut growth = growth(&scores, is_second);
    growth.iter_mut().for_each(|point| point.1 /= deflation);
    let z = growth.last().map_or(0.0, |point| point.1);
    if z.abs() < CENTRAL {
        return ScoreTest { z, p: 2.0 * dist::normal_sf(z.abs()), growth };
    }
    let mean = scores.iter().sum::<f64>() / n;
    let squares: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
    // S then has a variance of 1, and lies in the upper tail.
    let scale = (share * (1.0 - share) * squares).sqrt().copysign(z);
    scores.iter_mut().for_each(|score| *score = (*score - mean) / scale);
    ScoreTest { z, p: (2.0 * upper_tail(&scores, share, z.abs())).min(1.0), growth }
}

/// z = (S − E[S]) / sd(S) under permutation, for ever longer beginnings of the run.
pub(super) fn growth(scores: &[f64], is_second: &[bool]) -> Vec<(usize, f64)> {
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

/// The factor on the variance of S where classes follow a pattern, such as shuffled pairs:
/// 1 + 2·Σₖ ρ_class(k)·ρ_score(k), over the lags at which windows overlap, and at least 1.
/// Scores are taken about their class's mean, so that a leak does not count against itself.
pub(super) fn order_factor(scores: &[f64], is_second: &[bool]) -> f64 {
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
fn correlations(values: impl Iterator<Item = f64>) -> [f64; REACH] {
    let (mut earlier, mut products, mut squares) = ([0.0; REACH], [0.0; REACH], 0.0);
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
        // Every θ gives a bound.
        chernoff = chernoff.min((value - theta * sum).exp());
        if chernoff == 0.0 {
            break;
        }
        if (slope - sum).abs() < 1e-3 * curvature.sqrt() {
            let (w, u) = ((2.0 * (theta * sum - value)).sqrt(), theta * curvature.sqrt());
            return chernoff.min(dist::normal_sf(w + (u / w).ln() / w));
        }
        *(if slope < sum { &mut low } else { &mut high }) = theta;
        // Newton's step, kept inside what is known of the root.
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
    let chunks = scores.par_chunks(CHUNK).map(|own| own.iter().map(of_call).fold([0.0; 3], add));
    chunks.collect::<Vec<_>>().into_iter().fold([0.0; 3], add)
}
