//! How a row of `recover` or `deadline` begins.

use serde::Serialize;

use crate::model::{Origin, Series, Unit, Warning, WarningKind};
use crate::recovery::Abstention;

/// Which series it is, and whether its loop was recovered.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Heading {
    pub name: String,
    pub unit: Unit,
    pub origin: Option<Origin>,
    pub n: usize,
    pub status: &'static str,
    check: Option<&'static str>,
    /// `Some` after an abstention.
    pub reason: Option<String>,
}

impl Heading {
    pub(super) fn new(series: &Series, abstention: Option<&Abstention>) -> Self {
        Self {
            name: series.name(),
            unit: series.unit,
            origin: series.origin,
            n: series.values.len(),
            status: if abstention.is_some() { "abstained" } else { "recovered" },
            check: abstention.map(|abstention| abstention.check),
            reason: abstention.map(|abstention| abstention.reason.clone()),
        }
    }

    /// A warning that this row's result may be wrong.
    pub(super) fn doubt(&self, message: String) -> Warning {
        Warning::new(WarningKind::Unreliable, message).about(&self.name)
    }
}
