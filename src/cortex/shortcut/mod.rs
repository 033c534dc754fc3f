//! Shortcuts: the interpreter's fast path for the most common instructions.
//!
//! Dispatch takes most of the interpreter's time, so one form covers many instructions: a move, a
//! constant, a shift and a bit field are all one rotated and masked operand. A shortcut never
//! faults and never stalls. If an instruction might, the shortcut declines and `Processor::execute`
//! runs it.

mod choose;
mod forms;
mod threaded;

use super::registers::Register;

pub use forms::Form;
pub use threaded::{link, run};

/// An instruction in its fast form. What the fields mean is up to the form.
#[derive(Clone, Copy)]
pub struct Shortcut {
    pub form: Form,
    /// The index of the handler that runs it, possibly together with the next one or two.
    handler: u16,
    pub d: Register,
    pub n: Register,
    pub m: Register,
    /// A fourth register, or a shift's amount.
    pub a: u8,
    /// What a load or a store adds to its base afterwards.
    pub step: i16,
    /// A mask, an offset or a branch's target.
    pub value: u32,
    /// The instruction's address and its counted cycles, for observers.
    pub address: u32,
    pub cycles: u8,
}

impl Shortcut {
    /// The second operand of the arithmetic and logical forms.
    #[inline(always)]
    pub fn masked(&self, m: u32) -> u32 {
        m.rotate_right(self.a.into()) & self.value
    }

    /// The signed field of `AddSigned`, which is `m` shifted left by `a` and right by `value`.
    #[inline(always)]
    pub fn signed_field(&self, m: u32) -> u32 {
        (m.wrapping_shl(self.a.into()) as i32).wrapping_shr(self.value) as u32
    }

    /// The address of a load or a store of `d`.
    #[inline(always)]
    pub fn place(&self, n: u32, m: u32) -> u32 {
        n.wrapping_add(m.wrapping_shl(self.a.into())).wrapping_add(self.value)
    }

    /// The lowest address of a list's words.
    #[inline(always)]
    pub fn list_start(&self, n: u32) -> u32 {
        n.wrapping_add_signed(self.step.min(0).into())
    }
}

/// The memory that shortcuts reach.
pub struct Bus<'a> {
    pub ram_base: u32,
    pub ram: &'a mut [u8],
    pub lowest_sp: u32,
    pub flash_base: u32,
    /// Empty where a cache must see each read.
    pub flash: &'a [u8],
}

/// An address's index among the aligned groups of `N` bytes from `base` up. Rotation moves the low
/// bits of an unaligned address to the top, so the bounds check rejects it too.
#[inline(always)]
fn index<const N: usize>(base: u32, address: u32) -> usize {
    address.wrapping_sub(base).rotate_right(N.ilog2()) as usize
}

impl Bus<'_> {
    #[inline(always)]
    fn ram<const N: usize>(&mut self, address: u32) -> Option<&mut [u8; N]> {
        self.ram.as_chunks_mut().0.get_mut(index::<N>(self.ram_base, address))
    }

    #[inline(always)]
    fn words(&mut self, address: u32, count: u8) -> Option<&mut [[u8; 4]]> {
        self.ram
            .as_chunks_mut()
            .0
            .get_mut(index::<4>(self.ram_base, address)..)?
            .get_mut(..count.into())
    }

    #[inline(always)]
    fn read<const N: usize>(&mut self, address: u32) -> Option<[u8; N]> {
        match self.ram(address) {
            Some(bytes) => Some(*bytes),
            None => self.flash.as_chunks().0.get(index::<N>(self.flash_base, address)).copied(),
        }
    }
}
