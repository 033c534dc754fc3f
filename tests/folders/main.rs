//! `emulate` and `build` on folders of C, as a user would run them.
//!
//! Most need ARM's gcc, and are reported as ignored unless `PQSTAT_ARM_GCC` is set.

mod building;
mod bundled;
mod faults;
mod host;
mod logs;
mod pqm4;
mod profile;
mod stored;
mod support;
mod trace;
mod verdicts;
