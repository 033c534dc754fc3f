//! What pqstat knows of cryptographic schemes, and how it finds them in a name.

mod catalog;
mod lookup;
pub(crate) mod mldsa;
mod operations;
pub(crate) mod spelling;

pub(crate) use catalog::{parameter_set, parameter_sets};
pub(crate) use lookup::{Looping, Mention, identity, known_parts, looping, mention, scheme_in};
pub(crate) use operations::{Kind, is_signing, operations_in};
