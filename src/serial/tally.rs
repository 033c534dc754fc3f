//! Counts a log's rows as they arrive, against its plan.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::ingest::key::{self, Key};
use crate::ingest::log_line::{FIRMWARE_COLUMNS, LogLine, classify};
use crate::schemes::identity;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Event {
    /// The first banner.
    Start,
    Restart,
    End,
}

pub(crate) struct Count {
    pub key: Key,
    pub planned: Option<u64>,
    pub received: u64,
    /// The latest run number of each class of input. Most logs have one class, with no name.
    last_runs: HashMap<String, u64>,
    /// The total time spent waiting for its rows, except its first. Each wait starts at the
    /// previous row of any series.
    waited: Duration,
}

impl Count {
    pub fn rows_to_come(&self) -> u64 {
        self.planned.unwrap_or(0).saturating_sub(self.runs_made())
    }

    fn runs_made(&self) -> u64 {
        self.last_runs.values().fold(0, |sum, &run| sum.saturating_add(run))
    }

    /// The mean wall time per row, including checks and printing. `None` until six rows have
    /// arrived.
    pub(super) fn pace(&self) -> Option<Duration> {
        (self.received > 5).then(|| self.waited.div_f64((self.received - 1) as f64))
    }
}

#[derive(Default)]
pub(crate) struct Tally {
    /// In the order they run.
    series: Vec<Count>,
    /// When the latest row arrived.
    latest_row: Option<Instant>,
    has_banner: bool,
    has_plan: bool,
    /// Known once the header has passed.
    columns: Option<usize>,
    ends_in_class: bool,
    line_number: u64,
    damaged_lines: Vec<u64>,
    is_cut: bool,
    failed_checks: Vec<String>,
}

impl Tally {
    pub fn series(&self) -> &[Count] {
        &self.series
    }

    pub fn received(&self) -> u64 {
        self.series.iter().map(|count| count.received).sum()
    }

    /// `None` for firmware that announces no plan.
    pub fn planned(&self) -> Option<u64> {
        let counts = self.series.iter().filter_map(|count| count.planned);
        self.has_plan.then(|| counts.fold(0, u64::saturating_add))
    }

    /// Everything that is missing or wrong in the capture, apart from how it ended.
    pub fn faults(&self) -> Vec<String> {
        let mut faults: Vec<_> =
            self.failed_checks.iter().map(|text| format!("a self-check failed: {text}")).collect();
        if self.columns.is_none() && self.line_number > 0 {
            faults.push(
                "no header arrived: the run was under way already, or --baud is wrong. \
                 Replug the board and capture again"
                    .into(),
            );
        } else if self.columns.is_some() && !self.has_banner && self.has_plan {
            faults.push("the log's first lines are missing, and with them part of the plan".into());
        } else if self.columns.is_some() && self.series.is_empty() {
            faults.push("no rows arrived".into());
        }
        if let Some(first) = self.damaged_lines.first() {
            faults.push(match self.damaged_lines.len() - 1 {
                0 => format!("line {first} is damaged"),
                more => format!("line {first} and {more} more are damaged"),
            });
        }
        if self.is_cut {
            faults.push(format!("line {} is cut short", self.line_number + 1));
        }
        for count @ Count { key, planned, received, .. } in &self.series {
            let (key, last_run) = (key.subject(), count.runs_made());
            let expected = planned.unwrap_or(last_run);
            if self.has_plan && planned.is_none() {
                faults.push(format!("{key}: not in the plan"));
            } else if *received < expected {
                let missing = expected - received;
                faults.push(format!("{key}: {received} of {expected} rows, {missing} missing"));
            } else if last_run > expected {
                faults.push(format!("{key}: {last_run} runs, but {expected} were planned"));
            }
        }
        faults
    }

    pub(super) fn has_started(&self) -> bool {
        self.has_banner || self.columns.is_some()
    }

    pub(super) fn note_cut_line(&mut self) {
        self.is_cut = true;
    }

    pub(super) fn renumber(&mut self, latest_line: u64) {
        self.line_number = latest_line;
    }

    pub(super) fn read(&mut self, line: &str) -> Option<Event> {
        self.line_number += 1;
        let line = line.trim();
        // A reset can cut a line short, and the banner then follows with no line ending between.
        if line.rfind('#').is_some_and(|start| classify(&line[start..]) == LogLine::Banner) {
            if self.has_started() {
                return Some(Event::Restart);
            }
            *self = Self { has_banner: true, line_number: self.line_number, ..Self::default() };
            return Some(Event::Start);
        }
        match classify(line) {
            LogLine::End => return Some(Event::End),
            LogLine::Plan(key, runs) => {
                self.has_plan = true;
                self.count_of(key).planned = Some(runs);
            }
            // The paper's firmware has no plan, but may give the count afterwards.
            LogLine::Summary(key, stated) if stated.n.is_some() => {
                let count = self.count_of(key);
                count.planned = count.planned.or(stated.n);
            }
            LogLine::FailedSelfCheck(text) => self.failed_checks.push(text),
            LogLine::NotComment if is_header(line) => {
                self.columns = Some(line.split(',').count());
                self.ends_in_class = line.ends_with(",class");
            }
            LogLine::NotComment if !line.is_empty() => return self.read_row(line),
            _ => {}
        }
        None
    }

