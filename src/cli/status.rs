//! Exit statuses, and how a gate ends the program.

use std::process::ExitCode;

use super::output::{self, OutputArgs};
use crate::contrast::{Gate, GateFindings, GateOutcome};
use crate::ingest::ReadError;
use crate::render::Unread;

/// A gate failed: `--fail-on`, `--verify`, damage found by `check`, or an incomplete capture.
const GATE_FAILED: u8 = 1;

/// Bad usage or unreadable input. Clap exits with the same.
pub(super) const BAD_INPUT: u8 = 2;

/// The gate of `--fail-on` lacked the evidence to pass.
const UNJUDGED: u8 = 3;

/// The shell's convention for Ctrl-C: 128 plus the signal's number.
pub(super) fn interrupted() -> ExitCode {
    ExitCode::from(130)
}

pub(super) fn gate(passed: bool) -> ExitCode {
    if passed { ExitCode::SUCCESS } else { ExitCode::from(GATE_FAILED) }
}

/// The status for `--fail-on`. Standard error gets the reasons too, since the result may be in a file.
pub(super) fn of_gate(gate: Option<&Gate>) -> ExitCode {
    let Some(gate) = gate.filter(|gate| gate.failed) else { return ExitCode::SUCCESS };
    let (words, status) = match gate.outcome {
        Some(GateOutcome::Unjudged) => ("cannot judge", UNJUDGED),
        _ => ("failed", GATE_FAILED),
    };
    output::tell(&format!("{words}: {}", gate.first_reasons().join("; ")));
    ExitCode::from(status)
}

/// The status after a read error. With a gate, a file that has no samples or is malformed, as after
/// a crashed benchmark, gives "cannot judge". Every other case is a usage error.
pub(super) fn of_unread(
    error: ReadError,
    fail_on: Option<&'static str>,
    output: &OutputArgs,
) -> anyhow::Result<ExitCode> {
    let is_damage = matches!(error, ReadError::NoSamples { .. } | ReadError::Malformed { .. });
    let Some(fail_on) = fail_on.filter(|_| is_damage) else { return Err(error.into()) };
    let mut findings = GateFindings::default();
    findings.obstacle("the input cannot be read", error.to_string());
    with_no_result(findings.close(fail_on), output)
}

/// Prints the outcome of a gate that had nothing to compare.
pub(super) fn with_no_result(gate: Gate, output: &OutputArgs) -> anyhow::Result<ExitCode> {
    let unread = Unread { series: [], warnings: [], gate };
    output.print(&unread, true)?;
    Ok(of_gate(Some(&unread.gate)))
}
