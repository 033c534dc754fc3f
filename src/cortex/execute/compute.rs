//! Bit fields, saturation and the parallel arithmetic of the DSP extension.

use super::alu::shift;
use crate::cortex::instruction::{Function, Lanes, Overflow, Shift};
use crate::cortex::registers::Registers;

/// `width` bits of `value` from `lsb` up, as a signed or an unsigned number.
#[inline(always)]
pub fn field(value: u32, lsb: u8, width: u8, signed: bool) -> i64 {
    let top_aligned = value << (32 - lsb - width);
    match signed {
        true => i64::from(top_aligned as i32 >> (32 - width)),
        false => i64::from(top_aligned >> (32 - width)),
    }
}

/// The number nearest to `value` that has `bits` bits.
pub fn clamp(value: i64, bits: u8, signed: bool) -> i64 {
    match signed {
        true => value.clamp(-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
        false => value.clamp(0, (1 << bits) - 1),
    }
}

/// Builds a word from two halves. `half` is given the position of a half's lowest bit.
#[inline(always)]
fn halves(mut half: impl FnMut(u8) -> i64) -> u32 {
    half(0) as u32 & 0xffff | (half(16) as u32) << 16
}

impl Registers {
    #[inline(always)]
    pub fn compute(&mut self, function: Function, n: u32, m: u32) -> u32 {
        match function {
            Function::MoveTop(top) => u32::from(top) << 16 | n & 0xffff,
            Function::Extend { size, signed, rotation } => {
                n.wrapping_add(
                    field(m.rotate_right(rotation.into()), 0, size as u8 * 8, signed) as u32
                )
            }
            Function::ExtendPair { signed, rotation } => {
                let m = m.rotate_right(rotation.into());
                halves(|at| field(n, at, 16, false) + field(m, at, 8, signed))
            }
            Function::Extract { signed, lsb, width } => field(m, lsb, width, signed) as u32,
            Function::Insert { lsb, width } => {
                let mask = u32::MAX >> (32 - width) << lsb;
                n & !mask | m << lsb & mask
            }
            Function::Pack { shift: kind, amount } => {
                let from_m = if kind == Shift::Lsl { 0xffff_0000 } else { 0xffff };
                n & !from_m | shift(m, kind, amount, false).0 & from_m
            }
            Function::ReverseBytes => m.swap_bytes(),
            Function::ReverseInHalves => m.swap_bytes().rotate_right(16),
            Function::ReverseSignedHalf => (m as i16).swap_bytes() as u32,
            Function::ReverseBits => m.reverse_bits(),
            Function::LeadingZeros => m.leading_zeros(),
            Function::Saturate { signed, bits, shift: kind, amount } => {
                let value = shift(m, kind, amount, false).0 as i32;
                self.saturate(value.into(), bits, signed) as u32
            }
            Function::SaturateHalves { signed, bits } => {
                halves(|at| self.saturate(field(m, at, 16, true), bits, signed))
            }
            Function::SaturatingSum { subtract, double } => {
                let n = self.saturate(i64::from(n as i32) << u8::from(double), 32, true);
                self.saturate(i64::from(m as i32) + if subtract { -n } else { n }, 32, true) as u32
            }
            Function::Parallel { lanes, signed, overflow } => {
                self.parallel(lanes, signed, overflow, n, m)
            }
            Function::Select => {
                let bytes = [0, 1, 2, 3].map(|byte| 0xff * (self.greater_or_equal >> byte & 1));
                let from_n = u32::from_le_bytes(bytes);
                n & from_n | m & !from_n
            }
        }
    }

    /// Clamps, and sets the Q flag if that changed the value.
    fn saturate(&mut self, value: i64, bits: u8, signed: bool) -> i64 {
        let clamped = clamp(value, bits, signed);
        self.saturated |= clamped != value;
        clamped
    }

    #[inline(always)]
    fn parallel(&mut self, lanes: Lanes, signed: bool, overflow: Overflow, n: u32, m: u32) -> u32 {
        // The lanes' width, and whether the lowest lane and the others subtract.
        let (width, subtracts, m) = match lanes {
            Lanes::Add8 => (8, [false, false], m),
            Lanes::Sub8 => (8, [true, true], m),
            Lanes::Add16 => (16, [false, false], m),
            Lanes::Sub16 => (16, [true, true], m),
            Lanes::Asx => (16, [true, false], m.rotate_right(16)),
            Lanes::Sax => (16, [false, true], m.rotate_right(16)),
        };
        let (mut result, mut flags) = (0, 0);
        for lane in 0..32 / width {
            let (at, subtract) = (lane * width, subtracts[usize::from(lane > 0)]);
            let (x, y) = (field(n, at, width, signed), field(m, at, width, signed));
            let exact = if subtract { x - y } else { x + y };
            let fitted = match overflow {
                Overflow::Wrap => exact,
                Overflow::Saturate => clamp(exact, width, signed),
                Overflow::Halve => exact >> 1,
            };
            result |= (fitted as u32 & ((1 << width) - 1)) << at;
            let threshold = if signed || subtract { 0 } else { 1 << width };
            flags |= (u8::from(exact >= threshold) * ((1 << (width / 8)) - 1)) << (at / 8);
        }
        if overflow == Overflow::Wrap {
            self.greater_or_equal = flags;
        }
        result
    }
}
