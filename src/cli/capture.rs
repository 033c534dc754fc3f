//! `pqstat capture`: saves a board's serial log and says whether it is whole.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::interrupt;
use super::output::tell;
use super::status::gate;
use crate::render::printable;
use crate::serial::{self, Ending, LogFile, Tally};

/// Save a board's serial log, and check that it is whole
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pqstat capture --out run.csv
  pqstat capture --port /dev/ttyUSB0 --out run.csv --timeout 60")]
pub(super) struct CaptureArgs {
    /// The serial port [default: the one Pico that is plugged in]
    #[arg(long, value_name = "DEVICE")]
    port: Option<String>,

    /// Where to save the log
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Replace FILE if it exists
    #[arg(long)]
    force: bool,

    /// Give up after this long a silence. One RSA key can take five minutes
    #[arg(long, value_name = "SECONDS", default_value = "900", value_parser = seconds)]
    timeout: Duration,

    /// Speed of a UART. USB ignores it, but for 1200, which restarts a Pico to BOOTSEL
    #[arg(long, value_name = "RATE", default_value_t = 115_200)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    baud: u32,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number of seconds above 0")
}

pub(super) fn run(args: &CaptureArgs, quiet: bool) -> Result<ExitCode> {
    let out = args.out.display();
    let interrupted = interrupt::defer()?;
    // The file comes first, since opening the port starts the run.
    let mut file = create_file(args)?;
    let name = args.port.clone().map_or_else(serial::find_pico, Ok)?;
    let mut port = serial::open(&name, args.baud)?;

    let bar = if quiet {
        ProgressBar::hidden()
    } else {
        tell(&format!("Capturing {name} to {out}. Ctrl-C stops, and keeps what has arrived."));
        ProgressBar::no_length()
    };
    bar.set_style(ProgressStyle::with_template("{elapsed_precise} {bar:20} {wide_msg}")?);
    let mut reported = String::new();
    let show = |tally: &Tally| {
        let (series, status) = status(tally);
        // If standard error is not a terminal, one line per series replaces the progress bar.
        if bar.is_hidden() && !quiet && series != reported {
            tell(&status);
            reported = series;
        }
        if let Some(planned) = tally.planned() {
            bar.set_length(planned);
            bar.set_position(tally.received());
        }
        bar.set_message(printable(&status));
    };
    let (ending, tally) = serial::record(&mut port, &mut file, args.timeout, interrupted, show);
    serial::close(port);
    bar.finish_and_clear();

    let faults: Vec<_> = early_end(ending, args).into_iter().chain(tally.faults()).collect();
    let rows = rows(&tally);
    if faults.is_empty() {
        if !quiet {
            let caveat =
                if tally.planned().is_some() { "" } else { " The log has no plan to check." };
            tell(&format!("Saved {rows} to {out}.{caveat}"));
        }
        return Ok(gate(true));
    }
    tell("error: the capture is incomplete or faulty");
    for fault in faults {
        tell(&format!("  {fault}"));
    }
    if file.is_started() {
        tell(&format!("What arrived ({rows}) is in {out}."));
    } else {
        tell(&format!(
            "Nothing arrived, so {out} was not written. Check the firmware and the port."
        ));
    }
    Ok(gate(false))
}

fn create_file(args: &CaptureArgs) -> Result<LogFile> {
    let out = args.out.display();
    ensure!(
        args.out.is_file() || !args.out.exists(),
        "{out} is not a plain file: give --out a file's name"
    );
    match LogFile::create(&args.out, args.force) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            Err(anyhow!("{out} exists: choose another name, or pass --force to replace it"))
        }
        created => created.with_context(|| format!("cannot write {out}")),
    }
}

fn rows(tally: &Tally) -> String {
    match (tally.received(), tally.planned()) {
        (received, Some(planned)) => format!("{received} of {planned} rows"),
        (1, None) => "1 row".into(),
        (received, None) => format!("{received} rows"),
    }
}

/// The name of the series that is running, and a status line for the whole run.
fn status(tally: &Tally) -> (String, String) {
    // A scheme's series take turns, and may differ in length.
    let begun = || tally.series().iter().filter(|count| count.received > 0);
    let unfinished = begun().rfind(|count| count.rows_to_come() > 0);
    let Some(running) = unfinished.or_else(|| begun().next_back()) else {
        return (String::new(), "waiting for the first row".into());
    };
    let left = serial::time_left(tally).map(|left| format!(", about {} left", HumanDuration(left)));
    let series = running.key.subject();
    let status = format!("{series}, {}{}", rows(tally), left.unwrap_or_default());
    (series, status)
}

fn early_end(ending: Ending, args: &CaptureArgs) -> Option<String> {
    Some(match ending {
        Ending::EndMarker => return None,
        Ending::Interrupted => "interrupted before the end marker".into(),
        Ending::Disconnected => "the board was unplugged or reset before the end marker".into(),
        Ending::Reset => "the board was reset, and began its run again".into(),
        Ending::TimedOut => format!(
            "timed out after {} s of silence, with no end marker. For slower work, raise --timeout",
            args.timeout.as_secs_f64()
        ),
        Ending::CannotSave(error) => format!("cannot write {}: {error}", args.out.display()),
    })
}
