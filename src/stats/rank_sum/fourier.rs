//! Complex numbers, and the fast Fourier transform.

use std::f64::consts::TAU;
use std::ops::{Add, Div, Mul, Sub};

#[derive(Clone, Copy)]
pub(super) struct Complex {
    pub re: f64,
    im: f64,
}

impl Complex {
    pub fn real(re: f64) -> Self {
        Self { re, im: 0.0 }
    }

    /// The square of its length.
    pub fn squared(self) -> f64 {
        self.re * self.re + self.im * self.im
    }
}

impl Add for Complex {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl Sub for Complex {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl Mul for Complex {
    type Output = Self;
    fn mul(self, Self { re, im }: Self) -> Self {
        Self { re: self.re * re - self.im * im, im: self.re * im + self.im * re }
    }
}

impl Mul<f64> for Complex {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }
}

impl Div for Complex {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        self * Self { im: -other.im, ..other } * other.squared().recip()
    }
}

/// The powers of ω = exp(2πi / n), for a power of two n.
pub(super) struct Roots(Vec<Complex>);

impl Roots {
    pub fn new(n: usize) -> Self {
        let root = |power: usize| {
            let (im, re) = (TAU * power as f64 / n as f64).sin_cos();
            Complex { re, im }
        };
        // A product is quicker than a sine.
        let fine = Vec::from_iter((0..1 << (n.ilog2() / 2)).map(root));
        let coarse = (0..n).step_by(fine.len()).map(root);
        let mut all = Vec::with_capacity(n);
        coarse.for_each(|coarse| all.extend(fine.iter().map(|&fine| coarse * fine)));
        Self(all)
    }

    pub fn power(&self, power: usize) -> Complex {
        self.0[power & (self.0.len() - 1)]
    }

    /// Gives Σₐ values(a) · ω^(a·t) for any t, by Gentleman and Sande's FFT of the n `values`.
    pub fn transform(&self, mut values: Vec<Complex>) -> impl Fn(usize) -> Complex + use<> {
        let levels = values.len().ilog2();
        for level in 0..levels {
            let half = values.len() >> (level + 1);
            for block in values.chunks_exact_mut(2 * half) {
                let (low, high) = block.split_at_mut(half);
                for (at, (a, b)) in low.iter_mut().zip(high).enumerate() {
                    (*a, *b) = (*a + *b, (*a - *b) * self.0[at << level]);
                }
            }
        }
        move |t| values[t.reverse_bits() >> (usize::BITS - levels)]
    }
}
