//! What the harness needs of the RP2040.

use cortex_m::peripheral::syst::SystClkSource;
pub use hal::Timer;
use hal::clocks::{ClocksManager, UsbClock};
use hal::pac::{self, RESETS};
use hal::usb::UsbBus;
pub use rp2040_hal as hal;

/// Sets up the Pico's flash chip. The boot ROM checks and runs it.
#[unsafe(link_section = ".boot2")]
#[unsafe(no_mangle)]
static BOOT2: [u8; 256] = rp2040_boot2::BOOT_LOADER_W25Q080;

/// The Cortex-M0+ has no cycle counter but SysTick, which counts down.
pub const COUNTER: u32 = 0xE000_E018;
pub const COUNTER_MASK: u32 = 0x00FF_FFFF;

pub fn start_counter(mut core: cortex_m::Peripherals) {
    core.SYST.set_clock_source(SystClkSource::Core);
    core.SYST.set_reload(COUNTER_MASK);
    core.SYST.clear_current();
    core.SYST.enable_counter();
}

pub fn cycles_between(first: u32, second: u32) -> u32 {
    first.wrapping_sub(second) & COUNTER_MASK
}

pub fn timer(resets: &mut RESETS, clocks: &ClocksManager) -> Timer {
    // SAFETY: nothing else uses the timer.
    Timer::new(unsafe { pac::TIMER::steal() }, resets, clocks)
}

pub fn usb(clock: UsbClock, resets: &mut RESETS) -> UsbBus {
    // SAFETY: nothing else uses the controller.
    let parts = unsafe { pac::Peripherals::steal() };
    UsbBus::new(parts.USBCTRL_REGS, parts.USBCTRL_DPRAM, clock, true, resets)
}

/// There is no limit to set: an access below RAM faults by itself.
pub fn limit_stack(_floor: u32) {}

pub fn stack_limit_was_hit() -> bool {
    false
}

pub fn restart_to_bootsel() -> ! {
    hal::rom_data::reset_to_usb_boot(0, 0);
    hal::halt()
}

/// The flash chip's serial number. The RP2040 has none of its own.
pub fn id() -> Option<u64> {
    const ROM_MAGIC: *const [u8; 3] = 0x10 as _;
    // SAFETY: the ROM is mapped from address 0. Emulators leave it blank.
    if unsafe { ROM_MAGIC.read_volatile() } != *b"Mu\x01" {
        return None;
    }
    let mut id = [0; 8];
    // SAFETY: nothing else uses the flash: interrupts are off, and core 1 and the DMA are idle.
    // `true` reruns boot2 afterwards, without which all code would be fetched in the slow mode.
    unsafe { rp2040_flash::flash::flash_unique_id(&mut id, true) };
    // A chip with no serial number leaves the data line at one level.
    Some(u64::from_be_bytes(id)).filter(|&id| id != 0 && id != u64::MAX)
}
