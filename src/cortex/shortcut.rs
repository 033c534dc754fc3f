//! Fast forms of the commonest instructions.
//!
//! The host pays mostly for choosing what to do next, so one shortcut covers many instructions: a
//! move, a constant, a shift and a bit field are all one rotated and masked operand. A shortcut
//! never faults and never adds cycles. Where an instruction might, `Processor::execute` runs it.

use super::instruction::{
    Address, Alu, Function, Indexing, Instruction, Lanes, LongProduct, Operand, Operation,
    Overflow, Product, Shift, Size, Transfer,
};
use super::registers::{Condition, ONES, PC, Register, Registers, SP, ZERO};
use super::{Observer, Program};

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Shortcut {
    /// There is none.
    None,
    Nop,
    /// `Eor` also stands for a move, with `n` as `ZERO`.
    Eor(Masked),
    Orr(Masked),
    And(Masked),
    Add(Masked),
    Sub(Masked),
    Bic(Masked),
    Orn(Masked),
    Adds(Masked),
    Subs(Masked),
    Adcs(Masked),
    Sbcs(Masked),
    /// `n` plus the signed field `m << left >> right`.
    AddSigned {
        d: Register,
        n: Register,
        m: Register,
        left: u8,
        right: u8,
    },
    /// The bits of `n` outside the mask, and the operand inside it.
    Merge(Masked),
    MultiplyAdd([Register; 4]),
    MultiplyHalves([Register; 4], [bool; 2]),
    MultiplyWordByHalf([Register; 4], bool),
    MultiplyLong([Register; 4], bool),
    MultiplyAddLong([Register; 4], bool),
    AddHalves {
        d: Register,
        n: Register,
        m: Register,
        signed: bool,
    },
    SubHalves {
        d: Register,
        n: Register,
        m: Register,
        signed: bool,
    },
    LoadStack {
        t: Register,
        offset: u32,
    },
    StoreStack {
        t: Register,
        offset: u32,
    },
    LoadWord(Place),
    LoadHalf(Place),
    LoadSignedHalf(Place),
    LoadByte(Place),
    StoreWord(Place),
    StoreHalf(Place),
    StoreByte(Place),
    /// `b`, conditional or not.
    Branch {
        condition: Condition,
        target: u32,
    },
}

/// `d` from `n` and the operand `m.rotate_right(rotation) & mask`.
#[derive(Clone, Copy)]
pub struct Masked {
    d: Register,
    n: Register,
    m: Register,
    rotation: u8,
    mask: u32,
}

/// A transfer of `t` at `base + (index << shift) + offset`, after which `base` moves by `step`.
#[derive(Clone, Copy)]
pub struct Place {
    t: Register,
    base: Register,
    index: Register,
    shift: u8,
    offset: i16,
    step: i16,
}

/// RAM, and the address of its first byte.
pub struct Ram<'a> {
    pub base: u32,
    pub bytes: &'a mut [u8],
}

impl Ram<'_> {
    /// The bytes at an address, if they are aligned and in RAM.
    #[inline(always)]
    fn at<const N: usize>(&mut self, address: u32) -> Option<&mut [u8; N]> {
        // Rotating puts any unaligned bits on top, so that one bounds check does for both.
        let index = address.wrapping_sub(self.base).rotate_right(N.ilog2());
        self.bytes.as_chunks_mut().0.get_mut(index as usize)
    }
}

impl Masked {
    fn new(d: Register, n: Register, operand: Operand) -> Option<Self> {
        let (m, rotation, mask) = match operand {
            Operand::Immediate(value) | Operand::Rotated(value) => (ONES, 0, value),
            Operand::Shifted { m, shift: Shift::Lsl, amount } => {
                (m, 32 - amount, u32::MAX << amount)
            }
            Operand::Shifted { m, shift: Shift::Lsr, amount } => {
                (m, amount, u32::MAX.unbounded_shr(amount.into()))
            }
            Operand::Shifted { m, shift: Shift::Ror, amount } => (m, amount, u32::MAX),
            _ => return None,
        };
        Some(Self { d, n, m, rotation, mask })
    }

