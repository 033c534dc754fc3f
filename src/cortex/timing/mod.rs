//! The cycle tables, one for each core, and how a table gives an instruction's cost.
//!
//! An instruction costs the sum of the rules that apply to it. A rule sees only the instruction and
//! those just before it, so a block's cost is computed once, when it is decoded. Only division,
//! unaligned data and the flash cache are costed as the code runs.

pub mod m0plus;
pub mod m33;
pub mod m4;

use super::cache::MissCycles;
use super::effects::Effects;
use super::instruction::{Float, Instruction, Operation, Size};

/// A core's cycle table.
pub struct Timing {
    /// The cost of an instruction that is executed. For a branch, that is one that is taken.
    pub executed: &'static [Rule],
    /// The cost of an instruction whose condition fails.
    pub skipped: &'static [Rule],
    /// The further cost of a branch to a wide instruction that is not on a word boundary.
    pub unaligned_target: &'static [Rule],
    /// A division's further cycles, from the magnitudes of the dividend and the divisor.
    pub division: fn(u32, u32) -> u32,
    /// The further cycles of an unaligned access, where the core allows one.
    pub unaligned: Option<fn(u32, Size) -> u32>,
    pub flash_cache: Option<MissCycles>,
    /// The error against real hardware, in percent, that nine operations in ten stayed within. It
    /// was measured on code that no rule was fitted to, as docs/cycles.md describes.
    pub error_pct: f64,
}

/// One line of a cycle table.
pub struct Rule {
    /// The case, in words.
    pub case: &'static str,
    /// What it costs. A rule that saves cycles folds the instruction into the one before.
    pub cycles: i32,
    /// How many times it applies.
    times: fn(&Window) -> u32,
    /// Where it comes from.
    pub source: RuleSource,
}

/// Where a rule comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleSource {
    /// This section of the maker's manual.
    Manual(&'static str),
    /// Chosen to fit published cycle counts of whole programs. It is not a documented property of
    /// the core.
    Fitted,
}

/// An instruction in the pipeline.
#[derive(Clone, Copy)]
pub struct Issued {
    pub instruction: Instruction,
    pub effects: Effects,
    /// Whether it shared a cycle with the instruction before.
    pub folded: bool,
}

/// An instruction, and those before it back to the last taken branch.
pub struct Window {
    pub this: Issued,
    /// The latest first.
    pub before: [Option<Issued>; 4],
}

impl Window {
    fn operation(&self) -> Operation {
        self.this.instruction.operation
    }

    /// Whether there is an instruction just before, and it passes `test`.
    fn follows(&self, test: impl Fn(&Issued) -> bool) -> bool {
        self.before[0].as_ref().is_some_and(test)
    }

    /// The words that a load or store of several registers moves, and else 0.
    fn words(&self) -> u32 {
        match self.operation() {
            Operation::LoadPair { .. } | Operation::StorePair { .. } => 2,
            Operation::LoadMultiple(list) | Operation::StoreMultiple(list) => {
                list.registers.count()
            }
            _ => 0,
        }
    }
}

/// The rule with which each table starts. An `svc` stands for the host's work, and is free.
fn any_instruction(window: &Window) -> u32 {
    u32::from(!matches!(window.operation(), Operation::HostCall(_)))
}

fn float_multiply_add(window: &Window) -> u32 {
    matches!(window.operation(), Operation::Float { op: Float::MultiplyAdd { .. }, .. }).into()
}

fn float_divide_or_square_root(window: &Window) -> u32 {
    matches!(window.operation(), Operation::Float { op: Float::Divide | Float::SquareRoot, .. })
        .into()
}

/// How many bits the dividend's highest set bit is above the divisor's. `None` if it is below, or
/// if either is zero.
fn quotient_places(dividend: u32, divisor: u32) -> Option<u32> {
    dividend.checked_ilog2()?.checked_sub(divisor.checked_ilog2()?)
}

/// The extra accesses when an unaligned one is split into aligned bytes and halfwords.
fn split_accesses(address: u32, size: Size) -> u32 {
    if size == Size::Word && address % 2 == 1 { 2 } else { 1 }
}

/// What an instruction costs, for each of a [`Timing`]'s three lists.
#[derive(Clone, Copy)]
pub struct Cost {
    pub executed: u8,
    pub skipped: u8,
    pub unaligned_target: u8,
}

/// The last instructions since a taken branch.
#[derive(Clone, Copy, Default)]
pub struct Pipeline([Option<Issued>; 4]);

impl Pipeline {
    /// The cost of the next instruction. Later instructions see a branch as not taken, and any
    /// other conditional instruction as executed.
    pub fn issue(&mut self, timing: &Timing, instruction: Instruction) -> Cost {
        let this =
            Issued { instruction, effects: Effects::of(&instruction.operation), folded: false };
        let window = Window { this, before: self.0 };
        let terms = |rules: &'static [Rule]| {
            rules.iter().map(|rule| rule.cycles * (rule.times)(&window) as i32)
        };
        let onward = if instruction.is_branch() { timing.skipped } else { timing.executed };
        let folded = terms(onward).any(|cycles| cycles < 0);
        self.0 = [Some(Issued { folded, ..this }), self.0[0], self.0[1], self.0[2]];
        let [executed, skipped, unaligned_target] =
            [timing.executed, timing.skipped, timing.unaligned_target]
                .map(|rules| terms(rules).sum::<i32>().max(0) as u8);
        Cost { executed, skipped, unaligned_target }
    }
}
