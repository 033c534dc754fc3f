//! Calls that took longer than the fitted loop and its machine can account for.
//!
//! A very long call may happen to lie on a site, and be counted as a run of rejections that the loop
//! would hardly ever make. A deadline that the sample already breaks is too low, so such calls are
//! taken as delayed.

use std::iter::successors;

use super::basis::TailModels;
use crate::recovery::tail::Latency;
use crate::stats::dist;

/// The p-value below which the number of calls over a time contradicts the prediction.
const CONTRADICTION: f64 = 0.001;
/// The factor on a predicted rate that allows for the model's own error, which a huge sample shows.
const MODEL_ERROR: f64 = 1.5;

impl TailModels {
    /// Adds the longest of the `sorted` times to the machine's delays, as far as the binomial test
    /// finds too many of them. Returns a caution if there are any.
    pub fn allow_for_overruns(&mut self, sorted: &[f64]) -> Option<String> {
        let (n, model) = (sorted.len(), &self.models[1]);
        let latency = Latency::new(model, CONTRADICTION / n as f64).on(self.machine.law(0.0));
        let are_too_many = |&longest: &usize| {
            let rate = (MODEL_ERROR * latency.survival(sorted[n - longest])).clamp(0.0, 1.0);
            dist::binomial_at_least(longest as u64, n as u64, rate) < CONTRADICTION
        };
        let counts = successors(Some(1), |count: &usize| Some(count + count.div_ceil(4)));
        let over = counts.take_while(|&count| count <= n / 10).filter(are_too_many).last()?;
        self.machine.add_delays(sorted[n - over..].iter().map(|time| time - model.base));
        Some(format!(
            "{over} of the {n} calls took longer than the loop can account for. The deadlines take \
             them as delayed"
        ))
    }
}
