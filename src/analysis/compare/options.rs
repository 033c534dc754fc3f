use crate::stats::rng::DEFAULT_SEED;

/// What counts as a difference. Start from [`Default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompareOptions {
    /// The largest difference that does not matter, in percent of the base mean.
    pub margin: f64,
    /// The level of each one-sided test, below 0.5.
    pub alpha: f64,
    /// The seed of all resampling.
    pub seed: u64,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self { margin: 1.0, alpha: 0.05, seed: DEFAULT_SEED }
    }
}
