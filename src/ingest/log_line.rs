//! The header and `#` lines of a serial log, from pqstat's firmware or Chhetri's.

use super::key::{self, Key};
use crate::model::Origin;
use crate::model::record::{CodeSize, Printed, Stated};
use crate::schemes::spelling::{is_among, normalised, words};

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
    Plan {
        key: Key,
        runs: u64,
    },
    Summary {
        key: Key,
        stated: Stated,
    },
    Stack {
        key: Key,
        bytes: u64,
    },
    Hashing {
        key: Key,
        percent: f64,
    },
    Flash {
        scheme: String,
        size: CodeSize,
    },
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
    match line.trim().strip_prefix('#') {
        Some(text) => meaning(text.trim()).unwrap_or(LogLine::Comment),
        None => LogLine::NotComment,
    }
}

fn meaning(text: &str) -> Option<LogLine> {
    if text.starts_with("pqstat-firmware ") || text == "PQC Cortex-M0+ Benchmark Suite" {
        return Some(LogLine::Banner);
    }
    if let Some(inner) = text.strip_prefix("===") {
        let last = words(inner).pop()?;
        return (last.text == "complete").then_some(LogLine::End);
    }
    if let Some(title) = text.strip_prefix("---") {
        let scheme = title.trim_matches(['-', ' ']).split(" (").next()?;
        return Some(LogLine::Section(scheme.to_owned()));
    }
    let Some((name, value)) = text.split_once(':') else { return sizes(text) };
    let value = value.trim();
    if let Some(name) = RUN_LABELS.into_iter().find(|label| *label == name) {
        return Some(LogLine::Label(name, value.into()));
    }
    let leading_count = || value.split_whitespace().next()?.parse().ok();
    match name.split_once(' ') {
        Some(("PLAN", series)) => Some(LogLine::Plan { key: key(series)?, runs: leading_count()? }),
        Some(("STACK", _)) if value.contains("OVERFLOW") => {
            Some(LogLine::FailedSelfCheck(text.to_owned()))
        }
        Some(("STACK", series)) => {
            Some(LogLine::Stack { key: key(series)?, bytes: leading_count()? })
        }
        Some(("FLASH", scheme)) => {
            let mut counts = value.split_whitespace().filter_map(|word| word.parse().ok());
            let size = CodeSize { own: leading_count()?, with_hashes: counts.nth(1) };
            Some(LogLine::Flash { scheme: scheme.into(), size })
        }
        Some(("HASHING", series)) => {
            Some(LogLine::Hashing { key: key(series)?, percent: percentage(value)? })
        }
        Some(("SUMMARY", series)) => {
            Some(LogLine::Summary { key: key(series)?, stated: figures(value) })
        }
        _ => setting(name, value),
    }
}

/// Reads a `name: value` pair, from a log or a `_meta.json`.
pub(super) fn setting(name: &str, value: &str) -> Option<LogLine> {
    let name = normalised(name);
    let says = |list| words(value).iter().any(|word| is_among(&word.text, list));
    match name.as_str() {
        "harness" if value == "pqstat_log.h" => Some(LogLine::Portable),
        "origin" if says("emulated") && says("approximate") => {
            Some(LogLine::Origin(Origin::Approximate))
        }
        "origin" if says("emulated") => Some(LogLine::Origin(Origin::Emulated)),
        "origin" if says("simulated") => Some(LogLine::Origin(Origin::Simulated)),
        "modelerrorpct" => percentage(value).map(LogLine::ModelError),
        "clockmeasuredhz" | "clksyshz" => megahertz(value, 1e6).map(LogLine::MeasuredClock),
        "clockconfiguredhz" | "clockhz" => megahertz(value, 1e6).map(LogLine::StatedClock),
        "clockmhz" => megahertz(value, 1.0).map(LogLine::StatedClock),
        "cpu" | "clock" if says("measured") => named_clock(value).map(LogLine::MeasuredClock),
        "cpu" | "clock" | "platform" => named_clock(value).map(LogLine::StatedClock),
        "boardid" | "boarduniqueid" if !value.is_empty() && !says("unknown") => {
            Some(LogLine::BoardId(value.to_uppercase()))
        }
        "build" | "firmwarebuild" if !value.is_empty() => Some(LogLine::Build(value.to_owned())),
        "correctness" if says("fail failed fails failure mismatch error invalid not differ") => {
            Some(LogLine::FailedSelfCheck(value.to_owned()))
        }
        "caution" if !value.is_empty() => Some(LogLine::Caution(value.to_owned())),
        "error" | "fatal" => Some(LogLine::FailedSelfCheck(value.to_owned())),
        _ => None,
    }
}

/// The percentage that `text` starts with. A remark may follow it.
pub(super) fn percentage(text: &str) -> Option<f64> {
    let percent: f64 =
        text.trim().split([' ', '\t', '%']).next()?.replace(',', ".").parse().ok()?;
    (0.0..1e3).contains(&percent).then_some(percent)
}

fn megahertz(number: &str, per_megahertz: f64) -> Option<f64> {
    let clock = number.parse::<f64>().ok()? / per_megahertz;
    (1e-6..1e6).contains(&clock).then_some(clock)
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
    let mut stated = Stated::default();
    for pair in text.split_whitespace() {
        let pair = pair.trim_matches(['(', ')', '%', ',']);
        let Some((name, number)) = pair.split_once('=') else { continue };
        let decimals = number.split_once('.').map_or(0, |(_, decimals)| decimals.len().min(30));
        let value = number.parse::<f64>().ok().filter(|value| value.is_finite());
        let printed = value.map(|value| Printed { value, step: 0.1f64.powi(decimals as i32) });
        match name {
            "n" => stated.n = number.parse().ok(),
            "mean" => stated.mean = printed,
            "min" => stated.min = printed,
            "max" => stated.max = printed,
            "stddev" | "sd" => stated.sd = printed,
            "cv" => stated.cv_pct = printed,
            _ => {}
        }
    }
    stated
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
            ("# PLAN ML-KEM keygen 512: 30", LogLine::Plan { key: key.clone(), runs: 30 }),
            ("# STACK ML-KEM keygen 512: 6248 bytes", LogLine::Stack { key, bytes: 6248 }),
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
