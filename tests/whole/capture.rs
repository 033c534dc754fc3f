//! `pqstat capture`, with the test playing the board over a pseudo-terminal.

#![cfg(unix)]

use std::fs;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serialport::{SerialPort, TTYPort};
use tempfile::TempDir;

use crate::support::paper;

const PATIENCE: Duration = Duration::from_secs(60);

const START: &str = "\
# pqstat-firmware 1
# PLAN ML-KEM keygen 512: 2
# PLAN ML-DSA sign 44: 1
algorithm,operation,security_level,time_us,run_number,iterations,n_z,n_w0,n_ct0,n_hint
ML-KEM,keygen,512,9790,1,,,,,
";
const REST: &str = "\
ML-KEM,keygen,512,9784,2,,,,,
ML-DSA,sign,44,98000,1,2,1,0,0,0
# === benchmarks complete ===
";

struct Bench {
    board: Option<TTYPort>,
    /// Held open, so that the board's end does not hang up before pqstat has opened this one.
    host: TTYPort,
    folder: TempDir,
}

impl Bench {
    fn new() -> Self {
        let (master, host) = TTYPort::pair().unwrap();
        // Only a clone is closed on exec. A child that kept the original would hide an unplugging.
        let mut board = master.try_clone_native().unwrap();
        board.set_timeout(PATIENCE).unwrap();
        Self { board: Some(board), host, folder: TempDir::new().unwrap() }
    }

    fn out(&self) -> PathBuf {
        self.folder.path().join("run.csv")
    }

    fn saved(&self) -> String {
        fs::read_to_string(self.out()).unwrap_or_default()
    }

