//! Captures to results that can be serialised.

mod caveats;
pub(crate) mod check;
pub(crate) mod compare;
pub(crate) mod deadline;
mod heading;
pub(crate) mod loops;
pub(crate) mod noise;
pub(crate) mod recover;
pub(crate) mod summary;
