//! The encodings of the single-precision floating-point unit.

use super::bits::Bits;
use super::transfer::displaced;
use crate::cortex::instruction::{
    Fixed, Float, List, Operation, Rounding, Size, Special, Transfer,
};
use crate::cortex::registers::{Condition, DISCARD, PC, Register, RegisterSet, S0, ZERO};

/// Whether the instruction came with FPv5, which the Cortex-M33 has and the Cortex-M4 lacks.
pub fn needs_fpv5(bits: Bits, operation: &Operation) -> bool {
    matches!(operation, Operation::Float { op, .. } if bits.bit(28) || matches!(op, Float::Round(_)))
}

/// The register named by the four bits from `at` up and by the bit `extra`. For a double-precision
/// register, that is its low word.
fn register(bits: Bits, at: u32, extra: u32) -> Option<Register> {
    let (four, one) = (bits.register(at), u8::from(bits.bit(extra)));
    (!bits.bit(8) || one == 0).then_some(S0 + 2 * four + one)
}

/// The registers d, n and m of a single-precision operation.
fn operands(bits: Bits) -> Option<[Register; 3]> {
    (bits.field(11, 8) == 0b1010 && !bits.bit(4)).then_some(())?;
    Some([register(bits, 12, 22)?, register(bits, 16, 7)?, register(bits, 0, 5)?])
}

pub fn decode(bits: Bits, pc: u32) -> Option<Operation> {
    match bits.field(25, 21) {
        _ if bits.field(11, 9) != 0b101 => None,
        0b00010 => move_pair(bits),
        0b00100..=0b01111 => load_or_store(bits, pc),
        0b10000..=0b10111 if bits.bit(4) => move_word(bits),
        0b10000..=0b10111 => arithmetic(bits),
        _ => None,
    }
}

fn move_pair(bits: Bits) -> Option<Operation> {
    let first = register(bits, 0, 5).filter(|&first| first < S0 + 31)?;
    let (core, float) = ([bits.register(12), bits.register(16)], [first, first + 1]);
    match bits.bit(20) {
        _ if bits.field(7, 4) & 0b1101 != 1 => None,
        true => (core[0] != core[1]).then_some(Operation::MovePair { d: core, m: float }),
        false => Some(Operation::MovePair { d: float, m: core }),
    }
}

fn move_word(bits: Bits) -> Option<Operation> {
    let (to_core, core) = (bits.bit(20), bits.register(12));
    let float = match (bits.field(23, 21), bits.bit(8)) {
        _ if bits.field(6, 0) != 0x10 => return None,
        (0, false) => register(bits, 16, 7)?,
        (half @ (0 | 1), true) => register(bits, 16, 7)? + half as u8,
        (7, false) if bits.field(19, 16) == 1 && !bits.bit(7) => {
            return Some(match to_core {
                true if core == PC => Operation::CopyFloatFlags,
                true => Operation::ReadSpecial { d: core, special: Special::FloatStatus },
                false => Operation::WriteSpecial { special: Special::FloatStatus, n: core },
            });
        }
        _ => return None,
    };
    let (d, m) = if to_core { (core, float) } else { (float, core) };
    Some(Operation::Move { d, m })
}

fn load_or_store(bits: Bits, pc: u32) -> Option<Operation> {
    let (before, up, writeback, load) = (bits.bit(24), bits.bit(23), bits.bit(21), bits.bit(20));
    let (t, words, double) = (register(bits, 12, 22)?, bits.field(7, 0), bits.bit(8));
    if before && !writeback {
        let (address, size, kind) =
            (displaced(bits, pc, up, words * 4), Size::Word, Transfer::Aligned);
        return Some(match (load, double) {
            (true, false) => Operation::Load { size, signed: false, kind, t, address },
            (true, true) => Operation::LoadPair { t: [t, t + 1], address },
            (false, _) if bits.register(16) == PC => return None,
            (false, false) => Operation::Store { size, kind, t, address },
            (false, true) => Operation::StorePair { t: [t, t + 1], address },
        });
    }
    if before == up || words == 0 || u32::from(t - S0) + words > 32 || double && words % 2 == 1 {
        return None;
    }
    let registers = RegisterSet(((1 << words) - 1) << t);
    let list = List { registers, base: bits.register(16), below: before, writeback };
    Some(if load { Operation::LoadMultiple(list) } else { Operation::StoreMultiple(list) })
}

