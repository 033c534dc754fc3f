//! The analyses of a study's captures, and the comparisons between them. Each is computed once.

use serde::Serialize;

use super::error::ReportError;
use super::load::StudyCapture;
use super::run::{Run, Settings, analyse};
use super::study::{LeastSquares, Role, Study};
use crate::analysis::compare::{CompareOptions, Comparison, SeriesComparison, compare};
use crate::analysis::noise::{NoiseStudy, noise_study};
use crate::analysis::recover::{LeastSquaresFit, least_squares};
use crate::model::{Warning, WarningKind};
use crate::parallel;

#[derive(Serialize)]
pub(super) struct Evidence {
    pub captures: Vec<Run>,
    pub replications: Vec<RunPair>,
    pub units: Vec<RunPair>,
    pub least_squares: Option<LeastSquaresFit>,
    pub noise: Option<NoiseStudy>,
}

/// Two runs, by their place in [`Evidence::captures`].
#[derive(Serialize)]
pub(super) struct RunPair {
    pub base: usize,
    pub new: usize,
    pub comparison: Comparison,
    /// The same by expected signing times, where the study asks for the textbook figures.
    #[serde(skip)]
    by_expected_time: Option<Comparison>,
}

impl RunPair {
    /// The series that were compared by their expected signing times.
    pub fn signing(&self) -> impl Iterator<Item = &SeriesComparison> {
        let comparison = self.by_expected_time.as_ref().unwrap_or(&self.comparison);
        comparison.series.iter().filter(|row| row.raw.is_some())
    }
}

impl Evidence {
    pub fn gather(
        study: &Study,
        captures: Vec<StudyCapture>,
        settings: &Settings,
        step: &(dyn Fn(&str) + Sync),
    ) -> Result<Self, ReportError> {
        step("analysing the captures");
        let captures = parallel::map(captures, |capture| analyse(capture, study, settings))
            .collect::<Result<Vec<_>, _>>()?;
        step("comparing the captures");
        let with_role = |role| {
            captures
                .iter()
                .enumerate()
                .filter(move |(_, run)| run.roles.contains(&role))
                .map(|(index, _)| index)
        };
        let options = CompareOptions {
            margin: settings.margin_pct,
            run_noise: settings.run_noise_pct,
            seed: settings.seed,
            independent: settings.independent,
            ..CompareOptions::default()
        };
        let against = |base: Option<usize>, role| -> Result<Vec<RunPair>, ReportError> {
            let pairs = base.into_iter().flat_map(|base| {
                with_role(role).filter(move |&new| new != base).map(move |new| (base, new))
            });
            let pair = |(base, new): (usize, usize)| {
                let [base_run, new_run] = [&captures[base], &captures[new]];
                let compared = |options: &CompareOptions| {
                    compare(&base_run.capture, &new_run.capture, options).map_err(|cause| {
                        let (base, new) = (base_run.id.clone(), new_run.id.clone());
                        ReportError::Incomparable { base, new, cause }
                    })
                };
                let adjusted = CompareOptions { independent: false, ..options.clone() };
                let by_expected_time =
                    options.independent.then(|| compared(&adjusted)).transpose()?;
                Ok(RunPair { base, new, comparison: compared(&options)?, by_expected_time })
            };
            pairs.map(pair).collect()
        };
        let replications = against(with_role(Role::Main).next(), Role::Replication)?;
        let units = against(with_role(Role::Unit).next(), Role::Unit)?;

        let mut evidence = Self { captures, replications, units, least_squares: None, noise: None };
        step("fitting the longest signing series");
        if let Some((run, index)) = evidence.longest_loop() {
            let fit_by_least_squares = || {
                let LeastSquares { step, fine_step, bins } = *study.least_squares()?.get_ref();
                least_squares(run.loop_series()[index], step, fine_step, bins.map(usize::from))
            };
            let simulate_noise = || {
                let fit = run.exits.series[index].exit_fit()?.ok().filter(|_| study.noise_study)?;
                Some(noise_study(fit, settings.seed))
            };
            (evidence.least_squares, evidence.noise) =
                parallel::join(fit_by_least_squares, simulate_noise);
        }
        Ok(evidence)
    }

    pub fn main(&self) -> Result<&Run, &'static str> {
        self.captures
            .iter()
            .find(|run| run.roles.contains(&Role::Main))
            .ok_or("the study's main capture is absent")
    }

    pub fn name_of(&self, pair: &RunPair) -> String {
        format!("{} against {}", self.captures[pair.new].label, self.captures[pair.base].label)
    }

    /// The run with the longest signing series, and that series' place among the run's loops.
    pub fn longest_loop(&self) -> Option<(&Run, usize)> {
        let loops = self
            .captures
            .iter()
            .flat_map(|run| (0..run.loops.len()).map(move |index| (run, index)));
        loops.min_by_key(|(run, index)| std::cmp::Reverse(run.exits.series[*index].heading.n))
    }

    /// Each distinct warning, with the series' name tied to its capture.
    pub fn warnings(&self, study: &Study) -> Vec<Warning> {
        let (mut all, mut seen) = (Vec::new(), std::collections::HashSet::new());
        let of_runs = self.captures.iter().map(|run| {
            let lists = [
                &run.summary.warnings[..],
                &run.exits.warnings,
                if study.lattice.is_some() { &run.lattice.warnings[..] } else { &[] },
                &run.deadlines.warnings,
            ];
            (run.label.clone(), lists.into_iter().flatten().collect::<Vec<_>>())
        });
        let of_pairs = self.replications.iter().chain(&self.units).map(|pair| {
            let about_the_pair = pair.comparison.warnings.iter().filter(|warning| {
                matches!(warning.kind, WarningKind::ClockDiffers | WarningKind::BuildDiffers)
            });
            (self.name_of(pair), about_the_pair.collect())
        });
        for (label, warnings) in of_runs.chain(of_pairs) {
            for mut warning in warnings.into_iter().cloned() {
                if warning.file.is_none() && self.captures.len() > 1 {
                    warning.message = format!("{} ({label})", warning.message);
                }
                if seen.insert(warning.to_string()) {
                    all.push(warning);
                }
            }
        }
        all
    }
}
