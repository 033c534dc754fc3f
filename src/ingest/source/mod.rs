//! From bytes to lines and cells. Nothing here knows what they mean.

pub(super) mod cells;
pub(super) mod clean;
pub(super) mod gzip;
pub(super) mod text;
