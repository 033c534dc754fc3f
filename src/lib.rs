//! Statistics of timing captures from post-quantum cryptography on microcontrollers.
//!
//! - A [`Capture`] holds labelled [`Series`]. It comes from files by [`ingest::read`], from a
//!   polars frame by [`ingest::from_dataframe`], or from slices by [`Capture::new`].
//! - [`summarize`], [`compare`], [`table()`], [`history`], [`recover`], [`deadline`], [`leak()`] and
//!   [`check`] give what the commands of those names do.
//! - [`Capture::to_dataframe`] and [`Summary::to_dataframe`] give frames back.
//! - [`statistics`] and [`recovery::exits::recover`] work on a bare slice of times.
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
mod parallel;

pub mod cortex;

mod schemes;

pub mod model;

pub mod stats;

pub mod recovery;

mod signing;

mod contrast;

pub mod ingest;

mod serial;

mod bench;

pub mod analysis;

mod launch;

mod render;

mod export;

mod plot;

mod report;

#[doc(hidden)]
pub mod cli;

#[cfg(test)]
mod testing;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

pub use analysis::check::{CheckOptions, CheckResult, check};
pub use analysis::compare::{CompareOptions, Comparison, FailOn, Verdict, compare};
pub use analysis::deadline::{DeadlineOptions, DeadlineResult, deadline};
pub use analysis::history::{History, HistoryOptions, history};
pub use analysis::leak::{LeakOptions, LeakResult, LeakVerdict, leak};
pub use analysis::recover::{RecoverOptions, Recovery, recover};
pub use analysis::summary::{
    IntervalMethod, Quantile, SeriesSummary, Statistics, Summary, SummaryOptions, statistics,
    summarize,
};
pub use analysis::table::{Statistic, TableOptions, TableResult, table};
pub use contrast::{Gate, GateOutcome};
pub use model::validate::InvalidInput;
pub use model::{Capture, Series, Unit};
/// The version of polars whose frames this library takes and gives.
pub use polars;