    #[inline(always)]
    fn operand(&self, r: &Registers) -> u32 {
        r[self.m].rotate_right(self.rotation.into()) & self.mask
    }

    #[inline(always)]
    fn run(&self, r: &mut Registers, op: Alu, sets_flags: bool) {
        r[self.d] = r.alu(op, sets_flags, r[self.n], (self.operand(r), false));
    }
}

impl Place {
    fn new(t: Register, address: Address) -> Option<Self> {
        let Address { base, index, shift, offset, indexing } = address;
        let offset = i16::try_from(offset as i32).ok()?;
        let (offset, step) = match indexing {
            Indexing::Offset => (offset, 0),
            Indexing::Pre => (offset, offset),
            Indexing::Post => (0, offset),
        };
        (base != SP || step == 0).then_some(Self { t, base, index, shift, offset, step })
    }

    /// The address and its bytes. The base moves on only if there are any.
    #[inline(always)]
    fn find<'r, const N: usize>(
        &self,
        r: &mut Registers,
        ram: &'r mut Ram,
    ) -> Option<(u32, &'r mut [u8; N])> {
        let base = r[self.base];
        let address = base
            .wrapping_add(r[self.index] << (self.shift & 3))
            .wrapping_add_signed(self.offset.into());
        let bytes = ram.at(address)?;
        r[self.base] = base.wrapping_add_signed(self.step.into());
        Some((address, bytes))
    }

    #[inline(always)]
    fn load<const N: usize>(
        &self,
        r: &mut Registers,
        ram: &mut Ram,
        observer: &mut impl Observer,
        extend: impl Fn([u8; N]) -> u32,
    ) -> Option<()> {
        let (address, bytes) = self.find(r, ram)?;
        r[self.t] = extend(*bytes);
        observer.loaded(address, N as u32);
        Some(())
    }

    #[inline(always)]
    fn store<const N: usize>(
        &self,
        r: &mut Registers,
        ram: &mut Ram,
        observer: &mut impl Observer,
    ) -> Option<()> {
        let (address, bytes) = self.find::<N>(r, ram)?;
        bytes.copy_from_slice(&r[self.t].to_le_bytes()[..N]);
        observer.stored(address, N as u32);
        Some(())
    }
}

impl Shortcut {
    /// The shortcut for an instruction. `flags_live` says whether anything reads flags that it sets.
    pub fn of(program: &Program, instruction: &Instruction, flags_live: bool) -> Self {
        let shortcut = match instruction.operation {
            Operation::Branch { target, link: false } => {
                Some(Self::Branch { condition: instruction.condition, target })
            }
            _ if instruction.is_conditional() => None,
            // These need the checks of the stack or of a branch.
            operation
                if super::effects::Effects::of(&operation)
                    .results
                    .meets(super::registers::RegisterSet::of(&[SP, PC])) =>
            {
                None
            }
            Operation::Alu { op, d, n, operand, .. } => Self::alu(op, flags_live, d, n, operand),
            Operation::Compute { function, d, n, m } => Self::compute(function, d, n, m),
            Operation::Multiply { product, d, n, m, a } => match product {
                Product::Add | Product::SettingFlags if !flags_live => {
                    Some(Self::MultiplyAdd([d, n, m, a]))
                }
                Product::Halves { n_top, m_top } => {
                    Some(Self::MultiplyHalves([d, n, m, a], [n_top, m_top]))
                }
                Product::WordByHalf { m_top } => {
                    Some(Self::MultiplyWordByHalf([d, n, m, a], m_top))
                }
                _ => None,
            },
            Operation::LongMultiply { product, low, high, n, m } => match product {
                LongProduct::Plain { signed } => {
                    Some(Self::MultiplyLong([low, high, n, m], signed))
                }
                LongProduct::Accumulate { signed } => {
                    Some(Self::MultiplyAddLong([low, high, n, m], signed))
                }
                _ => None,
            },
            Operation::Move { d, m } => Self::alu(Alu::Orr, false, d, ZERO, Operand::register(m)),
            Operation::Load { kind: Transfer::Exclusive { .. }, .. }
            | Operation::Store { kind: Transfer::Exclusive { .. }, .. } => None,
            Operation::Load { size, signed, t, address, .. } => {
                Self::load(program, size, signed, t, address)
            }
            Operation::Store { size: Size::Word, t, address, .. }
                if address == Address::offset(SP, address.offset) =>
            {
                Some(Self::StoreStack { t, offset: address.offset })
            }
            Operation::Store { size, t, address, .. } => Place::new(t, address).map(match size {
                Size::Word => Self::StoreWord,
                Size::Half => Self::StoreHalf,
                Size::Byte => Self::StoreByte,
            }),
            Operation::Nop | Operation::IfThen(_) => Some(Self::Nop),
            _ => None,
        };
        shortcut.unwrap_or(Self::None)
    }

