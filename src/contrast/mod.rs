//! The one comparison engine, behind `compare`, `table`, `history` and the report.
//!
//! | step | file |
//! |---|---|
//! | the margin, α and the run noise | `decision` |
//! | a series, with the errors that its samples do not show | `side`, by `conditions` |
//! | its mean, or its expected signing time | `estimate` |
//! | one side over another, with all four errors of the `budget` | `means` of the `samples` or the `rounds`; `quantiles` |
//! | the verdicts on a family of such ratios, by Holm's method | `effect` |
//! | pass, fail, or cannot judge | `gate` |

mod budget;
mod conditions;
mod decision;
mod effect;
mod estimate;
mod gate;
mod means;
mod quantiles;
mod rounds;
mod samples;
mod side;

pub(crate) use decision::Decision;
pub(crate) use effect::{Doubt, Effect, holm_adjust};
pub(crate) use estimate::{MeanEstimate, estimates};
pub(crate) use gate::Findings;
pub use gate::{FailOn, Gate, GateOutcome};
pub(crate) use means::MeanTest;
pub use means::RawRatio;
pub(crate) use quantiles::{QuantileTest, quantile_estimate};
pub(crate) use side::{Side, bystanders, shared_model_error_pct, sides};
