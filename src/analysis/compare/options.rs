//! The options of `compare`.

use crate::contrast::{Decision, FailOn};
use crate::stats::rng::DEFAULT_SEED;

/// What counts as a difference. Start from [`Default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompareOptions {
    /// The largest difference that does not matter, in percent of the base.
    pub margin: f64,
    /// Margins for particular series, each with a case-insensitive glob of their names. The last
    /// match wins.
    pub margins: Vec<(String, f64)>,
    /// The α of each one-sided test of equivalence, and the family-wise α of the tests of a
    /// difference.
    pub alpha: f64,
    /// The run-to-run standard deviation in percent, for a side with no replicates. `None`
    /// estimates it from the capture. Zero says that runs repeat exactly.
    pub run_noise: Option<f64>,
    /// The quantiles to compare, each between 0 and 1.
    pub quantiles: Vec<f64>,
    /// Both sides ran the same inputs in the same order.
    pub paired: bool,
    /// Gives the textbook figures: plain means with only their sampling error, assuming independent
    /// samples.
    pub independent: bool,
    /// With `None` there is no gate.
    pub fail_on: Option<FailOn>,
    /// Lets the gate judge what is left of damaged input.
    pub allow_damage: bool,
    /// The seed of the fits to signing times.
    pub seed: u64,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self {
            margin: 1.0,
            margins: Vec::new(),
            alpha: 0.05,
            run_noise: None,
            quantiles: vec![0.99],
            paired: false,
            independent: false,
            fail_on: None,
            allow_damage: false,
            seed: DEFAULT_SEED,
        }
    }
}

impl CompareOptions {
    pub(super) fn decision(&self) -> Decision<'_> {
        let &Self { margin, ref margins, alpha, run_noise, independent, paired, seed, .. } = self;
        Decision { margin, margins, alpha, run_noise, independent, paired, seed }
    }
}
