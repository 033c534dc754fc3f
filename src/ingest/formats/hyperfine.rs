//! `hyperfine --export-json`.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::ingest::builder::{Builder, NO_LINE, Reading};
use crate::ingest::error::{ReadError, excerpt};
use crate::ingest::key::{Key, Shown};
use crate::ingest::log_line::LogLine;
use crate::ingest::units::InputUnit;
use crate::model::{OCCURRENCE, WarningKind};

const UNIT: Option<InputUnit> = Some(InputUnit::Seconds);

#[derive(Deserialize)]
pub(super) struct HyperfineExport {
    results: Vec<TimedCommand>,
}

#[derive(Deserialize)]
struct TimedCommand {
    command: String,
    times: Option<Vec<f64>>,
    /// `null` where a signal ended the run.
    #[serde(default)]
    exit_codes: Vec<Option<f64>>,
    parameters: Option<Map<String, Value>>,
    /// As versions before 1.11 give their one parameter.
    parameter: Option<Value>,
}

pub(super) fn read(export: HyperfineExport, builder: &mut Builder) -> Result<(), ReadError> {
    let mut occurrences = HashMap::new();
    for TimedCommand { command, times, exit_codes, parameters, parameter } in export.results {
        let Some(times) = times else {
            return Err(builder.no_samples(format!(
                "{} has aggregates only; `hyperfine --export-json` writes the raw `times`",
                excerpt(&command)
            )));
        };
        let mut key = Key::named(&command);
        let lone = parameter.map(|value| ("parameter".into(), value));
        // A command usually spells its parameters out.
        key.parameters(parameters.into_iter().flatten().chain(lone), Shown::WhereNeeded);
        // The same command given twice is two runs.
        let count = occurrences.entry(key.folded()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            key.label(OCCURRENCE, &count.to_string(), Shown::WhereNeeded);
        }
        let draft = builder.draft(key, UNIT)?;
        for seconds in sound_runs(&command, times, &exit_codes, builder)? {
            builder.push(draft, Reading::new(seconds, UNIT, NO_LINE))?;
        }
    }
    Ok(())
}

/// A run that failed did other work than one that did not. Where every run failed alike, that
/// failure is what was timed.
fn sound_runs(
    command: &str,
    times: Vec<f64>,
    exit_codes: &[Option<f64>],
    builder: &mut Builder,
) -> Result<Vec<f64>, ReadError> {
    let (runs, failed) =
        (times.len(), exit_codes.iter().filter(|&&code| code != Some(0.0)).count());
    if failed == 0 {
        return Ok(times);
    }
    let (text, shown) = (format!("{failed} of {runs} runs failed: {command}"), excerpt(command));
    builder.log(NO_LINE, LogLine::FailedSelfCheck(text));
    if exit_codes.iter().all(|code| *code == exit_codes[0]) {
        let message = format!("every run of {shown} failed alike; their times are kept");
        builder.warn(WarningKind::FailedSelfCheck, message);
        return Ok(times);
    }
    if exit_codes.len() != runs {
        return Err(builder.malformed(format!(
            "{shown} has {} `exit_codes` for {runs} `times`, so its failed runs cannot be told; \
             export it again",
            exit_codes.len()
        )));
    }
    builder.bad_row(NO_LINE, format!("{failed} of the {runs} runs of {shown} failed"))?;
    let runs = times.into_iter().zip(exit_codes);
    Ok(runs.filter(|(_, code)| **code == Some(0.0)).map(|(seconds, _)| seconds).collect())
}
