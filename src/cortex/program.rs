//! Read-only code, with the blocks that have been decoded from it.

use std::sync::OnceLock;

use super::Core;
use super::block::Block;
use super::decode::starts_wide;

/// The contents of flash, for one core. Threads share it.
pub struct Program {
    pub(super) core: Core,
    pub(super) base: u32,
    pub(super) flash: Vec<u8>,
    /// The block that starts at each halfword, once something has branched there.
    blocks: Vec<OnceLock<Box<Block>>>,
}

impl Program {
    /// `flash` is placed at the address `base`, which is a multiple of 4.
    pub fn new(core: Core, base: u32, flash: Vec<u8>) -> Self {
        let blocks = (0..flash.len() / 2).map(|_| OnceLock::new()).collect();
        Self { core, base, flash, blocks }
    }

    /// The core that runs it.
    pub fn core(&self) -> Core {
        self.core
    }

    #[inline(always)]
    fn offset(&self, address: u32) -> usize {
        address.wrapping_sub(self.base) as usize
    }

    #[inline(always)]
    pub(super) fn block(&self, address: u32) -> Option<&Block> {
        let slot = self.blocks.get(self.offset(address) / 2)?;
        Some(slot.get_or_init(|| Box::new(Block::at(self, address))))
    }

    #[inline(always)]
    pub(super) fn holds(&self, address: u32) -> bool {
        self.offset(address) < self.flash.len()
    }

    #[inline(always)]
    pub(super) fn halfword(&self, address: u32) -> Option<u16> {
        Some(u16::from_le_bytes(*self.flash.get(self.offset(address)..)?.first_chunk()?))
    }

    pub(super) fn word(&self, address: u32) -> Option<u32> {
        Some(u32::from_le_bytes(*self.flash.get(self.offset(address)..)?.first_chunk()?))
    }

    /// Whether the instruction at `address` lies across two words, and so takes two fetches.
    #[inline(always)]
    pub(super) fn is_unaligned_wide(&self, address: u32) -> bool {
        address % 4 == 2 && self.halfword(address).is_some_and(starts_wide)
    }
}
