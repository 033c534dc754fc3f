//! Copies a port to a file until the run ends, one way or another.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::tally::Event;
use super::{LogFile, Tally};

/// A UART has no DTR line, so the firmware starts when it receives a line ending. One is sent at
/// this interval during a silence, which also restarts the firmware after a reset. USB firmware
/// that never reads accepts only the first, and `close` discards the rest.
const PROMPT_INTERVAL: Duration = Duration::from_secs(5);
const PROMPTS_PER_SILENCE: u32 = 2;
const MOST_PROMPTS: u32 = 100;

#[derive(Debug)]
pub(crate) enum Ending {
    EndMarker,
    Interrupted,
    Disconnected,
    Reset,
    TimedOut,
    CannotSave(io::Error),
}

/// `on_progress` is called at least as often as a read of `port` times out.
pub(crate) fn record(
    port: &mut (impl Read + Write),
    file: &mut LogFile,
    timeout: Duration,
    interrupted: &AtomicBool,
    mut on_progress: impl FnMut(&Tally),
) -> (Ending, Tally) {
    let mut recorder =
        Recorder { file, tally: Tally::default(), line: Vec::new(), preamble: Vec::new() };
    let mut prompter = Prompter::default();
    let mut last_heard = Instant::now();
    let mut buffer = [0; 4096];
    let ending = loop {
        // Read once more after Ctrl-C, for what has already arrived.
        let is_last_read = interrupted.load(Ordering::Relaxed);
        prompter.prompt_if_due(port, last_heard.elapsed(), recorder.file.is_started());
        match port.read(&mut buffer) {
            Ok(0) => break Ending::Disconnected,
            Ok(length) => {
                last_heard = Instant::now();
                prompter.in_this_silence = 0;
                match recorder.receive(&buffer[..length]) {
                    Ok(None) => {}
                    Ok(Some(ending)) => break ending,
                    Err(error) => break Ending::CannotSave(error),
                }
            }
            Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
            Err(_) => break Ending::Disconnected,
        }
        on_progress(&recorder.tally);
        if is_last_read {
            break Ending::Interrupted;
        }
        if last_heard.elapsed() >= timeout {
            break Ending::TimedOut;
        }
    };
    if !recorder.line.is_empty() {
        recorder.tally.note_cut_line();
    }
    (ending, recorder.tally)
}

/// Sends the line endings that start the firmware.
#[derive(Default)]
struct Prompter {
    in_this_silence: u32,
    in_all: u32,
}

impl Prompter {
    fn prompt_if_due(&mut self, port: &mut impl Write, silence: Duration, has_heard: bool) {
        let is_due = silence >= PROMPT_INTERVAL * (self.in_this_silence + u32::from(has_heard));
        let is_allowed = !has_heard || self.in_this_silence < PROMPTS_PER_SILENCE;
        if is_due && is_allowed && self.in_all < MOST_PROMPTS {
            self.in_this_silence += 1;
            self.in_all += 1;
            // A port that has gone fails the next read too.
            let _ = port.write(b"\n");
        }
    }
}

struct Recorder<'a> {
    file: &'a mut LogFile,
    tally: Tally,
    /// The line that is arriving.
    line: Vec<u8>,
    /// Everything that was received up to the start of the run.
    preamble: Vec<u8>,
}

impl Recorder<'_> {
    fn receive(&mut self, bytes: &[u8]) -> io::Result<Option<Ending>> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.file.append(piece)?;
            self.line.extend(piece);
            if !piece.ends_with(b"\n") {
                continue;
            }
            let line = std::mem::take(&mut self.line);
            if !self.tally.has_started() {
                self.preamble.extend(&line);
            }
            match self.tally.read(&String::from_utf8_lossy(&line)) {
                Some(Event::Start) => self.set_leftovers_aside()?,
                Some(Event::Restart) => return Ok(Some(Ending::Reset)),
                Some(Event::End) => return Ok(Some(Ending::EndMarker)),
                None => {}
            }
        }
        Ok(None)
    }

    /// Rewrites what came before the banner, such as boot noise and rows of an abandoned run, as
    /// comments.
    fn set_leftovers_aside(&mut self) -> io::Result<()> {
        let preamble = String::from_utf8_lossy(&self.preamble);
        let (before, banner) = preamble.split_at(preamble.rfind('#').unwrap_or(0));
        if before.lines().all(|line| line.starts_with('#') || line.trim().is_empty())
            && (before.is_empty() || before.ends_with('\n'))
        {
            return Ok(());
        }
        let comments = before.lines().map(|line| format!("# left over {line:?}\n"));
        self.file.replace((comments.collect::<String>() + banner).as_bytes())?;
        self.tally.renumber(before.lines().count() as u64 + 1);
        Ok(())
    }
}
