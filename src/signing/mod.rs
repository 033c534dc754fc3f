//! The time that signing takes with its luck taken out: base + rejections · cost.
//!
//! | step | file |
//! |---|---|
//! | a series' attempts: its own counts, or else recovered | `counts` |
//! | the rate of rejection that several series share | `rate` |
//! | the shares of the exits that they have in common | `shares` |
//! | the time at those | `expected`, by `loop_time` |

mod counts;
mod expected;
mod loop_time;
mod rate;
mod shares;
#[cfg(test)]
mod tests;

pub use counts::CountSource;
pub(crate) use counts::{Attempts, LoopFit, attempts_of, is_spread_out, require_loop};
pub use expected::SigningCost;
pub(crate) use expected::{ExpectedTime, SigningTime, expected_times};
pub use rate::CommonRate;
pub(crate) use rate::Rate;
