//! A scheme under test: its functions, its buffers, and how often each step is timed.

/// Every scheme is run as these three steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Keygen,
    /// Encapsulate, sign or encrypt.
    Send,
    /// Decapsulate, verify or decrypt what was sent. Its result is always checked.
    Receive,
}

impl Step {
    pub const ALL: [Self; 3] = [Self::Keygen, Self::Send, Self::Receive];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Kind {
    Kem,
    Signature,
    Encryption,
    /// Both sides of a key exchange, in the one step `Send`.
    Agreement,
}

impl Kind {
    /// The name of each step, or an empty one for a step that does not exist.
    pub fn operations(self) -> [&'static str; 3] {
        match self {
            Self::Kem => ["keygen", "encaps", "decaps"],
            Self::Signature => ["keygen", "sign", "verify"],
            Self::Encryption => ["keygen", "encrypt", "decrypt"],
            Self::Agreement => ["", "key_agreement", ""],
        }
    }
}

/// A test for leaks: which two classes of ciphertext are decapsulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leak {
    /// One ciphertext again and again, against fresh ones.
    Fixed,
    /// Random bytes, against valid ciphertexts.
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

/// Bytes in the target's memory.
#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    pub address: u32,
    pub bytes: u32,
}

/// The addresses in a scheme's table, which runtime/api_table.h lays out.
#[derive(Clone, Copy, Debug)]
pub struct Api {
    /// Runs untimed before each key is made. Like a step, it is 0 if there is none.
    pub setup: u32,
    pub steps: [u32; 3],
    pub public: Buffer,
    pub private: Buffer,
    /// The ciphertext or signature.
    pub sent: Buffer,
    /// The sender's shared secret or message.
    pub input: Buffer,
    /// The secret or message that the receiver recovered. A detached signature has none.
    pub output: Buffer,
    /// The lengths of `sent` and `output`, in 8 bytes each.
    pub lengths: Buffer,
    /// A signature's iterations, then its rejections at each of four exits.
    pub signing_counts: Buffer,
}

impl Api {
    pub const WORDS: usize = 18;

    pub fn from_table(words: &[u32; Self::WORDS]) -> Self {
        let [public, private, sent, input, output, lengths, signing_counts] =
            core::array::from_fn(|n| Buffer { address: words[4 + 2 * n], bytes: words[5 + 2 * n] });
        let (setup, steps) = (words[0], [words[1], words[2], words[3]]);
        Self { setup, steps, public, private, sent, input, output, lengths, signing_counts }
    }
}

/// How much of one scheme is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Counts {
    /// The timed calls of each [`Step`].
    pub runs: [u32; 3],
    /// The keys that are made: at least the timed ones, and at most one a round.
    pub keys: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Scheme<'a> {
    /// Its full name, such as `ML-KEM-512`.
    pub name: &'a str,
    /// The log's `algorithm` column.
    pub algorithm: &'a str,
    /// The log's `security_level` column, which may be empty.
    pub level: &'a str,
    /// Lines for the head of its section in the log.
    pub notes: &'a str,
    pub kind: Kind,
    pub api: Api,
    pub counts: Counts,
}

/// What all schemes of a run have in common.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    pub seed: u64,
    pub leak: Option<Leak>,
}
