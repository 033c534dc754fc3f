//! The memory that a scheme with the NIST API works in. c/nist_api.c declares the same types.

use core::slice;

use plan::Step;

use crate::measure::Call;

/// After each buffer, to show a write past its end.
const GUARD: [u8; 16] = 0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C834_u128.to_le_bytes();

#[repr(C)]
pub struct Api {
    steps: [*const (); 3],
    bytes: [usize; 5],
    memory: *mut u8,
    memory_bytes: usize,
}

#[derive(Clone, Copy)]
pub enum Part {
    Public,
    Private,
    /// The ciphertext or signature.
    Sent,
    /// The sender's secret or message.
    Input,
    /// What the receiver made of it.
    Output,
}

#[repr(C)]
pub struct Buffers {
    parts: [*mut u8; 5],
    pub sent_length: u64,
    pub output_length: u64,
    api: &'static Api,
}

impl Buffers {
    pub fn new(api: &'static Api) -> Self {
        // SAFETY: static memory, which one scheme uses at a time.
        let mut free = unsafe { slice::from_raw_parts_mut(api.memory, api.memory_bytes) };
        free.fill(0);
        let parts = api.bytes.map(|bytes| {
            let part = free.split_off_mut(..(bytes + GUARD.len()).next_multiple_of(8));
            let part = part.expect("the C leaves room for guards");
            part[bytes..][..GUARD.len()].copy_from_slice(&GUARD);
            part.as_mut_ptr()
        });
        Self { parts, sent_length: 0, output_length: 0, api }
    }

    pub fn get(&self, part: Part) -> &[u8] {
        // SAFETY: laid out in `new`, and no C is running.
        unsafe { slice::from_raw_parts(self.parts[part as usize], self.api.bytes[part as usize]) }
    }

    pub fn get_mut(&mut self, part: Part) -> &mut [u8] {
        let bytes = self.api.bytes[part as usize];
        // SAFETY: as in `get`.
        unsafe { slice::from_raw_parts_mut(self.parts[part as usize], bytes) }
    }

    pub fn call(&mut self, step: Step) -> Call {
        // SAFETY: each step takes this struct.
        unsafe { Call::new(self.api.steps[step as usize], self) }
    }

    pub fn overrun(&self) -> Option<&'static str> {
        // SAFETY: as in `get`.
        let is_whole = |(part, bytes): (&*mut u8, usize)| unsafe {
            part.add(bytes).cast::<[u8; GUARD.len()]>().read() == GUARD
        };
        let are_whole = self.parts.iter().zip(self.api.bytes).all(is_whole);
        (!are_whole).then_some("wrote past the end of a buffer: check the sizes in its header")
    }
}
