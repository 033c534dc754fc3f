//! What other benchmark tools write, one file each. Where a tool gives one figure for many calls,
//! that is one sample, and is marked as a batch mean.

pub(super) mod action;
pub(super) mod criterion;
mod go;
pub(super) mod google;
mod google_console;
pub(super) mod hyperfine;
pub(super) mod jmh;
mod liboqs;
mod openssl;
mod pq_code;
mod pqm4;
pub(super) mod pyperf;
pub(super) mod pytest;
mod supercop;
mod wolfssl;

use crate::ingest::{Builder, ReadError, ReadOptions, Text};

type ReadText = fn(Text, &mut Builder) -> Result<(), ReadError>;

/// The reader of the tool that printed `head`, the start of a text.
pub(in crate::ingest) fn reader_of(head: &str, options: &ReadOptions) -> Option<ReadText> {
    let tools: [(&dyn Fn(&str) -> bool, ReadText); 9] = [
        (&go::recognises, go::read),
        (&|head| google_console::recognises(head, options), google_console::read),
        (&liboqs::recognises, liboqs::read),
        (&openssl::recognises, openssl::read),
        (&wolfssl::recognises, wolfssl::read),
        (&pq_code::is_test_speed, pq_code::read_test_speed),
        (&pq_code::is_native_bench, pq_code::read_native_bench),
        (&supercop::recognises, supercop::read),
        (&pqm4::recognises, pqm4::read),
    ];
    let found =
        tools.into_iter().find(|(recognises, _)| options.columns.is_empty() && recognises(head));
    found.map(|(_, read)| read)
}
