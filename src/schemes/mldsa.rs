//! The constants of ML-DSA's rejection loop, from FIPS 204.

/// Coefficients in a polynomial.
const DEGREE: i32 = 256;

/// One parameter set of FIPS 204.
#[derive(Debug)]
pub(crate) struct ParameterSet {
    pub level: u8,
    /// NIST's security category, which some files give as the security level.
    pub(super) category: u8,
    /// Expected iterations as printed in FIPS 204 (2024).
    pub expected_iterations: f64,
    /// The same under NIST's potential corrections of July 2026, as Chhetri and Pillai report them.
    pub corrected_iterations: f64,
    k: i32,
    l: i32,
    beta: f64,
    gamma1: f64,
    gamma2: f64,
    /// The share of attempts that pass both norm checks and then fail on the hint count. It was
    /// measured, not derived, and it varies with the key.
    pub hint_rate: f64,
}

pub(super) const PARAMETER_SETS: [ParameterSet; 3] = [
    ParameterSet {
        level: 44,
        category: 2,
        expected_iterations: 4.25,
        corrected_iterations: 4.36,
        k: 4,
        l: 4,
        beta: 78.0,
        gamma1: 131_072.0,
        gamma2: 95_232.0,
        hint_rate: 0.0167,
    },
    ParameterSet {
        level: 65,
        category: 3,
        expected_iterations: 5.1,
        corrected_iterations: 5.14,
        k: 6,
        l: 5,
        beta: 196.0,
        gamma1: 524_288.0,
        gamma2: 261_888.0,
        hint_rate: 0.0045,
    },
    ParameterSet {
        level: 87,
        category: 5,
        expected_iterations: 3.85,
        corrected_iterations: 3.91,
        k: 8,
        l: 7,
        beta: 120.0,
        gamma1: 524_288.0,
        gamma2: 261_888.0,
        hint_rate: 0.0081,
    },
];

impl ParameterSet {
    /// The probabilities that an attempt is rejected at the z, the w0 and the hint check, if they
    /// are made in that order. Their sum does not depend on the order.
    pub fn exit_probabilities(&self, hint_rate: f64) -> [f64; 3] {
        let passes = |bound: f64, polynomials: i32| {
            (1.0 - (self.beta + 0.5) / bound).powi(DEGREE * polynomials)
        };
        let (z, w0) = (passes(self.gamma1, self.l), passes(self.gamma2, self.k));
        [1.0 - z, z * (1.0 - w0), z * w0 * hint_rate]
    }

    /// E\[k\] = 1 / (1 − the sum of those probabilities), at the measured hint rate.
    pub fn mean_iterations(&self) -> f64 {
        1.0 / (1.0 - self.exit_probabilities(self.hint_rate).iter().sum::<f64>())
    }

    /// The assumed standard deviation of ln(E\[k\] − 1) from key to key. A large sample can detect
    /// that variation, which does not contradict the standard.
    pub fn between_key_sd(&self) -> f64 {
        self.hint_rate / 2.0
    }
}

#[test]
fn the_exit_probabilities_give_the_corrected_iterations() {
    for set in &PARAMETER_SETS {
        crate::testing::assert_near(set.mean_iterations(), set.corrected_iterations, 0.02);
    }
}
