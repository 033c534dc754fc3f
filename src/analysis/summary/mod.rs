//! The statistics of each series of a capture, with their warnings.

mod caveats;
mod statistics;

use serde::Serialize;

pub(crate) use self::statistics::describe;
pub use self::statistics::{IntervalMethod, Quantile, Statistics, SummaryOptions, statistics};
use super::{check, provenance};
use crate::model::InvalidInput;
use crate::model::{Capture, Labels, Origin, Series, Source, Unit, Warning, WarningKind};
use crate::parallel;

/// The summary of one series.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeriesSummary {
    /// The series' name.
    pub name: String,
    /// Its labels.
    pub labels: Labels,
    /// The number of replicates that its samples come from.
    pub replicates: usize,
    /// The unit of its statistics.
    pub unit: Unit,
    /// `Some` where the samples were not measured on hardware.
    pub origin: Option<Origin>,
    /// Its statistics.
    #[serde(flatten)]
    pub statistics: Statistics,
    /// The mean in cycles: of the log's own counter, or else of the times at the clock.
    pub mean_cycles: Option<f64>,
    /// The mean time multiplied by the given power, in microjoules: an estimate, not a measurement.
    pub energy_uj: Option<f64>,
}

/// The summary of a capture.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// In input order.
    pub series: Vec<SeriesSummary>,
    /// From reading the capture and from summarising it.
    pub warnings: Vec<Warning>,
    pub(crate) confidence: f64,
    pub(crate) resamples: usize,
    pub(crate) power_mw: Option<f64>,
    pub(crate) sources: Vec<Source>,
}

/// Summarises every series of a capture.
pub fn summarize(capture: &Capture, options: &SummaryOptions) -> Result<Summary, InvalidInput> {
    options.validate()?;
    let summarize_one = |series: &Series| {
        let mut statistics = describe(&series.values, series.replicate_stretches(), options);
        if series.are_batch_means {
            (statistics.quantiles, statistics.p99) = (Vec::new(), None);
        }
        let mean = statistics.mean;
        let (time, cycles) = match series.unit {
            Unit::Microseconds => (Some(mean), series.clock_mhz.map(|mhz| mean * mhz)),
            Unit::Cycles => (series.clock_mhz.map(|mhz| mean / mhz), Some(mean)),
            Unit::Unknown => (None, None),
        };
        let logged = series.logged_cycles.as_ref().map(|cycles| {
            cycles.iter().map(|&count| count as f64).sum::<f64>() / cycles.len() as f64
        });
        SeriesSummary {
            name: series.name(),
            labels: series.labels.clone(),
            replicates: series.replicates(),
            unit: series.unit,
            origin: series.origin,
            mean_cycles: logged.or(cycles),
            energy_uj: time.zip(options.power_mw).map(|(time, power)| time * power / 1000.0),
            statistics,
        }
    };
    let (series, footnotes): (Vec<_>, _) = parallel::join(
        || parallel::map(&capture.series, summarize_one).collect(),
        || check::footnotes(capture),
    );
    let mut warnings = provenance::warnings(capture);
    warnings.extend(footnotes);
    warnings.extend(
        series.iter().flat_map(|summary| {
            caveats::of_statistics(&summary.name, &summary.statistics, options)
        }),
    );
    let untimed =
        series.iter().filter(|summary| options.power_mw.is_some() && summary.energy_uj.is_none());
    warnings.extend(untimed.map(|summary| {
        Warning::new(WarningKind::NoUnit, "energy needs times; give --unit or --clock-mhz")
            .about(&summary.name)
    }));
    Ok(Summary {
        series,
        warnings,
        confidence: options.confidence,
        resamples: options.resamples,
        power_mw: options.power_mw,
        sources: capture.sources.clone(),
    })
}
