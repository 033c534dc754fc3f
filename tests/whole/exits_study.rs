//! A seeded study of `recovery::exits` on simulated loops. With `--nocapture`, the long tests print
//! the figures of docs/recovery.md.

use std::collections::BTreeMap;

use pqstat::recovery::exits::{ExitOptions, recover};
use pqstat::recovery::simulate::Simulation;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

const FAULTS: [&str; 6] = ["none", "2% spikes", "1 ms timer", "drift", "slow first call", "all"];

/// Machines whose speed varies.
const HOSTS: [&str; 2] = ["slow spell", "wandering speed"];
/// The full study's seeds start here, away from all that the thresholds were set on.
const HELD_OUT: u64 = 1 << 48;
const JITTERS: [f64; 8] = [0.02, 0.2, 1.0, 2.0, 4.0, 10.0, 20.0, 40.0];

#[derive(Clone, Copy, Debug)]
struct Case {
    n: usize,
    /// As a percentage of the cheapest exit.
    jitter: f64,
    exits: usize,
    fault: &'static str,
    seed: u64,
}

impl Case {
    /// A loop in microseconds, with its costs, shares and rate of acceptance drawn from the seed.
    fn simulation(&self) -> Simulation {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let cheapest = rng.random_range(14_000.0..50_000.0);
        let gap = rng.random_range(0.2..0.6) / (self.exits.max(2) - 1) as f64;
        let rejection = 1.0 - 1.0 / rng.random_range(3.0..6.0);
        let weights: Vec<f64> = (0..self.exits).map(|_| rng.random_range(0.3..1.0)).collect();
        let exits: Vec<(f64, f64)> = (weights.iter().enumerate())
            .map(|(exit, weight)| {
                let place = if exit == 0 { 0.0 } else { exit as f64 + rng.random_range(-0.3..0.3) };
                (cheapest * (1.0 + gap * place), rejection * weight / weights.iter().sum::<f64>())
            })
            .collect();
        let mut simulation = Simulation::new(cheapest * rng.random_range(1.5..3.5), &exits);
        simulation.jitter = cheapest * self.jitter / 100.0;
        let has = |fault: &str| self.fault == fault || self.fault == "all";
        if has("2% spikes") {
            simulation.spikes = 0.02;
            simulation.longest_spike = cheapest * rng.random_range(1.0..10.0);
        }
        if has("1 ms timer") {
            simulation.tick = 1000.0;
        }
        if has("drift") {
            simulation.drift = rng.random_range(0.002..0.01);
        }
        if has("slow first call") {
            simulation.slow_first_call = simulation.base * rng.random_range(0.05..2.0);
        }
        simulation
    }

    fn vary_the_speed(&self, times: &mut [f64]) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(!self.seed);
        if self.fault == HOSTS[0] {
            let length = rng.random_range(self.n / 20..self.n * 9 / 10);
            let (from, factor) =
                (rng.random_range(0..self.n - length), rng.random_range(1.05..2.5));
            times[from..from + length].iter_mut().for_each(|time| *time *= factor);
        } else if self.fault == HOSTS[1] {
            let (step, mut log) = (rng.random_range(0.002..0.025), 0.0);
            for time in times {
                log = 0.995 * log + rng.random_range(-step..step);
                *time *= f64::exp(log);
            }
        }
    }

    fn run(&self) -> Tally {
        let simulation = self.simulation();
        let mut truth = simulation.run(self.n, self.seed);
        self.vary_the_speed(&mut truth.times);
        let mut tally = Tally { runs: 1, ..Tally::default() };
        let fit = match recover(&truth.times, &ExitOptions::default()) {
            Ok(fit) => fit,
            Err(abstention) => {
                if self.n >= 300 && self.jitter <= 4.0 {
                    println!("abstained: {self:?}: {}", abstention.check);
                }
                return tally;
            }
        };
        let mean = f64::from(truth.iterations.iter().sum::<u32>()) / self.n as f64;
        let expected = 1.0 / (1.0 - simulation.exits.iter().map(|exit| exit.1).sum::<f64>());
        tally.answers = 1;
        tally.worst_error = 100.0 * (fit.mean_iterations.value / mean - 1.0).abs();
        tally.wrong = usize::from(tally.worst_error > 5.0);
        tally.far_off = usize::from(tally.worst_error > 10.0);
        if tally.wrong > 0 {
            println!("wrong by {:.1}%: {self:?}", tally.worst_error);
        }
        tally.covered = usize::from(fit.mean_iterations.ci.contains(expected));
        for ((k, true_k), &p) in fit.iterations.iter().zip(&truth.iterations).zip(&fit.probability)
        {
            tally.counts += 1;
            tally.right += usize::from(k == true_k);
            tally.sure += usize::from(p >= 0.99);
            tally.sure_and_right += usize::from(p >= 0.99 && k == true_k);
        }
        tally
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    runs: usize,
    answers: usize,
    /// Answers whose E[k] is over 5% from the sample's true mean.
    wrong: usize,
    /// The same, over 10%.
    far_off: usize,
    worst_error: f64,
    covered: usize,
    counts: usize,
    right: usize,
    /// Counts with probability 0.99 or more.
    sure: usize,
    sure_and_right: usize,
}

