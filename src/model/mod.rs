//! What a capture is: series of labelled samples, the files they came from, and warnings.

mod capture;
mod date;
mod labels;
pub(crate) mod record;
mod resolution;
mod series;
mod source;
mod stretches;
pub(crate) mod validate;
mod warning;

pub use capture::Capture;
pub(crate) use date::Date;
pub use labels::Labels;
pub(crate) use labels::{
    FILE, OCCURRENCE, OPERATION, SCHEME, SIDE, plain_text, qualifier, without_direction_marks,
};
pub(crate) use series::Part;
pub use series::{Sample, Series, Unit};
pub use source::Origin;
pub(crate) use source::{Metadata, Source};
pub(crate) use validate::InvalidInput;
pub use warning::{Warning, WarningKind};
pub(crate) use warning::{counted, listed, shell_quoted};