fn arithmetic(bits: Bits) -> Option<Operation> {
    let [d, n, m] = operands(bits)?;
    let negate = bits.bit(6);
    let multiply_add =
        |negate_d, fused| Float::MultiplyAdd { negate_d, negate_product: negate, fused };
    let op = match (bits.bit(23), bits.field(21, 20)) {
        (false, 0) => multiply_add(false, false),
        (false, 1) => multiply_add(true, false),
        (false, 2) => Float::Multiply { negate },
        (false, _) if negate => Float::Subtract,
        (false, _) => Float::Add,
        (true, 0) if !negate => Float::Divide,
        (true, 0) => return None,
        (true, 1) => multiply_add(true, true),
        (true, 2) => multiply_add(false, true),
        (true, _) => return other(bits, d, m),
    };
    Some(Operation::Float { op, d, n, m })
}

/// The manual's table of "other floating-point data-processing instructions".
fn other(bits: Bits, d: Register, m: Register) -> Option<Operation> {
    let float = |op, d, n, m| Operation::Float { op, d, n, m };
    let unary = |op| float(op, d, ZERO, m);
    let integer = |signed| Fixed { signed, bits: 32, fraction: 0 };
    let bit7 = bits.bit(7);
    let rounding = if bit7 { Rounding::TowardZero } else { Rounding::TiesEven };
    Some(match bits.field(19, 16) {
        _ if !bits.bit(6) && (bit7 || bits.bit(5)) => return None,
        _ if !bits.bit(6) => {
            // The manual's VFPExpandImm.
            let exponent = if bits.bit(18) { 0x3e00_0000 } else { 0x4000_0000 };
            let rest = bits.field(19, 19) << 31 | bits.field(17, 16) << 23 | bits.field(3, 0) << 19;
            float(Float::Constant(exponent | rest), d, ZERO, ZERO)
        }
        0 if bit7 => unary(Float::Abs),
        0 => Operation::Move { d, m },
        1 => unary(if bit7 { Float::SquareRoot } else { Float::Negate }),
        2 => unary(Float::FromHalf { top: bit7 }),
        3 => float(Float::ToHalf { top: bit7 }, d, d, m),
        4 => float(Float::Compare, DISCARD, d, m),
        5 if m == S0 => float(Float::Compare, DISCARD, d, ZERO),
        6 => unary(Float::Round(rounding)),
        7 if !bit7 => unary(Float::Round(rounding)),
        8 => unary(Float::FromFixed(integer(bit7))),
        12 | 13 => unary(Float::ToFixed(integer(bits.bit(16)), rounding)),
        10 | 11 | 14 | 15 => {
            let size: u8 = if bit7 { 32 } else { 16 };
            let fixed =
                Fixed { signed: !bits.bit(16), bits: size, fraction: size.checked_sub(m - S0)? };
            match bits.bit(18) {
                true => float(Float::ToFixed(fixed, Rounding::TowardZero), d, ZERO, d),
                false => float(Float::FromFixed(fixed), d, ZERO, d),
            }
        }
        _ => return None,
    })
}

/// The instructions of FPv5 that an IT block cannot hold.
pub fn unconditional(bits: Bits) -> Option<Operation> {
    let [d, n, m] = operands(bits)?;
    let rounding = [Rounding::TiesAway, Rounding::TiesEven, Rounding::Up, Rounding::Down]
        [bits.field(17, 16) as usize];
    let (op, n) = match (bits.bit(23), bits.field(21, 18), bits.field(7, 6)) {
        (false, _, 0 | 2) => {
            let conditions = [Condition::EQ, Condition::VS, Condition::GE, Condition::GT];
            (Float::Select(conditions[bits.field(21, 20) as usize]), n)
        }
        (true, 0..=3, _) => (Float::Extreme { maximum: !bits.bit(6) }, n),
        (true, 0b1110, 1) => (Float::Round(rounding), ZERO),
        (true, 0b1111, 1 | 3) => {
            (Float::ToFixed(Fixed { signed: bits.bit(7), bits: 32, fraction: 0 }, rounding), ZERO)
        }
        _ => return None,
    };
    Some(Operation::Float { op, d, n, m })
}
