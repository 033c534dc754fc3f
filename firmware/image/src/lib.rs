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
mod measure;
mod random;
mod run;
#[path = "../../suite/mod.rs"]
#[expect(dead_code, reason = "each `Kind` is made by the table in C")]
mod suite;

use core::fmt::Write;
use core::panic::PanicInfo;

use cortex_m_rt::{ExceptionFrame, exception};

use crate::board::Board;
use crate::console::Host;
use crate::contents::{CONTENTS, Text};
use crate::suite::log::{self, END_MARKER};

#[cfg_attr(feature = "pico", rp2040_hal::entry)]
#[cfg_attr(feature = "pico2", rp235x_hal::entry)]
fn main() -> ! {
    cortex_m::interrupt::disable();
    let board = Board::start(!CONTENTS.starts_at_once);
    if CONTENTS.starts_at_once {
        let _ = run::all_schemes(&board);
    }
    loop {
        console::wait_for_host(board.timer);
        // A host that leaves ends the run. The next one gets a whole log.
        if run::all_schemes(&board).is_ok() {
            console::wait_for_host_to_leave();
        }
    }
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    let _ = log::write_fault(&mut Host, &info.message());
    let _ = writeln!(Host, "{END_MARKER}");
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

/// How runtime/runtime.c ends a run.
#[unsafe(no_mangle)]
extern "C" fn pqstat_fail(reason: Text) -> ! {
    panic!("{}", reason.as_str());
}
