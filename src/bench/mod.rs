//! Times a folder of C: in the model of a Cortex-M, or as an image to flash.
//!
//! [`folder`] compiles the sources, [`executable`] links them, [`plan`] says what to call, and
//! [`emulator`] or [`flashable`] does the rest. docs/firmware.md describes the log.

mod baselines;
pub(crate) mod board;
mod cache;
mod cargo;
pub(crate) mod carry;
mod compiled;
mod compiler;
pub(crate) mod cross_check;
mod elf;
pub(crate) mod emulator;
pub(crate) mod executable;
pub(crate) mod flashable;
pub(crate) mod folder;
mod functions;
mod hash_code;
pub(crate) mod host;
mod link_map;
mod log_text;
mod names;
mod packages;
pub(crate) mod plan;
pub(crate) mod profile;
mod source_lines;
#[path = "../../firmware/suite/mod.rs"]
pub(crate) mod suite;
mod symbols;
mod tools;
pub(crate) mod trace;

pub(crate) use compiler::Optimisation;
