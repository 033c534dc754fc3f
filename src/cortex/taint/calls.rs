//! The calls in progress, and the last call into a library.

use std::ops::Range;

use crate::cortex::{Branch, BranchKind, Firmware};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Halfword {
    Own,
    Library,
    /// In a library, where a call has entered it.
    Entry,
}

pub struct CallStack {
    flash_base: u32,
    flash: Vec<Halfword>,
    pending: Vec<Branch>,
    /// The branch by which the library was last entered.
    entry: Option<Branch>,
}

impl CallStack {
    pub fn new(program: &Firmware, libraries: &[Range<u32>]) -> Self {
        let mut flash = vec![Halfword::Own; program.flash.bytes.len() / 2];
        for Range { start, end } in libraries {
            let [start, end] =
                [start, end].map(|address| address.wrapping_sub(program.flash.base) as usize / 2);
            flash.get_mut(start..end).unwrap_or_default().fill(Halfword::Library);
        }
        Self { flash_base: program.flash.base, flash, pending: Vec::new(), entry: None }
    }

    pub fn clear(&mut self) {
        self.pending.clear();
        self.entry = None;
    }

    #[inline(always)]
    fn index(&self, address: u32) -> usize {
        address.wrapping_sub(self.flash_base) as usize / 2
    }

    #[inline(always)]
    fn is_in_library(&self, address: u32) -> bool {
        self.flash.get(self.index(address)).is_some_and(|&halfword| halfword != Halfword::Own)
    }

    #[inline(always)]
    pub fn follow(&mut self, branch: Branch) {
        if branch.kind != BranchKind::Jump && self.returns_or_calls(branch) {
            return;
        }
        if self.is_in_library(branch.to) && !self.is_in_library(branch.from) {
            let index = self.index(branch.to);
            (self.entry, self.flash[index]) = (Some(branch), Halfword::Entry);
        }
    }

    /// Updates the pending calls, and says whether the branch is a return.
    fn returns_or_calls(&mut self, branch: Branch) -> bool {
        // A pending call has ended if it was made deeper in the stack, or if its return address
        // comes up again. The latter covers a long jump, for which gcc uses `bl` on the Cortex-M0+.
        let is_call = branch.kind == BranchKind::Call;
        let place = if is_call { branch.next } else { branch.to };
        let mut no_higher =
            self.pending.iter().enumerate().rev().take_while(|(_, call)| call.sp <= branch.sp);
        let ended = no_higher.find(|(_, call)| call.next == place).map(|(depth, _)| depth);
        if let Some(depth) = ended {
            self.pending.truncate(depth);
        }
        if is_call {
            while self.pending.pop_if(|call| call.sp < branch.sp).is_some() {}
            self.pending.push(branch);
        }
        ended.is_some() && !is_call
    }

    /// The call into a library during which the instruction at `pc` runs, if it is in one.
    pub fn library_call(&self, pc: u32) -> Option<Branch> {
        self.entry.filter(|_| self.is_in_library(pc))
    }

    /// The addresses of the calls that led to the instruction at `pc`, the latest first.
    pub fn callers(&self, pc: u32) -> Vec<u32> {
        let calls = self.pending.iter().rev().map(|call| call.from);
        calls.filter(|&from| from != pc && !self.is_in_library(from)).collect()
    }

    pub fn routines(&self) -> impl Iterator<Item = u32> {
        let addresses = (self.flash_base..).step_by(2).zip(&self.flash);
        addresses.filter(|(_, halfword)| **halfword == Halfword::Entry).map(|(address, _)| address)
    }
}
