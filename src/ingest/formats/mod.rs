//! Every format but the generic table, one file each.

pub(super) mod action;
mod arrays;
pub(super) mod criterion;
mod decimals;
pub(crate) mod exported;
mod fields;
pub(super) mod frame;
pub(super) mod go;
pub(super) mod google;
pub(super) mod google_console;
mod hyperfine;
mod jmh;
pub(super) mod json;
pub(super) mod labelled;
mod objects;
mod pairs;
pub(crate) mod parquet;
pub(super) mod pattern;
mod pyperf;
mod pytest;
pub(super) mod record_lines;
mod records;
pub(super) mod rtlf;
mod sheet;
pub(super) mod xlsx;
