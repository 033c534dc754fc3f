//! Where the cycles and the stack of each operation go. The model sees every instruction, so the
//! profile is exact and the code is not instrumented.

mod call_tree;
mod changes;
mod run;
mod series;

use anyhow::{Result, ensure};
use serde::Serialize;

pub(crate) use self::changes::{FunctionChange, ProfileChanges};
pub(crate) use self::run::{CodeFailure, ProfiledBuild, profile};
pub(crate) use self::series::{ADAPTER, SeriesProfile, StackName};
use crate::model::{Origin, Warning, WarningKind};

/// What `pqstat profile` prints.
#[derive(Debug, Serialize)]
pub(crate) struct ProfileResult {
    pub origin: Origin,
    pub model_error_pct: f64,
    pub board: &'static str,
    #[serde(skip)]
    pub core: &'static str,
    pub implementation: String,
    /// The implementation that it is set against.
    pub against: Option<String>,
    pub series: Vec<ProfiledSeries>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
pub(crate) struct ProfiledSeries {
    #[serde(flatten)]
    pub profile: SeriesProfile,
    pub against: Option<ProfileChanges>,
}

impl ProfileResult {
    pub fn new(new: ProfiledBuild, base: Option<ProfiledBuild>) -> Result<Self> {
        let doubt = |text: String| Warning::new(WarningKind::Unmatched, text);
        let cautions = new.cautions.iter().chain(base.iter().flat_map(|base| &base.cautions));
        let mut warnings = Vec::from_iter(cautions.cloned().map(doubt));
        let mut series = Vec::new();
        for (profile, outputs) in new.series {
            let mut theirs = base.iter().flat_map(|base| &base.series);
            let against = (theirs.find(|(other, _)| other.name == profile.name))
                .map(|(other, sum)| changes::between(other, &profile, *sum == outputs));
            let name = &profile.name;
            match (&base, &against) {
                (Some(base), None) => warnings.push(doubt(format!("{} has no {name}", base.label))),
                (_, Some(changes)) if !changes.same_outputs => warnings.push(doubt(format!(
                    "{name}: the two builds give different outputs on the same inputs, so they \
                     may not have done the same work"
                ))),
                _ => {}
            }
            series.push(ProfiledSeries { profile, against });
        }
        ensure!(
            base.is_none() || series.iter().any(|series| series.against.is_some()),
            "the two builds have no series in common: give both one `scheme` in pqstat.toml"
        );
        Ok(Self {
            origin: Origin::Emulated,
            model_error_pct: new.board.core.model_error_pct(),
            board: new.board.name,
            core: new.board.core.name(),
            implementation: new.label,
            against: base.map(|base| base.label),
            series,
            warnings,
        })
    }
}
