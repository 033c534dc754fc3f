use crate::model::{InvalidInput, validate};
use crate::schemes;
use crate::stats::{DEFAULT_CONFIDENCE, rng};

/// The smallest miss rate that the predicted tail is computed and tested for.
pub(crate) const RAREST_MISS: f64 = 1e-40;

/// What to predict. Start from [`Default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeadlineOptions {
    /// Takes every series. Otherwise a capture with signing gives only that.
    pub every_series: bool,
    /// Each between 0 and 1.
    pub quantiles: Vec<f64>,
    /// The shares of calls that may overrun.
    pub misses: Vec<f64>,
    /// The ML-DSA level, for series whose names do not give it.
    pub level: Option<u8>,
    /// The confidence of every interval.
    pub confidence: f64,
    /// Affects the widths of intervals, slightly.
    pub seed: u64,
    /// How many calls a fleet makes in all. Each deadline then has its risk over them.
    pub calls: Option<f64>,
    /// Adds a deadline for which this is the probability of any overrun in those `calls`.
    pub risk: Option<f64>,
    /// The timeout that the capture was made under, in the unit of its series.
    pub cutoff: Option<f64>,
    /// Takes a series' own counts of attempts whatever its name, and makes no use of a recovery.
    pub use_counts: bool,
}

impl DeadlineOptions {
    /// `misses`, and the rate at which 1 − (1 − miss)^calls is the risk.
    pub(super) fn all_misses(&self) -> Vec<f64> {
        let of_fleet =
            self.calls.zip(self.risk).map(|(calls, risk)| -((-risk).ln_1p() / calls).exp_m1());
        self.misses.iter().copied().chain(of_fleet).collect()
    }

    pub(super) fn validate(&self) -> Result<(), InvalidInput> {
        validate::levels(self.confidence, &self.quantiles)?;
        let ranges = [
            ("the number of calls", self.calls, 1.0_f64.next_down(), f64::INFINITY),
            ("the risk", self.risk, 0.0, 1.0),
            ("the cutoff", self.cutoff, 0.0, f64::INFINITY),
        ];
        for (name, value, low, high) in ranges {
            value.map(|value| validate::between(name, value, low, high)).transpose()?;
        }
        if self.risk.is_some() && self.calls.is_none() {
            return Err(InvalidInput("a risk needs the number of calls that it applies to".into()));
        }
        if let Some(miss) =
            self.all_misses().into_iter().find(|miss| !(RAREST_MISS..1.0).contains(miss))
        {
            return Err(InvalidInput(format!(
                "a miss rate must be from {RAREST_MISS:e} to below 1, and is {miss:e}"
            )));
        }
        match self.level.filter(|&level| schemes::parameter_set(level).is_none()) {
            Some(level) => Err(InvalidInput(format!("{level} is no level of ML-DSA"))),
            None => Ok(()),
        }
    }
}

impl Default for DeadlineOptions {
    fn default() -> Self {
        Self {
            every_series: false,
            quantiles: vec![0.99, 0.999],
            misses: vec![1e-3, 1e-6, 1e-9],
            level: None,
            confidence: DEFAULT_CONFIDENCE,
            seed: rng::DEFAULT_SEED,
            calls: None,
            risk: None,
            cutoff: None,
            use_counts: false,
        }
    }
}
