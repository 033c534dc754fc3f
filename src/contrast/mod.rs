//! The comparison engine that `compare`, `table`, `history` and the report all use.
//!
//! | step | file |
//! |---|---|
//! | the settings: margin, α and run noise | `decision` |
//! | a series, with the errors that its samples cannot show | `side`, `conditions` |
//! | its mean, or its expected signing time | `estimate` |
//! | the ratio of two means | `means`, from `samples` or `rounds` |
//! | the ratio of two quantiles | `quantiles` |
//! | the total error of a ratio | `budget` |
//! | the verdicts, after Holm's correction | `effect` |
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
pub(crate) use effect::{Effect, InconclusiveReason, holm_adjust};
pub(crate) use estimate::{MeanEstimate, estimates};
pub(crate) use gate::GateFindings;
pub use gate::{FailOn, Gate, GateOutcome};
pub(crate) use means::MeanTest;
pub use means::RawRatio;
pub(crate) use quantiles::{QuantileTest, quantile_estimate};
pub(crate) use side::{Side, shared_model_error_pct, sides, uncompared};
