//! The lines of a log. docs/firmware.md describes them.

use core::fmt::{self, Display, Write};

use super::round::{Failure, Measurements};
use super::schedule::Round;
use super::scheme::{Conditions, Kind, Leak, Scheme, Step};
use super::stream::{CRC_64, SCHEDULE};

pub const BANNER: &str = "# pqstat-firmware 1";
pub const END_MARKER: &str = "# === benchmarks complete ===";

const COLUMNS: &str =
    "algorithm,operation,security_level,time_us,run_number,iterations,n_z,n_w0,n_ct0,n_hint,cycles";
const LEAK_COLUMNS: &str = "algorithm,operation,security_level,cycles,run_number,class";

/// The columns of a log's rows.
#[derive(Clone, Copy)]
pub enum Shape {
    Timing {
        /// Some scheme has fewer keys than rounds, so a last column numbers the keys.
        has_replicates: bool,
    },
    Leak(Leak),
}

impl Shape {
    pub fn of<'a>(conditions: Conditions, mut schemes: impl Iterator<Item = Scheme<'a>>) -> Self {
        let has_replicates = schemes.any(|scheme| scheme.counts.shares_keys());
        conditions.leak.map_or(Self::Timing { has_replicates }, Self::Leak)
    }
}

/// What follows the banner and the target's account of itself, down to the names of the columns.
pub fn write_head<'a>(
    out: &mut dyn Write,
    notes: &str,
    conditions: Conditions,
    seed_source: &str,
    schemes: impl Iterator<Item = Scheme<'a>> + Clone,
) -> fmt::Result {
    write_notes(out, notes)?;
    writeln!(out, "# seed: {}", conditions.seed)?;
    writeln!(out, "# seed_source: {seed_source}")?;
    writeln!(out, "# generator: xoshiro128++ (for benchmarks only, never for real keys)")?;
    writeln!(out, "# schedule: {SCHEDULE}")?;
    for scheme in schemes.clone() {
        for step in timed_steps(&scheme) {
            let runs = scheme.counts.runs[step as usize];
            writeln!(out, "# PLAN {}: {runs}", series(&scheme, step))?;
        }
        if scheme.counts.shares_keys() {
            writeln!(out, "# KEYS {}: {}", scheme.name, scheme.counts.keys)?;
        }
    }
    match Shape::of(conditions, schemes) {
        Shape::Timing { has_replicates: false } => writeln!(out, "{COLUMNS}"),
        Shape::Timing { has_replicates: true } => writeln!(out, "{COLUMNS},replicate"),
        Shape::Leak(leak) => {
            let [first, second] = leak.classes();
            writeln!(out, "# classes: {first} or {second} ciphertexts, drawn at random")?;
            writeln!(out, "{LEAK_COLUMNS}")
        }
    }
}

/// The line for a call that did not return.
pub fn write_fault(out: &mut dyn Write, fault: &dyn Display) -> fmt::Result {
    writeln!(out, "# CORRECTNESS: firmware FAILED ({fault})")
}

fn write_notes(out: &mut dyn Write, notes: &str) -> fmt::Result {
    notes.lines().try_for_each(|note| writeln!(out, "# {note}"))
}

fn timed_steps(scheme: &Scheme) -> impl Iterator<Item = Step> {
    Step::ALL.into_iter().filter(|&step| scheme.counts.runs[step as usize] > 0)
}

/// As the `#` lines name a series: `ML-KEM keygen 512`.
fn series(scheme: &Scheme, step: Step) -> impl Display {
    let Scheme { algorithm, level, kind, .. } = scheme;
    let gap = if level.is_empty() { "" } else { " " };
    fmt::from_fn(move |f| write!(f, "{algorithm} {}{gap}{level}", kind.operations()[step as usize]))
}

/// One scheme's part of the log. It is given the rounds in order.
pub struct Section<'a> {
    scheme: &'a Scheme<'a>,
    shape: Shape,
    outputs: [crc::Digest<'static, u64>; 3],
    deepest_stack: [u32; 3],
    /// For each step: the cycles that hashes took, and all cycles, of the calls that counted both.
    hashing: [(u64, u64); 3],
    class_runs: [u32; 2],
}

