//! The reader, through the library: what it makes of short texts.

mod classes;
mod dialects;
mod field_tools;
mod folders;
mod kinds;
mod mutations;
mod records;
mod shapes;
mod structure;
mod tools;

use pqstat::ingest::{ReadError, ReadOptions, from_bytes};
use pqstat::model::{Capture, Series, Unit, WarningKind};

use crate::support::Scratch;

/// The default options, with a change.
pub fn flags(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    changed(ReadOptions::default(), change)
}

fn changed(mut options: ReadOptions, change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    change(&mut options);
    options
}

/// Writes `files` and reads their folder, or reads them one by one if they lie in several.
pub fn read_files(files: &[(&str, &str)], options: &ReadOptions) -> Result<Capture, ReadError> {
    let scratch = Scratch::new();
    let paths = Vec::from_iter(files.iter().map(|(name, text)| scratch.file(name, text)));
    match files.iter().any(|(name, _)| name.contains('/')) {
        true => pqstat::ingest::read(&paths, options),
        false => pqstat::ingest::read(&[scratch.path("")], options),
    }
}

fn positions(series: &Series) -> Vec<u32> {
    series.samples().map(|sample| sample.position).collect()
}

/// A capture on one line, as `name = values unit`, then the lines that were left out or stand alone.
fn shown(read: Result<Capture, ReadError>) -> String {
    let capture = match read {
        Ok(capture) => capture,
        Err(error) => return format!("error: {error}"),
    };
    let series = capture.series().iter().map(|series| {
        let values: Vec<String> = series.values().iter().map(f64::to_string).collect();
        let unit = match series.unit() {
            Unit::Microseconds => " us",
            Unit::Cycles => " cycles",
            _ => "",
        };
        format!("{} = {}{unit}", series.name(), values.join(" "))
    });
    let bad = capture.warnings().iter().filter_map(|warning| match warning.kind {
        WarningKind::BadRow => Some(format!("bad line {}", warning.line.unwrap_or(0))),
        WarningKind::LoneRow => Some(format!("lone line {}", warning.line?)),
        _ => None,
    });
    series.chain(bad).collect::<Vec<_>>().join("; ")
}

/// Reads each text as `run.txt`. An expected `error: TEXT` is met by any message with TEXT in it.
#[track_caller]
fn assert_reads(options: &ReadOptions, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|&(text, expected)| {
        let actual = shown(from_bytes("run.txt", text.as_bytes(), options));
        let is_right = match expected.strip_prefix("error: ") {
            Some(part) => actual.starts_with("error: ") && actual.contains(part),
            None => actual == expected,
        };
        (!is_right).then(|| format!("{text:?}\n  expected {expected}\n  read     {actual}"))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
