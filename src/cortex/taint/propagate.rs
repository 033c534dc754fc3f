//! Which bits of a result depend on the secret bits of its operands.

use super::Taint;
use super::secret_bits::{Shadowed, and, not, upward};
use crate::cortex::instruction::Alu;
use crate::cortex::registers::{Condition, LR, RegisterSet, Registers};

/// The places of N, Z, C and V among the shadow registers.
pub const N: usize = RegisterSet::N.0.trailing_zeros() as usize;
pub const Z: usize = RegisterSet::Z.0.trailing_zeros() as usize;
pub const C: usize = RegisterSet::C.0.trailing_zeros() as usize;
pub const V: usize = RegisterSet::V.0.trailing_zeros() as usize;

impl Taint {
    /// The secret bits of a data-processing result. `same` says that `x` and `y` are one register,
    /// as in the idiom `sbc r0, r0`, whose result depends on the carry alone.
    #[inline(always)]
    pub(super) fn alu(&self, op: Alu, x: Shadowed, y: Shadowed, same: bool) -> u32 {
        let (either, carry) = (x.secret | y.secret, u32::from(self.registers[C] != 0));
        match op {
            Alu::And => and(x, y),
            Alu::Bic => and(x, not(y)),
            Alu::Orr => and(not(x), not(y)),
            Alu::Orn => and(not(x), y),
            Alu::Eor => either,
            Alu::Add | Alu::Sub | Alu::Rsb => upward(either),
            Alu::Sbc if same => upward(carry),
            Alu::Adc | Alu::Sbc => upward(either | carry),
        }
    }

    /// If any bit of a sum is secret, so are all four flags.
    #[inline(always)]
    pub(super) fn set_arithmetic_flags(&mut self, op: Alu, y: Shadowed, secret: u32) {
        self.registers[N..=V].fill(secret);
        let value = if op == Alu::Sub && y.secret == 0 { y.value } else { 0 };
        self.compared = Shadowed { value, secret };
    }

    /// After a branch on a secret Z flag that is set, declassifies the value that was compared. It
    /// does not matter whether the branch is taken.
    pub(super) fn declassify_after_branch(&mut self, condition: Condition, r: &Registers) {
        if r.zero && condition.flags() == RegisterSet::Z {
            self.declassify_equal(self.compared, r);
        }
    }

    /// Declassifies the registers that hold a secret which a branch has just shown to equal a
    /// public value. Compilers reuse such a register as that constant: after `if (x) return;`, x
    /// may be a loop counter's initial zero.
    pub(super) fn declassify_equal(&mut self, found: Shadowed, r: &Registers) {
        for register in (0..=LR).filter(|&register| r[register] == found.value) {
            let secret = &mut self.registers[usize::from(register)];
            if *secret != 0 && upward(*secret) == upward(found.secret) {
                *secret = 0;
            }
        }
    }

    #[inline(always)]
    pub(super) fn has_secret_flags(&self) -> bool {
        self.registers[N] | self.registers[Z] | self.registers[C] | self.registers[V] != 0
    }

    #[inline(always)]
    pub(super) fn any_secret(&self, set: RegisterSet) -> bool {
        set.iter().any(|register| self.registers[usize::from(register)] != 0)
    }

    #[inline(always)]
    pub(super) fn set_all(&mut self, set: RegisterSet, secret: u32) {
        for register in set.iter() {
            self.registers[usize::from(register)] = secret;
        }
    }
}
