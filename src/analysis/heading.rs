//! The fields with which each result of `recover` and `deadline` begins.

use serde::Serialize;

use crate::model::{Labels, Origin, Series, Unit, Warning, WarningKind};
use crate::recovery::Abstention;

/// Which series a result is of, and whether its loop was recovered.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Heading {
    /// The series' name.
    pub name: String,
    /// Its labels.
    pub labels: Labels,
    /// The unit of every time in the result.
    pub unit: Unit,
    /// `Some` where the samples were not measured on hardware.
    pub origin: Option<Origin>,
    /// The number of samples.
    pub n: usize,
    /// The number of replicates that they come from.
    pub replicates: usize,
    /// `recovered` or `abstained`.
    pub status: &'static str,
    /// After an abstention, the name of the check that failed.
    pub check: Option<&'static str>,
    /// After an abstention, what was found and what would help.
    pub reason: Option<String>,
}

impl Heading {
    pub(super) fn new(series: &Series, abstention: Option<&Abstention>) -> Self {
        Self {
            name: series.name(),
            labels: series.labels.clone(),
            unit: series.unit,
            origin: series.origin,
            n: series.values.len(),
            replicates: series.replicates(),
            status: if abstention.is_some() { "abstained" } else { "recovered" },
            check: abstention.map(|abstention| abstention.check),
            reason: abstention.map(|abstention| abstention.reason.clone()),
        }
    }

    /// A warning that this row's result may be wrong.
    pub(super) fn caution(&self, message: String) -> Warning {
        Warning::new(WarningKind::Unreliable, message).about(&self.name)
    }
}
