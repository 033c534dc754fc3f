//! `hyperfine --export-json`.

use serde::Deserialize;

use crate::ingest::collector::{Collector, NO_LINE};
use crate::ingest::error::excerpt;
use crate::ingest::log_line::LogLine;
use crate::ingest::{InputUnit, ReadError};
use crate::model::{SeriesKey, WarningKind};

const UNIT: Option<InputUnit> = Some(InputUnit::Seconds);

#[derive(Deserialize)]
pub(super) struct Command {
    command: String,
    times: Option<Vec<f64>>,
    /// `null` where a signal ended the run.
    #[serde(default)]
    exit_codes: Vec<Option<f64>>,
}

pub(super) fn read(commands: Vec<Command>, collector: &mut Collector) -> Result<(), ReadError> {
    for (position, Command { command, times, exit_codes }) in commands.into_iter().enumerate() {
        let Some(times) = times else {
            return Err(collector.no_samples(format!(
                "{} has aggregates only; `hyperfine --export-json` writes the raw `times`",
                excerpt(&command)
            )));
        };
        let failed = exit_codes.iter().filter(|&&code| code != Some(0.0)).count();
        if failed > 0 {
            let text = format!("{failed} of {} runs failed: {command}", exit_codes.len());
            collector.warn(
                WarningKind::FailedSelfCheck,
                format!("{}; their times are kept", excerpt(&text)),
            );
            collector.log(NO_LINE, LogLine::FailedSelfCheck(text));
        }
        // The same command given twice is two runs.
        let spelling = SeriesKey::new(&position.to_string(), "", "");
        let key = SeriesKey::new(&command, "", "");
        let series = collector.series_spelt(spelling, key, UNIT)?;
        for seconds in times {
            collector.push(series, seconds, UNIT, NO_LINE)?;
        }
    }
    Ok(())
}
