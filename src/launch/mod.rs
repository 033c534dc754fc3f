//! Launches programs in random turns, and gathers the samples that they print.

mod process;
mod program;
mod turns;

pub(crate) use program::{LaunchError, Program};
pub(crate) use turns::{Launched, Observer, Plan, Stop, in_turns};
