//! Captures and results as tables for other programs: polars frames, Parquet and CSV.

mod summary;
