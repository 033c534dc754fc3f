//! Each format yields the records of a file. Those with columns get their meaning from
//! `schema`.

pub(super) mod captions;
mod decimals;
pub(super) mod frame;
pub(super) mod json;
pub(crate) mod parquet;
pub(super) mod records;
pub(super) mod sheet;
pub(super) mod table;
pub(super) mod tools;
pub(super) mod workbook;
