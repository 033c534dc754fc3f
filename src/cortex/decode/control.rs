//! The 32-bit encodings of branches, hints, barriers and special registers.

use super::bits::{Bits, sign_extend};
use crate::cortex::FaultKind;
use crate::cortex::instruction::{Operation, Special};
use crate::cortex::registers::{BASEPRI, Condition, FAULTMASK, PRIMASK, SP};

/// The condition of a conditional branch, narrow or wide. `bkpt` ignores an IT block.
pub fn own_condition(bits: Bits) -> Option<Condition> {
    if bits.0 >> 8 == 0xbe {
        return Some(Condition::ALWAYS);
    }
    let code = if bits.0 >> 12 == 0b1101 {
        bits.field(11, 8)
    } else if bits.0 & 0xf800_d000 == 0xf000_8000 {
        bits.field(25, 22)
    } else {
        return None;
    };
    (code < 14).then_some(Condition(code as u8))
}

/// Whether this is one of the few wide instructions of ARMv6-M.
pub fn is_in_armv6m(bits: Bits, operation: &Operation) -> bool {
    match *operation {
        Operation::Branch { link, .. } => link,
        Operation::ReadSpecial { special, .. } | Operation::WriteSpecial { special, .. } => {
            special != Special::FloatStatus && !(17..=19).contains(&bits.field(7, 0))
        }
        Operation::Barrier { .. } | Operation::Fault(_) => true,
        _ => false,
    }
}

pub fn decode(bits: Bits, pc: u32) -> Option<Operation> {
    let [s, j1, j2] = [26, 13, 11].map(|at| bits.field(at, at));
    let low = bits.field(10, 0) << 1;
    let branch = |offset, link| Some(Operation::Branch { target: pc.wrapping_add(offset), link });
    if bits.bit(12) {
        let high = s << 24 | (j1 ^ s ^ 1) << 23 | (j2 ^ s ^ 1) << 22 | bits.field(25, 16) << 12;
        branch(sign_extend(high | low, 25), bits.bit(14))
    } else if bits.bit(14) {
        None
    } else if own_condition(bits).is_some() {
        let high = s << 20 | j2 << 19 | j1 << 18 | bits.field(21, 16) << 12;
        branch(sign_extend(high | low, 21), false)
    } else {
        system(bits)
    }
}

fn system(bits: Bits) -> Option<Operation> {
    Some(match bits.field(26, 20) {
        0b011_1000 => {
            let special = special(bits, bits.bit(11), bits.bit(10))?;
            Operation::WriteSpecial { special, n: bits.register(16) }
        }
        0b011_1010 if bits.field(10, 8) == 0 => Operation::Nop,
        0b011_1011 => match bits.field(7, 4) {
            2 => Operation::ClearExclusive,
            kind @ 4..=6 => Operation::Barrier { refills: kind == 6 },
            _ => return None,
        },
        0b011_1110 => {
            Operation::ReadSpecial { d: bits.register(8), special: special(bits, true, true)? }
        }
        0b111_1111 if bits.bit(13) => Operation::Fault(FaultKind::Trap),
        _ => return None,
    })
}

/// The special register of `mrs` or `msr`. Outside an exception, IPSR and EPSR read as 0.
fn special(bits: Bits, nzcvq: bool, ge: bool) -> Option<Special> {
    Some(match bits.field(7, 0) {
        0..=3 => Special::Status { nzcvq, ge },
        5..=7 => Special::Status { nzcvq: false, ge: false },
        8 => Special::Plain { register: SP, mask: !3 },
        16 => Special::Plain { register: PRIMASK, mask: 1 },
        17 => Special::Plain { register: BASEPRI, mask: 0xff },
        19 => Special::Plain { register: FAULTMASK, mask: 1 },
        _ => return None,
    })
}
