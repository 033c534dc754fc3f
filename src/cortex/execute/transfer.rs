//! Loads and stores.

use super::Processor;
use super::compute::field;
use crate::cortex::instruction::{Address, Indexing, List, Size, Transfer};
use crate::cortex::registers::{Register, Registers};
use crate::cortex::{Access, CallObserver, FaultKind};

impl Registers {
    /// The address of the access, and the new base.
    #[inline(always)]
    pub fn resolve(&self, address: Address) -> (u32, u32) {
        let base = self[address.base];
        let sum =
            base.wrapping_add(self[address.index] << address.shift).wrapping_add(address.offset);
        match address.indexing {
            Indexing::Offset => (sum, base),
            Indexing::Pre => (sum, sum),
            Indexing::Post => (base, sum),
        }
    }

    /// The lowest address of a list's words, and the new base.
    #[inline(always)]
    pub fn resolve_list(&self, list: List) -> (u32, u32) {
        let (base, bytes) = (self[list.base], 4 * list.registers.count());
        let (lowest, moved) = match list.below {
            true => (base.wrapping_sub(bytes), base.wrapping_sub(bytes)),
            false => (base, base.wrapping_add(bytes)),
        };
        (lowest, if list.writeback { moved } else { base })
    }
}

impl Processor<'_, '_> {
    /// Faults on an unaligned access, or adds its extra cycles if the core allows it.
    #[inline(always)]
    fn align(
        &mut self,
        access: Access,
        address: u32,
        size: Size,
        kind: Transfer,
    ) -> Result<(), FaultKind> {
        if address & (size as u32 - 1) != 0 {
            let extra = self.timing.unaligned.filter(|_| kind == Transfer::Plain);
            self.stalls +=
                u64::from(extra.ok_or(FaultKind::Unaligned { access, address })?(address, size));
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn read(
        &mut self,
        address: u32,
        size: Size,
        kind: Transfer,
        observer: &mut impl CallObserver,
    ) -> Result<u32, FaultKind> {
        self.align(Access::Read, address, size, kind)?;
        let value = match *self.memory.read(address, size as usize)? {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
            [a, b] => u32::from_le_bytes([a, b, 0, 0]),
            ref byte => byte[0].into(),
        };
        if let Some(cache) = &mut self.cache
            && self.memory.program.flash.holds(address)
        {
            self.stalls += cache.read(address, size as u32);
        }
        observer.loaded(address, size as u32);
        Ok(value)
    }

    #[inline(always)]
    fn write(
        &mut self,
        address: u32,
        size: Size,
        kind: Transfer,
        value: u32,
        observer: &mut impl CallObserver,
    ) -> Result<(), FaultKind> {
        self.align(Access::Write, address, size, kind)?;
        match size {
            Size::Byte => self.memory.write(address, &[value as u8]),
            Size::Half => self.memory.write(address, &(value as u16).to_le_bytes()),
            Size::Word => self.memory.write(address, &value.to_le_bytes()),
        }?;
        observer.stored(address, size as u32);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn load(
        &mut self,
        size: Size,
        signed: bool,
        kind: Transfer,
        t: Register,
        address: Address,
        observer: &mut impl CallObserver,
    ) -> Result<(), FaultKind> {
        let (at, base) = self.registers.resolve(address);
        let value = self.read(at, size, kind, observer)?;
        self.registers.exclusive |= matches!(kind, Transfer::Exclusive { .. });
        self.registers[address.base] = base;
        self.registers[t] = field(value, 0, size as u8 * 8, signed) as u32;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn store(
        &mut self,
        size: Size,
        kind: Transfer,
        t: Register,
        address: Address,
        observer: &mut impl CallObserver,
    ) -> Result<(), FaultKind> {
        let ((at, base), value) = (self.registers.resolve(address), self.registers[t]);
        self.registers[address.base] = base;
        if let Transfer::Exclusive { status } = kind {
            let reserved = std::mem::take(&mut self.registers.exclusive);
            self.registers[status] = u32::from(!reserved);
            if !reserved {
                return self.align(Access::Write, at, size, kind);
            }
        }
        self.write(at, size, kind, value, observer)
    }

    /// Updates the base register, then loads consecutive words.
    #[inline(always)]
    pub(super) fn load_words(
        &mut self,
        registers: impl Iterator<Item = Register>,
        base: Register,
        (mut at, new_base): (u32, u32),
        observer: &mut impl CallObserver,
    ) -> Result<(), FaultKind> {
        self.registers[base] = new_base;
        for t in registers {
            self.registers[t] = self.read(at, Size::Word, Transfer::Aligned, observer)?;
            at = at.wrapping_add(4);
        }
        Ok(())
    }

    /// Stores consecutive words, then updates the base register.
    #[inline(always)]
    pub(super) fn store_words(
        &mut self,
        registers: impl Iterator<Item = Register>,
        base: Register,
        (mut at, new_base): (u32, u32),
        observer: &mut impl CallObserver,
    ) -> Result<(), FaultKind> {
        // The stack is checked first, so that an overflow is named as one and not as a bad address.
        if base == super::SP {
            self.move_stack(new_base)?;
        }
        for t in registers {
            self.write(at, Size::Word, Transfer::Aligned, self.registers[t], observer)?;
            at = at.wrapping_add(4);
        }
        self.registers[base] = new_base;
        Ok(())
    }
}