impl<'a> Section<'a> {
    pub fn begin(
        out: &mut dyn Write,
        scheme: &'a Scheme<'a>,
        shape: Shape,
    ) -> Result<Self, fmt::Error> {
        writeln!(out, "# --- {} ---", scheme.name)?;
        write_notes(out, scheme.notes)?;
        let outputs = Step::ALL.map(|_| CRC_64.digest());
        Ok(Self {
            scheme,
            shape,
            outputs,
            deepest_stack: [0; 3],
            hashing: [(0, 0); 3],
            class_runs: [0; 2],
        })
    }

    pub fn add_output(&mut self, step: Step, bytes: &[u8]) {
        self.outputs[step as usize].update(bytes);
    }

    pub fn write_rows(
        &mut self,
        out: &mut dyn Write,
        round: Round,
        measured: &Measurements,
    ) -> fmt::Result {
        let Scheme { algorithm, level, kind, counts, .. } = self.scheme;
        for step in Step::ALL {
            let index = step as usize;
            let Some(run) = round.runs[index] else { continue };
            let call = measured.steps[index];
            self.deepest_stack[index] = self.deepest_stack[index].max(call.stack_bytes);
            if let Some(cycles) = call.hashing_cycles {
                self.hashing[index].0 += cycles;
                self.hashing[index].1 += call.cycles;
            }
            write!(out, "{algorithm},{},{level},", kind.operations()[index])?;
            match self.shape {
                Shape::Leak(leak) => {
                    let runs = &mut self.class_runs[measured.class];
                    *runs += 1;
                    write!(out, "{},{runs},{}", call.cycles, leak.classes()[measured.class])?;
                }
                Shape::Timing { has_replicates } => {
                    write!(out, "{},{run},", call.time_us)?;
                    if step == Step::Send && measured.signing_counts[0] > 0 {
                        measured.signing_counts.iter().try_for_each(|n| write!(out, "{n},"))?;
                    } else {
                        out.write_str(",,,,,")?;
                    }
                    write!(out, "{}", call.cycles)?;
                    if counts.shares_keys() && step != Step::Keygen {
                        write!(out, ",{}", round.key + 1)?;
                    } else if has_replicates {
                        out.write_str(",")?;
                    }
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }

    /// Ends a section whose rounds all passed.
    pub fn finish(self, out: &mut dyn Write) -> fmt::Result {
        for step in timed_steps(self.scheme).filter(|_| !matches!(self.shape, Shape::Leak(_))) {
            let series = series(self.scheme, step);
            writeln!(out, "# STACK {series}: {} bytes", self.deepest_stack[step as usize])?;
            if let (hashing, all @ 1..) = self.hashing[step as usize] {
                let per_mille = (1000 * hashing + all / 2) / all;
                writeln!(out, "# HASHING {series}: {}.{}%", per_mille / 10, per_mille % 10)?;
            }
            // Zero is the CRC of nothing.
            match self.outputs[step as usize].clone().finalize() {
                0 => {}
                crc => writeln!(out, "# OUTPUT {series}: {crc:016x}")?,
            }
        }
        writeln!(out, "# CORRECTNESS: {} {} OK", self.scheme.name, self.checked())
    }

    /// Ends a section at a round that failed, whose times are not printed.
    pub fn fail(self, out: &mut dyn Write, failure: &Failure<impl Display>) -> fmt::Result {
        let mut failed = |step: Step, what: fmt::Arguments| {
            let operations = self.scheme.kind.operations();
            let operation = Some(operations[step as usize]).filter(|name| !name.is_empty());
            let operation = operation.unwrap_or(operations[Step::Send as usize]);
            let (name, checked) = (self.scheme.name, self.checked());
            writeln!(out, "# CORRECTNESS: {name} {checked} FAILED ({operation} {what})")
        };
        match failure {
            Failure::Status(step, status) => failed(*step, format_args!("returned {status}")),
            Failure::Wrong(step, what) => failed(*step, format_args!("{what}")),
            Failure::Fault(fault) => write_fault(out, fault),
        }
    }

    fn checked(&self) -> &'static str {
        match self.scheme.kind {
            Kind::Kem | Kind::Agreement => "shared secrets",
            Kind::Signature => "signatures",
            Kind::Encryption => "plaintexts",
        }
    }
}
