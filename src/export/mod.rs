//! Captures and results as tables for other programs: polars frames, Parquet and CSV.

mod launches;
mod parquet;
mod samples;
mod summary;

pub(crate) use launches::LaunchLog;
pub(crate) use parquet::write_parquet;
pub(crate) use samples::write_csv;
