//! Runs an image in its board's emulator and collects what it prints on the UART.

use anyhow::{Result, bail};
use plan::END_MARKER;

use crate::board::{RAM_START, pico};
use crate::image::Image;

/// Far beyond the slowest bundled step, which is an unlucky RSA key.
pub const PATIENT_SECONDS: u64 = 1800;

const SLICE_CYCLES: u64 = 100_000;

/// The state after an instruction.
#[derive(Clone, Copy, Default)]
pub(crate) struct Core {
    pub pc: u32,
    pub sp: u32,
    pub cycles: u64,
}

pub(crate) enum Stop {
    Overflow,
    Stuck,
}

pub(crate) trait Chip {
    fn step(&mut self) -> Core;

    /// What the UART has sent since the last call.
    fn printed(&mut self) -> Vec<u8>;

    /// Every instruction is watched, since neither emulator faults on a write below RAM.
    fn run_slice(&mut self, core: &mut Core) -> Option<Stop> {
        let end = core.cycles + SLICE_CYCLES;
        while core.cycles < end {
            let before = std::mem::replace(core, self.step());
            if core.sp < RAM_START {
                return Some(Stop::Overflow);
            }
            // No interrupt will come to move it on.
            if core.pc == before.pc {
                return Some(Stop::Stuck);
            }
        }
        None
    }
}

/// What a run printed, marked as emulated.
#[derive(Debug)]
#[non_exhaustive]
pub struct Run {
    pub log: String,
    /// Why it was ended before the end marker. The log's last line says so too.
    pub stopped: Option<String>,
}

impl Run {
    /// What each failed check says.
    pub fn failures(&self) -> impl Iterator<Item = &str> {
        let checks = self.log.lines().filter_map(|line| line.strip_prefix("# CORRECTNESS: "));
        checks.filter(|check| !check.ends_with(" OK"))
    }
}

/// An RP2040 about to run the image's first instruction.
pub fn power_up(image: &Image) -> rp2040_emu::Emulator {
    pico::power_up(&image.flash)
}

/// The whole log, marked as emulated. The image's plan must start at once.
pub fn capture(image: &Image, on_line: impl FnMut(&str)) -> Result<String> {
    match run(image, PATIENT_SECONDS, on_line) {
        Run { log, stopped: None } => Ok(log),
        Run { log, .. } => bail!("the run did not finish:\n{log}"),
    }
}

/// As [`capture`], but keeps what came before a stop, such as `timeout` seconds of silence.
pub fn run(image: &Image, timeout: u64, mut on_line: impl FnMut(&str)) -> Run {
    let facts = image.board.facts();
    let mut chip = (facts.emulate)(&image.flash);
    let (mut log, mut pending) = (String::new(), Vec::new());
    let (mut core, mut last_heard) = (Core::default(), 0);
    let reason = loop {
        let stop = chip.run_slice(&mut core);
        pending.extend(chip.printed());
        while let Some(end) = pending.iter().position(|&byte| byte == b'\n') {
            let line = String::from_utf8_lossy(&Vec::from_iter(pending.drain(..=end))).into_owned();
            let is_banner = log.is_empty();
            log += &line;
            if is_banner {
                log += &format!("# origin: {}\n", facts.origin);
            }
            on_line(line.trim_end());
            if line.trim_end() == END_MARKER {
                return Run { log, stopped: None };
            }
            last_heard = core.cycles;
        }
        let place = || image.describe(core.pc);
        match stop {
            Some(Stop::Overflow) => {
                let bytes = image.stack_bytes;
                break format!(
                    "stack overflow in {}: the code needs more than {bytes} bytes",
                    place()
                );
            }
            Some(Stop::Stuck) => break format!("the code never returns from {}", place()),
            None if (core.cycles - last_heard) / facts.clock_hz >= timeout => {
                break format!(
                    "no return after {timeout} emulated seconds, in {}: if the code is only \
                     slow, raise --timeout",
                    place()
                );
            }
            None => {}
        }
    };
    let line = format!("# CORRECTNESS: firmware FAILED ({reason})");
    on_line(&line);
    Run { log: format!("{log}{line}\n"), stopped: Some(reason) }
}
