//! Statistics of timing captures from post-quantum cryptography on microcontrollers.
//!
//! - [`statistics`] describes a slice of times.
//! - [`ingest::read`] reads captures, and [`summarize`] describes each series in one.
//! - [`ingest::from_dataframe`] and [`Summary::to_dataframe`] take and give polars frames.
//! - [`recovery::exits::recover`] finds rejection-loop counts from times alone.
//!
//! ```
//! use pqstat::polars::df;
//! use pqstat::{SummaryOptions, ingest, summarize};
//!
//! let frame = df!(
//!     "scheme" => ["ML-KEM-512"; 4],
//!     "operation" => ["keygen", "keygen", "encaps", "encaps"],
//!     "time_ms" => [9.93, 9.95, 11.52, 11.54],
//! )?;
//! let capture = ingest::from_dataframe(&frame, &Default::default())?;
//!
//! let mut options = SummaryOptions::default();
//! options.quantiles = vec![0.5];
//! let table = summarize(&capture, &options)?.to_dataframe()?;
//!
//! assert_eq!(table.column("name")?.str()?.get(1), Some("ML-KEM-512 encaps"));
//! assert_eq!(table.column("mean")?.f64()?.get(1), Some(11_530.0));
//! assert_eq!(table.column("p50")?.f64()?.get(0), Some(9930.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Data flows down this list: a module uses only those above it.
mod schemes;

pub mod model;

pub mod stats;

pub mod recovery;

pub mod ingest;

mod serial;

mod analysis;

mod table;

mod export;

mod plot;

mod report;

#[doc(hidden)]
pub mod cli;

#[cfg(test)]
mod testing;

pub use analysis::summary::{
    IntervalMethod, Quantile, SeriesSummary, Statistics, Summary, SummaryOptions, statistics,
    summarize,
};
pub use model::validate::InvalidInput;
/// The version of polars whose frames this library takes and gives.
pub use polars;
