//! A file that was read, and what it says about its run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::record::Record;

/// One file that was read.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Source {
    /// The path as the user gave it, or `standard input`.
    pub file: String,
    /// In hexadecimal; computed only on request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    #[serde(flatten)]
    pub metadata: Metadata,
    #[serde(skip)]
    pub record: Record,
}

/// Where samples came from, when it was not hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// Real code, run in an emulator.
    Emulated,
    /// Drawn from a model.
    Simulated,
    /// Run in an emulator whose log says that its times are only approximate. JSON calls it
    /// `emulated`, and has a warning beside it.
    #[serde(rename(serialize = "emulated"))]
    Approximate,
}

impl Origin {
    pub(crate) const ALL: [Self; 3] = [Self::Emulated, Self::Simulated, Self::Approximate];

    pub(crate) fn parse(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|one| text.eq_ignore_ascii_case(one.label()))
    }

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Emulated => "emulated",
            Self::Simulated => "simulated",
            Self::Approximate => "approximate emulated",
        }
    }
}

/// What a log's `#` lines, or a `_meta.json` beside it, say about a run.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Metadata {
    pub origin: Option<Origin>,
    /// How far the emulator is from a real board, in percent.
    pub model_error_pct: Option<f64>,
    /// The clock that the firmware read back.
    pub clock_mhz: Option<f64>,
    /// A clock that a banner states but the firmware did not measure. It is never used to convert
    /// cycles.
    pub stated_clock_mhz: Option<f64>,
    pub board_ids: Vec<String>,
    pub build: Option<String>,
    /// Peak stack, by series name.
    pub stack_bytes: BTreeMap<String, u64>,
    /// By scheme (`ML-KEM-512`), then by object (`pk`, `sk`, `ct`, `ss`, `sig`).
    pub size_bytes: BTreeMap<String, BTreeMap<String, u64>>,
}
