//! What the harness needs of the RP2350.

use cortex_m::peripheral::SCB;
use hal::block::ImageDef;
use hal::clocks::{ClocksManager, UsbClock};
use hal::pac::{self, RESETS};
use hal::reboot::{RebootArch, RebootKind};
use hal::usb::UsbBus;
pub use rp235x_hal as hal;

core::arch::global_asm!(include_str!("copy.s"));

pub type Timer = hal::Timer<hal::timer::CopyableTimer0>;

/// Tells the boot ROM that this is a program for the Arm cores.
#[unsafe(link_section = ".start_block")]
#[unsafe(no_mangle)]
static IMAGE_DEF: ImageDef = ImageDef::secure_exe();

/// The cycle counter of the DWT unit.
pub const COUNTER: u32 = 0xE000_1004;
pub const COUNTER_MASK: u32 = u32::MAX;

pub fn start_counter(mut core: cortex_m::Peripherals) {
    core.DCB.enable_trace();
    core.DWT.enable_cycle_counter();
}

pub fn cycles_between(first: u32, second: u32) -> u32 {
    second.wrapping_sub(first)
}

pub fn timer(resets: &mut RESETS, clocks: &ClocksManager) -> Timer {
    // SAFETY: nothing else uses the timer.
    Timer::new_timer0(unsafe { pac::TIMER0::steal() }, resets, clocks)
}

pub fn usb(clock: UsbClock, resets: &mut RESETS) -> UsbBus {
    // SAFETY: nothing else uses the controller.
    let parts = unsafe { pac::Peripherals::steal() };
    UsbBus::new(parts.USB, parts.USB_DPRAM, clock, true, resets)
}

pub fn limit_stack(floor: u32) {
    // SAFETY: the process stack is not in use yet.
    unsafe { core::arch::asm!("msr psplim, {}", in(reg) floor) };
}

pub fn stack_limit_was_hit() -> bool {
    const STACK_OVERFLOW: u32 = 1 << 20;
    // SAFETY: reading the fault status does not change it.
    unsafe { (*SCB::PTR).cfsr.read() & STACK_OVERFLOW != 0 }
}

pub fn restart_to_bootsel() -> ! {
    let kind = RebootKind::BootSel { picoboot_disabled: false, msd_disabled: false };
    hal::reboot::reboot(kind, RebootArch::Normal)
}

/// The chip's own serial number.
pub fn id() -> Option<u64> {
    const ROM_MAGIC: *const [u8; 3] = 0x10 as _;
    // SAFETY: the ROM is mapped from address 0. The emulator leaves it blank.
    if unsafe { ROM_MAGIC.read_volatile() } != *b"Mu\x02" {
        return None;
    }
    let chip = hal::rom_data::sys_info_api::chip_info().ok()??;
    Some(u64::from(chip.wafer_id) << 32 | u64::from(chip.device_id))
}
