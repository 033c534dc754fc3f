//! The true counts of a signature, where an implementation's wrappers keep them.

use core::fmt;

/// The turns of one signature's loop, and its rejections by exit.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct SigningCounts {
    iterations: u32,
    rejections: [u32; 4],
}

const NONE: SigningCounts = SigningCounts { iterations: 0, rejections: [0; _] };

#[unsafe(no_mangle)]
static mut SIGNING_COUNTS: SigningCounts = NONE;

impl SigningCounts {
    /// What was counted since the last call of this function.
    pub fn take() -> Self {
        // SAFETY: there is one thread, and no C is running.
        unsafe { (&raw mut SIGNING_COUNTS).replace(NONE) }
    }

    /// A compiler that merges or inlines the loop's tests would upset the wrappers.
    pub fn add_up(self) -> bool {
        self.iterations.saturating_sub(1) == self.rejections.iter().sum()
    }
}

/// Five cells of a row.
impl fmt::Display for SigningCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { iterations: 0, .. } => f.write_str(",,,,"),
            Self { iterations, rejections: [z, w0, ct0, hint] } => {
                write!(f, "{iterations},{z},{w0},{ct0},{hint}")
            }
        }
    }
}
