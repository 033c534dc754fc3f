//! `hyperfine --export-json`, of versions 1 and 2.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::ingest::log_line::LogLine;
use crate::ingest::{InputUnit, Key, Meta, NO_LINE, ReadError, Shown, Sink, excerpt};
use crate::model::WarningKind;

/// What version 2 measures of each run, where it is a duration.
const METRICS: [&str; 5] =
    ["time_wall_clock", "time_cpu", "time_user", "time_system", "cpu_cycles"];

#[derive(Deserialize)]
pub struct HyperfineExport {
    results: Vec<TimedCommand>,
}

#[derive(Deserialize)]
struct TimedCommand {
    command: String,
    /// Version 1 puts this in the command's place.
    name: Option<String>,
    times: Option<Vec<f64>>,
    /// Version 2's runs, each with its metrics and its exit code.
    measurements: Option<Vec<Map<String, Value>>>,
    /// `null` where a signal ended the run.
    #[serde(default)]
    exit_codes: Vec<Option<f64>>,
    parameters: Option<Map<String, Value>>,
    /// As versions before 1.11 give their one parameter.
    parameter: Option<Value>,
}

pub fn read(export: HyperfineExport, out: &mut Sink) -> Result<(), ReadError> {
    let mut occurrences = HashMap::new();
    for result in export.results {
        let TimedCommand { mut times, mut exit_codes, parameters, parameter, .. } = result;
        let (command, mut unit) = (result.name.unwrap_or(result.command), InputUnit::Seconds);
        if let Some(runs) = result.measurements {
            let metric = METRICS[out.chosen(&METRICS)];
            unit = if metric == "cpu_cycles" { InputUnit::Cycles } else { unit };
            times = runs
                .iter()
                .map(|run| Some(run.get(metric)?["value"].as_f64().unwrap_or(f64::NAN)))
                .collect();
            exit_codes =
                runs.iter().filter_map(|run| run.get("exit_code")).map(Value::as_f64).collect();
        }
        let Some(times) = times else {
            return Err(out.no_samples(format!(
                "{} has aggregates only; `hyperfine --export-json` writes the raw times",
                excerpt(&command)
            )));
        };
        let mut key = Key::named(&command);
        let all =
            parameters.into_iter().flatten().chain(parameter.map(|it| ("parameter".into(), it)));
        let all = all.map(|(name, value)| (name, value.get("value").cloned().unwrap_or(value)));
        // A command usually spells its parameters out.
        key.parameters(all, Shown::WhereNeeded);
        // The same command given twice is two runs.
        key.occurrence(
            *occurrences.entry(key.folded()).and_modify(|count| *count += 1).or_insert(1),
        );
        let times = sound_runs(&command, times, &exit_codes, out)?;
        out.times(key, None, unit, times)?;
    }
    Ok(())
}

/// A run that failed did other work than one that did not. Where every run failed alike, that
/// failure is what was timed.
fn sound_runs(
    command: &str,
    times: Vec<f64>,
    exit_codes: &[Option<f64>],
    out: &mut Sink,
) -> Result<Vec<f64>, ReadError> {
    let (runs, failed) =
        (times.len(), exit_codes.iter().filter(|&&code| code != Some(0.0)).count());
    if failed == 0 {
        return Ok(times);
    }
    let (text, shown) = (format!("{failed} of {runs} runs failed: {command}"), excerpt(command));
    out.meta(Meta::Log(NO_LINE, LogLine::FailedSelfCheck(text)));
    if exit_codes.iter().all(|code| *code == exit_codes[0]) {
        let message = format!("every run of {shown} failed alike; their times are kept");
        out.warn(WarningKind::FailedSelfCheck, message);
        return Ok(times);
    }
    if exit_codes.len() != runs {
        return Err(out.malformed(format!(
            "{shown} has {} `exit_codes` for {runs} `times`, so its failed runs cannot be told; \
             export it again",
            exit_codes.len()
        )));
    }
    out.bad_row(NO_LINE, format!("{failed} of the {runs} runs of {shown} failed"));
    let runs = times.into_iter().zip(exit_codes);
    Ok(runs.filter(|(_, code)| **code == Some(0.0)).map(|(seconds, _)| seconds).collect())
}
