//! Times the code that it is linked to, and prints a log that pqstat reads. See docs/firmware.md.
//!
//! One core runs, and interrupts are never on: USB is polled between measurements.

#![no_std]

mod board;
#[cfg_attr(feature = "pico", path = "../../boards/pico/image.rs")]
#[cfg_attr(feature = "pico2", path = "../../boards/pico2/image.rs")]
mod chip;
mod console;
mod contents;
mod leak;
mod measure;
mod random;
mod schemes;
mod signing_counts;
mod suite;

use core::panic::PanicInfo;

use cortex_m_rt::{ExceptionFrame, exception};
use plan::{END_MARKER, Plan};

use crate::board::Board;
use crate::console::say;
use crate::contents::Text;

/// Overwritten in the linked image by the tool.
#[unsafe(link_section = ".rodata.plan")]
#[unsafe(no_mangle)]
static PLAN: Plan = Plan::EMPTY;

#[cfg_attr(feature = "pico", rp2040_hal::entry)]
#[cfg_attr(feature = "pico2", rp235x_hal::entry)]
fn main() -> ! {
    cortex_m::interrupt::disable();
    // SAFETY: a valid static. The read is volatile because the compiler's value is out of date.
    let plan = unsafe { (&raw const PLAN).read_volatile() };
    let board = Board::start(!plan.starts_at_once());
    if plan.starts_at_once() {
        let _ = suite::run(&plan, &board);
    }
    loop {
        console::wait_for_host(board.timer);
        // A host that leaves ends the run. The next one gets a whole log.
        if suite::run(&plan, &board).is_ok() {
            console::wait_for_host_to_leave();
        }
    }
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    let _ = say!("# CORRECTNESS: firmware FAILED ({})", info.message());
    let _ = say!("{END_MARKER}");
    loop {
        console::poll();
    }
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    // A frame below RAM was never written.
    measure::check_stack(core::ptr::from_ref(frame).cast());
    panic!("hard fault at {:#010x}", frame.pc());
}

/// How c/runtime.c ends a run.
#[unsafe(no_mangle)]
extern "C" fn pqstat_fail(reason: Text) -> ! {
    panic!("{reason}");
}
