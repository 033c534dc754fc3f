//! The code under test, behind one interface.

mod baselines;
mod buffers;
mod nist;

use core::fmt;

pub use buffers::Api;
use plan::{OutputDigest, Step};

use crate::measure::Call;

pub type Action<'a> = &'a mut dyn FnMut(&mut dyn Subject) -> fmt::Result;

/// A shape of scheme. The tool names one for each scheme, and the linker drops the others.
#[repr(C)]
pub struct Kind {
    /// What the checks cover, for the log.
    pub checked: &'static str,
    pub with_subject: fn(Option<&'static Api>, Action) -> fmt::Result,
}

/// A scheme with its keys and buffers.
pub trait Subject {
    fn print_sizes(&self) -> fmt::Result;

    /// Draws the step's input and clears its output.
    fn prepare(&mut self, step: Step);

    /// The only part that is ever timed. `None` for a step that the scheme lacks.
    fn call(&mut self, step: Step) -> Option<Call>;

    /// What is wrong with the step's result, although the library reported success.
    fn fault(&self, _step: Step) -> Option<&'static str> {
        None
    }

    /// Changes the message, where the check rests on the library's own verdict.
    fn damage(&mut self) -> bool {
        false
    }

    /// Adds random bits to a KEM's ciphertext, where `mask` has ones.
    fn scramble(&mut self, _mask: u8) {}

    /// Adds what the step produced.
    fn digest_outputs(&self, _step: Step, _digest: &mut OutputDigest) {}
}

fn disagreement(step: Step, sent: &[u8], received: &[u8]) -> Option<&'static str> {
    (step == Step::Receive && sent != received).then_some("gave another result than was sent")
}
