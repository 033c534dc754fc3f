//! Chooses the fast form of an instruction.

use super::{Form, Shortcut};
use crate::cortex::block::Step;
use crate::cortex::flash::FlashMemory;
use crate::cortex::instruction::{
    Address, Alu, Function, Indexing, Lanes, List, LongProduct, Operand, Operation, Overflow,
    Product, Shift, Size, Transfer,
};
use crate::cortex::registers::{ONES, PC, Register, RegisterSet, SP, ZERO};

const NONE: Shortcut = Shortcut {
    form: Form::General,
    handler: 0,
    d: ZERO,
    n: ZERO,
    m: ZERO,
    a: 0,
    step: 0,
    value: 0,
    address: 0,
    cycles: 0,
};

impl Shortcut {
    /// A step's shortcut. `flags_live` says whether anything may read the flags that it sets.
    pub fn of(flash: &FlashMemory, step: &Step, flags_live: bool) -> Self {
        let instruction = &step.instruction;
        let needs_checks = step.effects.writes().intersects(RegisterSet::of(&[SP, PC]));
        let shortcut = match instruction.operation {
            Operation::Branch { target, link: false } => {
                Some(Self { form: Form::Branch, a: instruction.condition.0, value: target, ..NONE })
            }
            _ if instruction.is_conditional() => None,
            Operation::Alu { op, sets_flags: false, d: SP, n: SP, operand } => {
                move_stack(op, operand)
            }
            // A `pop` can only raise the stack pointer.
            Operation::LoadMultiple(it) if !it.below => list(Form::LoadList, it),
            Operation::StoreMultiple(it) if it.writeback || !it.below => list(Form::StoreList, it),
            _ if needs_checks => None,
            operation => unconditional(flash, operation, flags_live),
        };
        Self { address: instruction.address, cycles: step.counted, ..shortcut.unwrap_or(NONE) }
    }
}

fn with(form: Form, [d, n, m, a]: [u8; 4], value: u32) -> Option<Shortcut> {
    Some(Shortcut { form, d, n, m, a, value, ..NONE })
}

fn unconditional(flash: &FlashMemory, operation: Operation, flags_live: bool) -> Option<Shortcut> {
    let options = |high, low| u32::from(high) << 1 | u32::from(low);
    match operation {
        Operation::Alu { op, d, n, operand, .. } => alu(op, flags_live, d, n, operand),
        Operation::Move { d, m } => alu(Alu::Orr, false, d, ZERO, Operand::register(m)),
        Operation::Compute { function, d, n, m } => compute(function, d, n, m),
        Operation::Multiply { product, d, n, m, a } => {
            let (form, value) = match product {
                Product::Add | Product::SettingFlags if !flags_live => (Form::Multiply, 0),
                Product::Halves { n_top, m_top } => (Form::MultiplyHalves, options(n_top, m_top)),
                Product::WordByHalf { m_top } => (Form::MultiplyWordByHalf, m_top.into()),
                Product::Dual { subtract, exchange } => {
                    (Form::MultiplyDual, options(subtract, exchange))
                }
                _ => return None,
            };
            with(form, [d, n, m, a], value)
        }
        Operation::LongMultiply { product, low, high, n, m } => match product {
            LongProduct::Plain { signed } => {
                with(Form::MultiplyLong, [low, n, m, high], signed.into())
            }
            LongProduct::Accumulate { signed } => {
                with(Form::MultiplyAddLong, [low, n, m, high], signed.into())
            }
            _ => None,
        },
        Operation::Load { kind: Transfer::Exclusive { .. }, .. }
        | Operation::Store { kind: Transfer::Exclusive { .. }, .. } => None,
        Operation::Load { size: Size::Word, t, address, .. } if is_literal(flash, address) => {
            alu(Alu::Orr, false, t, ZERO, Operand::Immediate(flash.word(address.offset)?))
        }
        Operation::Load { size, signed, t, address, .. } => {
            let form = match (size, signed) {
                (Size::Word, _) if is_on_stack(address) => Form::LoadStack,
                (Size::Word, _) => Form::LoadWord,
                (Size::Half, false) => Form::LoadHalf,
                (Size::Half, true) => Form::LoadSignedHalf,
                (Size::Byte, false) => Form::LoadByte,
                (Size::Byte, true) => return None,
            };
            Some(transfer(form, t, address))
        }
        Operation::Store { size, t, address, .. } => {
            let form = match size {
                Size::Word if is_on_stack(address) => Form::StoreStack,
                Size::Word => Form::StoreWord,
                Size::Half => Form::StoreHalf,
                Size::Byte => Form::StoreByte,
            };
            Some(transfer(form, t, address))
        }
        Operation::LoadPair { t, address } => {
            Some(Shortcut { a: t[1], ..transfer(Form::LoadPair, t[0], address) })
        }
        Operation::StorePair { t, address } => {
            Some(Shortcut { a: t[1], ..transfer(Form::StorePair, t[0], address) })
        }
        Operation::Nop | Operation::IfThen(_) => Some(Shortcut { form: Form::Nop, ..NONE }),
        _ => None,
    }
}

