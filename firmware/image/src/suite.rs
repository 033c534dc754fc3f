//! Runs a plan and prints its log.

use core::{fmt, mem};

use plan::{Counts, END_MARKER, Leak, OUTPUT_CRC, Plan, Step, Stream};

use crate::board::Board;
use crate::console::say;
use crate::contents::{CONTENTS, Scheme, Text};
use crate::measure::{Call, Measurement};
use crate::schemes::Subject;
use crate::signing_counts::SigningCounts;
use crate::{leak, random};

const COLUMNS: &str =
    "algorithm,operation,security_level,time_us,run_number,iterations,n_z,n_w0,n_ct0,n_hint";

/// An error means that the host has gone.
pub fn run(plan: &Plan, board: &Board) -> fmt::Result {
    let seed = plan.seed().unwrap_or_else(|| board.oscillator_seed());
    print_header(plan, board, seed)?;
    for (scheme, &counts) in planned(plan) {
        random::set(Stream::new(scheme.name.as_str(), seed));
        (scheme.kind.with_subject)(scheme.api, &mut |subject| {
            say!("# --- {} ---", scheme.name)?;
            subject.print_sizes()?;
            print_notes(scheme.notes)?;
            let runs = counts[Step::Receive as usize];
            match plan.leak() {
                Some(leak) => leak::run_scheme(board, scheme, (leak, runs, seed), subject),
                None => run_scheme(board, scheme, counts, subject),
            }
        })?;
    }
    say!("{END_MARKER}")
}

fn planned(plan: &Plan) -> impl Iterator<Item = (&'static Scheme, &Counts)> {
    CONTENTS.schemes().iter().zip(plan.counts()).filter(|(_, counts)| **counts != [0; _])
}

fn print_header(plan: &Plan, board: &Board, seed: u64) -> fmt::Result {
    say!("# pqstat-firmware 1")?;
    say!("# clock_configured_hz: {}", board.configured_hz)?;
    if board.measured_hz != 0 {
        say!("# clock_measured_hz: {}", board.measured_hz)?;
    }
    match board.id {
        Some(id) => say!("# board_id: {id:016X}")?,
        None => say!("# board_id: unknown")?,
    }
    print_notes(CONTENTS.notes)?;
    say!("# seed: {seed}")?;
    say!("# seed_source: {}", if plan.seed().is_some() { "fixed" } else { "ring oscillator" })?;
    say!("# generator: xoshiro128++ (for benchmarks only, never for real keys)")?;
    for (scheme, counts) in planned(plan) {
        for step in Step::ALL.into_iter().filter(|&step| counts[step as usize] > 0) {
            say!("# PLAN {}: {}", Series(scheme, step), counts[step as usize])?;
        }
    }
    if let Some([first, second]) = plan.leak().map(Leak::classes) {
        say!("# classes: {first} or {second} ciphertexts, drawn at random")?;
        return say!("{}", leak::COLUMNS);
    }
    say!("{COLUMNS}{}", if CONTENTS.prints_cycles { ",cycles" } else { "" })
}

fn print_notes(notes: Text) -> fmt::Result {
    notes.as_str().lines().try_for_each(|note| say!("# {note}"))
}

fn run_scheme(
    board: &Board,
    scheme: &Scheme,
    counts: Counts,
    subject: &mut dyn Subject,
) -> fmt::Result {
    let (name, checked) = (scheme.name, scheme.kind.checked);
    let failed = |step, fault: fmt::Arguments| scheme.report_failure(step, fault);
    let mut peak_stack = 0;
    let mut outputs = OUTPUT_CRC.digest();
    for (steps, timed) in plan::schedule(counts) {
        let mut row = None;
        for &step in steps {
            subject.prepare(step);
            random::with(|stream| stream.begin(step));
            let Some(call) = subject.call(step) else { continue };
            SigningCounts::take();
            let measured = timed.filter(|&(timed, _)| timed == step).map(|_| call.measure(board));
            let status = measured.as_ref().map_or_else(|| call.run(), |measured| measured.status);
            let signing_counts = SigningCounts::take();
            // The time of a wrong answer is not printed.
            if status != 0 {
                return failed(step, format_args!("returned {status}"));
            } else if let Some(fault) = subject.fault(step) {
                return failed(step, format_args!("{fault}"));
            }
            if let Some(measured) = measured {
                subject.digest_outputs(step, &mut outputs);
                row = Some((measured, (step == Step::Send).then_some(signing_counts)));
            }
        }
        let Some(((step, run), (measured, signing_counts))) = timed.zip(row) else { continue };
        let series = Series(scheme, step);
        print_row(series, run, &measured, signing_counts.unwrap_or_default())?;
        peak_stack = peak_stack.max(measured.stack_bytes);
        if run == counts[step as usize] {
            say!("# STACK {series}: {} bytes", mem::take(&mut peak_stack))?;
            let crc = mem::replace(&mut outputs, OUTPUT_CRC.digest()).finalize();
            // Zero is the CRC of nothing.
            if crc != 0 {
                say!("# OUTPUT {series}: {crc:016x}")?;
            }
        }
    }
    if subject.damage() && subject.call(Step::Receive).map(Call::run) == Some(0) {
        return failed(Step::Receive, format_args!("accepted a changed message"));
    }
    say!("# CORRECTNESS: {name} {checked} OK")
}

fn print_row(
    Series(scheme, step): Series,
    run: u32,
    &Measurement { time_us, cycles, .. }: &Measurement,
    counts: SigningCounts,
) -> fmt::Result {
    assert!(counts.add_up(), "the signing counts do not add up");
    let Scheme { algorithm, level, operations, .. } = scheme;
    let operation = operations[step as usize];
    let row = format_args!("{algorithm},{operation},{level},{time_us},{run},{counts}");
    if CONTENTS.prints_cycles { say!("{row},{cycles}") } else { say!("{row}") }
}

#[derive(Clone, Copy)]
struct Series<'a>(&'a Scheme, Step);

/// As the log's `#` lines name it: `ML-KEM keygen 512`.
impl fmt::Display for Series<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(Scheme { algorithm, level, operations, .. }, step) = self;
        let gap = if level.as_str().is_empty() { "" } else { " " };
        write!(f, "{algorithm} {}{gap}{level}", operations[*step as usize])
    }
}
