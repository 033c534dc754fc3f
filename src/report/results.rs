//! What `results.json` holds.

use std::collections::BTreeMap;

use serde::Serialize;

use super::claims::Verification;
use super::evidence::Evidence;
use super::projections::Projections;
use super::values::Values;
use crate::model::{Source, Warning};

#[derive(Serialize)]
pub(crate) struct Results {
    pub(super) title: String,
    pub(super) credit: Option<String>,
    pub findings: Vec<String>,
    pub(super) provenance: Provenance,
    pub warnings: Vec<Warning>,
    pub skipped: Vec<Skipped>,
    pub claims: Verification,
    pub(super) values: Values,
    #[serde(flatten)]
    pub(super) evidence: Evidence,
    #[serde(flatten)]
    pub(super) projections: Projections,
    pub(super) tables: BTreeMap<String, serde_json::Value>,
    pub(super) files: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Provenance {
    pub(super) program: &'static str,
    pub(super) version: &'static str,
    pub(super) seed: u64,
    pub(super) inputs: Vec<Source>,
}

#[derive(Serialize)]
pub(crate) struct Skipped {
    pub name: String,
    pub reason: String,
}
