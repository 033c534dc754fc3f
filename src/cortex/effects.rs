//! The registers and flags that an operation reads and writes.

use super::instruction::{
    Address, Alu, Float, Function, Indexing, List, LongProduct, Operand, Operation, Overflow,
    Product, Shift, Special, Transfer,
};
use super::registers::{LR, RegisterSet as Set};

/// An operation's use of registers and flags. A flag that may keep its value is read and written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effects {
    /// What it computes with, or branches on.
    pub operands: Set,
    /// What it adds a product to, or stores. A pipeline needs these a cycle after the operands.
    pub late_operands: Set,
    /// What it computes an address from.
    pub address: Set,
    /// What it writes, apart from `writeback`.
    pub results: Set,
    /// The base register, if the instruction updates it.
    pub writeback: Set,
}

impl Effects {
    pub fn reads(&self) -> Set {
        self.operands | self.late_operands | self.address
    }

    pub fn writes(&self) -> Set {
        self.results | self.writeback
    }

    pub fn of(operation: &Operation) -> Self {
        match *operation {
            Operation::Alu { op, sets_flags, d, n, operand } => {
                let (source, flags) = alu(op, sets_flags, operand);
                computes(Set::of(&[n]) | source, Set::of(&[d]) | flags)
            }
            Operation::Compute { function, d, n, m } => {
                let (read, written) = match function {
                    Function::Saturate { .. }
                    | Function::SaturateHalves { .. }
                    | Function::SaturatingSum { .. } => (Set::NONE, Set::Q),
                    Function::Parallel { overflow: Overflow::Wrap, .. } => (Set::NONE, Set::GE),
                    Function::Select => (Set::GE, Set::NONE),
                    _ => (Set::NONE, Set::NONE),
                };
                computes(Set::of(&[n, m]) | read, Set::of(&[d]) | written)
            }
            Operation::Multiply { product, d, n, m, a } => {
                let flags = match product {
                    Product::SettingFlags => Set::N | Set::Z,
                    Product::Halves { .. } | Product::WordByHalf { .. } | Product::Dual { .. } => {
                        Set::Q
                    }
                    _ => Set::NONE,
                };
                let effects = computes(Set::of(&[n, m]), Set::of(&[d]) | flags);
                Self { late_operands: Set::of(&[a]), ..effects }
            }
            Operation::LongMultiply { product, low, high, n, m } => {
                let pair = Set::of(&[low, high]);
                let late_operands = pair.only_if(!matches!(product, LongProduct::Plain { .. }));
                Self { late_operands, ..computes(Set::of(&[n, m]), pair) }
            }
            Operation::Divide { d, n, m, .. } => computes(Set::of(&[n, m]), Set::of(&[d])),

            Operation::Load { t, address, .. } => Self { results: Set::of(&[t]), ..at(address) },
            Operation::Store { kind, t, address, .. } => {
                let results = match kind {
                    Transfer::Exclusive { status } => Set::of(&[status]),
                    _ => Set::NONE,
                };
                Self { late_operands: Set::of(&[t]), results, ..at(address) }
            }
            Operation::LoadPair { t, address } => Self { results: Set::of(&t), ..at(address) },
            Operation::StorePair { t, address } => {
                Self { late_operands: Set::of(&t), ..at(address) }
            }
            Operation::LoadMultiple(list) => Self { results: list.registers, ..along(list) },
            Operation::StoreMultiple(list) => Self { late_operands: list.registers, ..along(list) },

            Operation::Branch { link, .. } => computes(Set::NONE, Set::of(&[LR]).only_if(link)),
            Operation::CompareBranch { n, .. } => computes(Set::of(&[n]), Set::NONE),
            Operation::BranchRegister { m, link, .. } => {
                computes(Set::of(&[m]), Set::of(&[LR]).only_if(link))
            }
            Operation::TableBranch { address, .. } => at(address),

            Operation::Float { op, d, n, m } => {
                let effects = computes(Set::of(&[n, m]), Set::of(&[d]));
                match op {
                    Float::MultiplyAdd { .. } => Self { late_operands: Set::of(&[d]), ..effects },
                    Float::Compare => Self { results: Set::FPSCR, ..effects },
                    Float::Select(condition) => {
                        Self { operands: effects.operands | condition.flags(), ..effects }
                    }
                    _ => effects,
                }
            }
            Operation::Move { d, m } => computes(Set::of(&[m]), Set::of(&[d])),
            Operation::MovePair { d, m } => computes(Set::of(&m), Set::of(&d)),

            Operation::ReadSpecial { d, special } => computes(parts(special), Set::of(&[d])),
            Operation::WriteSpecial { special, n } => computes(Set::of(&[n]), parts(special)),
            Operation::CopyFloatFlags => computes(Set::FPSCR, Set::NZCV),
            Operation::HostCall(_) => computes(Set::of(&[0, 1, 2, 3]), Set::of(&[0])),
            Operation::IfThen(_)
            | Operation::ClearExclusive
            | Operation::Barrier { .. }
            | Operation::Nop
            | Operation::Fault(_) => Self::default(),
        }
    }
}

fn computes(operands: Set, results: Set) -> Effects {
    Effects { operands, results, ..Effects::default() }
}

fn at(address: Address) -> Effects {
    Effects {
        address: Set::of(&[address.base, address.index]),
        writeback: Set::of(&[address.base]).only_if(address.indexing != Indexing::Offset),
        ..Effects::default()
    }
}

fn along(list: List) -> Effects {
    let base = Set::of(&[list.base]);
    Effects { address: base, writeback: base.only_if(list.writeback), ..Effects::default() }
}

/// What a data-processing instruction reads besides `n`, and the flags that it sets.
fn alu(op: Alu, sets_flags: bool, operand: Operand) -> (Set, Set) {
    let (source, shifter_carries) = match operand {
        Operand::Immediate(_) => (Set::NONE, false),
        Operand::Rotated(_) => (Set::NONE, true),
        Operand::Shifted { m, shift, amount } => {
            (Set::of(&[m]) | Set::C.only_if(shift == Shift::Rrx), amount != 0)
        }
        // A shift by 0 keeps the carry.
        Operand::ShiftedByRegister { m, amount, .. } => {
            (Set::of(&[m, amount]) | Set::C.only_if(sets_flags), true)
        }
    };
    let flags = match op.is_arithmetic() {
        true => Set::NZCV,
        false => Set::N | Set::Z | Set::C.only_if(shifter_carries),
    };
    (source | Set::C.only_if(matches!(op, Alu::Adc | Alu::Sbc)), flags.only_if(sets_flags))
}

fn parts(special: Special) -> Set {
    match special {
        Special::Status { nzcvq, ge } => (Set::NZCV | Set::Q).only_if(nzcvq) | Set::GE.only_if(ge),
        Special::FloatStatus => Set::FPSCR,
        Special::Plain { register, .. } => Set::of(&[register]),
    }
}
