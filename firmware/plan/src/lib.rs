//! What the firmware measures. The image runs a [`Plan`]; the tool writes one into the image.

#![no_std]

mod leak;
mod round;
mod stream;

use core::fmt;

use bytemuck::{Pod, Zeroable};
pub use leak::Leak;
pub use rand_xoshiro::Xoshiro128PlusPlus as Generator;
pub use rand_xoshiro::rand_core::RngCore;
pub use round::{Round, Step, rounds, schedule};
pub use stream::{Stream, same_name};

/// The last line of every log.
pub const END_MARKER: &str = "# === benchmarks complete ===";

/// Length of the random message that each signature covers.
pub const MESSAGE_BYTES: usize = 32;

/// Sums up a series' outputs, so that another implementation can confirm them.
pub static OUTPUT_CRC: crc::Crc<u64> = crc::Crc::<u64>::new(&crc::CRC_64_XZ);

/// A running [`OUTPUT_CRC`].
pub type OutputDigest = crc::Digest<'static, u64>;

/// The runs of each [`Step`] of one scheme.
pub type Counts = [u32; 3];

/// The schemes that one image can hold.
pub const MOST_SCHEMES: usize = Scheme::ALL.len();

/// An algorithm of the default image, at one security level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    MlKem512,
    MlKem768,
    MlKem1024,
    MlDsa44,
    MlDsa65,
    MlDsa87,
    Ecdh,
    Ecdsa,
    Rsa,
}

impl Scheme {
    /// In running order.
    pub const ALL: [Self; 9] = [
        Self::MlKem512,
        Self::MlKem768,
        Self::MlKem1024,
        Self::MlDsa44,
        Self::MlDsa65,
        Self::MlDsa87,
        Self::Ecdh,
        Self::Ecdsa,
        Self::Rsa,
    ];

    /// As people say it: `ML-KEM-512`, `RSA-2048`.
    pub fn name(self) -> &'static str {
        match self {
            Self::MlKem512 => "ML-KEM-512",
            Self::MlKem768 => "ML-KEM-768",
            Self::MlKem1024 => "ML-KEM-1024",
            Self::MlDsa44 => "ML-DSA-44",
            Self::MlDsa65 => "ML-DSA-65",
            Self::MlDsa87 => "ML-DSA-87",
            Self::Ecdh | Self::Ecdsa | Self::Rsa => self.columns().0,
        }
    }

    /// The `algorithm` and `security_level` columns.
    pub fn columns(self) -> (&'static str, u16) {
        match self {
            Self::MlKem512 => ("ML-KEM", 512),
            Self::MlKem768 => ("ML-KEM", 768),
            Self::MlKem1024 => ("ML-KEM", 1024),
            Self::MlDsa44 => ("ML-DSA", 44),
            Self::MlDsa65 => ("ML-DSA", 65),
            Self::MlDsa87 => ("ML-DSA", 87),
            Self::Ecdh => ("ECDH-P256", 256),
            Self::Ecdsa => ("ECDSA-P256", 256),
            Self::Rsa => ("RSA-2048", 2048),
        }
    }

    /// The steps that can be timed, in running order.
    pub fn series(self) -> impl Iterator<Item = Series> {
        let operations: &[_] = match self {
            Self::MlKem512 | Self::MlKem768 | Self::MlKem1024 => {
                &[(Step::Keygen, "keygen"), (Step::Send, "encaps"), (Step::Receive, "decaps")]
            }
            Self::MlDsa44 | Self::MlDsa65 | Self::MlDsa87 | Self::Ecdsa => {
                &[(Step::Keygen, "keygen"), (Step::Send, "sign"), (Step::Receive, "verify")]
            }
            Self::Ecdh => &[(Step::Send, "key_agreement")],
            Self::Rsa => {
                &[(Step::Keygen, "keygen"), (Step::Send, "encrypt"), (Step::Receive, "decrypt")]
            }
        };
        operations.iter().map(move |&(step, operation)| Series { scheme: self, step, operation })
    }

    /// Each scheme has its own stream, so its inputs do not depend on which others run.
    pub fn generator(self, seed: u64) -> Generator {
        Stream::new(self.name(), seed).inputs
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One timed step of one scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Series {
    pub scheme: Scheme,
    pub step: Step,
    pub operation: &'static str,
}

impl Series {
    /// In running order.
    pub fn all() -> impl Iterator<Item = Self> {
        Scheme::ALL.into_iter().flat_map(Scheme::series)
    }
}

/// As the log's `#` lines name it: `ML-KEM keygen 512`.
impl fmt::Display for Series {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (algorithm, level) = self.scheme.columns();
        write!(f, "{algorithm} {} {level}", self.operation)
    }
}

/// The settings of a run. They are written into the linked image, so every run has the same code.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Plan {
    seed: [u8; 8],
    has_seed: u32,
    starts_at_once: u32,
    counts: [Counts; MOST_SCHEMES],
    /// A place in [`Leak::ALL`], from 1.
    leak: u32,
}

impl Plan {
    /// Waits for a host, seeds itself and times nothing.
    pub const EMPTY: Self =
        Self { seed: [0; _], has_seed: 0, starts_at_once: 0, counts: [[0; _]; _], leak: 0 };

    /// `None` asks for a seed from the ring oscillator.
    pub fn seed(&self) -> Option<u64> {
        (self.has_seed != 0).then(|| u64::from_le_bytes(self.seed))
    }

    pub fn set_seed(&mut self, seed: u64) {
        (self.seed, self.has_seed) = (seed.to_le_bytes(), 1);
    }

    /// Whether to print on the UART from power-up, with USB off.
    pub fn starts_at_once(&self) -> bool {
        self.starts_at_once != 0
    }

    pub fn start_at_once(&mut self) {
        self.starts_at_once = 1;
    }

    /// `Some` where only decapsulation is timed, in two classes.
    pub fn leak(&self) -> Option<Leak> {
        Leak::ALL.get(self.leak.checked_sub(1)? as usize).copied()
    }

    pub fn set_leak(&mut self, leak: Leak) {
        self.leak = leak as u32 + 1;
    }

    /// By each scheme's place in the image. The default image has the order of [`Scheme::ALL`].
    pub fn counts(&self) -> &[Counts] {
        &self.counts
    }

    pub fn counts_mut(&mut self) -> &mut [Counts] {
        &mut self.counts
    }

    pub fn count(&self, series: Series) -> u32 {
        self.counts[series.scheme as usize][series.step as usize]
    }

    pub fn set_count(&mut self, series: Series, count: u32) {
        self.counts[series.scheme as usize][series.step as usize] = count;
    }

    /// The series that have at least one run.
    pub fn series(&self) -> impl Iterator<Item = Series> {
        Series::all().filter(|&series| self.count(series) > 0)
    }

    /// The schemes that have at least one run.
    pub fn schemes(&self) -> impl Iterator<Item = Scheme> {
        Scheme::ALL.into_iter().filter(|&scheme| self.series().any(|s| s.scheme == scheme))
    }
}
