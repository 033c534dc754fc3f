//! Runs the program as a user would.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde_json::Value;
use tempfile::TempDir;

#[path = "../../src/testing.rs"]
mod testing;
pub use testing::assert_near;

pub const HEADER: &str = "algorithm,operation,security_level,time_us,run_number\n";

/// A generator for one case of a seeded test.
pub fn seeded(seed: u64, case: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed << 32 | case)
}

pub fn pqstat() -> assert_cmd::Command {
    assert_cmd::Command::new(env!("CARGO_BIN_EXE_pqstat"))
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut assert_cmd::Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Self { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Exit status 2, with `cause` in the message and no result.
    #[track_caller]
    pub fn refused(&self, cause: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (Some(2), ""), "{}", self.stderr);
        assert!(self.stderr.contains(cause), "'{cause}' is not in: {}", self.stderr);
    }
}

pub fn run(args: &[&str]) -> Outcome {
    Outcome::of(pqstat().args(args))
}

/// The JSON of a command that must succeed.
#[track_caller]
pub fn json(args: &[&str]) -> Value {
    serde_json::from_str(&run(&[args, &["--format", "json"]].concat()).succeeded().stdout).unwrap()
}

#[track_caller]
pub fn series<'a>(result: &'a Value, name: &str) -> &'a Value {
    let all = result["series"].as_array().unwrap();
    all.iter().find(|series| series["name"] == name).unwrap_or_else(|| panic!("no series {name}"))
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

pub fn has_warning(result: &Value, kind: &str) -> bool {
    result["warnings"].as_array().unwrap().iter().any(|warning| warning["kind"] == kind)
}

/// A file in `tests/inputs`.
pub fn input(name: &str) -> String {
    format!("{}/tests/inputs/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A file or folder in `tests/cases`.
pub fn case(name: &str) -> String {
    in_repository(&format!("tests/cases/{name}"))
}

/// A file in `tests/host-capture`: real times from a shared x86 virtual machine.
pub fn host_capture(name: &str) -> String {
    format!("{}/tests/host-capture/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// `n` times whose mean is near `mean`, and whose order shows nothing.
pub fn around(mean: f64, n: u32) -> Vec<f64> {
    (0..n).map(|run| mean + f64::from(run * 7 % 11) - 5.0).collect()
}

/// A path under the folder of published measurements. Fails if it is missing.
pub fn published(path: &str) -> PathBuf {
    let root = std::env::var_os("PQSTAT_PUBLISHED").expect("PQSTAT_PUBLISHED is not set");
    let path = PathBuf::from(root).join(path);
    assert!(path.exists(), "PQSTAT_PUBLISHED is set, but {} is missing", path.display());
    path
}

/// A path in the paper's `results` folder.
pub fn paper(path: &str) -> String {
    published(&format!("pqc-cortex-m0-benchmark/results/{path}")).display().to_string()
}

/// Rows of the firmware's CSV. `key` is `algorithm,operation,level`.
pub fn rows(key: &str, times: &[f64]) -> String {
    times.iter().zip(1..).fold(String::new(), |mut text, (time, run)| {
        writeln!(text, "{key},{time},{run}").unwrap();
        text
    })
}

/// A temporary folder.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    /// Writes a file, and returns its path.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        std::fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Writes a capture of the one series `ML-KEM-512 keygen`.
    pub fn capture(&self, name: &str, times: &[f64]) -> String {
        self.file(name, HEADER.to_string() + &rows("ML-KEM,keygen,512", times))
    }
}

pub fn summary(path: &str, flags: &[&str]) -> Value {
    json(&[&["summary", path, "--resamples", "0"], flags].concat())
}

#[track_caller]
pub fn assert_ten(series: &Value, unit: impl Into<Value>, mean: f64) {
    assert_eq!((&series["n"], &series["unit"]), (&10.into(), &unit.into()), "{series}");
    assert_near(number(&series["mean"]), mean, 1e-9);
}

pub fn bad_lines(result: &Value) -> Vec<u64> {
    let bad = result["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|warning| warning["kind"] == "bad_row");
    bad.map(|warning| warning["line"].as_u64().unwrap()).collect()
}

/// The value of `key` in each series.
pub fn each(result: &Value, key: &str) -> Vec<Value> {
    result["series"].as_array().unwrap().iter().map(|series| series[key].clone()).collect()
}

/// A path in this repository.
pub fn in_repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The chances that an attempt of ML-DSA-44 leaves by each of two exits: 4.37 attempts in all.
pub const EXIT_RATES: [f64; 2] = [0.460_851, 0.310_311];

/// Simulated ML-DSA-44 signing at the standard's rates, given the base and the two exits' costs.
pub fn signer([base, z, w0]: [f64; 3]) -> pqstat::recovery::simulate::Simulation {
    let mut signer = pqstat::recovery::simulate::Simulation::new(
        base,
        &[(z, EXIT_RATES[0]), (w0, EXIT_RATES[1])],
    );
    signer.jitter = 0.0007 * base;
    signer
}
