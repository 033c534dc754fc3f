//! The bytes of flash, and the core that they are for.

use super::Core;

pub struct Flash {
    pub core: Core,
    pub base: u32,
    pub bytes: Vec<u8>,
}

/// Whether a halfword is the first of a wide instruction.
pub fn starts_wide(halfword: u16) -> bool {
    halfword >= 0xe800
}

impl Flash {
    #[inline(always)]
    pub fn offset(&self, address: u32) -> usize {
        address.wrapping_sub(self.base) as usize
    }

    #[inline(always)]
    pub fn holds(&self, address: u32) -> bool {
        self.offset(address) < self.bytes.len()
    }

    #[inline(always)]
    pub fn halfword(&self, address: u32) -> Option<u16> {
        Some(u16::from_le_bytes(*self.bytes.get(self.offset(address)..)?.first_chunk()?))
    }

    pub fn word(&self, address: u32) -> Option<u32> {
        Some(u32::from_le_bytes(*self.bytes.get(self.offset(address)..)?.first_chunk()?))
    }

    /// Whether the instruction at `address` lies across two words, and so takes two fetches.
    #[inline(always)]
    pub fn is_unaligned_wide(&self, address: u32) -> bool {
        address % 4 == 2 && self.halfword(address).is_some_and(starts_wide)
    }
}
