//! Poisson random numbers by inverting the CDF. A lookup table gives most of them from ten random
//! bits.
//!
//! The bootstrap draws millions, and takes nearly twice as long with rand_distr's alias table.

use rand::Rng;

use super::rng::{SLOT_BITS, SLOTS, Stream};

/// A count whose probability is below this fraction of the mode's is too rare for a 64-bit random
/// word to select.
const NEGLIGIBLE: f64 = 1e-20;
const WORDS: f64 = (1_u128 << 64) as f64;
/// The top bits of a random word select a slot of the table. This many bits remain.
const LOW_BITS: u32 = 64 - SLOT_BITS;

pub(super) struct Poisson {
    lowest: u32,
    /// The CDF, scaled to 2⁶⁴: for each count above the lowest, the smallest word that gives it.
    steps: Vec<u64>,
    /// The count for each slot, or `AMBIGUOUS` where the remaining bits decide it.
    by_slot: [u32; SLOTS],
}

const AMBIGUOUS: u32 = u32::MAX;

impl Poisson {
    pub fn new(mean: f64) -> Self {
        let (lowest, heights) = relative_probabilities(mean);
        let (total, mut below) = (heights.iter().sum::<f64>(), 0.0);
        let step = |height: &f64| {
            below += height;
            (below / total * WORDS) as u64
        };
        let steps: Vec<u64> = heights[..heights.len() - 1].iter().map(step).collect();

        let mut by_slot = [lowest; SLOTS];
        let slots = steps.iter().map(|step| (step >> LOW_BITS) as usize);
        for ((slot, next), count) in
            slots.clone().zip(slots.skip(1).chain([SLOTS])).zip(lowest + 1..)
        {
            by_slot[slot..next].fill(count);
            by_slot[slot] = AMBIGUOUS;
        }
        Self { lowest, steps, by_slot }
    }

    /// `slot` is the top bits of a uniform random word. The other bits are drawn only if needed.
    #[inline]
    pub fn draw(&self, slot: usize, rng: &mut Stream) -> u32 {
        match self.by_slot[slot] {
            AMBIGUOUS => self.count_of((slot as u64) << LOW_BITS | rng.next_u64() >> SLOT_BITS),
            count => count,
        }
    }

    #[cold]
    #[inline(never)]
    fn count_of(&self, word: u64) -> u32 {
        self.lowest + self.steps.partition_point(|&step| step <= word) as u32
    }
}

/// The lowest count that is not negligible, and the probabilities from that count upwards, each
/// divided by the mode's.
fn relative_probabilities(mean: f64) -> (u32, Vec<f64>) {
    let mode = mean as u32;
    let outwards = |ratios: &mut dyn Iterator<Item = f64>| -> Vec<f64> {
        let heights = ratios.scan(1.0, |height, ratio| {
            *height *= ratio;
            Some(*height)
        });
        heights.take_while(|&height| height > NEGLIGIBLE).collect()
    };
    let below = outwards(&mut (1..=mode).rev().map(|count| f64::from(count) / mean));
    let above = outwards(&mut (mode + 1..).map(|count| mean / f64::from(count)));
    (mode - below.len() as u32, below.into_iter().rev().chain([1.0]).chain(above).collect())
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{self, DiscreteCDF};

    use super::*;
    use crate::testing::assert_near;

    const MEANS: [f64; 6] = [0.01, 0.94, 5.0, 41.3, 1003.5, 250_000.0];

    #[test]
    fn the_steps_are_the_poisson_law() {
        for mean in MEANS {
            let (ours, law) = (Poisson::new(mean), distribution::Poisson::new(mean).unwrap());
            assert!(ours.steps.last() > Some(&(u64::MAX - (1 << 20))));
            for (count, &step) in (u64::from(ours.lowest)..).zip(&ours.steps) {
                assert_near(step as f64 / WORDS, law.cdf(count), 1e-9);
            }
        }
    }

    #[test]
    fn an_unambiguous_slot_gives_what_all_its_words_would() {
        for mean in MEANS.into_iter().chain([0.0]) {
            let law = Poisson::new(mean);
            for (slot, &count) in (0_u64..).zip(&law.by_slot).filter(|slot| *slot.1 != AMBIGUOUS) {
                let ends =
                    [0, u64::MAX >> SLOT_BITS].map(|low| law.count_of(slot << LOW_BITS | low));
                assert_eq!(ends, [count; 2], "mean {mean}, slot {slot}");
            }
        }
        assert_eq!(Poisson::new(0.0).by_slot, [0; SLOTS]);
    }
}
