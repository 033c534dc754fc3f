//! Random numbers, for benchmarks only: the logged seed gives away every key.
//!
//! Each use in each round has a generator of its own, which follows from the seed and the scheme's
//! name. So no input depends on what other calls drew, on the counts, or on the code under test.

use crc::{CRC_64_XZ, Crc};
pub use rand_xoshiro::Xoshiro128PlusPlus as Generator;
pub use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// The log's `schedule` line. A log without one drew each scheme's inputs from a single stream.
pub const SCHEDULE: u32 = 2;

pub static CRC_64: Crc<u64> = Crc::<u64>::new(&CRC_64_XZ);

/// Stored logs depend on these numbers.
#[derive(Clone, Copy)]
pub enum Purpose {
    Keygen = 0,
    Send = 1,
    Receive = 2,
    Message = 3,
    Setup = 4,
    /// The class of a ciphertext in a test for leaks, and the bytes of an invalid one.
    Class = 5,
}

/// `number` is the key's for `Keygen` and `Setup`, and else the round's.
pub fn generator(seed: u64, scheme: &str, purpose: Purpose, number: u32) -> Generator {
    let mut digest = CRC_64.digest();
    digest.update(&seed.to_le_bytes());
    letters(scheme).for_each(|letter| digest.update(&[letter]));
    digest.update(&[purpose as u8]);
    digest.update(&number.to_le_bytes());
    Generator::seed_from_u64(digest.finalize())
}

/// A name without its case and punctuation.
pub fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(u8::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_follows_the_seed_the_name_the_purpose_and_the_round() {
        let first = |seed, name, purpose, number| generator(seed, name, purpose, number).next_u64();
        let usual = first(1, "Falcon-512", Purpose::Send, 0);
        assert_eq!(usual, first(1, "FALCON_512", Purpose::Send, 0));
        assert_ne!(usual, first(2, "Falcon-512", Purpose::Send, 0));
        assert_ne!(usual, first(1, "Falcon-1024", Purpose::Send, 0));
        assert_ne!(usual, first(1, "Falcon-512", Purpose::Message, 0));
        assert_ne!(usual, first(1, "Falcon-512", Purpose::Send, 1));
    }
}
