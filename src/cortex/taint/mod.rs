//! Dynamic taint tracking: where does a secret decide a branch, an address or a division?
//!
//! Each bit of the registers and of RAM has a shadow bit, set while it may depend on a secret. Taint
//! follows data alone. A value that is chosen by a branch on a secret is not tainted, but that
//! branch is reported.

mod calls;
mod general;
mod propagate;
mod secret_bits;
mod shadow;
mod shortcuts;
mod sites;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::calls::CallStack;
use self::secret_bits::Shadowed;
use self::shadow::ShadowRam;
use super::block::Step;
use super::registers::Registers;
use super::shortcut::{Form, Shortcut};
use super::timing::Timing;
use super::{Branch, CallObserver, Firmware, Memory};

pub use shadow::PublicValues;
pub use sites::{SiteKind, Sites, TaintSite};

/// An observer that follows secrets through calls. Taint in RAM lasts from call to call.
pub struct Taint {
    /// The shadow of each register, and of each flag at its place in a `RegisterSet`.
    registers: [u32; 256],
    /// The value that the last comparison's operand has if the Z flag is set, and the comparison's
    /// secret bits.
    compared: Shadowed,
    ram: ShadowRam,
    calls: CallStack,
    timing: &'static Timing,
    sites: Sites,
}

impl Taint {
    /// Nothing is secret at first. A site within `libraries`, which are ranges of flash, is
    /// attributed to the instruction that called the library.
    pub fn new(program: &Firmware, ram: Range<u32>, libraries: &[Range<u32>]) -> Self {
        Self {
            registers: [0; 256],
            compared: Shadowed { value: 0, secret: 0 },
            ram: ShadowRam::new(ram),
            calls: CallStack::new(program, libraries),
            timing: program.flash.core.timing(),
            sites: Sites::default(),
        }
    }

    /// Marks bytes of RAM as secret, or as public.
    pub fn mark(&mut self, addresses: Range<u32>, is_secret: bool) {
        self.ram.bytes(addresses).fill(if is_secret { u8::MAX } else { 0 });
    }

    /// Whether any of these bytes is secret.
    pub fn has_secret(&mut self, addresses: Range<u32>) -> bool {
        self.ram.bytes(addresses).iter().any(|&shadow| shadow != 0)
    }

    /// Marks as public each of `values` that lies among these bytes.
    pub fn declassify(&mut self, addresses: Range<u32>, values: &PublicValues, memory: &Memory) {
        self.ram.declassify(addresses, values, &memory.ram);
    }

    /// Watches the call that `run` makes, and adds what it finds to `sites`. Wherever the call loads
    /// one of the `public` values, that value is no longer secret.
    pub fn watch<T>(
        &mut self,
        sites: &mut Sites,
        public: PublicValues,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.registers.fill(0);
        self.calls.clear();
        self.ram.public = public;
        sites.begin_call();
        std::mem::swap(&mut self.sites, sites);
        let result = run(self);
        std::mem::swap(&mut self.sites, sites);
        result
    }

    /// Runs `run`, and then restores the taint of RAM.
    pub fn aside<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.ram.clone();
        let result = run(self);
        self.ram = before;
        result
    }

    /// The addresses at which calls have entered the libraries.
    pub fn routines(&self) -> impl Iterator<Item = u32> {
        self.calls.routines()
    }

    /// Records that a secret has decided `outcome` at the instruction `pc`.
    #[cold]
    #[inline(never)]
    fn report(&mut self, kind: SiteKind, pc: u32, outcome: u32) {
        self.sites.record(kind, pc, outcome, &self.calls);
    }
}

impl CallObserver for Taint {
    #[inline(always)]
    fn branched(&mut self, branch: Branch) {
        self.calls.follow(branch);
    }

    #[inline(always)]
    fn took_shortcut(
        &mut self,
        form: Form,
        shortcut: &Shortcut,
        operands: [u32; 2],
        r: &Registers,
        ram: &[u8],
    ) {
        self.follow_shortcut(form, shortcut, operands, r, ram);
    }

    #[inline(always)]
    fn will_execute(&mut self, step: &Step, registers: &Registers, memory: &Memory) {
        // Most of these are taken branches, which need no more than this.
        if step.effects.reads().0 | step.effects.writes().0 != 0 || self.has_secret_flags() {
            self.follow(step, registers, &memory.ram);
        }
    }
}
