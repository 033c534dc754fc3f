//! The time, cycles and peak stack of one call.
//!
//! The code under test has its own stack at the bottom of RAM. If it overflows, nothing of the
//! harness is overwritten, and the fault can still be reported.

use core::arch::global_asm;
use core::ffi::c_int;
use core::slice;

use crate::board::Board;
use crate::chip;
use crate::suite::round::Measurement;

global_asm!(include_str!("call.s"), counter = const chip::COUNTER);

const PAINT: u32 = 0xC5AC_CE55;

unsafe extern "C" {
    /// From the linker script.
    static mut pqstat_stack_floor: u32;
    static mut pqstat_stack_top: u32;

    fn pqstat_call(function: *const (), top: *mut u32, out: &mut Outcome);
    fn pqstat_return();
}

#[derive(Default)]
#[repr(C)]
struct Outcome {
    status: c_int,
    readings: [u32; 2],
    stack_pointer: usize,
}

/// # Safety
/// `function` is a C function of no arguments.
pub unsafe fn call(board: &Board, function: *const ()) -> Measurement {
    stack().fill(PAINT);
    let counted = |Outcome { readings: [a, b], .. }| chip::cycles_between(a, b);
    // SAFETY: it only returns.
    let empty_call = || counted(unsafe { enter(pqstat_return as _) });
    // The first call fills the flash cache.
    let overhead = empty_call().min(empty_call());

    let start = board.timer.get_counter();
    // SAFETY: the caller's promise.
    let outcome = unsafe { enter(function) };
    let time_us = (board.timer.get_counter() - start).to_micros();

    let status = outcome.status;
    let cycles = unwrap(counted(outcome), time_us * u64::from(board.configured_hz / 1_000_000));
    let untouched = stack().iter().take_while(|&&word| word == PAINT).count();
    let stack_bytes = size_of_val(&stack()[untouched..]) as u32;
    let cycles = cycles.saturating_sub(overhead.into());
    Measurement { status, time_us, cycles, stack_bytes, hashing_cycles: None }
}

/// # Safety
/// As for [`call`].
#[inline(never)]
unsafe fn enter(function: *const ()) -> Outcome {
    let (floor, top) = (&raw mut pqstat_stack_floor, &raw mut pqstat_stack_top);
    let mut outcome = Outcome::default();
    chip::limit_stack(floor.addr() as u32);
    // SAFETY: the caller's promise. The floor is a word of RAM.
    let is_whole = unsafe {
        pqstat_call(function, top, &mut outcome);
        floor.read_volatile() == PAINT
    };
    if !is_whole {
        overflowed();
    }
    assert!(outcome.stack_pointer == top.addr(), "the code did not restore the stack pointer");
    outcome
}

/// The counter wraps within a long call. The timer tells how often.
fn unwrap(counted: u32, roughly: u64) -> u64 {
    let period = u64::from(chip::COUNTER_MASK) + 1;
    let wraps = (roughly + period / 2).saturating_sub(counted.into()) / period;
    wraps * period + u64::from(counted)
}

fn stack() -> &'static mut [u32] {
    let (floor, top) = (&raw mut pqstat_stack_floor, &raw mut pqstat_stack_top);
    // SAFETY: this RAM holds nothing between calls, and no slice of it is kept across one.
    unsafe { slice::from_raw_parts_mut(floor, (top.addr() - floor.addr()) / size_of::<u32>()) }
}

/// Ends the run if a fault came of the stack's overflow.
pub fn check_stack(stack_pointer: *const u32) {
    if stack_pointer < &raw const pqstat_stack_floor || chip::stack_limit_was_hit() {
        overflowed();
    }
}

fn overflowed() -> ! {
    panic!("stack overflow: the code needs more than {} bytes", size_of_val(stack()));
}