    fn alu(op: Alu, sets_flags: bool, d: Register, n: Register, operand: Operand) -> Option<Self> {
        let adds = op == Alu::Add || op == Alu::Orr && n == ZERO;
        if let Operand::Shifted { m, shift: Shift::Asr, amount } = operand {
            return (adds && !sets_flags).then_some(Self::AddSigned {
                d,
                n,
                m,
                left: 0,
                right: amount.min(31),
            });
        }
        let shortcut = match (op, sets_flags) {
            (Alu::Orr, false) if n == ZERO => Self::Eor,
            (Alu::Eor, false) => Self::Eor,
            (Alu::Orr, false) => Self::Orr,
            (Alu::And, false) => Self::And,
            (Alu::Bic, false) => Self::Bic,
            (Alu::Orn, false) => Self::Orn,
            (Alu::Add, false) => Self::Add,
            (Alu::Sub, false) => Self::Sub,
            (Alu::Add, true) => Self::Adds,
            (Alu::Sub, true) => Self::Subs,
            (Alu::Adc, true) => Self::Adcs,
            (Alu::Sbc, true) => Self::Sbcs,
            _ => return None,
        };
        Masked::new(d, n, operand).map(shortcut)
    }

    fn compute(function: Function, d: Register, n: Register, m: Register) -> Option<Self> {
        let ones = |width: u8| u32::MAX >> (32 - width);
        let add_field = |signed, lsb: u8, width: u8| match signed {
            true => Some(Self::AddSigned {
                d,
                n,
                m,
                left: 32u8.checked_sub(lsb + width)?,
                right: 32 - width,
            }),
            false => Some(Self::Add(Masked { d, n, m, rotation: lsb, mask: ones(width) })),
        };
        let merge = |m, rotation, mask| Some(Self::Merge(Masked { d, n, m, rotation, mask }));
        match function {
            Function::Extend { size, signed, rotation } => {
                add_field(signed, rotation, size as u8 * 8)
            }
            Function::Extract { signed, lsb, width } => add_field(signed, lsb, width),
            Function::Insert { lsb, width } => merge(m, 32 - lsb, ones(width) << lsb),
            Function::Pack { shift: Shift::Lsl, amount: amount @ 0..=16 } => {
                merge(m, 32 - amount, 0xffff_0000)
            }
            Function::Pack { shift: Shift::Asr, amount: amount @ 0..=16 } => {
                merge(m, amount, 0xffff)
            }
            Function::Parallel { lanes, signed, overflow: Overflow::Wrap } => match lanes {
                Lanes::Add16 => Some(Self::AddHalves { d, n, m, signed }),
                Lanes::Sub16 => Some(Self::SubHalves { d, n, m, signed }),
                _ => None,
            },
            _ => None,
        }
    }

    fn load(
        program: &Program,
        size: Size,
        signed: bool,
        t: Register,
        address: Address,
    ) -> Option<Self> {
        let from = |base| size == Size::Word && address == Address::offset(base, address.offset);
        if from(SP) {
            return Some(Self::LoadStack { t, offset: address.offset });
        }
        if from(ZERO) && address.offset.is_multiple_of(4) && !program.core.has_flash_cache() {
            let literal = Operand::Immediate(program.word(address.offset)?);
            return Self::alu(Alu::Orr, false, t, ZERO, literal);
        }
        Place::new(t, address).map(match (size, signed) {
            (Size::Word, _) => Self::LoadWord,
            (Size::Half, false) => Self::LoadHalf,
            (Size::Half, true) => Self::LoadSignedHalf,
            (Size::Byte, false) => Self::LoadByte,
            (Size::Byte, true) => return None,
        })
    }

