//! Flash and RAM.

use super::{Access, FaultKind, Firmware};

/// The address space: a program's flash and one region of RAM.
#[derive(Clone)]
pub struct Memory<'p> {
    pub(super) program: &'p Firmware,
    pub(super) ram_base: u32,
    pub(super) ram: Vec<u8>,
}

impl Memory<'_> {
    /// `length` bytes of RAM or flash.
    #[inline(always)]
    pub fn read(&self, address: u32, length: usize) -> Result<&[u8], FaultKind> {
        let range = |base: u32| {
            let start = address.wrapping_sub(base) as usize;
            start..start.wrapping_add(length)
        };
        self.ram
            .get(range(self.ram_base))
            .or_else(|| self.program.flash.bytes.get(range(self.program.flash.base)))
            .ok_or(FaultKind::BadAddress { access: Access::Read, address })
    }

    /// Copies `bytes` into RAM.
    #[inline(always)]
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), FaultKind> {
        self.ram
            .get_mut(address.wrapping_sub(self.ram_base) as usize..)
            .and_then(|rest| rest.get_mut(..bytes.len()))
            .ok_or(FaultKind::BadAddress { access: Access::Write, address })?
            .copy_from_slice(bytes);
        Ok(())
    }
}
