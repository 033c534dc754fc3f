//! The entry of a study that names a capture, and says how to read it.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use super::positive::Positive;
use crate::ingest::InputUnit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    Main,
    Replication,
    Unit,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CaptureEntry {
    pub id: String,
    pub label: Option<String>,
    pub paths: Vec<String>,
    #[serde(default)]
    pub roles: Vec<Role>,
    /// Whether the study goes on without it.
    #[serde(default)]
    pub optional: bool,
    pub clock_mhz: Option<Positive>,
    pub time_column: Option<String>,
    #[serde(default, deserialize_with = "unit")]
    pub unit: Option<InputUnit>,
    pub skip_first: Option<usize>,
    /// Given to each of its series.
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    pub path_labels: Option<String>,
    #[serde(default)]
    pub pool: bool,
}

fn unit<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<InputUnit>, D::Error> {
    String::deserialize(deserializer)?.parse().map(Some).map_err(serde::de::Error::custom)
}
