//! Each command's result, from a [`Capture`](crate::model::Capture).
//!
//! A result serialises as that command's JSON, less `schema`. Where the data cannot support an
//! answer, it holds the reason, and its `warnings` say what to know before relying on it.

pub mod check;
pub mod compare;
pub mod deadline;
mod heading;
pub mod history;
pub mod leak;
pub(crate) mod loops;
pub(crate) mod noise;
pub(crate) mod precision;
mod projection;
pub(crate) mod provenance;
pub mod recover;
pub(crate) mod scheme_totals;
pub mod summary;
pub mod table;
pub(crate) mod trace;

pub use heading::Heading;

pub use crate::contrast::{Gate, GateOutcome, RawRatio};
pub use crate::signing::{CommonRate, CountSource, SigningCost};
