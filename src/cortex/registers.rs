//! Registers and flags.

use std::ops::{BitAnd, BitOr, Index, IndexMut, Sub};

/// An index into the register file: r0 to r15, then s0 to s31, then the names below.
pub type Register = u8;

pub const SP: Register = 13;
pub const LR: Register = 14;
/// It holds a target only between a load and the branch to it.
pub const PC: Register = 15;
pub const S0: Register = 16;
/// Always 0.
pub const ZERO: Register = 48;
/// Always all ones.
pub const ONES: Register = 49;
/// Takes the results that nothing reads.
pub const DISCARD: Register = 50;
pub const PRIMASK: Register = 51;
pub const BASEPRI: Register = 52;
pub const FAULTMASK: Register = 53;

/// A set of registers and flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet(pub u64);

impl RegisterSet {
    pub const NONE: Self = Self(0);
    pub const N: Self = Self(1 << 56);
    pub const Z: Self = Self(1 << 57);
    pub const C: Self = Self(1 << 58);
    pub const V: Self = Self(1 << 59);
    pub const NZCV: Self = Self(0xf << 56);
    pub const Q: Self = Self(1 << 60);
    pub const GE: Self = Self(1 << 61);
    pub const FPSCR: Self = Self(1 << 62);

    /// The set of these registers, without the constants and `DISCARD`.
    pub fn of(registers: &[Register]) -> Self {
        let bits = registers.iter().fold(0, |bits, register| bits | 1 << register);
        Self(bits & !(1 << ZERO | 1 << ONES | 1 << DISCARD))
    }

    /// This set if `wanted`, and else the empty one.
    pub fn only_if(self, wanted: bool) -> Self {
        if wanted { self } else { Self::NONE }
    }

    #[inline(always)]
    pub fn contains(self, register: Register) -> bool {
        self.0 >> register & 1 == 1
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// The registers, lowest first.
    #[inline(always)]
    pub fn iter(mut self) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || {
            let lowest = (self.0 != 0).then(|| self.0.trailing_zeros() as Register);
            self.0 &= self.0.wrapping_sub(1);
            lowest
        })
    }
}

impl BitOr for RegisterSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for RegisterSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// A condition code. An odd one is the opposite of the even one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(pub u8);

impl Condition {
    pub const EQ: Self = Self(0);
    pub const VS: Self = Self(6);
    pub const GE: Self = Self(10);
    pub const GT: Self = Self(12);
    pub const ALWAYS: Self = Self(14);

    /// The flags that it tests.
    pub fn flags(self) -> RegisterSet {
        use RegisterSet as F;
        [F::Z, F::C, F::N, F::V, F::C | F::Z, F::N | F::V, F::N | F::V | F::Z, F::NONE]
            [usize::from(self.0 >> 1)]
    }
}

/// For each condition, a bit for each value of NZCV: whether it passes.
const TRUTH_TABLES: [u16; 16] = {
    let [n, z, c, v] = [0xff00, 0xf0f0, 0xcccc, 0xaaaa];
    let (hi, ge) = (c & !z, !(n ^ v));
    let gt = ge & !z;
    [z, !z, c, !c, n, !n, v, !v, hi, !hi, ge, !ge, gt, !gt, u16::MAX, u16::MAX]
};

/// The state of the processor.
pub struct Registers {
    /// It has an entry for every `u8`, so that indexing needs no bounds check.
    file: [u32; 256],
    pub negative: bool,
    pub zero: bool,
    pub carry: bool,
    pub overflow: bool,
    /// The sticky Q flag.
    pub saturated: bool,
    /// The four GE flags, one for each byte.
    pub greater_or_equal: u8,
    pub fpscr: u32,
    /// Whether an exclusive load awaits its store.
    pub exclusive: bool,
}

impl Registers {
    pub fn new() -> Self {
        let mut file = [0; 256];
        file[usize::from(ONES)] = u32::MAX;
        Self {
            file,
            negative: false,
            zero: false,
            carry: false,
            overflow: false,
            saturated: false,
            greater_or_equal: 0,
            fpscr: 0,
            exclusive: false,
        }
    }

    #[inline(always)]
    pub fn set_negative_and_zero(&mut self, result: u32) {
        self.negative = (result as i32) < 0;
        self.zero = result == 0;
    }

    /// Sets N, Z, C and V from the top four bits.
    pub fn set_nzcv(&mut self, bits: u32) {
        [self.negative, self.zero, self.carry, self.overflow] =
            [31, 30, 29, 28].map(|bit| bits >> bit & 1 == 1);
    }

    /// N, Z, C and V, as a number from 0 to 15.
    #[inline(always)]
    pub fn nzcv(&self) -> u32 {
        u32::from(self.negative) << 3
            | u32::from(self.zero) << 2
            | u32::from(self.carry) << 1
            | u32::from(self.overflow)
    }

    #[inline(always)]
    pub fn passes(&self, condition: Condition) -> bool {
        // A table lookup avoids a branch that the host would predict badly.
        TRUTH_TABLES[usize::from(condition.0 % 16)] >> self.nzcv() & 1 == 1
    }
}

impl Index<Register> for Registers {
    type Output = u32;
    #[inline(always)]
    fn index(&self, register: Register) -> &u32 {
        &self.file[usize::from(register)]
    }
}

impl IndexMut<Register> for Registers {
    #[inline(always)]
    fn index_mut(&mut self, register: Register) -> &mut u32 {
        &mut self.file[usize::from(register)]
    }
}
