//! The cores that are modelled.

use super::timing::{Rule, Timing, m0plus, m4, m33};

/// A processor core, with the memory system of the board that stands for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Core {
    /// The Cortex-M0+ of the RP2040 (ARMv6-M).
    M0Plus,
    /// The Cortex-M33 of the RP2350 (ARMv8-M Mainline, with DSP and single precision).
    M33,
    /// A Cortex-M4F with no wait states, as pqm4 sets up its board (ARMv7E-M).
    M4,
}

impl Core {
    /// ARM's name for the core.
    pub fn name(self) -> &'static str {
        match self {
            Core::M0Plus => "Cortex-M0+",
            Core::M33 => "Cortex-M33",
            Core::M4 => "Cortex-M4",
        }
    }

    /// The error against real hardware, in percent, that nine operations in ten stay within.
    pub fn model_error_pct(self) -> f64 {
        self.timing().error_pct
    }

    /// Whether a call's cycles depend on what earlier calls left in a flash cache.
    pub fn has_flash_cache(self) -> bool {
        self.timing().flash_cache.is_some()
    }

    /// The cycle table: the rules for an instruction that is executed, for one whose condition
    /// fails, and for a branch to a wide instruction that is not on a word boundary.
    pub fn rules(self) -> [&'static [Rule]; 3] {
        let timing = self.timing();
        [timing.executed, timing.skipped, timing.unaligned_target]
    }

    pub(super) fn timing(self) -> &'static Timing {
        match self {
            Core::M0Plus => &m0plus::TIMING,
            Core::M33 => &m33::TIMING,
            Core::M4 => &m4::TIMING,
        }
    }
}
