//! Times a KEM's decapsulation of two classes of ciphertext, under one key.
//!
//! Both classes are prepared by the same code, so that the caches do not tell them apart. The
//! fixed ciphertext is encapsulated anew each time, from the same randomness.

use core::fmt;

use plan::{Leak, Step, Stream};

use crate::board::Board;
use crate::console::say;
use crate::contents::Scheme;
use crate::random;
use crate::schemes::Subject;

pub const COLUMNS: &str = "algorithm,operation,security_level,cycles,run_number,class";

pub fn run_scheme(
    board: &Board,
    scheme: &Scheme,
    (leak, runs, seed): (Leak, u32, u64),
    subject: &mut dyn Subject,
) -> fmt::Result {
    let Scheme { name, algorithm, level, operations, .. } = scheme;
    let mut draws = Stream::new("classes", seed);
    let mut draw = || {
        let mut bytes = [0; 8];
        draws.fill_input(&mut bytes);
        u64::from_le_bytes(bytes)
    };
    let (fixed_seed, mut done) = (draw(), [0; 2]);
    if let Some(fault) = run_untimed(subject, Step::Keygen) {
        return scheme.report_failure(Step::Keygen, format_args!("{fault}"));
    }
    for _ in 0..runs {
        let (class, fresh_seed) = (draw() as usize % 2, draw());
        let (is_fixed, is_invalid) = Leak::ALL.map(|test| test == leak && class == 0).into();
        random::set(Stream::new(name.as_str(), if is_fixed { fixed_seed } else { fresh_seed }));
        if let Some(fault) = run_untimed(subject, Step::Send) {
            return scheme.report_failure(Step::Send, format_args!("{fault}"));
        }
        subject.scramble(if is_invalid { 0xFF } else { 0 });
        random::with(|stream| stream.begin(Step::Receive));
        let measured = subject.call(Step::Receive).expect("a KEM decapsulates").measure(board);
        // An invalid ciphertext may be refused, or give any other secret than was sent.
        let is_opened = measured.status == 0 && subject.fault(Step::Receive).is_none();
        if is_opened == is_invalid {
            let fault =
                if is_invalid { "opened random bytes" } else { "did not give what was sent" };
            return scheme.report_failure(Step::Receive, format_args!("{fault}"));
        }
        done[class] += 1;
        let (operation, cycles) = (operations[Step::Receive as usize], measured.cycles);
        say!("{algorithm},{operation},{level},{cycles},{},{}", done[class], leak.classes()[class])?;
    }
    say!("# CORRECTNESS: {name} {} OK", scheme.kind.checked)
}

/// What went wrong, if anything.
fn run_untimed(subject: &mut dyn Subject, step: Step) -> Option<&'static str> {
    subject.prepare(step);
    random::with(|stream| stream.begin(step));
    let status = subject.call(step)?.run();
    (status != 0).then_some("did not return 0").or(subject.fault(step))
}
