//! The exact law of a rank sum from its generating function, which is far quicker than counting
//! where the law is smooth.
//!
//! The generating function G(z) of the sum is the elementary symmetric polynomial of the z^rank.
//! By Cauchy's formula, the choices up to s are the mean of G(z) / (z^s · (1 − z)) over points on
//! a circle. Its radius is at the saddle point, so a far tail keeps its digits too. G is negligible
//! unless the z^rank point much the same way, and one FFT finds the few points where they do.

use rustfft::num_complex::Complex64 as Complex;

use super::choice::{Choice, binomial};
use super::fourier::Roots;
use crate::stats::bisect;

/// Points are left out where |G| is provably under this share of its peak.
const NEGLIGIBLE: f64 = 1e-9;
/// In nats, how far below Chernoff's bound on the tail the error from aliasing stays.
const ALIASING: f64 = 32.0;
/// The least damping, over the sum's standard deviation. Less would need more points.
const LEAST_DAMPING: f64 = 2.5;
/// The most that the terms of a sum may exceed it by, or too many digits are lost.
const MOST_CANCELLED: f64 = 1e3;
/// What a point of the FFT, and a complex product, take in additions of the counting.
const POINT_STEPS: usize = 200;
const PRODUCT_STEPS: usize = 8;

/// The shares of choices whose sum is below the observed one, and at most that, to nine digits or more.
/// `None` where that is not sure, or would take more than `most_steps`.
pub(super) fn lower_tails(choice: &Choice, most_steps: usize) -> Option<[f64; 2]> {
    let &Choice { ref runs, size, observed } = choice;
    if POINT_STEPS * observed >= most_steps {
        return None;
    }
    let damping = damping(choice);
    let damped = Vec::from_iter(runs.iter().map(|run| (-damping * run.0 as f64).exp()));
    let sums_at = |turn: &dyn Fn(usize) -> Complex| {
        let terms = runs.iter().zip(&damped).map(|(run, &length)| turn(run.0) * length);
        power_sums(choice, &Vec::from_iter(terms))
    };
    let at_peak = sums_at(&|_| Complex::from(1.0));
    let (peak, most_first) = (elementary(&at_peak).re, at_peak.first()?.re);
    if ceiling(&at_peak, most_first) > MOST_CANCELLED * peak {
        return None;
    }
    let bound = peak * (damping * observed as f64).exp() / binomial(choice.ranks().count(), size);
    let points = (observed + 2).max(((ALIASING - bound.ln()) / damping) as usize);
    if points > most_steps / POINT_STEPS {
        return None;
    }
    let points = points.next_power_of_two();

    let roots = Roots::of_unity(points);
    let mut weights = vec![Complex::from(0.0); points];
    for (&(rank, ties), length) in runs.iter().zip(&damped) {
        weights[rank % points].re += ties as f64 * length;
    }
    let first_sums = roots.transform(weights);
    let least = bisect(0.0, most_first, 20, |first| ceiling(&at_peak, first) >= NEGLIGIBLE * peak);
    // The other half of the circle is this one's mirror image.
    let kept = (0..=points / 2).filter(|&point| first_sums[point].norm_sqr() >= least * least);
    let kept = Vec::from_iter(kept);
    if PRODUCT_STEPS * kept.len() * size * (runs.len() + size / 2) > most_steps {
        return None;
    }

    let mut tails = [0.0; 2];
    for point in kept {
        let z = roots.power(point) * (-damping).exp();
        let generated = elementary(&sums_at(&|rank| roots.power(point * rank)));
        let term = generated * roots.power((points - point) * observed) / (Complex::from(1.0) - z);
        let mirrors = if 2 * point % points == 0 { 1.0 } else { 2.0 };
        tails[0] += mirrors * (term * z).re;
        tails[1] += mirrors * term.re;
    }
    let shares = tails.map(|sum| sum / (points as f64 * peak));
    (shares[0] * MOST_CANCELLED >= 1.0).then(|| shares.map(|share| share * bound))
}

/// −ln of the radius: the tilt that would bring the mean sum down to the observed one, if ranks were
/// drawn with replacement.
fn damping(&Choice { ref runs, size, observed }: &Choice) -> f64 {
    let mean = |damping: f64, power: i32| {
        let terms = runs.iter().map(|&(rank, ties)| {
            let weight = ties as f64 * (-damping * rank as f64).exp();
            (weight * (rank as f64).powi(power), weight)
        });
        let (sum, total) = terms.fold((0.0, 0.0), |sums, term| (sums.0 + term.0, sums.1 + term.1));
        sum / total
    };
    let least = LEAST_DAMPING / (size as f64 * (mean(0.0, 2) - mean(0.0, 1).powi(2))).sqrt();
    bisect(least, 16.0 * least, 8, |damping| size as f64 * mean(damping, 1) <= observed as f64)
}

/// Σ xʲ over the samples, for j from 1 to the choice's size. `terms` has each run's x.
fn power_sums(Choice { runs, size, .. }: &Choice, terms: &[Complex]) -> Vec<Complex> {
    let mut powers = Vec::from_iter(runs.iter().map(|run| Complex::from(run.1 as f64)));
    let next = |_| {
        powers.iter_mut().zip(terms).fold(Complex::from(0.0), |sum, (power, &term)| {
            *power *= term;
            sum + *power
        })
    };
    (0..*size).map(next).collect()
}

/// The elementary symmetric polynomial by Newton's identities: k·eₖ = Σⱼ (−1)ʲ⁻¹ · eₖ₋ⱼ · pⱼ.
fn elementary(power_sums: &[Complex]) -> Complex {
    let mut each = vec![Complex::from(1.0)];
    for k in 1..=power_sums.len() {
        let terms = each.iter().zip(power_sums[..k].iter().rev());
        let sum = terms.fold(Complex::from(0.0), |sum, (&e, &p)| e * p - sum);
        each.push(sum * (1.0 / k as f64));
    }
    each[power_sums.len()]
}

/// The most that |G| can be where |p₁| is `first`. No |pⱼ| exceeds its value at the peak, so it is
/// what Newton's identities give when all their terms add.
fn ceiling(at_peak: &[Complex], first: f64) -> f64 {
    let higher = at_peak[1..].iter().zip([-1.0, 1.0].into_iter().cycle());
    let sums = [Complex::from(first)].into_iter().chain(higher.map(|(&sum, sign)| sum * sign));
    elementary(&Vec::from_iter(sums)).re
}
