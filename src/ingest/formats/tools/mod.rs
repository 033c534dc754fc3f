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

use crate::ingest::prelude::*;

type ReadText = fn(Text, &mut Sink) -> Result;

/// The reader of the tool that printed `head`, the start of a text.
pub fn reader_of(head: &str, options: &ReadOptions) -> Result<Option<ReadText>> {
    let tools: [(&str, bool, ReadText); 9] = [
        ("go test", go::recognises(head), go::read),
        ("Google Benchmark", google_console::recognises(head, options), google_console::read),
        ("liboqs", liboqs::recognises(head), liboqs::read),
        ("openssl speed", openssl::recognises(head), openssl::read),
        ("wolfSSL", wolfssl::recognises(head), wolfssl::read),
        ("test_speed", pq_code::is_test_speed(head), pq_code::read_test_speed),
        ("mlkem-native", pq_code::is_native_bench(head), pq_code::read_native_bench),
        ("SUPERCOP", supercop::recognises(head), supercop::read),
        ("pqm4", pqm4::recognises(head), pqm4::read),
    ];
    let mut found = tools.into_iter().filter(|tool| tool.1);
    let (first, remedy) = (found.next(), "save each tool's as a file");
    let Some(((one, ..), (other, ..))) = first.zip(found.next()) else {
        return Ok(first.map(|it| it.2));
    };
    Err(Ambiguous(format!("it holds results of both {one} and {other}; {remedy}")))
}

fn aggregates_only(benchmark: &str, remedy: &str) -> Refusal {
    NoSamples(format!("{} has aggregates only; {remedy}", excerpt(benchmark)))
}
