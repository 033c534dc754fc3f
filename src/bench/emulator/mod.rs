//! Runs an executable in the model of its board's core, and writes the log.

mod faults;
mod hashing;
#[cfg(all(test, arm_gcc))]
mod in_unicorn;
mod rounds;
mod target;

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;

pub(super) use self::faults::Crash;
use self::rounds::{SchemeRun, run_scheme};
pub(super) use self::rounds::{explained, warm_machine};
pub(super) use self::target::{Emulator, ModelTarget};
use super::executable::Executable;
use super::log_text::{LogNotes, one_line};
use super::suite::log::{self, BANNER, END_MARKER, Shape};
use super::suite::scheme::{Conditions, Counts};
use crate::parallel;

pub(crate) struct EmulatedLog {
    pub text: String,
    /// Reasons to doubt that the intended code was timed. The log has them too.
    pub cautions: Vec<String>,
}

impl EmulatedLog {
    /// What each failed check says.
    pub fn failures(&self) -> impl Iterator<Item = &str> {
        let checks = self.text.lines().filter_map(|line| line.strip_prefix("# CORRECTNESS: "));
        checks.filter(|check| !check.ends_with(" OK"))
    }

    pub fn rows(&self) -> usize {
        self.text.lines().filter(|line| !line.starts_with('#')).skip(1).count()
    }
}

/// A call is given up after `timeout_seconds` of the board's time. `on_progress` is told of the
/// rounds that are done, and of their total.
pub(crate) fn emulate(
    executable: &Executable,
    counts: &[Counts],
    conditions: Conditions,
    timeout_seconds: u64,
    on_progress: &(dyn Fn(u64, u64) + Sync),
) -> Result<EmulatedLog> {
    let board = executable.board();
    let notes = LogNotes::of(executable)?;
    let planned = notes.schemes(executable, counts);
    let schemes = || planned.iter().map(|&(_, scheme)| scheme);

    let mut text = format!("{BANNER}\n");
    writeln!(text, "# origin: emulated (pqstat's model of the {})", board.core.name())?;
    writeln!(text, "# model_error_pct: {}", board.core.model_error_pct())?;
    writeln!(text, "# clock_configured_hz: {}", board.clock_hz)?;
    writeln!(text, "# clock_measured_hz: {}", board.clock_hz)?;
    writeln!(text, "# board_id: unknown")?;
    log::write_head(&mut text, &notes.head, conditions, "fixed", schemes())?;

    let emulator = Emulator::new(executable, timeout_seconds)?;
    let shape = Shape::of(conditions, schemes());
    let total = schemes().map(|scheme| u64::from(scheme.counts.rounds())).sum();
    let done = AtomicU64::new(0);
    let on_round = || on_progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
    let runs: Vec<_> = parallel::map(&planned, |(index, scheme)| {
        run_scheme(&emulator, *index, scheme, conditions, shape, &on_round)
    })
    .collect();
    let mut cautions = Vec::new();
    for run in runs {
        let SchemeRun { lines, caution, has_faulted } = run?;
        text += &lines;
        if let Some(caution) = caution {
            writeln!(text, "# caution: {}", one_line(&caution))?;
            cautions.push(caution);
        }
        // A board stops here too.
        if has_faulted {
            break;
        }
    }
    writeln!(text, "{END_MARKER}")?;
    Ok(EmulatedLog { text, cautions })
}
