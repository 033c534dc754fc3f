//! From the command line's selection and counts to the calls of each scheme.

use anyhow::{Context, Result, ensure};
use wildmatch::WildMatch;

use super::names::RSA;
use super::suite::scheme::{Counts, Kind, Leak, Step};

const LEAK_RUNS: u32 = 500;
/// An RSA key takes minutes, so rounds share this many.
const RSA_KEYS: u32 = 3;
/// The reader takes no more rows than some millions, and an emulated log is held in memory.
const MOST_RUNS: u32 = 10_000_000;

/// What the user asked to time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Workload {
    /// Globs of series.
    pub select: Vec<String>,
    /// Each is `N` or `GLOB=N`.
    pub count: Vec<String>,
    /// The keys of a scheme, where there is not to be one a round.
    pub keys: Option<u32>,
    pub leak: Option<Leak>,
}

/// A series that could be timed.
struct Candidate {
    name: String,
    scheme: usize,
    step: Step,
    runs: u32,
}

impl Workload {
    /// The counts of each scheme. One that is not run has no rounds.
    pub fn counts(&self, schemes: &[(&str, Kind)]) -> Result<Vec<Counts>> {
        let mut all = self.candidates(schemes);
        ensure!(
            !all.is_empty(),
            "--leak times decapsulation, and this implementation has no KEM. For other calls, use \
             firmware/portable/pqstat_log.h"
        );
        for setting in &self.count {
            let (glob, count) = setting.rsplit_once('=').unwrap_or(("*", setting));
            let runs = count.trim().parse().ok().filter(|&runs| runs <= MOST_RUNS);
            let runs = runs.with_context(|| {
                format!(
                    "--count {setting}: write a whole number up to {MOST_RUNS}, or GLOB=N as in \
                     '*sign=100'"
                )
            })?;
            matching(glob, &all)?.into_iter().for_each(|index| all[index].runs = runs);
        }
        let selected = self.select.iter().map(|glob| matching(glob, &all));
        let selected = selected.collect::<Result<Vec<_>>>()?.concat();
        let mut counts = vec![Counts { runs: [0; 3], keys: 0 }; schemes.len()];
        for (index, series) in all.iter().enumerate() {
            if self.select.is_empty() || selected.contains(&index) {
                counts[series.scheme].runs[series.step as usize] = series.runs;
            }
        }
        for (counts, &(name, _)) in counts.iter_mut().zip(schemes) {
            let usual = if name == RSA { RSA_KEYS } else { u32::MAX };
            let wanted = if self.leak.is_some() { 1 } else { self.keys.unwrap_or(usual) };
            counts.keys = wanted.clamp(counts.runs[Step::Keygen as usize], counts.rounds());
        }
        let has_runs = counts.iter().any(|counts| counts.rounds() > 0);
        ensure!(has_runs, "every count is 0, so there is nothing to time");
        Ok(counts)
    }

    fn candidates(&self, schemes: &[(&str, Kind)]) -> Vec<Candidate> {
        let mut all = Vec::new();
        for (scheme, &(name, kind)) in schemes.iter().enumerate() {
            for (step, operation) in Step::ALL.into_iter().zip(kind.operations()) {
                let runs = match (self.leak, kind, step) {
                    (Some(_), Kind::Kem, Step::Receive) => LEAK_RUNS,
                    (Some(_), ..) => continue,
                    _ if operation.is_empty() => continue,
                    (_, _, Step::Send) if name.starts_with("ML-DSA-") => 300,
                    (_, _, Step::Keygen) if name == RSA => RSA_KEYS,
                    _ if name == RSA => 10,
                    _ => 30,
                };
                all.push(Candidate { name: format!("{name} {operation}"), scheme, step, runs });
            }
        }
        all
    }
}

/// The indices of the series that match.
fn matching(glob: &str, all: &[Candidate]) -> Result<Vec<usize>> {
    let pattern = WildMatch::new_case_insensitive(glob);
    let found = Vec::from_iter((0..all.len()).filter(|&index| pattern.matches(&all[index].name)));
    ensure!(
        !found.is_empty(),
        "no series matches '{glob}'. The series are: {}",
        Vec::from_iter(all.iter().map(|series| &*series.name)).join(", ")
    );
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCHEMES: [(&str, Kind); 4] = [
        ("ML-KEM-512", Kind::Kem),
        ("ML-DSA-44", Kind::Signature),
        ("ECDH-P256", Kind::Agreement),
        (RSA, Kind::Encryption),
    ];

    fn workload(select: &[&str], count: &[&str]) -> Workload {
        let owned = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect();
        Workload { select: owned(select), count: owned(count), ..Workload::default() }
    }

    fn counts(workload: &Workload) -> Vec<([u32; 3], u32)> {
        workload.counts(&SCHEMES).unwrap().iter().map(|it| (it.runs, it.keys)).collect()
    }

    #[test]
    fn by_default_every_series_runs_and_only_rsa_shares_keys() {
        let expected = [([30; 3], 30), ([30, 300, 30], 300), ([0, 30, 0], 30), ([3, 10, 10], 3)];
        assert_eq!(counts(&Workload::default()), expected);
    }

    #[test]
    fn the_last_matching_count_wins_within_the_selection() {
        let found = counts(&workload(&["ml-dsa-44*", "ECDH*"], &["5", "*sign=7", "*verify=0"]));
        assert_eq!(found, [([0; 3], 0), ([5, 7, 0], 7), ([0, 5, 0], 5), ([0; 3], 0)]);
    }

    #[test]
    fn keys_are_at_least_the_timed_ones_and_a_test_for_leaks_has_one() {
        let few = Workload { keys: Some(4), ..workload(&[], &["9", "ML-KEM*gen=2"]) };
        assert_eq!(counts(&few)[..2], [([2, 9, 9], 4), ([9; 3], 9)]);
        let leak = Workload { leak: Some(Leak::Fixed), ..Workload::default() };
        assert_eq!(counts(&leak)[..2], [([0, 0, 500], 1), ([0; 3], 0)]);
    }

    #[test]
    fn mistakes_are_explained() {
        let message =
            |select, count| workload(select, count).counts(&SCHEMES).unwrap_err().to_string();
        assert!(message(&["Kyber*"], &[]).contains("ML-KEM-512 keygen"));
        assert!(message(&[], &["many"]).contains("GLOB=N"));
        assert!(message(&[], &["0"]).contains("nothing to time"));
    }
}
