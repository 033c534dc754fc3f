//! From the sites that tracing found to a verdict on each series, and the gate.

use std::collections::BTreeSet;

use serde::Serialize;

use super::leak::LeakVerdict;
use crate::bench::trace::{Routine, SourceSite, TracedBuild};
use crate::contrast::{Gate, GateFindings};
use crate::model::{Origin, Warning, WarningKind};

/// What `pqstat trace` prints.
#[derive(Debug, Serialize)]
pub(crate) struct TraceResult {
    pub origin: Origin,
    pub builds: Vec<Build>,
    /// One for each operation of each build.
    pub series: Vec<SeriesTrace>,
    /// The entries of `public` that matched no site in any build.
    pub unused_allowances: Vec<String>,
    pub gate: Gate,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Build {
    #[serde(flatten)]
    pub target: BuildTarget,
    pub routines: Vec<Routine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct BuildTarget {
    pub board: &'static str,
    pub optimisation: &'static str,
}

impl BuildTarget {
    pub fn label(self) -> String {
        format!("{} {}", self.board, self.optimisation)
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct SeriesTrace {
    pub name: String,
    #[serde(flatten)]
    pub target: BuildTarget,
    pub keys: u32,
    pub verdict: LeakVerdict,
    /// Why there was no secret to follow, if there was none.
    pub no_secret: Option<&'static str>,
    pub sites: Vec<SourceSite>,
}

impl SeriesTrace {
    /// The sites that the manifest does not allow.
    pub fn open_sites(&self) -> impl Iterator<Item = &SourceSite> {
        self.sites.iter().filter(|site| !site.allowed)
    }
}

fn verdict(sites: &[SourceSite], has_secret: bool) -> LeakVerdict {
    match sites.iter().filter(|site| !site.allowed).map(|site| site.varies).max() {
        Some(true) => LeakVerdict::Leak,
        None if has_secret => LeakVerdict::NoneFound,
        _ => LeakVerdict::Inconclusive,
    }
}

impl TraceResult {
    /// With `is_gated`, a leak fails the gate, and it cannot judge an inconclusive series. A bundled
    /// list serves all builds and the user cannot edit it, so its unused entries give no warning.
    pub fn new(traced: Vec<TracedBuild>, is_gated: bool, is_bundled: bool) -> Self {
        let used = BTreeSet::from_iter(traced.iter().flat_map(|build| &build.used_allowances));
        let listed = BTreeSet::from_iter(traced.iter().flat_map(|build| &build.allowances));
        let unused_allowances = Vec::from_iter(listed.difference(&used).map(|&at| at.clone()));
        let unused = (unused_allowances.iter().filter(|_| !is_bundled))
            .map(|at| format!("'{at}' in `public` matches no site in what was traced"));
        let cautions = BTreeSet::from_iter(traced.iter().flat_map(|build| build.cautions.clone()));
        let warnings = cautions.into_iter().chain(unused);
        let warnings = warnings.map(|text| Warning::new(WarningKind::Unmatched, text)).collect();

        let (mut builds, mut series) = (Vec::new(), Vec::new());
        for TracedBuild { board, optimisation, routines, series: found, .. } in traced {
            let target = BuildTarget { board, optimisation };
            builds.push(Build { target, routines });
            series.extend(found.into_iter().map(|it| SeriesTrace {
                verdict: verdict(&it.sites, it.no_secret.is_none()),
                name: it.name,
                target,
                keys: it.keys,
                no_secret: it.no_secret,
                sites: it.sites,
            }));
        }
        let gate = if is_gated { gate(&series) } else { Gate::default() };
        Self { origin: Origin::Emulated, builds, series, unused_allowances, gate, warnings }
    }
}

fn gate(all: &[SeriesTrace]) -> Gate {
    let mut findings = GateFindings::default();
    for series in all {
        let name = format!("{} on {}", series.name, series.target.label());
        let varying = series.open_sites().find(|site| site.varies);
        match (varying, series.open_sites().next(), series.no_secret) {
            (Some(site), ..) => {
                findings.fail(format!("{name}: a secret {} in {}", site.kind, site.place))
            }
            (_, Some(site), _) => {
                let why = format!(
                    "{name}: a secret {} in {} was not seen to vary",
                    site.kind, site.place
                );
                findings.obstacle("a site is neither seen to vary nor allowed", why);
                findings.untested(&name);
            }
            (_, _, Some(why)) => {
                findings.obstacle("there was no secret to follow", format!("{name}: {why}"));
                findings.untested(&name);
            }
            _ => findings.judged(),
        }
    }
    findings.close("leak")
}
