//! The Cortex-M33 of the RP2350, running from the Pico 2's flash. No rule is fitted to
//! measurements.

use super::{
    Issued, Rule, RuleSource, Timing, Window, any_instruction, float_divide_or_square_root,
    float_multiply_add, quotient_places, split_accesses,
};
use crate::cortex::cache::MissCycles;
use crate::cortex::instruction::{Alu, Float, Function, Operand, Operation, Shift};
use crate::cortex::registers::{LR, PC, RegisterSet, S0, SP, ZERO};

const DELAYS: RuleSource = RuleSource::Manual("RP2350 datasheet, 3.7.4.9.1");
const ARITHMETIC: RuleSource = RuleSource::Manual("RP2350 datasheet, 3.7.4.9.2");
const TRANSFERS: RuleSource = RuleSource::Manual("RP2350 datasheet, 3.7.4.9.5 and 6");
const BRANCHES: RuleSource = RuleSource::Manual("RP2350 datasheet, 3.7.4.9.7");
const IT_BLOCKS: RuleSource = RuleSource::Manual("RP2350 datasheet, 3.7.4.9.8");
const DUAL_ISSUE: RuleSource = RuleSource::Manual("RP2350 datasheet, 3.7.4.9.9");
const FPU: RuleSource = RuleSource::Manual("RP2350 datasheet, 3.7.4.9.10");

const AFTER_NOP_OR_IT: Rule = Rule {
    case: "a narrow instruction after IT, or after a NOP that was not folded",
    cycles: -1,
    times: |w| follows_nop_or_it(w).into(),
    source: DUAL_ISSUE,
};

pub static TIMING: Timing = Timing {
    executed: &[
        Rule { case: "any instruction", cycles: 1, times: any_instruction, source: ARITHMETIC },
        Rule {
            case: "an operand or an address that the instruction before gives late",
            cycles: 1,
            times: |w| {
                let needed = w.this.effects.operands | w.this.effects.address;
                w.follows(|before| late_results(before).intersects(needed)).into()
            },
            source: DELAYS,
        },
        Rule {
            case: "a complex operation that sets the flags",
            cycles: 1,
            times: |w| (is_complex(w.operation()) && sets_flags(&w.this)).into(),
            source: ARITHMETIC,
        },
        Rule {
            case: "each word after the first of a load or a store",
            cycles: 1,
            times: |w| w.words().saturating_sub(1),
            source: TRANSFERS,
        },
        Rule {
            case: "a taken branch",
            cycles: 1,
            times: |w| w.this.instruction.is_branch().into(),
            source: BRANCHES,
        },
        Rule {
            case: "its target is loaded",
            cycles: 2,
            times: |w| {
                let from_table = matches!(w.operation(), Operation::TableBranch { .. });
                (from_table || w.this.instruction.loads_pc()).into()
            },
            source: BRANCHES,
        },
        Rule {
            case: "it is folded, and does not wait for flags from the instruction before",
            cycles: -1,
            times: |w| {
                let waits = w.this.instruction.is_conditional() && w.follows(sets_flags);
                (is_folded_branch(w) && !waits).into()
            },
            source: BRANCHES,
        },
        AFTER_NOP_OR_IT,
        Rule {
            case: "a folded NOP",
            cycles: -1,
            times: |w| (is_nop(&w.this) && can_fold(w)).into(),
            source: DUAL_ISSUE,
        },
        Rule {
            case: "VMOV of two words to core registers",
            cycles: 1,
            times: |w| matches!(w.operation(), Operation::MovePair { d, .. } if d[0] < S0).into(),
            source: FPU,
        },
        Rule {
            case: "a floating-point multiply-add",
            cycles: 2,
            times: float_multiply_add,
            source: FPU,
        },
        Rule { case: "VDIV or VSQRT", cycles: 13, times: float_divide_or_square_root, source: FPU },
    ],
    skipped: &[
        Rule { case: "any instruction", cycles: 1, times: any_instruction, source: IT_BLOCKS },
        Rule {
            case: "a folded branch",
            cycles: -1,
            times: |w| is_folded_branch(w).into(),
            source: BRANCHES,
        },
        AFTER_NOP_OR_IT,
    ],
    unaligned_target: &[Rule {
        case: "any branch, unless it follows PUSH or POP",
        cycles: 1,
        times: |w| (!w.follows(is_push_or_pop)).into(),
        source: BRANCHES,
    }],
    // RP2350 datasheet, 3.7.4.9.4: 2 cycles in all, or 4 + n/4.
    division: |dividend, divisor| {
        quotient_places(dividend, divisor).map_or(1, |places| 3 + places / 4)
    },
    // RP2350 datasheet, 3.7.4.3.2.
    unaligned: Some(split_accesses),
    // A quad read as the boot ROM sets it up (RP2350 datasheet, 5.2.7), at 3 cycles a clock. The
    // command, address and wait take 20 clocks, and a line's 8 bytes take 16.
    flash_cache: Some(MissCycles { random: 108, sequential: 48 }),
    error_pct: 6.0,
};

