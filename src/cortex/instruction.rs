//! Decoded instructions. Operand names are those of ARM's manuals: `d` is the destination, `n` and
//! `m` are sources, `a` is an accumulator, and `t` is the register that is loaded or stored.

use super::FaultKind;
use super::registers::{Condition, PC, Register, RegisterSet, ZERO};

/// An instruction at its place in flash.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub address: u32,
    /// Whether it has four bytes, and not two.
    pub wide: bool,
    /// Its own condition, or that of its place in an IT block.
    pub condition: Condition,
    pub operation: Operation,
}

impl Instruction {
    /// The address of the instruction after it.
    #[inline(always)]
    pub fn next(&self) -> u32 {
        self.address.wrapping_add(if self.wide { 4 } else { 2 })
    }

    /// Whether it can change the flow of control.
    pub fn is_branch(&self) -> bool {
        match self.operation {
            Operation::Branch { .. }
            | Operation::CompareBranch { .. }
            | Operation::BranchRegister { .. }
            | Operation::TableBranch { .. } => true,
            _ => self.loads_pc(),
        }
    }

    /// Whether it is a branch to a target that it loads.
    #[inline(always)]
    pub fn loads_pc(&self) -> bool {
        match self.operation {
            Operation::Load { t, .. } => t == PC,
            Operation::LoadMultiple(list) => list.registers.contains(PC),
            _ => false,
        }
    }

    /// Whether it may do nothing, depending on the flags or on a register.
    pub fn is_conditional(&self) -> bool {
        self.condition != Condition::ALWAYS
            || matches!(self.operation, Operation::CompareBranch { .. })
    }
}

/// What an instruction does.
///
/// A register that an encoding leaves out is `ZERO` or `DISCARD`. So `mov` is `orr` with `ZERO`,
/// `cmp` is `subs` into `DISCARD`, and `mul` is `mla` onto `ZERO`. Reads of pc become constants.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Alu {
        op: Alu,
        sets_flags: bool,
        d: Register,
        n: Register,
        operand: Operand,
    },
    Compute {
        function: Function,
        d: Register,
        n: Register,
        m: Register,
    },
    Multiply {
        product: Product,
        d: Register,
        n: Register,
        m: Register,
        a: Register,
    },
    LongMultiply {
        product: LongProduct,
        low: Register,
        high: Register,
        n: Register,
        m: Register,
    },
    Divide {
        signed: bool,
        d: Register,
        n: Register,
        m: Register,
    },

    Load {
        size: Size,
        signed: bool,
        kind: Transfer,
        t: Register,
        address: Address,
    },
    Store {
        size: Size,
        kind: Transfer,
        t: Register,
        address: Address,
    },
    LoadPair {
        t: [Register; 2],
        address: Address,
    },
    StorePair {
        t: [Register; 2],
        address: Address,
    },
    LoadMultiple(List),
    StoreMultiple(List),

    Branch {
        target: u32,
        link: bool,
    },
    /// `cbz` and `cbnz`.
    CompareBranch {
        n: Register,
        if_zero: bool,
        target: u32,
    },
    /// A branch to `m + offset`. One that can `exchange` instruction sets needs the Thumb bit.
    BranchRegister {
        m: Register,
        offset: u32,
        link: bool,
        exchange: bool,
    },
    /// `tbb` and `tbh`.
    TableBranch {
        size: Size,
        address: Address,
    },
    /// `it`, with its first condition and its mask.
    IfThen(u8),

    Float {
        op: Float,
        d: Register,
        n: Register,
        m: Register,
    },
    /// `vmov` of one word, within or between the two register files.
    Move {
        d: Register,
        m: Register,
    },
    /// `vmov` of two words.
    MovePair {
        d: [Register; 2],
        m: [Register; 2],
    },

    /// `mrs` and `vmrs`.
    ReadSpecial {
        d: Register,
        special: Special,
    },
    /// `msr` and `vmsr`.
    WriteSpecial {
        special: Special,
        n: Register,
    },
    /// `vmrs APSR_nzcv, fpscr`.
    CopyFloatFlags,
    /// `clrex`.
    ClearExclusive,
    /// `dmb`, `dsb` and `isb`. Only `isb` refills the pipeline.
    Barrier {
        refills: bool,
    },
    /// `nop`, and the hints that do nothing on a core with no events and no data cache.
    Nop,
    /// `svc`.
    HostCall(u8),
    /// Whatever cannot be run.
    Fault(FaultKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alu {
    And,
    Bic,
    Orr,
    Orn,
    Eor,
    Add,
    Adc,
    Sub,
    Sbc,
    Rsb,
}

impl Alu {
    /// Whether carry and overflow come from an adder. Otherwise carry comes from the shifter.
    pub fn is_arithmetic(self) -> bool {
        matches!(self, Alu::Add | Alu::Adc | Alu::Sub | Alu::Sbc | Alu::Rsb)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Lsl,
    Lsr,
    Asr,
    Ror,
    Rrx,
}

/// The second operand of a data-processing instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Immediate(u32),
    /// An immediate made by rotating a byte. Its top bit is the shifter's carry.
    Rotated(u32),
    Shifted {
        m: Register,
        shift: Shift,
        amount: u8,
    },
    ShiftedByRegister {
        m: Register,
        shift: Shift,
        amount: Register,
    },
}

impl Operand {
    pub fn register(m: Register) -> Self {
        Operand::Shifted { m, shift: Shift::Lsl, amount: 0 }
    }
}

/// A function of the registers `n` and `m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// `movt`: the constant above the low half of `n`.
    MoveTop(u16),
    /// `sxtab`, `uxth` and so on: `n` plus the low byte or half of `m`, rotated first.
    Extend { size: Size, signed: bool, rotation: u8 },
    /// `sxtab16` and so on: the same for a byte in each half.
    ExtendPair { signed: bool, rotation: u8 },
    /// `sbfx` and `ubfx` of `m`.
    Extract { signed: bool, lsb: u8, width: u8 },
    /// `bfi` and `bfc`: the low bits of `m` into `n`.
    Insert { lsb: u8, width: u8 },
    /// `pkhbt` (a left shift) and `pkhtb` (a right shift).
    Pack { shift: Shift, amount: u8 },
    /// `rev`.
    ReverseBytes,
    /// `rev16`.
    ReverseInHalves,
    /// `revsh`.
    ReverseSignedHalf,
    /// `rbit`.
    ReverseBits,
    /// `clz`.
    LeadingZeros,
    /// `ssat` and `usat` of `m`.
    Saturate { signed: bool, bits: u8, shift: Shift, amount: u8 },
    /// `ssat16` and `usat16` of `m`.
    SaturateHalves { signed: bool, bits: u8 },
    /// `qadd`, `qsub`, `qdadd` and `qdsub`: `m` with `n`, or with twice `n`.
    SaturatingSum { subtract: bool, double: bool },
    /// `sadd16`, `uqsub8`, `shasx` and so on.
    Parallel { lanes: Lanes, signed: bool, overflow: Overflow },
    /// `sel`.
    Select,
}

