//! The time, cycles and peak stack of one call.
//!
//! The code under test has its own stack at the bottom of RAM. If it overflows, nothing of the
//! harness is overwritten, and the fault can still be reported.

use core::arch::global_asm;
use core::ffi::{c_int, c_void};
use core::{ptr, slice};

use crate::board::Board;
use crate::chip;

global_asm!(include_str!("call.s"), counter = const chip::COUNTER);

const PAINT: u32 = 0xC5AC_CE55;

unsafe extern "C" {
    /// From the linker script.
    static mut pqstat_stack_floor: u32;
    static mut pqstat_stack_top: u32;

    fn pqstat_call(function: *const (), argument: *mut c_void, top: *mut u32, out: &mut Outcome);
    fn pqstat_return();
}

#[derive(Default)]
#[repr(C)]
struct Outcome {
    status: c_int,
    readings: [u32; 2],
    stack_pointer: usize,
}

/// A C function of at most one argument, which returns 0 on success.
#[derive(Clone, Copy)]
pub struct Call {
    function: *const (),
    argument: *mut c_void,
}

pub struct Measurement {
    pub status: c_int,
    pub time_us: u64,
    pub cycles: u64,
    pub stack_bytes: usize,
}

impl Call {
    /// # Safety
    /// `function` takes `argument`, which stays valid while the call is used.
    pub unsafe fn new<T>(function: *const (), argument: *mut T) -> Self {
        Self { function, argument: argument.cast() }
    }

    /// Runs it untimed.
    pub fn run(self) -> c_int {
        stack()[0] = PAINT;
        self.enter().status
    }

    pub fn measure(self, board: &Board) -> Measurement {
        stack().fill(PAINT);
        let empty = Self { function: pqstat_return as _, argument: ptr::null_mut() };
        let counted = |Outcome { readings: [a, b], .. }| chip::cycles_between(a, b);
        // The first call fills the flash cache.
        let overhead = counted(empty.enter()).min(counted(empty.enter()));

        let start = board.timer.get_counter();
        let outcome = self.enter();
        let time_us = (board.timer.get_counter() - start).to_micros();

        let status = outcome.status;
        let cycles = unwrap(counted(outcome), time_us * u64::from(board.configured_hz / 1_000_000));
        let untouched = stack().iter().take_while(|&&word| word == PAINT).count();
        let stack_bytes = size_of_val(&stack()[untouched..]);
        Measurement { status, time_us, cycles: cycles.saturating_sub(overhead.into()), stack_bytes }
    }

    #[inline(never)]
    fn enter(self) -> Outcome {
        let (floor, top) = (&raw mut pqstat_stack_floor, &raw mut pqstat_stack_top);
        let mut outcome = Outcome::default();
        chip::limit_stack(floor.addr() as u32);
        // SAFETY: the promise made to `new`. The floor is a word of RAM.
        let is_whole = unsafe {
            pqstat_call(self.function, self.argument, top, &mut outcome);
            floor.read_volatile() == PAINT
        };
        if !is_whole {
            overflowed();
        }
        assert!(outcome.stack_pointer == top.addr(), "the code did not restore the stack pointer");
        outcome
    }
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
