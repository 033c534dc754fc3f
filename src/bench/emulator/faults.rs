//! Says why a call did not return, in the terms of its source code.

use crate::bench::executable::Executable;
use crate::bench::log_text::one_line;
use crate::cortex::{Fault, FaultKind, Memory};

/// Thumb for a branch to itself.
const SPIN: [u8; 2] = [0xFE, 0xE7];

#[derive(Clone, Debug)]
pub(crate) enum Crash {
    /// The reason is known in words, as when the code calls `pqstat_fail`.
    Stated(String),
    Fault {
        fault: Fault,
        is_spinning: bool,
    },
}

impl Crash {
    pub fn at(fault: Fault, memory: &Memory) -> Self {
        Self::Fault { fault, is_spinning: memory.read(fault.pc, 2) == Ok(&SPIN) }
    }

    pub(super) fn explain(&self, executable: &Executable, timeout_seconds: u64) -> String {
        let (Fault { kind, pc, lr }, is_spinning) = match self {
            Self::Stated(reason) => return one_line(reason),
            &Self::Fault { fault, is_spinning } => (fault, is_spinning),
        };
        let mut place = executable.describe(pc);
        let call_site = (lr & !1).wrapping_sub(2);
        if executable.is_in_system_library(pc) && !executable.is_in_system_library(call_site) {
            place += &format!(", called from {}", executable.describe(call_site));
        }
        one_line(&match kind {
            FaultKind::StackOverflow { .. } => format!(
                "stack overflow in {place}: the code needs more than {} bytes",
                executable.stack.len()
            ),
            FaultKind::OutOfCycles if is_spinning => {
                format!("the code never returns from {place}")
            }
            FaultKind::OutOfCycles => format!(
                "no return after {timeout_seconds} emulated seconds, in {place}: if the code is \
                 only slow, raise --timeout"
            ),
            FaultKind::NotOnThisCore { .. } => format!(
                "hard fault in {place}: {kind}. Choose the core that the code was written for \
                 with --board"
            ),
            _ => format!("hard fault in {place}: {kind}"),
        })
    }
}
