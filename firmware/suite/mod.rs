//! What is called, with which inputs, how its results are checked, and what the log says.
//!
//! Both `pqstat emulate` and the flashable image compile this module, so one seed gives both the
//! same calls and the same lines. It uses only `core`.

pub mod log;
pub mod round;
pub mod schedule;
pub mod scheme;
pub mod stream;
