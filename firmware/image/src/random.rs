//! Fills the pool from which runtime/random.c serves `randombytes`.

use core::cell::RefCell;

use cortex_m::interrupt::{self, Mutex};

use crate::suite::stream::{Generator, Rng};

#[repr(C)]
struct Pool {
    used: u32,
    bytes: [u8; 1024],
}

unsafe extern "C" {
    static mut pqstat_pool: Pool;
}

static GENERATOR: Mutex<RefCell<Option<Generator>>> = Mutex::new(RefCell::new(None));

/// Gives the next call its generator.
pub fn set(generator: Generator) {
    interrupt::free(|section| GENERATOR.borrow(section).replace(Some(generator)));
    pqstat_refill();
}

#[unsafe(no_mangle)]
extern "C" fn pqstat_refill() {
    let pool = &raw mut pqstat_pool;
    // SAFETY: there is one thread, and the C keeps no pointer into the pool.
    let pool = unsafe { &mut *pool };
    pool.used = 0;
    interrupt::free(|section| {
        let mut generator = GENERATOR.borrow(section).borrow_mut();
        generator.as_mut().expect("set before each call").fill_bytes(&mut pool.bytes);
    });
}
