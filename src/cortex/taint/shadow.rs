//! The shadow of RAM, and values that are known to be public.

use std::collections::HashSet;
use std::ops::Range;

use super::secret_bits::all;

/// A public value is recognised by any window of this many consecutive bytes of it.
const WINDOW: usize = 16;
/// A window with fewer distinct bytes is probably padding, which a secret could equal by chance. It
/// is ignored.
const LEAST_VARIETY: usize = 10;

/// Bytes that an operation publishes, such as a public key.
#[derive(Clone, Default)]
pub struct PublicValues {
    windows: HashSet<[u8; WINDOW]>,
    /// A Bloom filter with one hash function, which avoids most lookups.
    filter: Vec<u64>,
}

impl PublicValues {
    /// The values in these strings of bytes.
    pub fn new(strings: &[&[u8]]) -> Self {
        let is_varied = |window: &&[u8; WINDOW]| {
            (0..WINDOW).filter(|&at| !window[..at].contains(&window[at])).count() >= LEAST_VARIETY
        };
        let all = strings.iter().flat_map(|bytes| bytes.array_windows());
        let windows = HashSet::from_iter(all.filter(is_varied).copied());
        let mut values = Self { filter: vec![0; windows.len().next_power_of_two()], windows };
        for window in &values.windows {
            let (word, bit) = values.place(window);
            values.filter[word] |= bit;
        }
        values
    }

    #[inline(always)]
    fn place(&self, window: &[u8; WINDOW]) -> (usize, u64) {
        let bytes = u128::from_le_bytes(*window);
        let hash = (bytes as u64 ^ (bytes >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((hash >> 32) as usize & self.filter.len().wrapping_sub(1), 1 << (hash >> 58))
    }

    /// Whether a window of a public value lies at `offset` in `ram`.
    #[inline(always)]
    fn is_at(&self, ram: &[u8], offset: usize) -> bool {
        ram.get(offset..).and_then(<[u8]>::first_chunk).is_some_and(|window| {
            let (word, bit) = self.place(window);
            self.filter.get(word).is_some_and(|bits| bits & bit != 0)
                && self.windows.contains(window)
        })
    }
}

#[derive(Clone)]
pub struct ShadowRam {
    pub base: u32,
    shadows: Vec<u8>,
    /// What becomes public when it is loaded.
    pub public: PublicValues,
}

impl ShadowRam {
    pub fn new(ram: Range<u32>) -> Self {
        Self { base: ram.start, shadows: vec![0; ram.len()], public: PublicValues::default() }
    }

    #[inline(always)]
    fn offset(&self, address: u32) -> usize {
        address.wrapping_sub(self.base) as usize
    }

    /// The shadows of these addresses, if all are in RAM.
    pub fn bytes(&mut self, addresses: Range<u32>) -> &mut [u8] {
        let start = self.offset(addresses.start);
        self.shadows.get_mut(start..start + addresses.len()).unwrap_or_default()
    }

    /// The secret bits of `N` bytes. Flash has none.
    #[inline(always)]
    pub fn read<const N: usize>(&self, address: u32) -> u32 {
        match self.shadows.get(self.offset(address)..).and_then(<[u8]>::first_chunk::<N>) {
            Some(bytes) => {
                u32::from_le_bytes(std::array::from_fn(|at| if at < N { bytes[at] } else { 0 }))
            }
            None => 0,
        }
    }

    /// Like `read`, but bytes that start or end a window of a public value are declassified.
    /// Everything that is loaded from a secret address is secret.
    #[inline(always)]
    pub fn load<const N: usize>(&mut self, address: u32, secret_address: u32, ram: &[u8]) -> u32 {
        let mut secret = self.read::<N>(address);
        if secret != 0 && !self.public.filter.is_empty() && self.declassify_around(address, N, ram)
        {
            secret = 0;
        }
        secret | all(secret_address) >> (32 - 8 * N)
    }

    #[inline(never)]
    fn declassify_around(&mut self, address: u32, bytes: usize, ram: &[u8]) -> bool {
        let offset = self.offset(address);
        let starts = [offset, (offset + bytes).wrapping_sub(WINDOW)];
        let Some(start) = starts.into_iter().find(|&start| self.public.is_at(ram, start)) else {
            return false;
        };
        self.shadows[start..][..WINDOW].fill(0);
        true
    }

    pub fn declassify(&mut self, addresses: Range<u32>, values: &PublicValues, ram: &[u8]) {
        let end = self.offset(addresses.end).saturating_sub(WINDOW - 1);
        for start in (self.offset(addresses.start)..end).filter(|&start| values.is_at(ram, start)) {
            self.shadows[start..][..WINDOW].fill(0);
        }
    }

    #[inline(always)]
    pub fn store<const N: usize>(&mut self, address: u32, secret: u32) {
        let offset = self.offset(address);
        if let Some(bytes) = self.shadows.get_mut(offset..).and_then(<[u8]>::first_chunk_mut::<N>) {
            *bytes = std::array::from_fn(|at| secret.to_le_bytes()[at]);
        }
    }
}
