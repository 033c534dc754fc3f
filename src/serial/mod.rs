//! From a serial port to a raw log on disk.

mod log_file;
mod pace;
mod port;
mod record;
mod tally;

pub(crate) use log_file::LogFile;
pub(crate) use pace::time_left;
pub(crate) use port::{close, find_pico, open};
pub(crate) use record::{Ending, record};
pub(crate) use tally::Tally;
