//! The 16-bit encodings.

use super::bits::{Bits, add, copy, immediate_shift, sign_extend};
use crate::cortex::FaultKind;
use crate::cortex::instruction::{
    Address, Alu, Function, List, Operand, Operation, Product, Shift, Size, Transfer,
};
use crate::cortex::registers::{
    DISCARD, FAULTMASK, LR, PC, PRIMASK, Register, RegisterSet, SP, ZERO,
};

pub fn decode(bits: Bits, pc: u32, in_it_block: bool) -> Option<Operation> {
    let [r0, r3, r6, r8] = [0, 3, 6, 8].map(|at| low_register(bits, at));
    let (imm5, imm8) = (bits.field(10, 6), bits.field(7, 0));
    let alu = |op, d, n, operand| Operation::Alu { op, sets_flags: !in_it_block, d, n, operand };
    let transfer = |size, t, address| load_or_store(bits.bit(11), size, t, address);
    Some(match bits.field(15, 11) {
        kind @ 0b00000..=0b00010 => {
            let (shift, amount) = immediate_shift(kind, imm5);
            alu(Alu::Orr, r0, ZERO, Operand::Shifted { m: r3, shift, amount })
        }
        0b00011 => {
            let op = if bits.bit(9) { Alu::Sub } else { Alu::Add };
            match bits.bit(10) {
                true => alu(op, r0, r3, Operand::Immediate(r6.into())),
                false => alu(op, r0, r3, Operand::register(r6)),
            }
        }
        0b00100 => alu(Alu::Orr, r8, ZERO, Operand::Immediate(imm8)),
        0b00101 => test(Alu::Sub, r8, Operand::Immediate(imm8)),
        0b00110 => alu(Alu::Add, r8, r8, Operand::Immediate(imm8)),
        0b00111 => alu(Alu::Sub, r8, r8, Operand::Immediate(imm8)),
        0b01000 if bits.field(10, 8) == 0b111 && r0 != 0 => return None,
        0b01000 if bits.bit(10) => high_registers(bits, pc),
        0b01000 => data_processing(bits, !in_it_block),
        0b01001 => {
            transfer(Size::Word, r8, Address::offset(ZERO, (pc & !3).wrapping_add(imm8 * 4)))
        }
        0b01010 | 0b01011 => register_offset(bits.field(11, 9), r0, Address::indexed(r3, r6, 0)),
        0b01100 | 0b01101 => transfer(Size::Word, r0, Address::offset(r3, imm5 * 4)),
        0b01110 | 0b01111 => transfer(Size::Byte, r0, Address::offset(r3, imm5)),
        0b10000 | 0b10001 => transfer(Size::Half, r0, Address::offset(r3, imm5 * 2)),
        0b10010 | 0b10011 => transfer(Size::Word, r8, Address::offset(SP, imm8 * 4)),
        0b10100 => copy(r8, Operand::Immediate((pc & !3).wrapping_add(imm8 * 4))),
        0b10101 => add(r8, SP, Operand::Immediate(imm8 * 4)),
        0b10110 | 0b10111 => miscellaneous(bits, pc)?,
        0b11000 | 0b11001 if imm8 == 0 => return None,
        0b11000 | 0b11001 => {
            let registers = RegisterSet(imm8.into());
            let list = List { registers, base: r8, below: false, writeback: true };
            match bits.bit(11) {
                true => {
                    Operation::LoadMultiple(List { writeback: !registers.contains(r8), ..list })
                }
                false => Operation::StoreMultiple(list),
            }
        }
        0b11010 | 0b11011 => match bits.field(11, 8) {
            0b1110 => Operation::Fault(FaultKind::Trap),
            0b1111 => Operation::HostCall(imm8 as u8),
            _ => branch(pc, sign_extend(imm8 << 1, 9)),
        },
        _ => branch(pc, sign_extend(bits.field(10, 0) << 1, 12)),
    })
}

fn low_register(bits: Bits, at: u32) -> Register {
    bits.field(at + 2, at) as Register
}

fn branch(pc: u32, offset: u32) -> Operation {
    Operation::Branch { target: pc.wrapping_add(offset), link: false }
}

/// `cmp`, `cmn` and `tst`, which set the flags even in an IT block.
fn test(op: Alu, n: Register, operand: Operand) -> Operation {
    Operation::Alu { op, sets_flags: true, d: DISCARD, n, operand }
}

fn load_or_store(load: bool, size: Size, t: Register, address: Address) -> Operation {
    match load {
        true => Operation::Load { size, signed: false, kind: Transfer::Plain, t, address },
        false => Operation::Store { size, kind: Transfer::Plain, t, address },
    }
}

