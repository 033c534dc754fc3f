//! A scheme's random numbers. They depend on the seed and the scheme's name, and on no code.

use rand_xoshiro::rand_core::SeedableRng;

use crate::{Generator, OUTPUT_CRC, RngCore, Step};

const ML_KEM: [usize; 3] = [64, 32, 0];
const ML_DSA: [usize; 3] = [32, 32, 0];
/// The baselines draw from the inputs themselves.
const BASELINE: [usize; 3] = [0; 3];

/// The streams of stored logs: a name, its jumps from the seed, and the bytes that the standard
/// draws in each step. No entry may change.
const FIXED: [(&str, usize, [usize; 3]); 9] = [
    ("ML-KEM-512", 0, ML_KEM),
    ("ML-KEM-768", 1, ML_KEM),
    ("ML-KEM-1024", 2, ML_KEM),
    ("ML-DSA-44", 3, ML_DSA),
    ("ML-DSA-65", 4, ML_DSA),
    ("ML-DSA-87", 5, ML_DSA),
    ("ECDH-P256", 6, BASELINE),
    ("ECDSA-P256", 7, BASELINE),
    ("RSA-2048", 8, BASELINE),
];

/// Each step draws from a generator of its own, so code that draws more or less than other code
/// does not shift the keys and messages that follow.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stream {
    pub(crate) inputs: Generator,
    step_bytes: Option<[usize; 3]>,
    of_step: Generator,
    /// The rest of the last word, so that many short draws equal one long one.
    spare: core::array::IntoIter<u8, 4>,
}

impl Stream {
    pub fn new(name: &str, seed: u64) -> Self {
        let mut inputs = Generator::seed_from_u64(seed);
        let fixed = FIXED.iter().find(|(known, ..)| same_name(known, name));
        if let Some(&(_, jumps, _)) = fixed {
            (0..jumps).for_each(|_| inputs.jump());
        } else {
            let mut digest = OUTPUT_CRC.digest();
            letters(name).for_each(|letter| digest.update(&[letter]));
            inputs = Generator::seed_from_u64(inputs.next_u64() ^ digest.finalize());
        }
        let step_bytes = fixed.map(|&(.., bytes)| bytes);
        Self { of_step: inputs.clone(), inputs, step_bytes, spare: Default::default() }
    }

    /// Draws what the harness chooses, such as a message.
    pub fn fill_input(&mut self, bytes: &mut [u8]) {
        self.inputs.fill_bytes(bytes);
    }

    pub fn begin(&mut self, step: Step) {
        self.spare = Default::default();
        if let Some(bytes) = self.step_bytes {
            self.of_step = self.inputs.clone();
            self.inputs.fill_bytes(&mut [0; 64][..bytes[step as usize]]);
        } else {
            self.of_step = Generator::seed_from_u64(self.inputs.next_u64());
        }
    }

    /// What `randombytes` gives within the step.
    pub fn fill_for_step(&mut self, bytes: &mut [u8]) {
        let (first, rest) = bytes.split_at_mut(self.spare.len().min(bytes.len()));
        let (words, last) = rest.split_at_mut(rest.len() & !3);
        first.iter_mut().zip(&mut self.spare).for_each(|(byte, spare)| *byte = spare);
        self.of_step.fill_bytes(words);
        if !last.is_empty() {
            self.spare = self.of_step.next_u32().to_le_bytes().into_iter();
            last.iter_mut().zip(&mut self.spare).for_each(|(byte, spare)| *byte = spare);
        }
    }
}

/// Whether two names differ only in case and punctuation.
pub fn same_name(one: &str, other: &str) -> bool {
    letters(one).eq(letters(other))
}

fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(u8::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first bytes of a signature's randomness, and the next message.
    fn after_drawing(name: &str, in_keygen: usize) -> [[u8; 8]; 2] {
        let (mut stream, mut drawn) = (Stream::new(name, 1), [[0; 8]; 2]);
        stream.begin(Step::Keygen);
        stream.fill_for_step(&mut [0; 999][..in_keygen]);
        stream.begin(Step::Send);
        stream.fill_for_step(&mut drawn[0]);
        stream.fill_input(&mut drawn[1]);
        drawn
    }

    #[test]
    fn a_stream_follows_the_name_and_not_what_the_code_draws() {
        for (name, respelt) in [("ML-DSA-44", "mldsa44"), ("Falcon-512", "FALCON_512")] {
            assert_eq!(after_drawing(name, 0), after_drawing(respelt, 999));
        }
        assert_ne!(after_drawing("Falcon-512", 0), after_drawing("Falcon-1024", 0));
    }

    #[test]
    fn short_draws_equal_one_long_draw() {
        let drawn = |piece| {
            let (mut stream, mut bytes) = (Stream::new("ML-KEM-512", 1), [0; 64]);
            stream.begin(Step::Keygen);
            bytes.chunks_mut(piece).for_each(|piece| stream.fill_for_step(piece));
            bytes
        };
        for piece in 1..64 {
            assert_eq!(drawn(piece), drawn(64));
        }
    }
}