/// The sums and differences of a parallel instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    Add8,
    Sub8,
    Add16,
    Sub16,
    /// With the halves of `m` exchanged, add the top halves and subtract the bottom ones.
    Asx,
    /// The reverse of `Asx`.
    Sax,
}

/// How a parallel instruction makes a result fit its lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// It also sets the GE flags.
    Wrap,
    Saturate,
    Halve,
}

/// A multiplication with a 32-bit result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// `mul` and `mla`.
    Add,
    /// `muls`.
    SettingFlags,
    /// `mls`.
    Subtract,
    /// `smulbb`, `smlatb` and so on.
    Halves { n_top: bool, m_top: bool },
    /// `smulwb`, `smlawt` and so on.
    WordByHalf { m_top: bool },
    /// `smuad`, `smlsdx` and so on.
    Dual { subtract: bool, exchange: bool },
    /// `smmul`, `smmlsr` and so on.
    TopWord { subtract: bool, round: bool },
    /// `usad8` and `usada8`.
    AbsoluteDifferences,
}

/// A multiplication with a 64-bit result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LongProduct {
    /// `smull` and `umull`. All the others read their destinations too.
    Plain { signed: bool },
    /// `smlal` and `umlal`.
    Accumulate { signed: bool },
    /// `umaal`.
    AddBoth,
    /// `smlalbb` and so on.
    Halves { n_top: bool, m_top: bool },
    /// `smlald`, `smlsldx` and so on.
    Dual { subtract: bool, exchange: bool },
}

/// A size, whose value is its number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Byte = 1,
    Half = 2,
    Word = 4,
}

/// The kind of a single load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    Plain,
    /// `vldr`, `vstr`, `lda` and `stl`, which no core allows at an unaligned address.
    Aligned,
    /// `ldrex` and `strex`, which are aligned too. A store puts 0 in `status` if it took place.
    Exclusive {
        status: Register,
    },
}

/// The address `base + (index << shift) + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Register,
    pub index: Register,
    pub shift: u8,
    pub offset: u32,
    pub indexing: Indexing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indexing {
    /// The base is left as it was.
    Offset,
    /// The address is written back to the base.
    Pre,
    /// The same, but the access is at the old base.
    Post,
}

impl Address {
    pub fn offset(base: Register, offset: u32) -> Self {
        Self { base, index: ZERO, shift: 0, offset, indexing: Indexing::Offset }
    }

    pub fn indexed(base: Register, index: Register, shift: u8) -> Self {
        Self { index, shift, ..Self::offset(base, 0) }
    }
}

/// The registers of `ldm`, `stm`, `push`, `pop` and their floating-point forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct List {
    pub registers: RegisterSet,
    pub base: Register,
    /// Whether the words end at the base. Otherwise they start there.
    pub below: bool,
    pub writeback: bool,
}

/// A single-precision operation. One with a single source reads `m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Float {
    Constant(u32),
    Abs,
    Negate,
    Add,
    Subtract,
    Multiply {
        negate: bool,
    },
    /// ±d ± n × m, rounded once if `fused` and else twice.
    MultiplyAdd {
        negate_d: bool,
        negate_product: bool,
        fused: bool,
    },
    Divide,
    SquareRoot,
    /// `vcmp`.
    Compare,
    /// `vsel`.
    Select(Condition),
    /// `vmaxnm` and `vminnm`.
    Extreme {
        maximum: bool,
    },
    /// `vrint`.
    Round(Rounding),
    ToFixed(Fixed, Rounding),
    FromFixed(Fixed),
    /// `vcvtb` and `vcvtt`, into one half of `n`.
    ToHalf {
        top: bool,
    },
    FromHalf {
        top: bool,
    },
}

/// A fixed-point format. An integer has no `fraction` bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixed {
    pub signed: bool,
    pub bits: u8,
    pub fraction: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    TiesAway,
    TiesEven,
    Up,
    Down,
    TowardZero,
}

/// A special register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    /// The chosen parts of APSR: N, Z, C, V and Q, and the four GE flags.
    Status {
        nzcvq: bool,
        ge: bool,
    },
    FloatStatus,
    /// The `mask` bits of a register that only holds its value here, such as PRIMASK.
    Plain {
        register: Register,
        mask: u32,
    },
}
