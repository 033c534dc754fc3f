//! The command line.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use plan::{Leak, Plan};
use pqstat_firmware::board::Board;
use pqstat_firmware::image::{Image, Optimisation};
use pqstat_firmware::implementation::Implementation;
use pqstat_firmware::suite::{self, Suite};
use pqstat_firmware::{counts, emulator, reference, sizes, uf2};
use tempfile::NamedTempFile;

/// Builds, emulates and cross-checks pqstat's firmware for the Raspberry Pi Pico and Pico 2
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Build a UF2 file to flash, and report each scheme's flash size
    Build {
        #[command(flatten)]
        job: Job,
        /// Print on the UART from power-up, with USB off, and wait for no host
        #[arg(long)]
        no_wait: bool,
    },
    /// Run the image in an emulator and write its log, marked as emulated
    Emulate {
        #[command(flatten)]
        job: Job,
        /// Emulated seconds to wait for a row [default: 60 for a folder, else 1800]
        #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
        timeout: Option<u64>,
    },
    /// Check a log's ML-KEM and ML-DSA outputs against RustCrypto's
    CrossCheck { log: PathBuf },
    /// Give a log the true iteration counts of another that has the same signatures
    CarryCounts {
        log: PathBuf,
        /// A log with counts, as of `pqclean`
        #[arg(long, value_name = "LOG")]
        from: PathBuf,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(clap::Args)]
struct Output {
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
struct Job {
    #[command(flatten)]
    output: Output,
    /// A folder of C and assembly with the NIST API, or a name from firmware/implementations
    ///
    /// With this flag or --board, the log has labels, cycles and flash sizes. With neither, the
    /// image is the paper's suite: PQClean and the classical baselines, on the Pico.
    #[arg(long = "impl", value_name = "NAME|FOLDER")]
    implementation: Option<PathBuf>,
    /// The board [default: pico]
    #[arg(long)]
    board: Option<Board>,
    /// How to optimise the C
    #[arg(short = 'O', long, value_name = "LEVEL", default_value = "3")]
    optimise: Optimisation,
    /// Capture for `pqstat leak`: time decapsulation of two classes of ciphertext, in cycles
    ///
    /// `fixed` sets one ciphertext against fresh ones, and `invalid` random bytes against valid ones.
    #[arg(long, value_name = "fixed|invalid", value_parser = leak)]
    leak: Option<Leak>,
    #[command(flatten)]
    suite: Suite,
}

fn leak(name: &str) -> Result<Leak, &'static str> {
    Leak::ALL.into_iter().find(|leak| leak.classes()[0] == name).ok_or("write fixed or invalid")
}

const FOLDER_TIMEOUT_SECONDS: u64 = 60;

impl Job {
    /// `None` for the default image.
    fn implementation(&self) -> Result<Option<Implementation>> {
        let implied = (self.board.is_some() || self.leak.is_some()).then_some(Path::new("pqclean"));
        self.implementation.as_deref().or(implied).map(Implementation::find).transpose()
    }

    fn image(&self, implementation: Option<&Implementation>) -> Result<(Image, Plan)> {
        // Dropped at once, so that an interrupted run leaves nothing behind.
        self.output.draft()?;
        let Some(implementation) = implementation else {
            let plan = self.suite.plan()?;
            return Ok((Image::build(self.optimise)?, plan));
        };
        let image = Image::of(implementation, self.board.unwrap_or_default(), self.optimise)?;
        let plan = match self.leak {
            Some(leak) => self.suite.leak_plan_for(&image, leak)?,
            None => self.suite.plan_for(&image)?,
        };
        Ok((image, plan))
    }
}

impl Output {
    /// Made before the work, which is long, so that a bad path fails at once.
    fn draft(&self) -> Result<NamedTempFile> {
        let out = self.out.display();
        ensure!(!self.out.is_dir(), "{out} is a folder: give --out a file's name");
        ensure!(self.force || !self.out.exists(), "{out} exists: pass --force to replace it");
        let folder = self.out.parent().unwrap_or(Path::new(""));
        tempfile::Builder::new()
            .make_in(folder, |path| fs::File::create_new(path))
            .with_context(|| format!("cannot write {out}"))
    }

