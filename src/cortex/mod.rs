//! A model of three Cortex-M cores that runs one function at a time and counts its cycles.
//!
//! A [`Firmware`] is read-only flash, which threads share. A [`Machine`] adds registers and RAM.
//! There are no exceptions and no peripherals: target code reaches the host by `svc`.
//! docs/cycles.md has the cycle rules and their sources.

mod block;
mod cache;
mod cores;
mod decode;
mod effects;
mod execute;
mod fault;
mod flash;
mod host;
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
pub use host::{Host, NoHost, Reply};
pub use machine::{Call, Machine, Outcome};
pub use memory::Memory;
pub use observer::{Branch, BranchKind, CallObserver};
pub use program::Firmware;
pub use taint::{PublicValues, SiteKind, Sites, Taint, TaintSite};
pub use timing::{Rule, RuleSource};
