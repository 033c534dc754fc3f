//! The expected signing time, free of rejection noise: base + mean rejections · cost of a
//! rejection.
//!
//! | step | file |
//! |---|---|
//! | each series' attempts, counted or recovered | `counts` |
//! | the rejection rate that several series have in common | `rate` |
//! | the shares of the exits that they have in common | `shares` |
//! | the time at that rate and those shares | `expected`, using `loop_time` |

mod counts;
mod expected;
mod launches;
mod loop_time;
mod rate;
mod rejection_noise;
mod shares;
#[cfg(test)]
mod tests;

pub use counts::CountSource;
pub(crate) use counts::{Attempts, LoopFit, attempts_of, require_loop};
pub use expected::SigningCost;
pub(crate) use expected::{ExpectedTime, SigningTime, expected_times};
pub(crate) use launches::launch_times;
pub use rate::CommonRate;
pub(crate) use rate::{RATE_ALPHA, Rate};
pub(crate) use rejection_noise::{
    SAME_INPUT_CORRELATION, is_spread_out, repeated_messages_variance,
};