    fn save(&self, contents: &[u8]) -> Result<()> {
        let mut draft = self.draft()?;
        draft.write_all(contents)?;
        draft.persist(&self.out).with_context(|| format!("cannot write {}", self.out.display()))?;
        Ok(())
    }
}

fn main() -> ExitCode {
    let passed = match Command::parse() {
        Command::Build { job, no_wait } => build(&job, no_wait).map(|()| true),
        Command::Emulate { job, timeout } => emulate(&job, timeout),
        Command::CrossCheck { log } => cross_check(&log),
        Command::CarryCounts { log, from, output } => {
            carry_counts(&from, &log, &output).map(|()| true)
        }
    };
    match passed {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn build(job: &Job, no_wait: bool) -> Result<()> {
    let (image, mut plan) = job.image(job.implementation()?.as_ref())?;
    if no_wait {
        plan.start_at_once();
    }
    let board = job.board.unwrap_or_default();
    job.output.save(&uf2::encode_for(board, &image.with_plan(&plan)?.flash))?;
    print!("{}", sizes::table(&image));
    let (out, drive) = (job.output.out.display(), board.drive());
    eprintln!("Hold BOOTSEL, plug the Pico in, and copy {out} to {drive}.");
    Ok(())
}

fn emulate(job: &Job, timeout: Option<u64>) -> Result<bool> {
    let implementation = job.implementation()?;
    let (image, mut plan) = job.image(implementation.as_ref())?;
    plan.start_at_once();
    // The emulated ring oscillator gives only zeros.
    plan.set_seed(plan.seed().unwrap_or(1));
    let is_folder = implementation.is_some_and(|it| !it.is_bundled());
    let usual = if is_folder { FOLDER_TIMEOUT_SECONDS } else { emulator::PATIENT_SECONDS };
    let show = |line: &str| eprintln!("{line}");
    let run = emulator::run(&image.with_plan(&plan)?, timeout.unwrap_or(usual), show);
    job.output.save(run.log.as_bytes())?;
    for failure in run.failures() {
        let address = failure.split_once("hard fault at 0x").and_then(|(_, rest)| rest.get(..8));
        let address = address.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let place = address.map(|address| {
            let function = image.describe(address);
            format!(
                ", in {function}: a bad or unaligned address, or an instruction that this core \
                 or its emulator lacks"
            )
        });
        eprintln!("error: {failure}{}", place.unwrap_or_default());
    }
    let passed = run.failures().next().is_none();
    if !passed {
        eprintln!("What was measured is in {}.", job.output.out.display());
    } else if is_folder {
        // A log with no scheme that RustCrypto has is an error there.
        for (line, passes) in verdicts(&run.log).unwrap_or_default() {
            eprintln!("{}: {line}", if passes { "note" } else { "warning" });
        }
    }
    Ok(passed)
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| path.display().to_string())
}

fn carry_counts(from: &Path, log: &Path, output: &Output) -> Result<()> {
    let carried = counts::carry(&read(from)?, &read(log)?);
    output.save(carried.with_context(|| log.display().to_string())?.as_bytes())
}

fn cross_check(path: &Path) -> Result<bool> {
    let verdicts = verdicts(&read(path)?).with_context(|| path.display().to_string())?;
    for (line, _) in &verdicts {
        println!("{line}");
    }
    Ok(verdicts.iter().all(|&(_, equal)| equal))
}

/// A line for each series, and whether it passes.
fn verdicts(log: &str) -> Result<Vec<(String, bool)>> {
    let hedged = reference::cross_check(log)?;
    let mut deterministic = Vec::new();
    if hedged.iter().any(|&(_, equal)| !equal) {
        deterministic = reference::cross_check_deterministic(log)?;
    }
    let verdict = |(series, equal)| {
        let (words, passes) = if equal {
            ("equals RustCrypto", true)
        } else if deterministic.contains(&(series, true)) {
            ("equals RustCrypto's deterministic signing, which does not pair with hedged", true)
        } else {
            ("DIFFERS from RustCrypto", false)
        };
        (format!("{} {words}", suite::name(series)), passes)
    };
    Ok(hedged.into_iter().map(verdict).collect())
}
