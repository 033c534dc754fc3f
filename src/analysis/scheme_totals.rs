//! The time, energy and memory of one complete use of each scheme, such as keygen + sign + verify.
//! A scheme's kind is inferred from its operations, not from its name.

use super::summary::{SeriesSummary, Summary};
use crate::model::{Capture, Series, Unit};
use crate::schemes::{Kind, identity};

pub(crate) const KIB: f64 = 1024.0;

pub(crate) struct TotalledOperation {
    pub name: String,
    pub summary: SeriesSummary,
    pub stack_kib: Option<f64>,
    /// The published cycle count that the study quotes for its reference chip.
    pub reference_cycles: Option<f64>,
}

pub(crate) struct SchemeTotals {
    pub name: String,
    /// Microseconds or cycles.
    pub unit: Unit,
    pub is_classical: bool,
    /// Whether its code failed a self-check. It then gets no speed-up.
    is_wrong: bool,
    pub operations: Vec<TotalledOperation>,
    /// The size of both keys, plus a signature, or plus a ciphertext and two shared secrets.
    pub buffers_kib: Option<f64>,
}

impl SchemeTotals {
    pub fn operation(&self, name: &str) -> Option<&TotalledOperation> {
        self.operations.iter().find(|operation| operation.name == name)
    }

    /// Whether it is post-quantum, and has an operation that is specific to `kind`.
    pub fn is_of_kind(&self, kind: Kind) -> bool {
        !self.is_classical
            && kind.operations()[1..].iter().any(|name| self.operation(name).is_some())
    }

    pub fn complete_use(&self) -> Option<&'static [&'static str]> {
        Kind::ALL
            .map(Kind::operations)
            .into_iter()
            .find(|names| names.iter().all(|name| self.operation(name).is_some()))
    }

    /// The sum over one complete use; `None` if any part is missing.
    pub fn total(&self, part: impl Fn(&TotalledOperation) -> Option<f64>) -> Option<f64> {
        self.complete_use()?.iter().map(|name| part(self.operation(name)?)).sum()
    }

    /// In milliseconds or kilocycles.
    pub fn total_in_thousands(&self) -> Option<f64> {
        self.total(|operation| Some(operation.summary.statistics.mean / 1000.0))
    }

    pub fn total_ms(&self) -> Option<f64> {
        self.total_in_thousands().filter(|_| self.unit == Unit::Microseconds)
    }

    pub fn total_kcycles(&self) -> Option<f64> {
        self.total(|operation| Some(operation.summary.mean_cycles? / 1000.0))
    }

    pub fn reference_kcycles(&self) -> Option<f64> {
        self.total(|operation| Some(operation.reference_cycles? / 1000.0))
    }

    pub fn slowdown(&self) -> Option<f64> {
        Some(self.total_kcycles()? / self.reference_kcycles()?).filter(|_| !self.is_wrong)
    }

    pub fn total_mj(&self) -> Option<f64> {
        self.total(|operation| Some(operation.summary.energy_uj? / 1000.0))
    }

    /// How many times faster than `baseline` one use is.
    pub fn speedup_over(&self, baseline: &Self) -> Option<f64> {
        Some(baseline.total_in_thousands()? / self.total_in_thousands()?)
            .filter(|ratio| ratio.is_normal() && self.unit == baseline.unit)
            .filter(|_| !self.is_wrong && !baseline.is_wrong)
    }

    pub fn energy_saving_pct(&self, baseline: &Self) -> Option<f64> {
        Some(100.0 * (1.0 - self.total_mj()? / baseline.total_mj()?))
            .filter(|saving| saving.is_finite() && !self.is_wrong && !baseline.is_wrong)
    }

    pub fn peak_stack_kib(&self) -> Option<f64> {
        self.operations.iter().filter_map(|operation| operation.stack_kib).reduce(f64::max)
    }

    /// The peak stack plus the buffers. `None` unless every operation's stack is known, since a
    /// missing one could be the peak. Also `None` for classical schemes, whose big integers are on
    /// the heap, which no capture shows.
    pub fn ram_kib(&self) -> Option<f64> {
        self.total(|operation| operation.stack_kib).filter(|_| !self.is_classical)?;
        Some(self.peak_stack_kib()? + self.buffers_kib?)
    }
}

pub(crate) fn group(
    capture: &Capture,
    summary: &Summary,
    is_classical: impl Fn(&Series) -> bool,
    reference_cycles: impl Fn(&Series) -> Option<f64>,
) -> Vec<SchemeTotals> {
    let mut schemes: Vec<SchemeTotals> = Vec::new();
    for (series, summary) in capture.series.iter().zip(&summary.series) {
        let (own_scheme, operation) = (series.labels.scheme(), series.labels.operation());
        if series.unit == Unit::Unknown || operation.is_empty() {
            continue;
        }
        let name = series.qualified(own_scheme);
        let name = if name.is_empty() { "unnamed scheme".into() } else { name };
        let is_own = |scheme: &SchemeTotals| scheme.name == name && scheme.unit == series.unit;
        let position = schemes.iter().position(is_own).unwrap_or_else(|| {
            let sizes = capture
                .metadata_of(series)
                .find_map(|metadata| metadata.size_bytes.get(own_scheme));
            let buffers = sizes.and_then(|sizes| {
                let output = sizes
                    .get("sig")
                    .map(|&sig| sig as f64)
                    .or_else(|| Some(*sizes.get("ct")? as f64 + 2.0 * *sizes.get("ss")? as f64));
                Some((*sizes.get("pk")? as f64 + *sizes.get("sk")? as f64 + output?) / KIB)
            });
            schemes.push(SchemeTotals {
                is_classical: is_classical(series),
                is_wrong: false,
                name,
                unit: series.unit,
                operations: Vec::new(),
                buffers_kib: buffers,
            });
            schemes.len() - 1
        });
        let spelling = identity(&series.labelled_subject());
        let scheme = &mut schemes[position];
        scheme.is_wrong |= capture.failed_self_check(series);
        // Only a plain synonym is renamed: `sign_batch` must not pass for `sign`.
        let usual = Kind::ALL.map(Kind::operations).concat().into_iter().find(|usual| {
            identity(&format!("{own_scheme} {usual}")) == spelling
                && scheme.operation(usual).is_none()
        });
        scheme.operations.push(TotalledOperation {
            name: usual.unwrap_or(operation).into(),
            summary: summary.clone(),
            stack_kib: capture.stack_bytes(series).map(|bytes| bytes as f64 / KIB),
            reference_cycles: reference_cycles(series),
        });
    }
    // Key encapsulation, then signatures, then the classical schemes, whatever order the files had.
    schemes.sort_by_key(|scheme| (scheme.is_classical, !scheme.is_of_kind(Kind::Kem)));
    schemes
}
