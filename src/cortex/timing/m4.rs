//! The Cortex-M4F, with memory that has no wait states.

use super::{
    Issued, Rule, RuleSource, Timing, Window, any_instruction, float_divide_or_square_root,
    float_multiply_add, quotient_places, split_accesses,
};
use crate::cortex::instruction::{Float, Operation, Transfer};
use crate::cortex::registers::{S0, ZERO};

const SUMMARY: RuleSource = RuleSource::Manual("Cortex-M4 TRM, 3.3.1");
const LOADS: RuleSource = RuleSource::Manual("Cortex-M4 TRM, 3.3.3");
const FPU: RuleSource = RuleSource::Manual("Cortex-M4 TRM, 7.2.3");

const FOLDED_IT: Rule = Rule {
    case: "IT after a narrow instruction",
    cycles: -1,
    times: |w| {
        let is_it = matches!(w.operation(), Operation::IfThen(_));
        (is_it && w.follows(|before| !before.instruction.wide)).into()
    },
    source: SUMMARY,
};

pub static TIMING: Timing = Timing {
    executed: &[
        Rule { case: "any instruction", cycles: 1, times: any_instruction, source: SUMMARY },
        FOLDED_IT,
        Rule {
            case: "a load, unless it follows a load that does not give its address",
            cycles: 1,
            times: |w| {
                (is_load(&w.this) && (w.this.instruction.loads_pc() || !is_pipelined(w))).into()
            },
            source: LOADS,
        },
        Rule {
            case: "a store with a register offset, VSTR or STREX, unless it follows such a load",
            cycles: 1,
            times: |w| (is_slow_store(w.operation()) && !is_pipelined(w)).into(),
            source: LOADS,
        },
        Rule {
            case: "each word of LDM, STM, PUSH, POP, LDRD, STRD and their floating-point forms",
            cycles: 1,
            times: |w| w.words(),
            source: SUMMARY,
        },
        Rule {
            case: "an address from the result of the data-processing instruction before",
            cycles: 1,
            times: |w| {
                w.follows(|before| {
                    !accesses_memory(before)
                        && before.effects.results.intersects(w.this.effects.address)
                })
                .into()
            },
            source: LOADS,
        },
        Rule {
            case: "each cycle of a refill: 1 for a target in the instruction, 2 from a register or for ISB, 3 if loaded",
            cycles: 1,
            times: |w| match w.operation() {
                Operation::Branch { .. } | Operation::CompareBranch { .. } => 1,
                Operation::BranchRegister { .. } | Operation::Barrier { refills: true } => 2,
                _ => 3 * u32::from(w.this.instruction.loads_pc()),
            },
            source: SUMMARY,
        },
        Rule {
            case: "TBB or TBH",
            cycles: 5,
            times: |w| matches!(w.operation(), Operation::TableBranch { .. }).into(),
            source: LOADS,
        },
        Rule {
            case: "VMOV of two words",
            cycles: 1,
            times: |w| matches!(w.operation(), Operation::MovePair { .. }).into(),
            source: FPU,
        },
        Rule {
            case: "a floating-point multiply-add",
            cycles: 2,
            times: float_multiply_add,
            source: FPU,
        },
        Rule { case: "VDIV or VSQRT", cycles: 13, times: float_divide_or_square_root, source: FPU },
        Rule {
            case: "use of the result of the floating-point arithmetic just before",
            cycles: 1,
            times: |w| {
                w.follows(|before| {
                    is_float_arithmetic(before)
                        && before.effects.results.intersects(w.this.effects.reads())
                })
                .into()
            },
            source: FPU,
        },
        Rule {
            case: "a taken conditional branch",
            cycles: 1,
            times: |w| {
                (w.this.instruction.is_branch() && w.this.instruction.is_conditional()).into()
            },
            source: RuleSource::Fitted,
        },
        Rule {
            case: "a load with a register offset, which would have overlapped with the load before",
            cycles: 1,
            times: |w| {
                let is_indexed = matches!(w.operation(), Operation::Load { address, .. } if address.index != ZERO);
                (is_indexed && is_pipelined(w)).into()
            },
            source: RuleSource::Fitted,
        },
        Rule {
            case: "a load after a store",
            cycles: 1,
            times: |w| (is_load(&w.this) && w.follows(is_store)).into(),
            source: RuleSource::Fitted,
        },
        Rule {
            case: "a store after a store",
            cycles: 1,
            times: |w| (is_store(&w.this) && w.follows(is_store)).into(),
            source: RuleSource::Fitted,
        },
        Rule {
            case: "the third or fourth wide instruction in a row that is not on a word boundary",
            cycles: 1,
            times: |w| {
                let unaligned = |i: &Issued| i.instruction.wide && i.instruction.address % 4 == 2;
                let before = w.before.iter().flatten().take_while(|i| unaligned(i)).count();
                (unaligned(&w.this) && (2..=3).contains(&before)).into()
            },
            source: RuleSource::Fitted,
        },
    ],
    skipped: &[Rule {
        case: "any instruction",
        cycles: 1,
        times: any_instruction,
        source: SUMMARY,
    }],
    unaligned_target: &[Rule {
        case: "any branch",
        cycles: 1,
        times: any_instruction,
        source: SUMMARY,
    }],
    // The manual gives 2 to 12 cycles in all. The steps from 5 to 12 are not checked against a
    // source.
    division: |dividend, divisor| match quotient_places(dividend, divisor) {
        Some(places) => 4 + places / 4,
        None if dividend == 0 || divisor == 0 => 1,
        None => 2,
    },
    // Cortex-M4 TRM, 3.3.3.
    unaligned: Some(split_accesses),
    flash_cache: None,
    error_pct: 6.0,
};

fn is_load(issued: &Issued) -> bool {
    matches!(issued.instruction.operation, Operation::Load { .. })
}

fn is_store(issued: &Issued) -> bool {
    matches!(issued.instruction.operation, Operation::Store { .. })
}

fn accesses_memory(issued: &Issued) -> bool {
    use Operation::{LoadMultiple, LoadPair};
    is_load(issued) || matches!(issued.instruction.operation, LoadPair { .. } | LoadMultiple(_))
}

/// Whether the access overlaps with a single load just before.
fn is_pipelined(window: &Window) -> bool {
    window.follows(|before| {
        is_load(before) && !before.effects.results.intersects(window.this.effects.address)
    })
}

fn is_slow_store(operation: Operation) -> bool {
    matches!(operation, Operation::Store { kind, t, address, .. }
        if address.index != ZERO || t >= S0 || kind != Transfer::Plain)
}

fn is_float_arithmetic(issued: &Issued) -> bool {
    matches!(issued.instruction.operation, Operation::Float { op, .. }
        if !matches!(op, Float::Constant(_) | Float::Abs | Float::Negate | Float::Compare))
}
