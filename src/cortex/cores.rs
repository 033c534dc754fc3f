//! The cores that are modelled.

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

    /// The model's error against real silicon, in percent.
    pub fn model_error_pct(self) -> f64 {
        match self {
            Core::M0Plus => 2.5,
            Core::M33 => 10.0,
            Core::M4 => 3.0,
        }
    }
}