    fn spawn_on(&self, port: &str, flags: &[&str]) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pqstat"));
        command.args(["capture", "--port", port, "--out"]).arg(self.out()).args(flags);
        command.stderr(Stdio::piped()).spawn().unwrap()
    }

    fn spawn(&self, flags: &[&str]) -> Child {
        self.spawn_on(&self.host.name().unwrap(), flags)
    }

    /// Returns once pqstat has called, as firmware on a UART would wait.
    fn connect(&mut self, flags: &[&str]) -> Child {
        let child = self.spawn(flags);
        let mut call = [0];
        self.board.as_mut().unwrap().read_exact(&mut call).unwrap();
        assert_eq!(&call, b"\n");
        child
    }

    fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.board.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    /// Returns once the text is on disk, while pqstat still runs.
    fn deliver(&mut self, text: &str) {
        self.send(text);
        let start = Instant::now();
        while !self.saved().ends_with(text) {
            assert!(start.elapsed() < PATIENCE, "not saved as it arrived");
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

#[track_caller]
fn assert_ends(child: Child, status: i32, phrases: &[&str]) -> String {
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{said}");
    for phrase in phrases {
        assert!(said.contains(phrase), "no {phrase:?} in:\n{said}");
    }
    said
}

/// Captures `log`, sent in one go, and returns the file.
#[track_caller]
fn replay(log: impl AsRef<[u8]>, status: i32, phrases: &[&str]) -> String {
    let mut bench = Bench::new();
    let child = bench.connect(&[]);
    bench.send(log);
    assert_ends(child, status, phrases);
    bench.saved()
}

const MISSING: [&str; 2] = ["ML-KEM-512 keygen: 1 of 2 rows", "ML-DSA-44 sign: 0 of 1 rows"];

#[test]
fn a_whole_run_is_saved_as_it_arrives_with_progress() {
    let mut bench = Bench::new();
    let child = bench.connect(&[]);
    bench.deliver(START);
    bench.deliver(&REST[..10]);
    bench.send(format!("{}after the end\n", &REST[10..]));
    assert_ends(child, 0, &["ML-KEM-512 keygen, 1 of 3 rows, about", "left", "Saved 3 of 3 rows"]);
    assert_eq!(bench.saved(), format!("{START}{REST}"));
}

#[test]
fn quiet_says_nothing_of_a_whole_run() {
    let mut bench = Bench::new();
    let child = bench.connect(&["--quiet"]);
    bench.send(format!("{START}{REST}"));
    assert_eq!(assert_ends(child, 0, &[]), "");
}

#[test]
fn a_bundled_capture_passes_unchanged() {
    let log = include_str!("../../data/emulated/run-1/mldsa.csv");
    assert_eq!(replay(log, 0, &["Saved 1080 of 1080 rows"]), log);
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn the_papers_firmware_is_understood() {
    for (name, rows) in [("mlkem", "270 rows"), ("mldsa", "480 rows"), ("classical", "185 rows")] {
        let path = paper(&format!("raw/{name}_pico_full.txt"));
        let log = fs::read_to_string(path).unwrap();
        assert_eq!(replay(&log, 0, &[rows, "no plan"]), log);
    }
}

#[test]
fn a_signal_keeps_what_arrived() {
    for signal in ["INT", "TERM"] {
        let mut bench = Bench::new();
        let child = bench.connect(&[]);
        bench.deliver(START);
        let kill = format!("kill -s {signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_ends(child, 1, &["interrupted", MISSING[0], MISSING[1]]);
        assert_eq!(bench.saved(), START);
    }
}

#[test]
fn an_unplugged_board_keeps_even_half_a_line() {
    let mut bench = Bench::new();
    let child = bench.connect(&[]);
    let sent = format!("{START}ML-KEM,keygen,512,97");
    bench.deliver(&sent);
    bench.board = None;
    assert_ends(child, 1, &["unplugged", "line 6 is cut short", MISSING[0], MISSING[1]]);
    assert_eq!(bench.saved(), sent);
}

#[test]
fn a_reset_ends_the_capture_even_in_mid_line() {
    for cut in ["", "ML-KEM,keygen,512,97", "# STACK ML-K"] {
        let saved = replay(format!("{START}{cut}{START}{REST}"), 1, &["reset", MISSING[0]]);
        assert_eq!(saved, format!("{START}{cut}# pqstat-firmware 1\n"));
    }
}

#[test]
fn silence_times_out() {
    let mut bench = Bench::new();
    bench.send(START);
    assert_ends(bench.spawn(&["--timeout", "0.3"]), 1, &["timed out", "--timeout", MISSING[1]]);
    assert_eq!(bench.saved(), START);
}

#[test]
fn the_end_marker_does_not_excuse_a_fault() {
    let whole = format!("{START}{REST}");
    let failed = "# CORRECTNESS: ML-DSA-44 signatures FAILED\n# ===";
    for (log, phrase) in [
        (whole.replace("ML-KEM,keygen,512,9784,2,,,,,\n", ""), MISSING[0]),
        (whole.replace("9790,1,,,,,\n", "97"), "line 5 is damaged"),
        (whole.replace("\n# ===", &format!("\n{failed}")), "ML-DSA-44 signatures FAILED"),
        (REST.to_owned(), "no header arrived"),
    ] {
        assert_eq!(replay(&log, 1, &[phrase]), log);
    }
}

#[test]
fn leftovers_before_the_banner_are_kept_as_comments() {
    let leftovers = b"ML-KEM,keygen,512,5,9,,,,,\n\0\xffML-KEM,key";
    let saved = replay([leftovers, START.as_bytes(), REST.as_bytes()].concat(), 0, &["3 of 3"]);
    let comments = saved.strip_suffix(&format!("{START}{REST}")).unwrap();
    assert_eq!(comments.lines().filter(|line| line.starts_with("# left over")).count(), 2);
    assert!(comments.contains("512,5,9"));
}

#[test]
fn a_file_is_replaced_only_by_force_and_only_with_data() {
    let bench = Bench::new();
    let precious = "precious\n".repeat(100);
    fs::write(bench.out(), &precious).unwrap();
    assert_ends(bench.spawn(&[]), 2, &["exists", "--force"]);
    assert_ends(bench.spawn(&["--force", "--timeout", "0.1"]), 1, &["Nothing arrived"]);
    assert_eq!(bench.saved(), precious);

    let mut bench = Bench::new();
    fs::write(bench.out(), &precious).unwrap();
    bench.send(format!("{START}{REST}"));
    assert_ends(bench.spawn(&["--force"]), 0, &[]);
    assert_eq!(bench.saved(), format!("{START}{REST}"));
}

#[test]
fn a_bad_port_gets_its_remedy_and_leaves_no_file() {
    let mut bench = Bench::new();
    let path = bench.folder.path().join("port");
    let port = path.to_str().unwrap();
    assert_ends(bench.spawn_on(port, &[]), 2, &["does not exist", "BOOTSEL"]);
    fs::write(port, "").unwrap();
    assert_ends(bench.spawn_on(port, &[]), 2, &["as a serial port", "--port"]);
    bench.host.set_exclusive(true).unwrap();
    assert_ends(bench.spawn(&[]), 2, &["is busy", "Close the program"]);
    assert!(!bench.out().exists());
}

#[test]
fn a_log_in_cycles_is_held_to_its_plan_too() {
    replay(format!("{START}{REST}").replace("time_us", "cycles"), 0, &["Saved 3 of 3 rows"]);
}
