//! The boards. Each has a folder in `boards/`.

#[path = "../../boards/pico/tool.rs"]
pub(crate) mod pico;
#[path = "../../boards/pico2/tool.rs"]
mod pico2;

use crate::emulator::Chip;

pub(crate) const RAM_START: u32 = 0x2000_0000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Board {
    /// Raspberry Pi Pico: RP2040, Cortex-M0+
    #[default]
    Pico,
    /// Raspberry Pi Pico 2: RP2350, Cortex-M33
    Pico2,
}

impl Board {
    pub(crate) fn facts(self) -> &'static Facts {
        match self {
            Self::Pico => &pico::FACTS,
            Self::Pico2 => &pico2::FACTS,
        }
    }

    /// The drive that the board shows while BOOTSEL is held.
    pub fn drive(self) -> &'static str {
        self.facts().drive
    }
}

pub(crate) struct Facts {
    /// Of its folder, its Cargo feature and its label.
    pub name: &'static str,
    pub core: &'static str,
    pub rust_target: &'static str,
    pub c_flags: &'static [&'static str],
    /// Assembly in its folder.
    pub sources: &'static [&'static str],
    pub flash_bytes: u32,
    /// Flash before the vector table.
    pub boot_bytes: u32,
    pub ram_bytes: u32,
    pub clock_hz: u64,
    pub uf2_family: u32,
    pub drive: &'static str,
    /// What an emulated log says of itself.
    pub origin: &'static str,
    pub emulate: fn(flash: &[u8]) -> Box<dyn Chip>,
}