    /// Runs the instruction, or does nothing and gives `None`. A branch runs only if not taken.
    #[inline(always)]
    pub fn run(
        &self,
        r: &mut Registers,
        ram: &mut Ram,
        observer: &mut impl Observer,
    ) -> Option<()> {
        let parallel =
            |lanes, signed| Function::Parallel { lanes, signed, overflow: Overflow::Wrap };
        match *self {
            Self::None => return None,
            Self::Nop => {}
            Self::Eor(ref it) => it.run(r, Alu::Eor, false),
            Self::Orr(ref it) => it.run(r, Alu::Orr, false),
            Self::And(ref it) => it.run(r, Alu::And, false),
            Self::Bic(ref it) => it.run(r, Alu::Bic, false),
            Self::Orn(ref it) => it.run(r, Alu::Orn, false),
            Self::Add(ref it) => it.run(r, Alu::Add, false),
            Self::Sub(ref it) => it.run(r, Alu::Sub, false),
            Self::Adds(ref it) => it.run(r, Alu::Add, true),
            Self::Subs(ref it) => it.run(r, Alu::Sub, true),
            Self::Adcs(ref it) => it.run(r, Alu::Adc, true),
            Self::Sbcs(ref it) => it.run(r, Alu::Sbc, true),
            Self::AddSigned { d, n, m, left, right } => {
                let field = (r[m].wrapping_shl(left.into()) as i32).wrapping_shr(right.into());
                r[d] = r[n].wrapping_add_signed(field);
            }
            Self::Merge(ref it) => r[it.d] = r[it.n] & !it.mask | it.operand(r),
            Self::MultiplyAdd([d, n, m, a]) => r[d] = r.multiply(Product::Add, r[n], r[m], r[a]),
            Self::MultiplyHalves([d, n, m, a], [n_top, m_top]) => {
                r[d] = r.multiply(Product::Halves { n_top, m_top }, r[n], r[m], r[a]);
            }
            Self::MultiplyWordByHalf([d, n, m, a], m_top) => {
                r[d] = r.multiply(Product::WordByHalf { m_top }, r[n], r[m], r[a]);
            }
            Self::MultiplyLong([low, high, n, m], signed) => {
                r.long_multiply(LongProduct::Plain { signed }, [low, high], r[n], r[m]);
            }
            Self::MultiplyAddLong([low, high, n, m], signed) => {
                r.long_multiply(LongProduct::Accumulate { signed }, [low, high], r[n], r[m]);
            }
            Self::AddHalves { d, n, m, signed } => {
                r[d] = r.compute(parallel(Lanes::Add16, signed), r[n], r[m])
            }
            Self::SubHalves { d, n, m, signed } => {
                r[d] = r.compute(parallel(Lanes::Sub16, signed), r[n], r[m])
            }
            Self::LoadStack { t, offset } => {
                r[t] = u32::from_le_bytes(*ram.at(r[SP].wrapping_add(offset))?)
            }
            Self::StoreStack { t, offset } => {
                *ram.at(r[SP].wrapping_add(offset))? = r[t].to_le_bytes()
            }
            Self::LoadWord(ref it) => it.load(r, ram, observer, u32::from_le_bytes)?,
            Self::LoadHalf(ref it) => {
                it.load(r, ram, observer, |bytes| u16::from_le_bytes(bytes).into())?
            }
            Self::LoadSignedHalf(ref it) => {
                it.load(r, ram, observer, |bytes| i16::from_le_bytes(bytes) as u32)?
            }
            Self::LoadByte(ref it) => it.load(r, ram, observer, |[byte]| byte.into())?,
            Self::StoreWord(ref it) => it.store::<4>(r, ram, observer)?,
            Self::StoreHalf(ref it) => it.store::<2>(r, ram, observer)?,
            Self::StoreByte(ref it) => it.store::<1>(r, ram, observer)?,
            Self::Branch { condition, .. } if r.passes(condition) => return None,
            Self::Branch { .. } => {}
        }
        Some(())
    }
}
