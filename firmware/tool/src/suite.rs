//! From command-line flags to a plan.

use anyhow::{Context, Result, ensure};
use plan::{Leak, Plan, Scheme, Series, Step};
use wildmatch::WildMatch;

use crate::contents::{self, Kind};
use crate::image::Image;

#[derive(Debug, Default, clap::Args)]
pub struct Suite {
    /// Time only the series that match, such as 'ML-KEM*' or 'ML-DSA-44 sign' (repeatable)
    #[arg(long, value_name = "GLOB")]
    pub select: Vec<String>,

    /// Runs of each series, or of those that match; the last to match wins (repeatable)
    ///
    /// By default: 30, but 300 for ML-DSA signing, 3 for RSA keygen and 10 for the rest of RSA.
    /// With --leak, 500 of both classes together.
    #[arg(long, value_name = "[GLOB=]N")]
    pub count: Vec<String>,

    /// Seed of the generator [default: from the ring oscillator on a board, 1 in the emulator]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

const LEAK_RUNS: u32 = 500;

/// A series' name, its scheme's place in the image, and its step.
type Timed = (String, usize, Step);

impl Suite {
    /// For the default image.
    pub fn plan(&self) -> Result<Plan> {
        let schemes = Scheme::ALL.map(|scheme| (scheme.name(), contents::operations(scheme)));
        self.plan_among(schemes, default_count)
    }

    pub fn plan_for(&self, image: &Image) -> Result<Plan> {
        let schemes = image.schemes.iter().map(|it| (&*it.name, it.kind.operations()));
        self.plan_among(schemes, default_count)
    }

    /// Only the decapsulation of each KEM.
    pub fn leak_plan_for(&self, image: &Image, leak: Leak) -> Result<Plan> {
        ensure!(
            image.schemes.iter().any(|it| it.kind == Kind::Kem),
            "--leak times decapsulation, and this implementation has no KEM. For other calls, use \
             portable/pqstat_log.h"
        );
        let [.., decaps] = Kind::Kem.operations();
        let timed = |kind| ["", "", if kind == Kind::Kem { decaps } else { "" }];
        let schemes = image.schemes.iter().map(|it| (&*it.name, timed(it.kind)));
        let mut plan = self.plan_among(schemes, |_, _| LEAK_RUNS)?;
        plan.set_leak(leak);
        Ok(plan)
    }

    fn plan_among<'a>(
        &self,
        schemes: impl IntoIterator<Item = (&'a str, [&'a str; 3])>,
        default_count: fn(&str, Step) -> u32,
    ) -> Result<Plan> {
        let (mut plan, mut all) = (Plan::EMPTY, Vec::new());
        let mut set =
            |&(_, place, step): &Timed, count| plan.counts_mut()[place][step as usize] = count;
        for (place, (scheme, operations)) in schemes.into_iter().enumerate() {
            for (step, operation) in Step::ALL.into_iter().zip(operations) {
                if !operation.is_empty() {
                    let series = (format!("{scheme} {operation}"), place, step);
                    set(&series, default_count(scheme, step));
                    all.push(series);
                }
            }
        }
        for setting in &self.count {
            let (glob, count) = setting.rsplit_once('=').unwrap_or(("*", setting));
            let count = count.trim().parse().with_context(|| {
                format!("--count {setting}: write a whole number, or GLOB=N as in '*sign=100'")
            })?;
            matching(glob, &all)?.into_iter().for_each(|series| set(series, count));
        }
        if !self.select.is_empty() {
            let selected = self.select.iter().map(|glob| matching(glob, &all));
            let selected = selected.collect::<Result<Vec<_>>>()?.concat();
            all.iter().filter(|series| !selected.contains(series)).for_each(|it| set(it, 0));
        }
        let has_runs = plan.counts().as_flattened().iter().any(|&count| count > 0);
        ensure!(has_runs, "every count is 0, so there is nothing to time");
        if let Some(seed) = self.seed {
            plan.set_seed(seed);
        }
        Ok(plan)
    }
}

/// As pqstat names it: `ML-KEM-512 keygen`.
pub fn name(series: Series) -> String {
    format!("{} {}", series.scheme, series.operation)
}

fn default_count(scheme: &str, step: Step) -> u32 {
    match step {
        Step::Send if scheme.starts_with("ML-DSA-") => 300,
        Step::Keygen if scheme == Scheme::Rsa.name() => 3,
        _ if scheme == Scheme::Rsa.name() => 10,
        _ => 30,
    }
}

fn matching<'a>(glob: &str, all: &'a [Timed]) -> Result<Vec<&'a Timed>> {
    let pattern = WildMatch::new_case_insensitive(glob);
    let found: Vec<_> = all.iter().filter(|(name, ..)| pattern.matches(name)).collect();
    ensure!(
        !found.is_empty(),
        "no series matches '{glob}'. The series are: {}",
        Vec::from_iter(all.iter().map(|(name, ..)| &**name)).join(", ")
    );
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(select: &[&str], count: &[&str]) -> Result<Vec<(String, u32)>> {
        let owned = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect();
        let plan = Suite { select: owned(select), count: owned(count), seed: None }.plan()?;
        Ok(plan.series().map(|series| (name(series), plan.count(series))).collect())
    }

    #[test]
    fn the_default_suite_has_every_series() {
        assert_eq!(counts(&[], &[]).unwrap().len(), 25);
    }

    #[test]
    fn the_last_matching_count_wins_within_the_selection() {
        let found = counts(&["ml-dsa-44*", "ECDH*"], &["5", "*sign=7", "*verify=0"]).unwrap();
        let expected =
            [("ML-DSA-44 keygen", 5), ("ML-DSA-44 sign", 7), ("ECDH-P256 key_agreement", 5)];
        assert_eq!(found, expected.map(|(name, count)| (name.to_owned(), count)));
    }

    #[test]
    fn mistakes_are_explained() {
        let message = |select, count| counts(select, count).unwrap_err().to_string();
        assert!(message(&["Kyber*"], &[]).contains("ML-KEM-512 keygen"));
        assert!(message(&[], &["many"]).contains("GLOB=N"));
        assert!(message(&[], &["0"]).contains("nothing to time"));
    }
}
