//! Read-only code, with the blocks that have been decoded from it.

use std::sync::OnceLock;

use super::Core;
use super::block::CodeBlock;
use super::flash::Flash;

/// The contents of flash, for one core. Threads share it.
pub struct Firmware {
    pub(super) flash: Flash,
    /// The block that starts at each halfword, once something has branched there.
    blocks: Vec<OnceLock<Box<CodeBlock>>>,
}

impl Firmware {
    /// `bytes` are placed at the address `base`, which is a multiple of 4.
    pub fn new(core: Core, base: u32, bytes: Vec<u8>) -> Self {
        let blocks = (0..bytes.len() / 2).map(|_| OnceLock::new()).collect();
        Self { flash: Flash { core, base, bytes }, blocks }
    }

    #[inline(always)]
    pub(super) fn block(&self, address: u32) -> Option<&CodeBlock> {
        let slot = self.blocks.get(self.flash.offset(address) / 2)?;
        Some(slot.get_or_init(|| Box::new(CodeBlock::at(&self.flash, address))))
    }
}
