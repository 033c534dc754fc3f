//! What `pqstat build` linked into this image, and what to run of it. contents.h declares the
//! same types.

use core::ffi::{CStr, c_char};
use core::slice;

use crate::suite::scheme::{Api, Counts, Kind, Leak, Scheme};

unsafe extern "C" {
    #[link_name = "pqstat_contents"]
    pub safe static CONTENTS: Contents;
}

#[repr(C)]
pub struct Contents {
    seed: u64,
    /// Lines for the head of the log.
    pub notes: Text,
    has_seed: bool,
    /// Whether to print on the UART from power-up, with USB off.
    pub starts_at_once: bool,
    /// A place in [`Leak::ALL`], from 1.
    leak: u8,
    count: usize,
    schemes: *const Entry,
}

#[repr(C)]
struct Entry {
    name: Text,
    algorithm: Text,
    level: Text,
    notes: Text,
    kind: Kind,
    counts: Counts,
    api: &'static [u32; Api::WORDS],
}

impl Contents {
    /// `None` asks for a seed from the ring oscillator.
    pub fn seed(&self) -> Option<u64> {
        self.has_seed.then_some(self.seed)
    }

    pub fn leak(&self) -> Option<Leak> {
        Leak::ALL.get(usize::from(self.leak.checked_sub(1)?)).copied()
    }

    pub fn schemes(&self) -> impl Iterator<Item = Scheme<'static>> + Clone {
        // SAFETY: the array and its length are written together.
        let entries = unsafe { slice::from_raw_parts(self.schemes, self.count) };
        entries.iter().map(|entry| Scheme {
            name: entry.name.as_str(),
            algorithm: entry.algorithm.as_str(),
            level: entry.level.as_str(),
            notes: entry.notes.as_str(),
            kind: entry.kind,
            api: Api::from_table(entry.api),
            counts: entry.counts,
        })
    }
}

/// A string literal of C.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn as_str(self) -> &'static str {
        // SAFETY: a literal ends in a zero and lasts for ever.
        unsafe { CStr::from_ptr(self.0) }.to_str().unwrap_or_default()
    }
}
