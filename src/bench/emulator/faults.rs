//! Says why a call did not return, in the terms of its source code.

use crate::bench::executable::Executable;
use crate::bench::log_text::one_line;
use crate::cortex::{Fault, FaultKind, Memory};

/// Thumb for a branch to itself.
const SPIN: [u8; 2] = [0xFE, 0xE7];

/// A fault, with what the machine could tell of it.
#[derive(Clone, Debug)]
pub(super) struct Crash {
    fault: Fault,
    /// What the code passed to `pqstat_fail`.
    reason: Option<String>,
    is_spinning: bool,
}

impl Crash {
    pub fn new(fault: Fault, reason: Option<String>, memory: &Memory) -> Self {
        Self { fault, reason, is_spinning: memory.read(fault.pc, 2) == Ok(&SPIN) }
    }

    pub fn explain(&self, executable: &Executable, timeout_seconds: u64) -> String {
        let Fault { kind, pc, lr } = self.fault;
        let mut place = executable.describe(pc);
        let call_site = (lr & !1).wrapping_sub(2);
        if executable.is_in_system_library(pc) && !executable.is_in_system_library(call_site) {
            place += &format!(", called from {}", executable.describe(call_site));
        }
        one_line(&match (kind, &self.reason) {
            (_, Some(reason)) => reason.clone(),
            (FaultKind::StackOverflow { .. }, _) => format!(
                "stack overflow in {place}: the code needs more than {} bytes",
                executable.stack.len()
            ),
            (FaultKind::OutOfCycles, _) if self.is_spinning => {
                format!("the code never returns from {place}")
            }
            (FaultKind::OutOfCycles, _) => format!(
                "no return after {timeout_seconds} emulated seconds, in {place}: if the code is \
                 only slow, raise --timeout"
            ),
            (FaultKind::NotOnThisCore { .. }, _) => format!(
                "hard fault in {place}: {kind}. Choose the core that the code was written for \
                 with --board"
            ),
            _ => format!("hard fault in {place}: {kind}"),
        })
    }
}
