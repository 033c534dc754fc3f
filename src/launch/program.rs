//! A command, and the capture that one launch of it gives.

use std::io::ErrorKind;
use std::str::FromStr;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::process::{self, Finished, MOST_OUTPUT_MIB, ProcessEnd};
use crate::ingest::{self, ReadError, ReadOptions};
use crate::model::{Capture, Series, Unit, Warning};

/// The most of a command's error output that a message shows.
const LAST_LINES: usize = 5;
const LAST_BYTES: usize = 600;

/// A command as it was typed, and split into words as a shell would.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub text: String,
    words: Vec<String>,
}

/// A launch that failed, or gave a damaged capture.
#[derive(Debug, thiserror::Error)]
#[error("`{command}` {what}{}", shown(.errors))]
pub(crate) struct LaunchError {
    command: String,
    what: String,
    /// The end of its error output.
    errors: Vec<String>,
    /// What is wrong with the capture, where it gave one.
    pub damage: Vec<Warning>,
    /// The command's index.
    pub side: usize,
}

fn shown(errors: &[String]) -> String {
    match errors {
        [] => String::new(),
        lines => format!("\nIts error output ends:\n{}", lines.join("\n")),
    }
}

/// What one launch gave.
pub(super) struct Launch {
    pub capture: Capture,
    pub errors: Vec<u8>,
}

impl FromStr for Program {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match shlex::split(text) {
            None => Err("a quote in it is not closed, or it ends in a backslash"),
            Some(words) if words.is_empty() => Err("it is empty; give a program and its arguments"),
            Some(words) => Ok(Self { text: text.trim().into(), words }),
        }
    }
}

impl Program {
    pub(super) fn error(&self, what: String, errors: &[u8]) -> LaunchError {
        let end = String::from_utf8_lossy(&errors[errors.len().saturating_sub(LAST_BYTES)..]);
        let lines = Vec::from_iter(end.lines().filter(|line| !line.trim().is_empty()));
        let lines = lines[lines.len().saturating_sub(LAST_LINES)..].iter();
        let errors = lines.map(|line| format!("  {line}")).collect();
        LaunchError { command: self.text.clone(), what, errors, damage: Vec::new(), side: 0 }
    }

    /// Launches the program, and reads its output with the options `reading`. If that is `None`,
    /// the one sample is the launch's own time. It returns `None` on Ctrl-C.
    pub(super) fn launch(
        &self,
        reading: Option<&ReadOptions>,
        limit: Duration,
        interrupted: &AtomicBool,
    ) -> Result<Option<Launch>, LaunchError> {
        let finished = process::run(&self.words, reading.is_some(), limit, interrupted);
        let Finished { end, output, errors } = finished.map_err(|cause| {
            let remedy = match cause.kind() {
                ErrorKind::NotFound => {
                    "; give its path, such as ./bench. No shell runs it, so for pipes or variables \
                     write sh -c '...'"
                }
                _ => "",
            };
            self.error(format!("could not be started: {cause}{remedy}"), &[])
        })?;
        let capture = match (end, reading) {
            (ProcessEnd::Interrupted, _) => return Ok(None),
            (ProcessEnd::OutOfTime, _) => Err(format!(
                "did not finish in {:.1} s, and was stopped; if it needs longer, raise --max-time",
                limit.as_secs_f64()
            )),
            (ProcessEnd::TooMuchOutput, _) => Err(format!(
                "printed over {MOST_OUTPUT_MIB} MiB, and was stopped; have it print a fixed number \
                 of samples and exit"
            )),
            (ProcessEnd::Exited(status, _), _) if !status.success() => {
                Err(format!("failed ({status})"))
            }
            (ProcessEnd::Exited(_, time), None) => {
                let series =
                    Series::new("launch", Unit::Microseconds, &[time.as_nanos() as f64 / 1e3]);
                series.and_then(|series| Capture::new([series])).map_err(|error| error.to_string())
            }
            (ProcessEnd::Exited(..), Some(reading)) => {
                ingest::from_bytes("output", &output, reading).map_err(|error| match error {
                    ReadError::NoSamples { reason, .. } => {
                        format!(
                            "printed no samples: {reason}. To time the launch itself, pass --whole"
                        )
                    }
                    other => format!("printed what could not be read: {other}"),
                })
            }
        };
        match capture {
            Ok(capture) => Ok(Some(Launch { capture, errors })),
            Err(what) => Err(self.error(what, &errors)),
        }
    }
}
