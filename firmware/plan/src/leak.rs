//! A capture for `pqstat leak`: decapsulations of two classes of ciphertext, in random order.

/// The classes that are set against each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Leak {
    /// One ciphertext again and again, against fresh ones.
    Fixed,
    /// Fresh ciphertexts, against random bytes.
    Invalid,
}

impl Leak {
    pub const ALL: [Self; 2] = [Self::Fixed, Self::Invalid];

    /// As the log's `class` column names them. The first is also the name of the test.
    pub fn classes(self) -> [&'static str; 2] {
        match self {
            Self::Fixed => ["fixed", "fresh"],
            Self::Invalid => ["invalid", "valid"],
        }
    }
}
