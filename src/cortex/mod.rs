//! A model of three Cortex-M cores that runs one function at a time and counts its cycles.
//!
//! A [`Program`] is read-only flash, which threads share. A [`Machine`] adds registers and RAM.
//! There are no exceptions and no peripherals: target code reaches the host by `svc`.
//! docs/cycles.md has the cycle rules and their sources.

mod block;
mod cache;
mod cores;
mod decode;
mod effects;
mod execute;
mod fault;
mod instruction;
mod machine;
mod memory;
mod observer;
mod program;
mod registers;
mod run;
mod shortcut;
mod taint;
mod timing;

#[cfg(test)]
pub(crate) mod tests;

pub use cores::Core;
pub use fault::{Access, Fault, FaultKind};
pub use machine::{Call, Host, Machine, NoHost, Outcome, Reply};
pub use memory::Memory;
pub use observer::{Branch, BranchKind, Observer};
pub use program::Program;
pub use taint::{PublicValues, Site, SiteKind, Sites, Taint};
pub use timing::{Rule, Source};
