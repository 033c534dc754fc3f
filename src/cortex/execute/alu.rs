//! The shifter and the adder.

use crate::cortex::instruction::{Alu, Operand, Shift};
use crate::cortex::registers::Registers;

/// The manual's Shift_C: the shifted value and the carry out.
#[inline(always)]
pub fn shift(value: u32, kind: Shift, amount: u8, carry: bool) -> (u32, bool) {
    if amount == 0 {
        return (value, carry);
    }
    // Any shift past 32 places gives the same as one of 33.
    let places = u32::from(amount).min(33);
    match kind {
        Shift::Lsl => {
            let wide = u64::from(value) << places;
            (wide as u32, wide >> 32 & 1 == 1)
        }
        Shift::Lsr => {
            let wide = u64::from(value) << 1 >> places;
            ((wide >> 1) as u32, wide & 1 == 1)
        }
        Shift::Asr => {
            let wide = i64::from(value as i32) << 1 >> places;
            ((wide >> 1) as u32, wide & 1 == 1)
        }
        Shift::Ror => {
            let result = value.rotate_right(amount.into());
            (result, result >> 31 == 1)
        }
        Shift::Rrx => (u32::from(carry) << 31 | value >> 1, value & 1 == 1),
    }
}

impl Registers {
    /// An operand's value, and the shifter's carry.
    #[inline(always)]
    pub fn operand(&self, operand: Operand) -> (u32, bool) {
        match operand {
            Operand::Immediate(value) => (value, self.carry),
            Operand::Rotated(value) => (value, value >> 31 == 1),
            Operand::Shifted { m, shift: kind, amount } => shift(self[m], kind, amount, self.carry),
            Operand::ShiftedByRegister { m, shift: kind, amount } => {
                shift(self[m], kind, self[amount] as u8, self.carry)
            }
        }
    }

    /// The result of `op` on `x` and an operand.
    #[inline(always)]
    pub fn alu(&mut self, op: Alu, sets_flags: bool, x: u32, (y, shifted_out): (u32, bool)) -> u32 {
        let logical = |result| (result, shifted_out, self.overflow);
        let (result, carry, overflow) = match op {
            Alu::And => logical(x & y),
            Alu::Bic => logical(x & !y),
            Alu::Orr => logical(x | y),
            Alu::Orn => logical(x | !y),
            Alu::Eor => logical(x ^ y),
            Alu::Add => add_with_carry(x, y, false),
            Alu::Adc => add_with_carry(x, y, self.carry),
            Alu::Sub => subtract(x, y),
            Alu::Sbc => add_with_carry(x, !y, self.carry),
            Alu::Rsb => subtract(y, x),
        };
        if sets_flags {
            self.set_negative_and_zero(result);
            (self.carry, self.overflow) = (carry, overflow);
        }
        result
    }
}

/// The manual's AddWithCarry: the sum, the carry and the signed overflow.
#[inline(always)]
fn add_with_carry(x: u32, y: u32, carry: bool) -> (u32, bool, bool) {
    let wide = u64::from(x) + u64::from(y) + u64::from(carry);
    let sum = wide as u32;
    (sum, wide >> 32 != 0, ((x ^ sum) & (y ^ sum)) >> 31 == 1)
}

#[inline(always)]
fn subtract(x: u32, y: u32) -> (u32, bool, bool) {
    (x.wrapping_sub(y), x >= y, (x as i32).overflowing_sub(y as i32).1)
}
