//! From Thumb encodings to operations, after chapter A5 of the ARMv7-M Architecture Reference
//! Manual. Each file here is a group of its tables.

mod bits;
mod control;
mod data;
mod float;
mod multiply;
mod narrow;
mod transfer;

use self::bits::Bits;
use super::effects::Effects;
use super::flash::{Flash, starts_wide};
use super::instruction::{Instruction, Operation};
use super::registers::{Condition, PC};
use super::{Access, Core, FaultKind};

/// Reads instructions one after another, and follows the IT blocks among them.
#[derive(Clone, Copy)]
pub struct Decoder {
    address: u32,
    /// The architecture's ITSTATE: the next instruction's condition, above the rest of the mask.
    it_state: u8,
}

impl Decoder {
    pub fn at(address: u32) -> Self {
        Self { address, it_state: 0 }
    }

    pub fn next(&mut self, flash: &Flash) -> Instruction {
        let address = self.address;
        let in_it_block = self.it_state & 0xf != 0;
        let mut condition = Condition(if in_it_block { self.it_state >> 4 } else { 14 });
        let encoding = fetch(flash, address);
        let operation = match encoding {
            Some(encoding) => {
                condition = control::own_condition(encoding).unwrap_or(condition);
                decode(flash.core, encoding, address, in_it_block)
            }
            None => Operation::Fault(FaultKind::BadAddress { access: Access::Execute, address }),
        };
        self.it_state = match operation {
            Operation::IfThen(state) => state,
            _ if self.it_state & 7 == 0 => 0,
            _ => self.it_state & 0xe0 | self.it_state << 1 & 0x1f,
        };
        let wide = encoding.is_some_and(Bits::is_wide);
        let instruction = Instruction { address, wide, condition, operation };
        self.address = instruction.next();
        instruction
    }
}

fn fetch(flash: &Flash, address: u32) -> Option<Bits> {
    let first = flash.halfword(address)?;
    Some(Bits(match starts_wide(first) {
        true => u32::from(first) << 16 | u32::from(flash.halfword(address.wrapping_add(2))?),
        false => u32::from(first),
    }))
}

fn decode(core: Core, bits: Bits, address: u32, in_it_block: bool) -> Operation {
    let pc = address.wrapping_add(4);
    let operation = match bits.is_wide() {
        true => wide(bits, pc),
        false => narrow::decode(bits, pc, in_it_block),
    };
    let encoding = bits.0;
    match operation.filter(uses_pc_predictably) {
        None => Operation::Fault(FaultKind::Undefined { encoding }),
        // Nothing can interrupt a loop of one instruction, so there is no need to wait for the limit.
        Some(Operation::Branch { target, link: false }) if target == address => {
            Operation::Fault(FaultKind::OutOfCycles)
        }
        Some(operation) if has(core, bits, &operation) => operation,
        Some(_) => Operation::Fault(FaultKind::NotOnThisCore { encoding }),
    }
}

fn wide(bits: Bits, pc: u32) -> Option<Operation> {
    match bits.field(28, 23) {
        0b01_0000..=0b01_0011 if bits.bit(22) => transfer::pair_or_exclusive(bits, pc),
        0b01_0000..=0b01_0011 => transfer::multiple(bits),
        0b01_0100..=0b01_0111 => data::shifted_register(bits),
        0b01_1000..=0b01_1111 => float::decode(bits, pc),
        0b10_0000..=0b10_1111 if bits.bit(15) => control::decode(bits, pc),
        0b10_0000..=0b10_1111 if bits.bit(25) => data::plain_immediate(bits, pc),
        0b10_0000..=0b10_1111 => data::modified_immediate(bits),
        0b11_0000..=0b11_0011 => transfer::single(bits, pc),
        0b11_0100 | 0b11_0101 => data::register(bits),
        0b11_0110 => multiply::short(bits),
        0b11_0111 => multiply::long_or_divide(bits),
        0b11_1100 | 0b11_1101 => float::unconditional(bits),
        _ => None,
    }
}

/// The decoders turn each defined use of pc into a constant or a branch. Any other is UNPREDICTABLE.
fn uses_pc_predictably(operation: &Operation) -> bool {
    let effects = Effects::of(operation);
    let may_write = matches!(operation, Operation::Load { .. } | Operation::LoadMultiple(_));
    !effects.reads().contains(PC) && (may_write || !effects.writes().contains(PC))
}

/// Whether the core's architecture has the instruction.
fn has(core: Core, bits: Bits, operation: &Operation) -> bool {
    match core {
        Core::M0Plus => match operation {
            Operation::CompareBranch { .. } | Operation::IfThen(_) => false,
            _ => !bits.is_wide() || control::is_in_armv6m(bits, operation),
        },
        Core::M4 => !transfer::is_acquire_or_release(bits) && !float::needs_fpv5(bits, operation),
        Core::M33 => true,
    }
}
