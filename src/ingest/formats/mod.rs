//! Every format but the generic table, one file each.

pub(super) mod action;
pub(super) mod criterion;
pub(crate) mod exported;
pub(super) mod frame;
pub(super) mod go;
mod google;
mod hyperfine;
pub(super) mod json;
pub(super) mod labelled;
pub(crate) mod parquet;
pub(super) mod rtlf;
