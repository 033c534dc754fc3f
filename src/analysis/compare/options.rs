use serde::Serialize;
use wildmatch::WildMatch;

use crate::model::{InvalidInput, validate};
use crate::stats::rng::DEFAULT_SEED;

/// What fails a comparison's gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FailOn {
    /// A mean that is different, and slower.
    Slower,
    /// A mean that is different, either way.
    Different,
    /// A mean that is different or inconclusive.
    NotEquivalent,
    /// A slower mean or quantile, more stack, a series gone, or a new run that failed its
    /// self-check or did not finish.
    Regression,
}

/// What counts as a difference. Start from [`Default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompareOptions {
    /// The largest difference that does not matter, in percent of the base.
    pub margin: f64,
    /// Other margins, for the series whose names match a glob in any letter case. The last
    /// that matches counts.
    pub margins: Vec<(String, f64)>,
    /// The level of each one-sided test of equivalence, and of all tests of a difference together.
    /// It is below 0.5.
    pub alpha: f64,
    /// The quantiles to compare, each between 0 and 1.
    pub quantiles: Vec<f64>,
    /// Whether both sides ran the same inputs in the same order.
    pub paired: bool,
    /// Gives the textbook figures, whatever the order or the replicates show.
    pub independent: bool,
    /// With `None` the gate never fails.
    pub fail_on: Option<FailOn>,
    /// The seed of all resampling.
    pub seed: u64,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self {
            margin: 1.0,
            margins: Vec::new(),
            alpha: 0.05,
            quantiles: vec![0.99],
            paired: false,
            independent: false,
            fail_on: None,
            seed: DEFAULT_SEED,
        }
    }
}

impl CompareOptions {
    pub(super) fn validate(&self) -> Result<(), InvalidInput> {
        for margin in self.margins.iter().map(|own| own.1).chain([self.margin]) {
            validate::between("the margin", margin, 0.0, f64::INFINITY)?;
        }
        validate::between("alpha", self.alpha, 0.0, 0.5)?;
        validate::levels(1.0 - self.alpha, &self.quantiles)
    }

    pub(super) fn margin_of(&self, name: &str) -> f64 {
        self.margins.iter().rfind(|own| matches(&own.0, name)).map_or(self.margin, |own| own.1)
    }

    /// The globs that match none of `names`.
    pub(super) fn unused_globs(&self, names: &[String]) -> impl Iterator<Item = &str> {
        let globs = self.margins.iter().map(|own| own.0.as_str());
        globs.filter(move |glob| !names.iter().any(|name| matches(glob, name)))
    }
}

fn matches(glob: &str, name: &str) -> bool {
    WildMatch::new_case_insensitive(glob).matches(name)
}
