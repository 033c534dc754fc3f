//! From Thumb encodings to operations, after chapter A5 of the ARMv7-M Architecture Reference
//! Manual. Each file here is a group of its tables.

mod control;
mod data;
mod float;
mod multiply;
mod narrow;
mod transfer;

use super::effects::Effects;
use super::instruction::{Alu, Instruction, Operand, Operation, Shift};
use super::registers::{Condition, PC, Register, ZERO};
use super::{Access, Core, FaultKind, Program};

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

    pub fn next(&mut self, program: &Program) -> Instruction {
        let address = self.address;
        let in_it_block = self.it_state & 0xf != 0;
        let mut condition = Condition(if in_it_block { self.it_state >> 4 } else { 14 });
        let encoding = fetch(program, address);
        let operation = match encoding {
            Some(encoding) => {
                condition = control::own_condition(encoding).unwrap_or(condition);
                decode(program.core, encoding, address, in_it_block)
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

/// Whether a halfword is the first of a wide instruction.
pub fn starts_wide(halfword: u16) -> bool {
    halfword >= 0xe800
}

fn fetch(program: &Program, address: u32) -> Option<Bits> {
    let first = program.halfword(address)?;
    Some(Bits(match starts_wide(first) {
        true => u32::from(first) << 16 | u32::from(program.halfword(address.wrapping_add(2))?),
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

/// An encoding. A wide one has its first halfword in bits 31 to 16.
#[derive(Clone, Copy)]
struct Bits(u32);

impl Bits {
    fn is_wide(self) -> bool {
        self.0 > 0xffff
    }

    fn bit(self, at: u32) -> bool {
        self.0 >> at & 1 == 1
    }

    /// Bits `high` to `low`, both included.
    fn field(self, high: u32, low: u32) -> u32 {
        self.0 >> low & u32::MAX >> (31 - (high - low))
    }

    /// The register in the four bits from `low` up.
    fn register(self, low: u32) -> Register {
        self.field(low + 3, low) as Register
    }

    /// The same, where 15 stands for `absent`.
    fn register_or(self, low: u32, absent: Register) -> Register {
        Some(self.register(low)).filter(|&register| register != PC).unwrap_or(absent)
    }
}

fn sign_extend(value: u32, bits: u32) -> u32 {
    ((value << (32 - bits)) as i32 >> (32 - bits)) as u32
}

/// The manual's DecodeImmShift.
fn immediate_shift(kind: u32, amount: u32) -> (Shift, u8) {
    match (kind, amount as u8) {
        (0, amount) => (Shift::Lsl, amount),
        (1, 0) => (Shift::Lsr, 32),
        (1, amount) => (Shift::Lsr, amount),
        (2, 0) => (Shift::Asr, 32),
        (2, amount) => (Shift::Asr, amount),
        (_, 0) => (Shift::Rrx, 1),
        (_, amount) => (Shift::Ror, amount),
    }
}

/// `mov`, setting no flags.
fn copy(d: Register, operand: Operand) -> Operation {
    Operation::Alu { op: Alu::Orr, sets_flags: false, d, n: ZERO, operand }
}

/// `add`, setting no flags.
fn add(d: Register, n: Register, operand: Operand) -> Operation {
    Operation::Alu { op: Alu::Add, sets_flags: false, d, n, operand }
}
