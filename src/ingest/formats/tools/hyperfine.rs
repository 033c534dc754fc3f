//! `hyperfine --export-json`, of versions 1 and 2.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::ingest::prelude::*;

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

pub fn read(export: HyperfineExport, out: &mut Sink) -> Result {
    let mut occurrences = HashMap::default();
    for result in export.results {
        let TimedCommand { mut times, mut exit_codes, parameters, parameter, .. } = result;
        let (command, mut unit) = (result.name.unwrap_or(result.command), InputUnit::Seconds);
        if let Some(runs) = result.measurements {
            let metric = METRICS[out.chosen(&METRICS)];
            let figure = |all: &Value| all["value"].as_f64().unwrap_or(f64::NAN);
            unit = if metric == "cpu_cycles" { InputUnit::Cycles } else { unit };
            times = runs.iter().map(|run| run.get(metric).map(figure)).collect();
            exit_codes =
                runs.iter().filter_map(|run| run.get("exit_code")).map(Value::as_f64).collect();
        }
        let remedy = "`hyperfine --export-json` writes the raw times";
        let times = times.ok_or_else(|| super::aggregates_only(&command, remedy))?;
        let all =
            parameters.into_iter().flatten().chain(parameter.map(|it| ("parameter".into(), it)));
        let all = all.map(|(name, value)| (name, value.get("value").cloned().unwrap_or(value)));
        // A command usually spells its parameters out. The same command given twice is two runs.
        let mut key = Key::named(&command);
        key.parameters(all, Shown::WhereNeeded);
        key.count_occurrence(&mut occurrences);
        let times = sound_runs(&command, times, &exit_codes, out)?;
        out.samples(key, None, &times, Some(unit))?;
    }
    Ok(())
}

/// A run that failed did other work than one that did not. Where every run failed alike, that
/// failure is what was timed.
fn sound_runs(
    command: &str,
    times: Vec<f64>,
    codes: &[Option<f64>],
    out: &mut Sink,
) -> Result<Vec<f64>> {
    let (runs, shown) = (times.len(), excerpt(command));
    let failed @ 1.. = codes.iter().filter(|&&code| code != Some(0.0)).count() else {
        return Ok(times);
    };
    out.failed_check(&format!("{failed} of {runs} runs failed: {command}"));
    if codes.iter().all(|code| *code == codes[0]) {
        let message = format!("every run of {shown} failed alike; their times are kept");
        out.warn(WarningKind::FailedSelfCheck, message);
        return Ok(times);
    } else if codes.len() != runs {
        let cause = format!("{shown} has {} `exit_codes` for {runs} `times`", codes.len());
        return Err(Malformed(format!(
            "{cause}, so its failed runs cannot be told; export it again"
        )));
    }
    out.bad_row(format!("{failed} of the {runs} runs of {shown} failed"));
    Ok(times.into_iter().zip(codes).filter(|it| *it.1 == Some(0.0)).map(|it| it.0).collect())
}
