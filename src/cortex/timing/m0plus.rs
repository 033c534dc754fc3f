//! The Cortex-M0+ with the single-cycle multiplier, as in the RP2040. Every rule comes from its
//! manual.

use super::{Rule, RuleSource, Timing, any_instruction};
use crate::cortex::instruction::Operation;

const SUMMARY: RuleSource = RuleSource::Manual("Cortex-M0+ TRM, 3.3");

pub static TIMING: Timing = Timing {
    executed: &[
        Rule { case: "any instruction", cycles: 1, times: any_instruction, source: SUMMARY },
        Rule {
            case: "a load or a store",
            cycles: 1,
            times: |w| {
                matches!(w.operation(), Operation::Load { .. } | Operation::Store { .. }).into()
            },
            source: SUMMARY,
        },
        Rule {
            case: "each register of LDM, STM, PUSH or POP",
            cycles: 1,
            times: |w| w.words(),
            source: SUMMARY,
        },
        Rule {
            case: "a taken branch",
            cycles: 1,
            times: |w| w.this.instruction.is_branch().into(),
            source: SUMMARY,
        },
        Rule {
            case: "that branch is BL, or POP with PC",
            cycles: 1,
            times: |w| {
                let is_bl = matches!(w.operation(), Operation::Branch { link: true, .. });
                (is_bl || w.this.instruction.loads_pc()).into()
            },
            source: SUMMARY,
        },
        Rule {
            case: "MRS, MSR or a barrier",
            cycles: 2,
            times: |w| {
                use Operation::{Barrier, ReadSpecial, WriteSpecial};
                matches!(w.operation(), ReadSpecial { .. } | WriteSpecial { .. } | Barrier { .. })
                    .into()
            },
            source: SUMMARY,
        },
    ],
    skipped: &[Rule {
        case: "a branch not taken",
        cycles: 1,
        times: any_instruction,
        source: SUMMARY,
    }],
    unaligned_target: &[],
    division: |_, _| 0,
    unaligned: None,
    flash_cache: None,
    error_pct: 2.0,
};
