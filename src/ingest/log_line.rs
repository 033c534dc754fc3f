//! The header and `#` lines of a serial log, from pqstat's firmware or Chhetri's.

use std::collections::BTreeMap;

use super::key::{self, Key};
use crate::model::Origin::{self, Approximate, Emulated, Simulated};
use crate::model::record::{CodeSize, Printed, Stated};
use crate::schemes::spelling::{normalised, says, words};

/// The columns of both firmwares. The paper's prints the first five.
pub(crate) const FIRMWARE_COLUMNS: [&str; 6] =
    ["algorithm", "operation", "security_level", "time_us", "run_number", "iterations"];

/// The labels that a `#` line after a banner gives to the rows of its run.
pub(super) const RUN_LABELS: [&str; 2] = ["implementation", "board"];

/// What one line of a log says.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LogLine {
    /// A known firmware has started.
    Banner,
    /// The banner came from `pqstat_log.h`.
    Portable,
    /// One of [`RUN_LABELS`], and its value.
    Label(&'static str, String),
    Origin(Origin),
    /// How far the emulator is from a real board, in percent.
    ModelError(f64),
    /// A clock that was read back, in MHz.
    MeasuredClock(f64),
    /// A clock that is only named, in MHz.
    StatedClock(f64),
    BoardId(String),
    Build(String),
    /// How many rows a series will have.
    Plan(Key, u64),
    Summary(Key, Stated),
    /// In bytes.
    Stack(Key, u64),
    /// In percent of the cycles.
    Hashing(Key, f64),
    /// A scheme, and the size of its code.
    Flash(String, CodeSize),
    /// The scheme that the next lines are about.
    Section(String),
    /// Bytes by object (`pk`, `sk`, `ct`, `ss`, `sig`).
    Sizes(Vec<(String, u64)>),
    /// The text of a self-check that failed.
    FailedSelfCheck(String),
    /// A reason to doubt that the intended code was timed.
    Caution(String),
    /// The end marker.
    End,
    /// Any other `#` line.
    Comment,
    /// The line does not begin with `#`.
    NotComment,
}

/// Classifies a line that has no terminal prefix.
pub(crate) fn classify(line: &str) -> LogLine {
    let text = line.trim().strip_prefix('#');
    text.map_or(LogLine::NotComment, |text| statement(text.trim()).unwrap_or(LogLine::Comment))
}

fn statement(text: &str) -> Option<LogLine> {
    if text.starts_with("pqstat-firmware ") || text == "PQC Cortex-M0+ Benchmark Suite" {
        return Some(LogLine::Banner);
    } else if let Some(inner) = text.strip_prefix("===") {
        return (words(inner).pop()?.text == "complete").then_some(LogLine::End);
    } else if let Some(title) = text.strip_prefix("---") {
        return Some(LogLine::Section(title.trim_matches(['-', ' ']).split(" (").next()?.into()));
    }
    let Some((name, value)) = text.split_once(':') else { return sizes(text) };
    if let Some(name) = RUN_LABELS.into_iter().find(|label| *label == name) {
        return Some(LogLine::Label(name, value.trim().into()));
    }
    let mut counts = value.split_whitespace().map(|word| word.parse().ok());
    Some(match name.split_once(' ') {
        Some(("PLAN", series)) => LogLine::Plan(key(series)?, counts.next()??),
        Some(("STACK", _)) if value.contains("OVERFLOW") => LogLine::FailedSelfCheck(text.into()),
        Some(("STACK", series)) => LogLine::Stack(key(series)?, counts.next()??),
        Some(("FLASH", scheme)) => {
            let size = CodeSize { own: counts.next()??, with_hashes: counts.flatten().next() };
            LogLine::Flash(scheme.into(), size)
        }
        Some(("HASHING", series)) => LogLine::Hashing(key(series)?, percentage(value)?),
        Some(("SUMMARY", series)) => LogLine::Summary(key(series)?, figures(value)),
        _ => setting(name, value.trim())?,
    })
}

/// Reads a `name: value` pair, from a log or a `_meta.json`.
pub(super) fn setting(name: &str, value: &str) -> Option<LogLine> {
    const FAILURES: &str = "fail failed fails failure mismatch error invalid not differ";
    let (says, is_given) = (|list| says(value, list), !value.is_empty());
    Some(match normalised(name).as_str() {
        "harness" if value == "pqstat_log.h" => LogLine::Portable,
        "origin" if says("emulated") && says("approximate") => LogLine::Origin(Approximate),
        "origin" if says("emulated") => LogLine::Origin(Emulated),
        "origin" if says("simulated") => LogLine::Origin(Simulated),
        "modelerrorpct" => LogLine::ModelError(percentage(value)?),
        "clockmeasuredhz" | "clksyshz" => LogLine::MeasuredClock(megahertz(value, 1e6)?),
        "clockconfiguredhz" | "clockhz" => LogLine::StatedClock(megahertz(value, 1e6)?),
        "clockmhz" => LogLine::StatedClock(megahertz(value, 1.0)?),
        "cpu" | "clock" if says("measured") => LogLine::MeasuredClock(named_clock(value)?),
        "cpu" | "clock" | "platform" => LogLine::StatedClock(named_clock(value)?),
        "boardid" | "boarduniqueid" if is_given && !says("unknown") => {
            LogLine::BoardId(value.to_uppercase())
        }
        "build" | "firmwarebuild" if is_given => LogLine::Build(value.into()),
        "correctness" if says(FAILURES) => LogLine::FailedSelfCheck(value.into()),
        "caution" if is_given => LogLine::Caution(value.into()),
        "error" | "fatal" => LogLine::FailedSelfCheck(value.into()),
        _ => return None,
    })
}

