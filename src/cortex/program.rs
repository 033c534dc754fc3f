//! Read-only code.

use super::Core;

/// The contents of flash, for one core. Threads share it.
pub struct Program {
    pub(super) core: Core,
    pub(super) base: u32,
    pub(super) flash: Vec<u8>,
}

impl Program {
    /// `flash` is placed at the address `base`.
    pub fn new(core: Core, base: u32, flash: Vec<u8>) -> Self {
        Self { core, base, flash }
    }

    /// The core that runs it.
    pub fn core(&self) -> Core {
        self.core
    }
}
