//! The sample as the lattices see it: its distinct times, and where their counts rise.

use std::array::from_fn;

use super::sites::{FINE_STEPS, Lattice, NEVER_CARRIED, divide};
use crate::stats::sorted;

/// The distinct times, ascending, and how often each occurs.
#[derive(Clone, Debug)]
pub(super) struct Distinct {
    pub times: Vec<f64>,
    pub counts: Vec<u32>,
    pub n: usize,
}

/// The counts that the lattices of one coarse step give, by position among the distinct times.
pub(super) struct Rises {
    /// Each run of times with the same number of whole steps.
    pub rungs: Vec<Rung>,
    pub carries: Vec<Carry>,
}

pub(super) struct Rung {
    pub end: u32,
    pub whole_steps: u32,
}

/// The top of a rung, which each lattice carries into the next step from its own start.
pub(super) struct Carry {
    pub rung: Rung,
    pub starts: [u32; FINE_STEPS],
}

impl Distinct {
    pub fn of(times: &[f64]) -> Self {
        let ascending = sorted(times);
        let (distinct, counts) =
            ascending.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).unzip();
        Self { times: distinct, counts, n: times.len() }
    }

    /// For the family of `step`, when the time at `minimum` is the smallest one drawn.
    pub fn rises(&self, step: f64, minimum: usize) -> Rises {
        let excess = |time: &f64| time - self.times[minimum];
        let divided = |time: &f64| divide(excess(time), step);
        let (mut rungs, mut carries, mut start) = (Vec::new(), Vec::new(), minimum);
        while let Some((whole, _)) = self.times.get(start).map(divided) {
            let later = &self.times[start + 1..];
            let end = start + 1 + leading(later, |time| excess(time) / step < whole + 1.0);
            let rung = || Rung { end: end as u32, whole_steps: whole as u32 };
            let may_carry = |time: &f64| divided(time).1 >= NEVER_CARRIED * step;
            if may_carry(&self.times[end - 1]) {
                let top = start + self.times[start..end].partition_point(|time| !may_carry(time));
                let (family, times) = (Lattice::family(step), &self.times[top..end]);
                let stays =
                    |at: usize| times.partition_point(|t| !family[at].place_rest(divided(t).1).0);
                carries
                    .push(Carry { rung: rung(), starts: from_fn(|at| (top + stays(at)) as u32) });
            }
            rungs.push(rung());
            start = end;
        }
        Rises { rungs, carries }
    }
}

/// How many of `times` hold before the first that does not, by galloping: they are often few.
fn leading(times: &[f64], holds: impl Fn(&f64) -> bool) -> usize {
    let mut reach = 1;
    while reach <= times.len() && holds(&times[reach - 1]) {
        reach *= 4;
    }
    reach / 4 + times[reach / 4..times.len().min(reach - 1)].partition_point(holds)
}
