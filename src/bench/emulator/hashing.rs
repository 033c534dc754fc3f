//! Counts the cycles that a call spends in hashes, and in all that they call.
//!
//! It looks only at taken branches, so it costs far less than a profile. The instructions between
//! two of those lie in a row. Where only some of them are an inlined hash, their cycles are split
//! in proportion to their bytes.

use crate::bench::executable::Executable;
use crate::bench::functions::Functions;
use crate::bench::hash_code::HashCode;
use crate::cortex::{Branch, BranchKind};

pub(super) struct HashingTimer<'a> {
    hash_code: &'a HashCode,
    functions: &'a Functions,
    /// The target of the latest branch.
    run_start: u32,
    /// The call's cycles at that branch.
    elapsed: u64,
    /// While a function runs that a hash called, such as `memcpy`: the stack pointer at that call.
    callee_sp: Option<u32>,
    pub cycles: u64,
}

impl<'a> HashingTimer<'a> {
    /// For a call of the function at `entry`.
    pub fn new(executable: &'a Executable, entry: u32) -> Self {
        let Executable { hash_code, functions, .. } = executable;
        Self { hash_code, functions, run_start: entry & !1, elapsed: 0, callee_sp: None, cycles: 0 }
    }

    #[inline(always)]
    pub fn branched(&mut self, Branch { kind, from, next, to, sp, elapsed }: Branch) {
        let (run, run_cycles) = (self.run_start..next, elapsed - self.elapsed);
        (self.run_start, self.elapsed) = (to, elapsed);
        if let Some(sp_at_call) = self.callee_sp {
            self.cycles += run_cycles;
            if kind == BranchKind::Indirect && sp >= sp_at_call {
                self.callee_sp = None;
            }
            return;
        }
        let (bytes, hash_bytes) = (run.len() as u64, u64::from(self.hash_code.code_bytes(run)));
        if hash_bytes == 0 {
            return;
        }
        self.cycles +=
            if hash_bytes == bytes { run_cycles } else { run_cycles * hash_bytes / bytes };
        let is_hash = |address| self.hash_code.has_code_at(address);
        if self.functions.is_entry(to) && is_hash(from) && !is_hash(to) {
            self.callee_sp = Some(sp);
        }
    }
}
