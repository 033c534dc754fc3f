//! Tables, alone or inside a serial log.
//!
//! `search` finds the first `header`, and `dialect` splits lines into cells. The `columns` get a
//! `layout`, by which `rows` makes samples. `lines` accounts for every line on the way.

mod columns;
mod dialect;
mod header;
mod layout;
mod lines;
mod rows;
mod search;

pub(super) use layout::Layout;
pub(super) use lines::{PREVIEWED_ROWS, read};
pub(super) use rows::{Field, RowOutcome, RowReader};
pub(super) use search::may_be_row;
