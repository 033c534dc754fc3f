//! What the tool linked into this image. c/contents.h declares the same types.

use core::ffi::{CStr, c_char};
use core::{fmt, slice};

use plan::Step;

use crate::console::say;
use crate::schemes::{Api, Kind};

unsafe extern "C" {
    #[expect(improper_ctypes, reason = "C only holds the address of a `Kind`")]
    #[link_name = "pqstat_contents"]
    pub safe static CONTENTS: Contents;
}

#[repr(C)]
pub struct Contents {
    /// Lines for the head of the log.
    pub notes: Text,
    pub prints_cycles: bool,
    count: usize,
    schemes: *const Scheme,
}

impl Contents {
    pub fn schemes(&self) -> &'static [Scheme] {
        // SAFETY: the tool writes the array and its length together.
        unsafe { slice::from_raw_parts(self.schemes, self.count) }
    }
}

#[repr(C)]
pub struct Scheme {
    pub name: Text,
    pub algorithm: Text,
    pub level: Text,
    /// The name of each step.
    pub operations: [Text; 3],
    /// Lines for the head of the scheme's section.
    pub notes: Text,
    pub kind: &'static Kind,
    /// The baselines have none.
    pub api: Option<&'static Api>,
}

impl Scheme {
    pub fn report_failure(&self, step: Step, fault: fmt::Arguments) -> fmt::Result {
        let (name, checked, operation) =
            (self.name, self.kind.checked, self.operations[step as usize]);
        say!("# CORRECTNESS: {name} {checked} FAILED ({operation} {fault})")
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

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