/// The percentage that `text` starts with. A remark may follow it.
pub(super) fn percentage(text: &str) -> Option<f64> {
    let number = text.trim().split([' ', '\t', '%']).next()?.replace(',', ".");
    number.parse().ok().filter(|percent| (0.0..1e3).contains(percent))
}

pub(super) fn megahertz(number: &str, per_megahertz: f64) -> Option<f64> {
    Some(number.parse::<f64>().ok()? / per_megahertz).filter(|clock| (1e-6..1e6).contains(clock))
}

/// The frequency in text such as `ARM Cortex-M0+ @ 133MHz` or `125000000 Hz measured`.
fn named_clock(text: &str) -> Option<f64> {
    let text = text.to_lowercase();
    let before = &text[..text.find("hz")?];
    let (before, per_megahertz) = [("g", 1e-3), ("m", 1.0), ("k", 1e3), ("", 1e6)]
        .into_iter()
        .find_map(|(prefix, scale)| Some((before.strip_suffix(prefix)?, scale)))?;
    let number = before.trim_end().rsplit(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    megahertz(number, per_megahertz)
}

/// `ML-KEM keygen 512`.
fn key(text: &str) -> Option<Key> {
    match text.split_whitespace().collect::<Vec<_>>()[..] {
        [algorithm, operation, level] => Some(Key::new(&key::scheme(algorithm, level), operation)),
        [algorithm, operation] => Some(Key::new(algorithm, operation)),
        _ => None,
    }
}

/// `PK=800 SK=1632 bytes`.
fn sizes(text: &str) -> Option<LogLine> {
    let pairs = text.strip_suffix("bytes")?.split_whitespace().map(|pair| {
        let (object, bytes) = pair.split_once('=')?;
        Some((object.to_lowercase(), bytes.parse().ok()?))
    });
    pairs.collect::<Option<_>>().map(LogLine::Sizes)
}

/// `mean=9945 min=9893 max=10676 stddev=143.8 cv=1.45% (n=30)`.
fn figures(text: &str) -> Stated {
    let pairs = text.split_whitespace().map(|pair| pair.trim_matches(['(', ')', '%', ',']));
    let pairs = BTreeMap::from_iter(pairs.filter_map(|pair| pair.split_once('=')));
    let printed = |name| {
        let number: &str = pairs.get(name)?;
        let decimals = number.split_once('.').map_or(0, |(_, decimals)| decimals.len().min(30));
        let value = number.parse::<f64>().ok().filter(|value| value.is_finite())?;
        Some(Printed { value, step: 0.1f64.powi(decimals as i32) })
    };
    let [mean, min, max, stddev, sd, cv_pct] =
        ["mean", "min", "max", "stddev", "sd", "cv"].map(printed);
    let n = pairs.get("n").and_then(|n| n.parse().ok());
    Stated { n, mean, min, max, sd: stddev.or(sd), cv_pct }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_of_both_firmwares_are_understood() {
        let key = Key::new("ML-KEM-512", "keygen");
        for (line, expected) in [
            ("# pqstat-firmware 1", LogLine::Banner),
            ("# origin: emulated (rp2040-emu 0.1.5)", LogLine::Origin(Origin::Emulated)),
            ("# clock_configured_hz: 125000000", LogLine::StatedClock(125.0)),
            ("# clock_measured_hz: 125000000\r", LogLine::MeasuredClock(125.0)),
            ("# CPU: 48000000 Hz measured (clk_sys)", LogLine::MeasuredClock(48.0)),
            ("# Platform: Pico (Cortex-M0+ @ 133MHz)", LogLine::StatedClock(133.0)),
            ("# Board unique ID: e663ac", LogLine::BoardId("E663AC".into())),
            ("# board_id: unknown", LogLine::Comment),
            ("# Build: 17:23:03 | gcc", LogLine::Build("17:23:03 | gcc".into())),
            ("# PLAN ML-KEM keygen 512: 30", LogLine::Plan(key.clone(), 30)),
            ("# STACK ML-KEM keygen 512: 6248 bytes", LogLine::Stack(key, 6248)),
            ("# --- ML-KEM-512 (FIPS 203) ---", LogLine::Section("ML-KEM-512".into())),
            ("# PK=800 bytes", LogLine::Sizes(vec![("pk".into(), 800)])),
            ("# CORRECTNESS: secrets MATCH", LogLine::Comment),
            ("# CORRECTNESS: MISMATCH!", LogLine::FailedSelfCheck("MISMATCH!".into())),
            ("# === benchmarks complete ===", LogLine::End),
            ("# === benchmarks incomplete ===", LogLine::Comment),
            ("ML-KEM,keygen,512,9790,1", LogLine::NotComment),
        ] {
            assert_eq!(classify(line), expected, "{line}");
        }
    }
}
