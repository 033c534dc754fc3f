//! Two builds' profiles of one operation, function by function.

use std::collections::BTreeMap;

use serde::Serialize;

use super::series::{FunctionProfile, SeriesProfile};

/// The other build's figures for a series.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct ProfileChanges {
    pub cycles: f64,
    pub hashing_pct: f64,
    pub stack_bytes: u32,
    /// This build's cycles over the other's.
    pub ratio: f64,
    /// Whether both made the same keys, ciphertexts and signatures.
    pub same_outputs: bool,
    /// Those whose own cycles changed most come first.
    pub functions: Vec<FunctionChange>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct FunctionChange {
    /// Without either build's prefix.
    pub name: String,
    /// In its own cycles: this build's less the other's.
    pub diff: f64,
    pub base: Option<FunctionProfile>,
    pub new: Option<FunctionProfile>,
}

pub(super) fn between(
    base: &SeriesProfile,
    new: &SeriesProfile,
    same_outputs: bool,
) -> ProfileChanges {
    let mut pairs = BTreeMap::<_, [Option<FunctionProfile>; 2]>::new();
    for (side, series) in [base, new].into_iter().enumerate() {
        for function in &series.functions {
            pairs.entry(series.short(&function.name)).or_default()[side] = Some(function.clone());
        }
    }
    let own = |function: &Option<FunctionProfile>| function.as_ref().map_or(0.0, |it| it.own);
    let mut functions = Vec::from_iter(pairs.into_iter().map(|(name, [base, new])| {
        FunctionChange { name: name.into(), diff: own(&new) - own(&base), base, new }
    }));
    functions.sort_by(|a, b| b.diff.abs().total_cmp(&a.diff.abs()));
    let &SeriesProfile { cycles, hashing_pct, stack_bytes, .. } = base;
    let ratio = new.cycles / cycles;
    ProfileChanges { cycles, hashing_pct, stack_bytes, ratio, same_outputs, functions }
}
