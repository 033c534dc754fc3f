//! Exit statuses.

use std::process::ExitCode;

/// A gate failed: `--fail-on`, `--verify`, damage found by `check`, or an incomplete capture.
const GATE_FAILED: u8 = 1;

/// Bad usage or unreadable input. Clap exits with the same.
pub(super) const BAD_INPUT: u8 = 2;

pub(super) fn gate(passed: bool) -> ExitCode {
    if passed { ExitCode::SUCCESS } else { ExitCode::from(GATE_FAILED) }
}
