//! Runs one process, with limits on its time and its output, and kills any children that it leaves.

use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

/// A process that writes more than this to either output is stopped.
pub(super) const MOST_OUTPUT_MIB: u64 = 64;
/// How often Ctrl-C and the deadline are checked.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How long the children of a process that has exited may go on writing to its output.
const GRACE: Duration = Duration::from_millis(200);

pub(super) enum ProcessEnd {
    Exited(ExitStatus, Duration),
    OutOfTime,
    TooMuchOutput,
    Interrupted,
}

pub(super) struct Finished {
    pub end: ProcessEnd,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

enum ProcessEvent {
    Exited(io::Result<ExitStatus>, Instant),
    /// Standard output is 0, and standard error 1.
    Closed(usize, Vec<u8>),
}

/// Runs the command `words` with no input, until it exits or `limit` has passed. Its standard
/// output is kept only if `is_read`.
pub(super) fn run(
    words: &[String],
    is_read: bool,
    limit: Duration,
    interrupted: &AtomicBool,
) -> io::Result<Finished> {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdin(Stdio::null()).stderr(Stdio::piped());
    command.stdout(if is_read { Stdio::piped() } else { Stdio::null() });
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let started = Instant::now();
    let mut child = command.spawn()?;
    let (id, (sender, events)) = (child.id(), mpsc::channel());
    let (output, errors) = (child.stdout.take(), child.stderr.take());
    let exits = sender.clone();
    thread::spawn(move || exits.send(ProcessEvent::Exited(child.wait(), Instant::now())));
    output.into_iter().for_each(|pipe| drain(0, pipe, sender.clone()));
    errors.into_iter().for_each(|pipe| drain(1, pipe, sender.clone()));
    drop(sender);

    let (mut end, mut texts, mut deadline) = (None, [Vec::new(), Vec::new()], started + limit);
    let mut is_killed = false;
    loop {
        match events.recv_timeout(POLL_INTERVAL) {
            Ok(ProcessEvent::Exited(status, at)) => {
                end = end.or(Some(ProcessEnd::Exited(status?, at - started)));
                deadline = at + GRACE;
            }
            Ok(ProcessEvent::Closed(pipe, text)) => {
                if text.len() as u64 > MOST_OUTPUT_MIB << 20 {
                    (end, deadline) = (Some(ProcessEnd::TooMuchOutput), Instant::now());
                }
                texts[pipe] = text;
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        let is_interrupted = interrupted.load(Ordering::SeqCst);
        if !is_killed && (is_interrupted || Instant::now() >= deadline) {
            kill_with_children(id);
            (is_killed, deadline) = (true, Instant::now() + GRACE);
            end = end.or(Some(if is_interrupted {
                ProcessEnd::Interrupted
            } else {
                ProcessEnd::OutOfTime
            }));
        } else if is_killed && Instant::now() >= deadline + limit.min(10 * GRACE) {
            // A child that has left the group still holds a pipe open.
            end = end.filter(|end| !matches!(end, ProcessEnd::Exited(..)));
            break;
        }
    }
    if cfg!(unix) && !is_killed {
        kill_with_children(id);
    }
    let [output, errors] = texts;
    Ok(Finished { end: end.unwrap_or(ProcessEnd::OutOfTime), output, errors })
}

fn drain(index: usize, pipe: impl Read + Send + 'static, events: Sender<ProcessEvent>) {
    thread::spawn(move || {
        let mut text = Vec::new();
        // After a read error, keep what was read.
        let _ = pipe.take((MOST_OUTPUT_MIB << 20) + 1).read_to_end(&mut text);
        events.send(ProcessEvent::Closed(index, text))
    });
}

/// Kills the process group. It is not an error if the group has already exited.
fn kill_with_children(id: u32) {
    #[cfg(unix)]
    let _ =
        nix::sys::signal::killpg(nix::unistd::Pid::from_raw(id as i32), nix::sys::signal::SIGKILL);
    #[cfg(not(unix))]
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &id.to_string()]).output();
}
