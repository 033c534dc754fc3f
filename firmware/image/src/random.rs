//! A seeded generator, for benchmarks only: anyone who reads the log can remake every key.

use core::cell::RefCell;
use core::ffi::{c_int, c_void};
use core::slice;

use cortex_m::interrupt::{self, Mutex};
use plan::Stream;

static STREAM: Mutex<RefCell<Option<Stream>>> = Mutex::new(RefCell::new(None));

pub fn set(stream: Stream) {
    interrupt::free(|section| STREAM.borrow(section).replace(Some(stream)));
}

pub fn with(action: impl FnOnce(&mut Stream)) {
    interrupt::free(|section| {
        action(STREAM.borrow(section).borrow_mut().as_mut().expect("seeded"))
    });
}

/// The tool routes every call of `randombytes` to this function or the next.
///
/// # Safety
/// `output` points to `length` writable bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn pqstat_randombytes(output: *mut u8, length: usize) -> c_int {
    if length != 0 {
        // SAFETY: the caller's promise.
        with(|stream| stream.fill_for_step(unsafe { slice::from_raw_parts_mut(output, length) }));
    }
    0
}

/// NIST's own prototype, whose length arrives in other registers.
///
/// # Safety
/// `output` points to `length` writable bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn pqstat_randombytes_64(output: *mut u8, length: u64) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { pqstat_randombytes(output, length as usize) }
}

/// # Safety
/// `output` points to `length` writable bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn baseline_random(_: *mut c_void, output: *mut u8, length: usize) -> c_int {
    // SAFETY: the caller's promise.
    with(|stream| stream.fill_input(unsafe { slice::from_raw_parts_mut(output, length) }));
    0
}
