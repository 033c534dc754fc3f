//! Flash and RAM.

use super::{Access, FaultKind, Program};

/// The address space: a program's flash and one region of RAM.
#[derive(Clone)]
pub struct Memory<'p> {
    pub(super) program: &'p Program,
    pub(super) ram_base: u32,
    pub(super) ram: Vec<u8>,
}

impl Memory<'_> {
    /// `length` bytes of RAM or flash.
    pub fn read(&self, address: u32, length: usize) -> Result<&[u8], FaultKind> {
        [(self.ram_base, &self.ram), (self.program.base, &self.program.flash)]
            .into_iter()
            .find_map(|(base, bytes)| {
                bytes.get(address.wrapping_sub(base) as usize..)?.get(..length)
            })
            .ok_or(FaultKind::BadAddress { access: Access::Read, address })
    }

    /// Copies `bytes` into RAM.
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), FaultKind> {
        self.ram
            .get_mut(address.wrapping_sub(self.ram_base) as usize..)
            .and_then(|rest| rest.get_mut(..bytes.len()))
            .ok_or(FaultKind::BadAddress { access: Access::Write, address })?
            .copy_from_slice(bytes);
        Ok(())
    }
}
