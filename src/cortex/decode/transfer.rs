//! The 32-bit encodings of loads and stores.

use super::bits::Bits;
use crate::cortex::instruction::{Address, Indexing, List, Operation, Size, Transfer};
use crate::cortex::registers::{DISCARD, PC, RegisterSet, SP, ZERO};

/// The base register plus or minus `distance`. From pc, that is a constant.
pub fn displaced(bits: Bits, pc: u32, up: bool, distance: u32) -> Address {
    let offset = if up { distance } else { distance.wrapping_neg() };
    match bits.register(16) {
        PC => Address::offset(ZERO, (pc & !3).wrapping_add(offset)),
        base => Address::offset(base, offset),
    }
}

fn indexing(pre: bool, writeback: bool) -> Option<Indexing> {
    match (pre, writeback) {
        (true, false) => Some(Indexing::Offset),
        (true, true) => Some(Indexing::Pre),
        (false, true) => Some(Indexing::Post),
        (false, false) => None,
    }
}

fn size(code: u32) -> Option<Size> {
    [Size::Byte, Size::Half, Size::Word].get(code as usize).copied()
}

pub fn single(bits: Bits, pc: u32) -> Option<Operation> {
    let (load, signed, size) = (bits.bit(20), bits.bit(24), size(bits.field(22, 21))?);
    let (base, t) = (bits.register(16), bits.register(12));
    let address = if base == PC || bits.bit(23) {
        displaced(bits, pc, bits.bit(23), bits.field(11, 0))
    } else if bits.bit(11) {
        let indexing = indexing(bits.bit(10), bits.bit(8))?;
        Address { indexing, ..displaced(bits, pc, bits.bit(9), bits.field(7, 0)) }
    } else if bits.field(11, 6) == 0 {
        Address::indexed(base, bits.register(0), bits.field(5, 4) as u8)
    } else {
        return None;
    };
    let (kind, writeback) = (Transfer::Plain, address.indexing != Indexing::Offset);
    match load {
        _ if writeback && base == t || signed && size == Size::Word => None,
        // `pld` and `pli`.
        true if t == PC && size != Size::Word => (!writeback).then_some(Operation::Nop),
        true => Some(Operation::Load { size, signed, kind, t, address }),
        false if signed || base == PC => None,
        false => Some(Operation::Store { size, kind, t, address }),
    }
}

pub fn multiple(bits: Bits) -> Option<Operation> {
    let registers = RegisterSet(bits.field(15, 0).into());
    let (base, below, writeback) = (bits.register(16), bits.bit(24), bits.bit(21));
    let list = List { registers, base, below, writeback };
    let defined = below != bits.bit(23)
        && registers.count() > 0
        && !registers.contains(SP)
        && !(writeback && registers.contains(base));
    defined.then_some(match bits.bit(20) {
        true => Operation::LoadMultiple(list),
        false => Operation::StoreMultiple(list),
    })
}

pub fn pair_or_exclusive(bits: Bits, pc: u32) -> Option<Operation> {
    let Some(indexing) = indexing(bits.bit(24), bits.bit(21)) else {
        return exclusive_or_table(bits, pc);
    };
    let (base, t) = (bits.register(16), [bits.register(12), bits.register(8)]);
    let address = Address { indexing, ..displaced(bits, pc, bits.bit(23), bits.field(7, 0) * 4) };
    match bits.bit(20) {
        _ if indexing != Indexing::Offset && (base == PC || t.contains(&base)) => None,
        true => (t[0] != t[1]).then_some(Operation::LoadPair { t, address }),
        false => (base != PC).then_some(Operation::StorePair { t, address }),
    }
}

/// `lda`, `stl` and their exclusive forms, which came with ARMv8-M.
pub fn is_acquire_or_release(bits: Bits) -> bool {
    bits.0 & 0xffe0_0080 == 0xe8c0_0080
}

fn exclusive_or_table(bits: Bits, pc: u32) -> Option<Operation> {
    let (load, base, t) = (bits.bit(20), bits.register(16), bits.register(12));
    let exclusive =
        |at| Transfer::Exclusive { status: if load { DISCARD } else { bits.register(at) } };
    let (size, kind, offset) = match bits.field(7, 4) {
        _ if !bits.bit(23) => (Size::Word, exclusive(8), bits.field(7, 0) * 4),
        code @ (0 | 1) if load && bits.field(15, 8) == 0xf0 => {
            let table = Address::indexed(base, bits.register(0), code as u8);
            let address =
                if base == PC { Address { base: ZERO, offset: pc, ..table } } else { table };
            return Some(Operation::TableBranch { size: size(code)?, address });
        }
        code @ (4 | 5 | 12..=14) => (size(code & 3)?, exclusive(0), 0),
        code @ 8..=10 => (size(code & 3)?, Transfer::Aligned, 0),
        _ => return None,
    };
    let address = Address::offset(base, offset);
    // The places of the registers that an instruction does not use hold 15.
    let status = match kind {
        Transfer::Exclusive { status } if !load => Some(status),
        _ => None,
    };
    let unused = match bits.bit(23) {
        true => 0xf00 | if status.is_some() { 0 } else { 0xf },
        false => {
            if load {
                0xf00
            } else {
                0
            }
        }
    };
    let defined = bits.0 & unused == unused && t != PC && status != Some(t) && status != Some(base);
    defined.then_some(match load {
        true => Operation::Load { size, signed: false, kind, t, address },
        false => Operation::Store { size, kind, t, address },
    })
}