impl Tally {
    fn add(&mut self, other: &Self) {
        self.runs += other.runs;
        self.answers += other.answers;
        self.wrong += other.wrong;
        self.far_off += other.far_off;
        self.worst_error = self.worst_error.max(other.worst_error);
        self.covered += other.covered;
        self.counts += other.counts;
        self.right += other.right;
        self.sure += other.sure;
        self.sure_and_right += other.sure_and_right;
    }
}

fn study(
    sizes: &[usize],
    jitters: &[f64],
    exit_counts: &[usize],
    faults: &[&'static str],
    first_seed: u64,
) -> Vec<(Case, Tally)> {
    let mut cases = Vec::new();
    for &n in sizes {
        for &jitter in jitters {
            for &exits in exit_counts {
                for &fault in faults {
                    cases.push(Case {
                        n,
                        jitter,
                        exits,
                        fault,
                        seed: first_seed + cases.len() as u64,
                    });
                }
            }
        }
    }
    cases.into_par_iter().map(|case| (case, case.run())).collect()
}

fn total(results: &[(Case, Tally)], keep: impl Fn(&Case) -> bool) -> Tally {
    let mut total = Tally::default();
    results.iter().filter(|result| keep(&result.0)).for_each(|result| total.add(&result.1));
    total
}

fn assert_promises(results: &[(Case, Tally)]) {
    assert_eq!(total(results, |case| case.n >= 300).wrong, 0);
    let quiet = total(results, |case| case.n >= 300 && case.jitter <= 4.0);
    assert_eq!(quiet.answers, quiet.runs);
    for fault in FAULTS {
        let tally = total(results, |case| case.fault == fault);
        assert!(
            tally.sure > 0 && 100 * tally.sure_and_right >= 99 * tally.sure,
            "{fault}: {tally:?}"
        );
    }
}

fn print_table(results: &[(Case, Tally)], title: &str, row: impl Fn(&Case) -> Option<String>) {
    let mut rows: BTreeMap<String, Tally> = BTreeMap::new();
    for (case, tally) in results {
        if let Some(row) = row(case) {
            rows.entry(row).or_default().add(tally);
        }
    }
    println!(
        "\n| {title} | runs | answered | E[k] over 5% off | worst E[k] | interval covers | \
         counts right | right at 0.99 |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (row, t) in rows {
        let percent = |part: usize, whole: usize, digits: usize| match whole {
            0 => String::new(),
            _ => format!("{:.digits$}%", 100.0 * part as f64 / whole as f64),
        };
        println!(
            "| {} | {} | {} | {} | {:.1}% | {} | {} | {} |",
            row.trim(),
            t.runs,
            t.answers,
            t.wrong,
            t.worst_error,
            percent(t.covered, t.answers, 0),
            percent(t.right, t.counts, 1),
            percent(t.sure_and_right, t.sure, 2),
        );
    }
}

#[test]
fn a_few_loops_with_each_fault_keep_the_promises() {
    assert_promises(&study(&[300], &[0.2, 4.0, 40.0], &[2], &FAULTS, 0));
}

/// A pause or an exit at twice the cost could win here, by getting under the noise floor.
#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn one_exit_on_a_host_gets_no_second_at_twice_its_cost() {
    let tally =
        Case { n: 1000, jitter: 1.0, exits: 1, fault: HOSTS[0], seed: 2 * HELD_OUT + 48 }.run();
    assert!(tally.answers == 1 && tally.worst_error < 1.0, "{tally:?}");
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn a_slice_of_the_study_keeps_the_promises() {
    assert_promises(&study(&[300], &[0.2, 4.0, 20.0, 40.0], &[1, 2, 3, 8], &FAULTS, 0));
}

#[test]
#[cfg_attr(not(full), ignore = "a long simulation: set PQSTAT_FULL")]
fn held_out_loops_are_seldom_far_off_and_their_intervals_cover() {
    let sizes = [30, 100, 300, 3000];
    let boards = study(&sizes, &JITTERS, &[1, 2, 3, 8], &FAULTS, HELD_OUT);
    let large = |case: &Case, row: String| (case.n >= 300).then_some(row);
    print_table(&boards, "n", |case| Some(format!("{:6}", case.n)));
    print_table(&boards, "jitter", |case| large(case, format!("{:5.2}%", case.jitter)));
    print_table(&boards, "fault", |case| large(case, case.fault.into()));
    let hosts = study(&[100, 1000], &JITTERS[1..6], &[1, 2, 3, 8], &HOSTS, 2 * HELD_OUT);
    print_table(&hosts, "n, at a speed that varies", |case| Some(format!("{:6}", case.n)));
    let by_size = sizes.map(|n| total(&boards, |case| case.n == n));
    for tally in by_size.into_iter().chain([total(&hosts, |_| true)]) {
        assert!(20 * tally.far_off <= tally.answers && tally.worst_error <= 30.0, "{tally:?}");
        assert!(tally.answers > 0 && 10 * tally.covered >= 9 * tally.answers, "{tally:?}");
    }
}