fn alu(op: Alu, sets_flags: bool, d: Register, n: Register, operand: Operand) -> Option<Shortcut> {
    let is_move = op == Alu::Orr && n == ZERO;
    let (m, rotation, mask) = match operand {
        Operand::Immediate(value) | Operand::Rotated(value) => (ONES, 0, value),
        Operand::Shifted { m, shift, amount } => match shift {
            Shift::Lsl => (m, 32 - amount, u32::MAX << amount),
            Shift::Lsr => (m, amount, u32::MAX.unbounded_shr(amount.into())),
            Shift::Ror => (m, amount, u32::MAX),
            Shift::Asr if (is_move || op == Alu::Add) && !sets_flags => {
                return with(Form::AddSigned, [d, n, m, 0], amount.min(31).into());
            }
            Shift::Asr | Shift::Rrx => return None,
        },
        Operand::ShiftedByRegister { .. } => return None,
    };
    let form = match (op, sets_flags) {
        (_, false) if is_move => Form::Eor,
        (Alu::Eor, false) => Form::Eor,
        (Alu::Orr, false) => Form::Orr,
        (Alu::And, false) => Form::And,
        (Alu::Bic, false) => Form::Bic,
        (Alu::Orn, false) => Form::Orn,
        (Alu::Add, false) => Form::Add,
        (Alu::Sub, false) => Form::Sub,
        (Alu::Rsb, false) => Form::Rsb,
        (Alu::Adc, false) => Form::Adc,
        (Alu::Sbc, false) => Form::Sbc,
        (Alu::Add, true) => Form::Adds,
        (Alu::Sub, true) => Form::Subs,
        (Alu::Adc, true) => Form::Adcs,
        (Alu::Sbc, true) => Form::Sbcs,
        _ => return None,
    };
    with(form, [d, n, m, rotation], mask)
}

fn compute(function: Function, d: Register, n: Register, m: Register) -> Option<Shortcut> {
    let ones = |width: u8| u32::MAX >> (32 - width);
    let add_field = |signed, lsb: u8, width: u8| match signed {
        true => {
            with(Form::AddSigned, [d, n, m, 32u8.checked_sub(lsb + width)?], 32 - u32::from(width))
        }
        false => with(if n == ZERO { Form::Eor } else { Form::Add }, [d, n, m, lsb], ones(width)),
    };
    let merge = |rotation, mask| with(Form::Merge, [d, n, m, rotation], mask);
    match function {
        Function::Extend { size, signed, rotation } => add_field(signed, rotation, size as u8 * 8),
        Function::Extract { signed, lsb, width } => add_field(signed, lsb, width),
        Function::Insert { lsb, width } => merge(32 - lsb, ones(width) << lsb),
        Function::Pack { shift: Shift::Lsl, amount: amount @ 0..=16 } => {
            merge(32 - amount, 0xffff_0000)
        }
        Function::Pack { shift: Shift::Asr, amount: amount @ 0..=16 } => merge(amount, 0xffff),
        Function::Parallel { lanes, signed, overflow: Overflow::Wrap } => match lanes {
            Lanes::Add16 => with(Form::AddHalves, [d, n, m, 0], signed.into()),
            Lanes::Sub16 => with(Form::SubHalves, [d, n, m, 0], signed.into()),
            _ => None,
        },
        _ => None,
    }
}

/// Whether the address is of an aligned literal that can be read at decode time, because no flash
/// cache must see the read.
fn is_literal(flash: &FlashMemory, address: Address) -> bool {
    address == Address::offset(ZERO, address.offset & !3) && !flash.core.has_flash_cache()
}

fn is_on_stack(address: Address) -> bool {
    address == Address::offset(SP, address.offset)
}

fn transfer(form: Form, t: Register, address: Address) -> Shortcut {
    let Address { base, index, shift, offset, indexing } = address;
    // An offset that is written back has at most ten bits and a sign.
    let (value, step) = match indexing {
        Indexing::Offset => (offset, 0),
        Indexing::Pre => (offset, offset as i16),
        Indexing::Post => (0, offset as i16),
    };
    Shortcut { form, d: t, n: base, m: index, a: shift, step, value, ..NONE }
}

fn move_stack(op: Alu, operand: Operand) -> Option<Shortcut> {
    let (Operand::Immediate(bytes) | Operand::Rotated(bytes)) = operand else { return None };
    let value = match op {
        Alu::Add if bytes.is_multiple_of(4) => bytes,
        Alu::Sub if bytes.is_multiple_of(4) => bytes.wrapping_neg(),
        _ => return None,
    };
    Some(Shortcut { form: Form::MoveStack, value, ..NONE })
}

fn list(form: Form, List { registers, base, below, writeback }: List) -> Option<Shortcut> {
    let value = u32::try_from(registers.0).ok().filter(|_| !registers.contains(PC))?;
    let count = registers.count() as u8;
    let step = i16::from(writeback) * i16::from(count) * if below { -4 } else { 4 };
    Some(Shortcut { form, n: base, a: count, step, value, ..NONE })
}
