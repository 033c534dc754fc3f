//! Each format hands the records of a file to its builder. Those with columns get their meaning from
//! `schema`.

pub(super) mod captions;
mod decimals;
pub(super) mod frame;
pub(super) mod json;
pub(crate) mod parquet;
pub(super) mod records;
mod sheet;
pub(super) mod table;
pub(super) mod tools;
pub(super) mod workbook;
