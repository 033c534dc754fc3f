//! Watching a call as it runs.

use super::Memory;
use super::block::Step;
use super::registers::Registers;
use super::shortcut::{Form, Shortcut};

/// What a taken branch looks like. A tail call is a jump, and so is a `switch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchKind {
    /// `bl` or `blx`. On the Cortex-M0+, gcc also uses `bl` for a long jump within a function.
    Call,
    /// A target from a register or from memory: a return, a tail call or a `switch`.
    Indirect,
    /// A target in the instruction, or in the table of `tbb` or `tbh`.
    Jump,
}

/// A taken branch. Addresses have no Thumb bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    /// What the instruction looks like.
    pub kind: BranchKind,
    /// The instruction's address.
    pub from: u32,
    /// The address after the instruction, to which a call returns.
    pub next: u32,
    /// The target.
    pub to: u32,
    /// The stack pointer after the instruction.
    pub sp: u32,
    /// The cycles of the call so far, with this instruction's.
    pub elapsed: u64,
}

/// Receives the events of a call as it runs. A method that is not implemented costs nothing.
pub trait CallObserver {
    /// The instruction at `pc` took `cycles` and left the stack pointer at `sp`.
    ///
    /// These cycles sum exactly to the call's. A wait for instructions from flash may be charged
    /// to a later instruction, up to the next taken branch.
    #[inline(always)]
    fn retired(&mut self, _pc: u32, _cycles: u32, _sp: u32) {}

    /// The instruction that has just retired took a branch. The call's own return is one too.
    #[inline(always)]
    fn branched(&mut self, _branch: Branch) {}

    /// An instruction read memory. Words at the stack pointer plus a constant, and constants
    /// beside the code, may go unreported.
    #[inline(always)]
    fn loaded(&mut self, _address: u32, _bytes: u32) {}

    /// An instruction wrote memory. Words at the stack pointer plus a constant may go unreported.
    #[inline(always)]
    fn stored(&mut self, _address: u32, _bytes: u32) {}

    /// For [`Taint`](super::Taint): a shortcut ran, on these values of its registers `n` and `m`.
    #[doc(hidden)]
    #[inline(always)]
    fn took_shortcut(
        &mut self,
        _: Form,
        _: &Shortcut,
        _operands: [u32; 2],
        _: &Registers,
        _ram: &[u8],
    ) {
    }

    /// For [`Taint`](super::Taint): an instruction is about to run without a shortcut.
    #[doc(hidden)]
    #[inline(always)]
    fn will_execute(&mut self, _: &Step, _: &Registers, _: &Memory) {}
}

/// No observer.
impl CallObserver for () {}