    fn read_row(&mut self, line: &str) -> Option<Event> {
        let has_header = self.columns.is_some();
        if let Some((key, run)) = parse_row(line, self.columns) {
            let class = line.rsplit(',').next().filter(|_| self.ends_in_class).unwrap_or_default();
            let now = Instant::now();
            let wait = now - self.latest_row.replace(now).unwrap_or(now);
            let count = self.count_of(key);
            let last_run = count.last_runs.entry(class.into()).or_default();
            if run > *last_run {
                if count.received > 0 {
                    count.waited += wait;
                }
                count.received += 1;
                *last_run = run;
                return None;
            }
            // The banner of the new run was lost.
            if run == 1 && *last_run > 1 && has_header {
                return Some(Event::Restart);
            }
        }
        // Before the header, this is boot noise.
        if has_header {
            self.damaged_lines.push(self.line_number);
        }
        None
    }

    fn count_of(&mut self, key: Key) -> &mut Count {
        let is_same = |count: &Count| identity(&count.key.subject()) == identity(&key.subject());
        let exact = self.series.iter().position(|count| count.key == key);
        let known = exact.or_else(|| self.series.iter().position(is_same));
        let index = known.unwrap_or_else(|| {
            self.series.push(Count {
                key,
                planned: None,
                received: 0,
                last_runs: HashMap::new(),
                waited: Duration::ZERO,
            });
            self.series.len() - 1
        });
        &mut self.series[index]
    }
}

/// The duration's column may have any unit, as `pqstat_log.h` gives it.
fn is_header(line: &str) -> bool {
    let names = Vec::from_iter(line.split(','));
    [0, 1, 2, 4].into_iter().all(|index| names.get(index) == Some(&FIRMWARE_COLUMNS[index]))
}

/// A row's series and run number.
fn parse_row(line: &str, columns: Option<usize>) -> Option<(Key, u64)> {
    let cells: Vec<_> = line.split(',').collect();
    let [algorithm, operation, level, time, run, ..] = cells[..] else { return None };
    let is_whole = columns.is_none_or(|columns| columns == cells.len())
        && time.parse::<f64>().is_ok_and(f64::is_finite);
    is_whole.then_some((Key::new(&key::scheme(algorithm, level), operation), run.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAN: &str = "# pqstat-firmware 1\n# PLAN A sign 1: 3\n";

    fn faults(plan: &str, rows: &str) -> Vec<String> {
        let mut tally = Tally::default();
        for line in format!("{plan}{}\n{rows}", FIRMWARE_COLUMNS[..5].join(",")).lines() {
            tally.read(line);
        }
        tally.faults()
    }

    fn rows(runs: &[u32]) -> String {
        runs.iter().map(|run| format!("A,sign,1,50,{run}\n")).collect()
    }

    #[test]
    fn rows_are_held_to_the_plan() {
        assert_eq!(faults(PLAN, &rows(&[1, 2, 3])), [""; 0]);
        assert_eq!(faults(PLAN, &rows(&[1, 3])), ["A-1 sign: 2 of 3 rows, 1 missing"]);
        assert_eq!(faults(PLAN, &rows(&[1, 2, 3, 4])), ["A-1 sign: 4 runs, but 3 were planned"]);
        let stranger = rows(&[1, 2, 3]) + "B,sign,1,50,1";
        assert_eq!(faults(PLAN, &stranger), ["B-1 sign: not in the plan"]);
    }

    #[test]
    fn each_class_of_input_numbers_its_own_runs() {
        let faults = |rows: &[&str]| {
            let mut tally = Tally::default();
            let head = format!("{PLAN}{},class", FIRMWARE_COLUMNS[..5].join(","));
            let rows = Vec::from_iter(rows.iter().map(|row| format!("A,sign,1,50,{row}")));
            for line in head.lines().chain(rows.iter().map(String::as_str)) {
                assert_ne!(tally.read(line), Some(Event::Restart));
            }
            tally.faults()
        };
        assert_eq!(faults(&["1,fixed", "2,fixed", "1,fresh"]), [""; 0]);
        assert_eq!(faults(&["2,fixed", "1,fresh"]), ["A-1 sign: 2 of 3 rows, 1 missing"]);
    }

    #[test]
    fn a_repeated_row_does_not_stand_in_for_a_lost_one() {
        let expected = ["line 6 is damaged", "A-1 sign: 2 of 3 rows, 1 missing"];
        assert_eq!(faults(PLAN, &rows(&[1, 2, 2])), expected);
    }

    #[test]
    fn without_a_plan_the_run_numbers_and_summaries_show_gaps() {
        assert_eq!(faults("", &rows(&[1, 2])), [""; 0]);
        assert_eq!(faults("", &rows(&[1, 4])), ["A-1 sign: 2 of 4 rows, 2 missing"]);
        let summarised = rows(&[1]) + "# SUMMARY A sign 1: mean=50 (n=2)";
        assert_eq!(faults("", &summarised), ["A-1 sign: 1 of 2 rows, 1 missing"]);
        assert_eq!(faults("", ""), ["no rows arrived"]);
    }

    #[test]
    fn a_plan_whose_start_was_missed_proves_nothing() {
        let found = faults("# PLAN A sign 1: 1\n", &rows(&[1]));
        assert!(found[0].contains("first lines are missing"));
    }
}
