//! The boards, as data.

use crate::cortex::Core;

pub(crate) const RAM_START: u32 = 0x2000_0000;

#[derive(Debug)]
pub(crate) struct Board {
    /// Its value of `--board`, its label in a log, and its folder in `firmware/boards`.
    pub name: &'static str,
    pub core: Core,
    pub c_flags: &'static [&'static str],
    pub rust_target: &'static str,
    /// Assembly in its folder, which replaces routines of the compiler's library.
    pub sources: &'static [&'static str],
    pub flash_start: u32,
    pub flash_bytes: u32,
    pub ram_bytes: u32,
    pub clock_hz: u64,
    /// `None` for a board that is only emulated.
    pub boot: Option<Boot>,
}

/// What a flashable image needs to know.
#[derive(Debug)]
pub(crate) struct Boot {
    /// Flash before the vector table.
    pub loader_bytes: u32,
    pub uf2_family: u32,
    /// The drive that the board shows while BOOTSEL is held.
    pub drive: &'static str,
}

pub(crate) static PICO: Board = Board {
    name: "pico",
    core: Core::M0Plus,
    c_flags: &["-mcpu=cortex-m0plus", "-mthumb"],
    rust_target: "thumbv6m-none-eabi",
    sources: &["multiply.s"],
    flash_start: 0x1000_0000,
    flash_bytes: 2048 * 1024,
    // The four striped banks.
    ram_bytes: 256 * 1024,
    clock_hz: 125_000_000,
    boot: Some(Boot { loader_bytes: 0x100, uf2_family: 0xE48B_FF56, drive: "RPI-RP2" }),
};

pub(crate) static PICO2: Board = Board {
    name: "pico2",
    core: Core::M33,
    c_flags: &["-mcpu=cortex-m33", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv5-sp-d16"],
    rust_target: "thumbv8m.main-none-eabihf",
    sources: &[],
    flash_start: 0x1000_0000,
    flash_bytes: 4096 * 1024,
    // The eight striped banks.
    ram_bytes: 512 * 1024,
    clock_hz: 150_000_000,
    boot: Some(Boot {
        loader_bytes: 0,
        // Arm, in the secure state.
        uf2_family: 0xE48B_FF59,
        drive: "RP2350",
    }),
};

/// pqm4's NUCLEO-L4R5ZI, at the clock that its README gives: slow enough for no wait states.
pub(crate) static M4: Board = Board {
    name: "m4",
    core: Core::M4,
    c_flags: &["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"],
    rust_target: "thumbv7em-none-eabihf",
    sources: &[],
    flash_start: 0x0800_0000,
    flash_bytes: 2048 * 1024,
    ram_bytes: 640 * 1024,
    clock_hz: 24_000_000,
    boot: None,
};
