//! What the machine does to a call: it delays it, and runs it at a speed that may vary.

pub(crate) mod delays;
pub(crate) mod flicker;
mod forward_backward;
pub(crate) mod log_grid;
pub(crate) mod observed;
pub(crate) mod speed;
pub(crate) mod time_slices;