fn sets_flags(issued: &Issued) -> bool {
    issued.effects.results.intersects(RegisterSet::NZCV)
}

/// A rotated immediate, or a shift other than LSL #0 to #3, on anything but a plain move.
fn is_complex(operation: Operation) -> bool {
    match operation {
        Operation::Alu { op: Alu::Orr, n: ZERO, .. } => false,
        Operation::Alu { operand: Operand::Rotated(_), .. } => true,
        Operation::Alu { operand: Operand::Shifted { shift, amount, .. }, .. }
        | Operation::Compute { function: Function::Pack { shift, amount }, .. } => {
            shift != Shift::Lsl || amount > 3
        }
        Operation::Compute { function: Function::Select, .. } => true,
        _ => false,
    }
}

/// The results that have a latency of two cycles.
fn late_results(issued: &Issued) -> RegisterSet {
    let results = issued.effects.results;
    match issued.instruction.operation {
        Operation::LoadPair { t: [_, last], .. } => RegisterSet::of(&[last]),
        Operation::LoadMultiple(list) => {
            RegisterSet::of(&[list.registers.iter().last().unwrap_or(PC)])
        }
        Operation::Load { .. }
        | Operation::Multiply { .. }
        | Operation::LongMultiply { .. }
        | Operation::Divide { .. } => results,
        Operation::Float { op, .. } => {
            results.only_if(!matches!(op, Float::Constant(_) | Float::Abs | Float::Negate))
        }
        Operation::Move { d, .. } => results.only_if(d < S0),
        // One that sets the flags has paid for its second cycle already.
        operation => results.only_if(is_complex(operation) && !sets_flags(issued)),
    }
}

fn is_nop(issued: &Issued) -> bool {
    issued.instruction.operation == Operation::Nop && !issued.instruction.wide
}

fn is_push_or_pop(issued: &Issued) -> bool {
    matches!(issued.instruction.operation, Operation::LoadMultiple(list) | Operation::StoreMultiple(list)
        if list.base == SP && list.writeback)
}

/// Whether this instruction can be folded into (dual-issued with) the one before. That one must be
/// narrow, not folded itself, and fetched in time: on a word boundary, or not a branch's target.
fn can_fold(window: &Window) -> bool {
    window.follows(|before| {
        let fetched = window.before[1].is_some() || before.instruction.address % 4 == 0;
        !before.instruction.wide && !before.folded && fetched
    })
}

/// Whether it is a branch that is folded into the instruction before: the datasheet's F.
fn is_folded_branch(window: &Window) -> bool {
    can_fold(window)
        && matches!(
            window.operation(),
            Operation::Branch { link: false, .. }
                | Operation::BranchRegister { m: LR, link: false, exchange: true, .. }
        )
}

/// Whether the NOP or IT before takes no cycle of its own, where no other rule folds the pair.
fn follows_nop_or_it(window: &Window) -> bool {
    let is_it = |issued: &Issued| matches!(issued.instruction.operation, Operation::IfThen(_));
    let folded_otherwise = is_folded_branch(window) || is_nop(&window.this) && can_fold(window);
    !window.this.instruction.wide
        && !folded_otherwise
        && window.follows(|before| is_it(before) || is_nop(before) && !before.folded)
}
