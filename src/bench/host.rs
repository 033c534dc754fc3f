//! Builds a folder with the host's compiler, into a program that times it there.

use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result, ensure};

use super::compiled::{CompiledCode, api_symbol};
use super::compiler::{Compiler, GccFlags, Optimisation, STRICT, c_literal};
use super::folder::Implementation;
use super::log_text::one_line;
use super::plan::Workload;
use super::suite::scheme::{Counts, Kind, Step};
use super::suite::stream::{self, Purpose, Rng};
use super::tools;

/// Each call is a line of C.
const MOST_ROUNDS: u32 = 100_000;

pub(crate) struct HostProgram {
    pub bytes: Vec<u8>,
    /// What the compiler warned of, and what the user should know of how the folder was read.
    pub messages: Vec<String>,
}

pub(crate) fn build(
    implementation: &Implementation,
    optimisation: Optimisation,
    message_bytes: Option<u32>,
    workload: &Workload,
    seed: u64,
) -> Result<HostProgram> {
    ensure!(
        workload.leak.is_none() && workload.keys.is_none(),
        "--board host takes neither --leak nor --keys. For a test for leaks on a host, see \
         firmware/portable/leak_example.c"
    );
    let compiler = Compiler::new(None, optimisation)?;
    let code = implementation.compile(&compiler, message_bytes)?;
    let counts = workload.counts(&code.kinds())?;
    ensure!(
        counts.iter().all(|counts| counts.rounds() <= MOST_ROUNDS),
        "--board host takes counts of at most {MOST_ROUNDS}: launch the program more often"
    );
    let build = code.describe_build(&compiler)?;
    let notes = [format!("build: {build}"), format!("sources_sha256: {}", code.sources_sha256)];
    let cautions = code.cautions.iter().map(|caution| format!("caution: {caution}"));
    let notes = notes.into_iter().chain(cautions).chain([format!("seed: {seed}")]);
    let notes = String::from_iter(notes.map(|note| format!("# {}\n", one_line(&note))));
    let calls = compiler.write("calls.h", &calls_header(&code, &counts, seed, &notes)?)?;

    let (runtime, program) = (compiler.firmware.join("runtime"), calls.with_file_name("program"));
    let flags = GccFlags::default().with(STRICT).including(&compiler.firmware.join("portable"));
    let mut cc = compiler.gcc(&flags.including(calls.parent().context("a file has a folder")?));
    cc.args(["host.c", "random.c"].map(|file| runtime.join(file)));
    cc.args(code.schemes.iter().map(|scheme| &scheme.archive));
    cc.args(code.libraries.iter().map(|library| &library.archive));
    tools::run(cc.args(["-Wl,--gc-sections", "-lm", "-o"]).arg(&program)).context(
        "the code does not link. If a file elsewhere defines what it lacks, add that to `sources` \
         in pqstat.toml",
    )?;
    Ok(HostProgram { bytes: fs::read(program)?, messages: code.messages(&compiler) })
}

/// The schedule, as runtime/host.c reads it.
fn calls_header(code: &CompiledCode, counts: &[Counts], seed: u64, notes: &str) -> Result<String> {
    let (mut declarations, mut series, mut calls) = (String::new(), Vec::new(), String::new());
    for (index, ((name, kind), counts)) in code.kinds().into_iter().zip(counts).enumerate() {
        let (api, is_signature) = (api_symbol(index), u8::from(kind == Kind::Signature));
        writeln!(declarations, "extern const struct pqstat_api {api};")?;
        let mut rows = [0; 3];
        for (step, runs) in counts.runs.into_iter().enumerate().filter(|&(_, runs)| runs > 0) {
            rows[step] = series.len();
            let [name, operation] = [name, kind.operations()[step]].map(c_literal);
            series.push(format!("{{{name}, {operation}, {runs}, 0}}"));
        }
        for round in (0..counts.rounds()).map(|number| counts.round(number)) {
            for &step in round.steps {
                let (purpose, number) = match step {
                    Step::Keygen => (Purpose::Keygen, round.key),
                    Step::Send => (Purpose::Send, round.number),
                    Step::Receive => (Purpose::Receive, round.number),
                };
                let seed = stream::generator(seed, name, purpose, number).next_u64();
                let step = step as usize;
                let row =
                    round.runs[step].map_or("NULL".into(), |_| format!("&series[{}]", rows[step]));
                writeln!(calls, "{{&{api}, {is_signature}, {step}, {row}, {seed}u}},")?;
            }
        }
    }
    Ok(format!(
        "#define IMPLEMENTATION {}\n#define NOTES {}\n{declarations}\
         static pqstat_series series[] = {{{}}};\n\
         static const struct call calls[] = {{\n{calls}{{0}}}};\n",
        c_literal(&one_line(&code.label)),
        c_literal(notes),
        series.join(", ")
    ))
}
