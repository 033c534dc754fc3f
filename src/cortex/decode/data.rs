//! The 32-bit data-processing encodings.

use super::bits::{Bits, add, copy, immediate_shift};
use crate::cortex::instruction::{Alu, Function, Lanes, Operand, Operation, Overflow, Shift, Size};
use crate::cortex::registers::{DISCARD, PC, ZERO};

/// The operations that take either a shifted register or a modified immediate.
fn alu(bits: Bits, operand: Operand) -> Option<Operation> {
    let (sets_flags, mut d, mut n) = (bits.bit(20), bits.register(8), bits.register(16));
    let op = match bits.field(24, 21) {
        0b0000 => Alu::And,
        0b0001 => Alu::Bic,
        0b0010 => Alu::Orr,
        0b0011 => Alu::Orn,
        0b0100 => Alu::Eor,
        0b1000 => Alu::Add,
        0b1010 => Alu::Adc,
        0b1011 => Alu::Sbc,
        0b1101 => Alu::Sub,
        0b1110 => Alu::Rsb,
        _ => return None,
    };
    match op {
        // `tst`, `teq`, `cmn` and `cmp`.
        Alu::And | Alu::Eor | Alu::Add | Alu::Sub if d == PC && sets_flags => d = DISCARD,
        // `mov` and `mvn`.
        Alu::Orr | Alu::Orn if n == PC => n = ZERO,
        _ => {}
    }
    Some(Operation::Alu { op, sets_flags, d, n, operand })
}

/// The five bits that are a shift's amount or a field's lowest bit.
fn imm5(bits: Bits) -> u32 {
    bits.field(14, 12) << 2 | bits.field(7, 6)
}

fn imm12(bits: Bits) -> u32 {
    bits.field(26, 26) << 11 | bits.field(14, 12) << 8 | bits.field(7, 0)
}

pub fn shifted_register(bits: Bits) -> Option<Operation> {
    let (shift, amount) = immediate_shift(bits.field(5, 4), imm5(bits));
    let (d, n, m) = (bits.register(8), bits.register(16), bits.register(0));
    match bits.field(24, 20) {
        _ if bits.bit(15) => None,
        0b01100 if !bits.bit(4) => {
            Some(Operation::Compute { function: Function::Pack { shift, amount }, d, n, m })
        }
        _ => alu(bits, Operand::Shifted { m, shift, amount }),
    }
}

/// The operand is the manual's ThumbExpandImm.
pub fn modified_immediate(bits: Bits) -> Option<Operation> {
    let (imm12, byte) = (imm12(bits), bits.field(7, 0));
    let operand = match imm12 >> 8 {
        pattern @ 0..=3 => {
            Operand::Immediate(byte * [1, 0x0001_0001, 0x0100_0100, 0x0101_0101][pattern as usize])
        }
        _ => Operand::Rotated((byte | 0x80).rotate_right(imm12 >> 7)),
    };
    alu(bits, operand)
}

pub fn plain_immediate(bits: Bits, pc: u32) -> Option<Operation> {
    let (d, n) = (bits.register(8), bits.register(16));
    let imm16 = bits.field(19, 16) << 12 | imm12(bits);
    let (lsb, last) = (imm5(bits) as u8, bits.field(4, 0) as u8);
    let signed = !bits.bit(23);
    let unary = |function| Operation::Compute { function, d, n: ZERO, m: n };
    let offset = |offset| match n {
        PC => copy(d, Operand::Immediate((pc & !3).wrapping_add(offset))),
        _ => add(d, n, Operand::Immediate(offset)),
    };
    Some(match bits.field(24, 20) {
        0b00000 => offset(imm12(bits)),
        0b01010 => offset(imm12(bits).wrapping_neg()),
        0b00100 => copy(d, Operand::Immediate(imm16)),
        0b01100 => {
            Operation::Compute { function: Function::MoveTop(imm16 as u16), d, n: d, m: ZERO }
        }
        _ if bits.bit(26) || bits.bit(5) => return None,
        0b10010 | 0b11010 if lsb == 0 && last > 15 => return None,
        0b10010 | 0b11010 if lsb == 0 => {
            unary(Function::SaturateHalves { signed, bits: last + u8::from(signed) })
        }
        0b10000 | 0b10010 | 0b11000 | 0b11010 => {
            let shift = if bits.bit(21) { Shift::Asr } else { Shift::Lsl };
            unary(Function::Saturate { signed, bits: last + u8::from(signed), shift, amount: lsb })
        }
        0b10100 | 0b11100 if lsb + last < 32 => {
            unary(Function::Extract { signed, lsb, width: last + 1 })
        }
        0b10110 if last >= lsb => {
            let function = Function::Insert { lsb, width: last - lsb + 1 };
            Operation::Compute { function, d, n: d, m: bits.register_or(16, ZERO) }
        }
        _ => return None,
    })
}

pub fn register(bits: Bits) -> Option<Operation> {
    let (d, n, m) = (bits.register(8), bits.register(16), bits.register(0));
    let binary = |function| Operation::Compute { function, d, n, m };
    let unary = |function| Operation::Compute { function, d, n: ZERO, m };
    Some(match (bits.field(23, 20), bits.field(7, 4)) {
        _ if bits.field(15, 12) != 0b1111 => return None,
        (kind @ 0..=7, 0) => {
            let shift = [Shift::Lsl, Shift::Lsr, Shift::Asr, Shift::Ror][kind as usize >> 1];
            let operand = Operand::ShiftedByRegister { m: n, shift, amount: m };
            Operation::Alu { op: Alu::Orr, sets_flags: bits.bit(20), d, n: ZERO, operand }
        }
        (kind @ 0..=5, 8..=11) => {
            let (signed, rotation) = (!bits.bit(20), bits.field(5, 4) as u8 * 8);
            let function = match kind >> 1 {
                0 => Function::Extend { size: Size::Half, signed, rotation },
                1 => Function::ExtendPair { signed, rotation },
                _ => Function::Extend { size: Size::Byte, signed, rotation },
            };
            Operation::Compute { function, d, n: bits.register_or(16, ZERO), m }
        }
        (8.., 0..=7) => binary(parallel(bits)?),
        (8, 8..=11) => {
            binary(Function::SaturatingSum { subtract: bits.bit(5), double: bits.bit(4) })
        }
        (9, 8) => unary(Function::ReverseBytes),
        (9, 9) => unary(Function::ReverseInHalves),
        (9, 10) => unary(Function::ReverseBits),
        (9, 11) => unary(Function::ReverseSignedHalf),
        (10, 8) => binary(Function::Select),
        (11, 8) => unary(Function::LeadingZeros),
        _ => return None,
    })
}

fn parallel(bits: Bits) -> Option<Function> {
    let lanes = match bits.field(22, 20) {
        0b000 => Lanes::Add8,
        0b001 => Lanes::Add16,
        0b010 => Lanes::Asx,
        0b100 => Lanes::Sub8,
        0b101 => Lanes::Sub16,
        0b110 => Lanes::Sax,
        _ => return None,
    };
    let overflow =
        *[Overflow::Wrap, Overflow::Saturate, Overflow::Halve].get(bits.field(5, 4) as usize)?;
    Some(Function::Parallel { lanes, signed: !bits.bit(6), overflow })
}