fn register_offset(opcode: u32, t: Register, address: Address) -> Operation {
    let signed = |size| Operation::Load { size, signed: true, kind: Transfer::Plain, t, address };
    match opcode {
        0b011 => signed(Size::Byte),
        0b111 => signed(Size::Half),
        _ => {
            let size = [Size::Word, Size::Half, Size::Byte][opcode as usize & 3];
            load_or_store(opcode & 4 != 0, size, t, address)
        }
    }
}

fn data_processing(bits: Bits, sets_flags: bool) -> Operation {
    let (d, m) = (low_register(bits, 0), low_register(bits, 3));
    let alu = |op, n, operand| Operation::Alu { op, sets_flags, d, n, operand };
    let binary = |op| alu(op, d, Operand::register(m));
    let shift = |shift| alu(Alu::Orr, ZERO, Operand::ShiftedByRegister { m: d, shift, amount: m });
    match bits.field(9, 6) {
        0b0000 => binary(Alu::And),
        0b0001 => binary(Alu::Eor),
        0b0010 => shift(Shift::Lsl),
        0b0011 => shift(Shift::Lsr),
        0b0100 => shift(Shift::Asr),
        0b0101 => binary(Alu::Adc),
        0b0110 => binary(Alu::Sbc),
        0b0111 => shift(Shift::Ror),
        0b1000 => test(Alu::And, d, Operand::register(m)),
        0b1001 => alu(Alu::Rsb, m, Operand::Immediate(0)),
        0b1010 => test(Alu::Sub, d, Operand::register(m)),
        0b1011 => test(Alu::Add, d, Operand::register(m)),
        0b1100 => binary(Alu::Orr),
        0b1101 => {
            let product = if sets_flags { Product::SettingFlags } else { Product::Add };
            Operation::Multiply { product, d, n: m, m: d, a: ZERO }
        }
        0b1110 => binary(Alu::Bic),
        _ => alu(Alu::Orn, ZERO, Operand::register(m)),
    }
}

/// `add`, `cmp`, `mov`, `bx` and `blx`, which reach all sixteen registers.
fn high_registers(bits: Bits, pc: u32) -> Operation {
    let (d, m) = (low_register(bits, 0) | u8::from(bits.bit(7)) << 3, bits.register(3));
    let operand = if m == PC { Operand::Immediate(pc) } else { Operand::register(m) };
    let jump = |offset| Operation::BranchRegister { m, offset, link: false, exchange: false };
    match bits.field(9, 8) {
        0b00 if d == PC => jump(pc),
        0b00 => add(d, d, operand),
        0b01 => test(Alu::Sub, d, operand),
        0b10 if d == PC => jump(0),
        0b10 => copy(d, operand),
        _ => Operation::BranchRegister { m, offset: 0, link: bits.bit(7), exchange: true },
    }
}

fn miscellaneous(bits: Bits, pc: u32) -> Option<Operation> {
    let (d, m) = (low_register(bits, 0), low_register(bits, 3));
    let unary = |function| Operation::Compute { function, d, n: ZERO, m };
    let stack = |extra: Register, below| {
        let registers = u64::from(bits.field(7, 0)) | u64::from(bits.bit(8)) << extra;
        let list = List { registers: RegisterSet(registers), base: SP, below, writeback: true };
        (registers != 0).then_some(list)
    };
    Some(match bits.field(11, 8) {
        0b0000 => {
            let op = if bits.bit(7) { Alu::Sub } else { Alu::Add };
            let operand = Operand::Immediate(bits.field(6, 0) * 4);
            Operation::Alu { op, sets_flags: false, d: SP, n: SP, operand }
        }
        0b0001 | 0b0011 | 0b1001 | 0b1011 => {
            let offset = u32::from(bits.bit(9)) << 6 | bits.field(7, 3) << 1;
            Operation::CompareBranch {
                n: d,
                if_zero: !bits.bit(11),
                target: pc.wrapping_add(offset),
            }
        }
        0b0010 => {
            let size = if bits.bit(6) { Size::Byte } else { Size::Half };
            unary(Function::Extend { size, signed: !bits.bit(7), rotation: 0 })
        }
        0b0100 | 0b0101 => Operation::StoreMultiple(stack(LR, true)?),
        // `cpsie` and `cpsid`.
        0b0110 if bits.field(7, 5) == 0b011 => {
            let mask = if bits.bit(1) { PRIMASK } else { FAULTMASK };
            copy(mask, Operand::Immediate(bits.bit(4).into()))
        }
        0b1010 => match bits.field(7, 6) {
            0b00 => unary(Function::ReverseBytes),
            0b01 => unary(Function::ReverseInHalves),
            0b11 => unary(Function::ReverseSignedHalf),
            _ => return None,
        },
        0b1100 | 0b1101 => Operation::LoadMultiple(stack(PC, false)?),
        0b1110 => Operation::Fault(FaultKind::Trap),
        0b1111 if bits.field(3, 0) == 0 => Operation::Nop,
        0b1111 => Operation::IfThen(bits.field(7, 0) as u8),
        _ => return None,
    })
}
