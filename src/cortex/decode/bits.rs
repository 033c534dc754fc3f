//! The fields of an encoding, and what all the decoders share.

use crate::cortex::instruction::{Alu, Operand, Operation, Shift};
use crate::cortex::registers::{PC, Register, ZERO};

/// An encoding. A wide one has its first halfword in bits 31 to 16.
#[derive(Clone, Copy)]
pub struct Bits(pub u32);

impl Bits {
    pub fn is_wide(self) -> bool {
        self.0 > 0xffff
    }

    pub fn bit(self, at: u32) -> bool {
        self.0 >> at & 1 == 1
    }

    /// Bits `high` to `low`, both included.
    pub fn field(self, high: u32, low: u32) -> u32 {
        self.0 >> low & u32::MAX >> (31 - (high - low))
    }

    /// The register in the four bits from `low` up.
    pub fn register(self, low: u32) -> Register {
        self.field(low + 3, low) as Register
    }

    /// The same, where 15 stands for `absent`.
    pub fn register_or(self, low: u32, absent: Register) -> Register {
        Some(self.register(low)).filter(|&register| register != PC).unwrap_or(absent)
    }
}

pub fn sign_extend(value: u32, bits: u32) -> u32 {
    ((value << (32 - bits)) as i32 >> (32 - bits)) as u32
}

/// The manual's DecodeImmShift.
pub fn immediate_shift(kind: u32, amount: u32) -> (Shift, u8) {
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
pub fn copy(d: Register, operand: Operand) -> Operation {
    Operation::Alu { op: Alu::Orr, sets_flags: false, d, n: ZERO, operand }
}

/// `add`, setting no flags.
pub fn add(d: Register, n: Register, operand: Operand) -> Operation {
    Operation::Alu { op: Alu::Add, sets_flags: false, d, n, operand }
}
