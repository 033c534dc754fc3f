//! The flags for gates and quantiles that `compare` and `run` share.

use super::values;
use crate::analysis::compare::{CompareOptions, FailOn};

#[derive(clap::Args)]
pub(super) struct GateArgs {
    /// The quantiles to compare and show [default: 0.99, shown where it differs]
    #[arg(long, value_name = "Q,...", value_delimiter = ',', value_parser = values::probability)]
    pub quantiles: Option<Vec<f64>>,
    /// Exit with status 1 if any series is like this, and with 3 if that cannot be judged
    #[arg(long, value_name = "WHEN")]
    fail_on: Option<When>,
    /// Let the gate judge what is left of damaged input
    #[arg(long)]
    allow_damage: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum When {
    /// Its mean is slower
    Slower,
    /// Its mean is slower or faster
    Different,
    /// Its mean is slower, faster or inconclusive
    NotEquivalent,
    /// Its mean or a quantile is slower, it uses more stack or code or is gone, or the new run failed its
    /// self-check or did not finish
    Regression,
}

impl GateArgs {
    /// `shared`, with these flags set in it.
    pub fn options(&self, shared: CompareOptions) -> CompareOptions {
        CompareOptions {
            quantiles: self.quantiles.clone().unwrap_or(shared.quantiles.clone()),
            allow_damage: self.allow_damage,
            fail_on: self.fail_on.map(|when| match when {
                When::Slower => FailOn::Slower,
                When::Different => FailOn::Different,
                When::NotEquivalent => FailOn::NotEquivalent,
                When::Regression => FailOn::Regression,
            }),
            ..shared
        }
    }
}
