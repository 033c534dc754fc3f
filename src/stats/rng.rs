//! Random streams that depend on a seed and an index only, never on the thread that draws them.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

pub(crate) const DEFAULT_SEED: u64 = 1;

/// A named generator, because `StdRng` may change between versions of rand.
pub(crate) type Stream = Xoshiro256PlusPlus;

pub(crate) fn stream(seed: u64, index: u64) -> Stream {
    // Scrambled first, so that neighbouring seeds do not share streams.
    let scrambled = Stream::seed_from_u64(seed).next_u64();
    Stream::seed_from_u64(scrambled.wrapping_add(index))
}

pub(super) const SLOT_BITS: u32 = 10;
/// The size of a table that [`slots`] picks from. Such a table fits in the L1 cache.
pub(super) const SLOTS: usize = 1 << SLOT_BITS;
pub(super) const SLOTS_A_WORD: usize = (64 / SLOT_BITS) as usize;

/// Several independent, uniform indices into a table, from one random word.
#[inline]
pub(super) fn slots(rng: &mut Stream) -> [usize; SLOTS_A_WORD] {
    let word = rng.next_u64();
    // The four spare bits are the lowest, which saves a shift where an entry has 16 bytes.
    std::array::from_fn(|index| (word >> (4 + SLOT_BITS as usize * index)) as usize % SLOTS)
}
