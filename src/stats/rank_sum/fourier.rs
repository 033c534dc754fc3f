//! Points evenly spaced on the unit circle, and Fourier transforms over them.

use std::f64::consts::TAU;
use std::sync::OnceLock;

use rustfft::algorithm::Radix4;
use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftDirection};

/// The powers of ω = exp(2πi / n), for a power of two n.
pub(super) struct Roots {
    powers: Vec<Complex64>,
    fft: Radix4<f64>,
}

impl Roots {
    /// They take longer to make than to use, and most series of a comparison need the same n.
    pub fn of_unity(n: usize) -> &'static Self {
        const SIZES: usize = usize::BITS as usize;
        static MADE: [OnceLock<Roots>; SIZES] = [const { OnceLock::new() }; SIZES];
        MADE[n.ilog2() as usize].get_or_init(|| Self {
            powers: (0..n).map(|power| Complex64::cis(TAU * power as f64 / n as f64)).collect(),
            fft: Radix4::new(n, FftDirection::Inverse),
        })
    }

    pub fn power(&self, power: usize) -> Complex64 {
        self.powers[power & (self.powers.len() - 1)]
    }

    /// Σₐ values(a) · ω^(a·t), for each t below n.
    pub fn transform(&self, mut values: Vec<Complex64>) -> Vec<Complex64> {
        self.fft.process(&mut values);
        values
    }
}
