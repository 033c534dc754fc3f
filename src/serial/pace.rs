//! How long the rest of a run will take.
//!
//! One row takes from 10 ms to minutes, so each series needs its own estimate of the time per row.

use std::time::Duration;

use super::Tally;
use crate::ingest::key::Key;
use crate::schemes::scheme_in;

fn typical_pace(key: &Key) -> Option<Duration> {
    let found = scheme_in(&key.scheme)?;
    let mut levels = found.scheme.firmware_ms.iter();
    let &(_, keygen, rest) = levels.find(|(level, ..)| found.level() == Some(level))?;
    Some(Duration::from_millis(if key.operation == "keygen" { keygen } else { rest }))
}

/// `None` if the log has no plan, or if an unfinished series has neither a measured time per row
/// nor a typical one in the catalog.
pub(crate) fn time_left(tally: &Tally) -> Option<Duration> {
    tally.planned()?;
    let mut unfinished = tally.series().iter().filter(|count| count.rows_to_come() > 0);
    unfinished.try_fold(Duration::ZERO, |sum, count| {
        let pace = count.pace().or_else(|| typical_pace(&count.key))?;
        sum.checked_add(pace.checked_mul(count.rows_to_come().try_into().ok()?)?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn left_after(log: &str) -> Option<Duration> {
        let mut tally = Tally::default();
        for line in log.lines() {
            tally.read(line);
        }
        time_left(&tally)
    }

    #[test]
    fn fast_rows_do_not_hide_a_slow_series_to_come() {
        let plan = "# PLAN ML-KEM keygen 512: 10\n# PLAN RSA-2048 keygen 2048: 3\n";
        let rows: String = (1..=10).map(|run| format!("ML-KEM,keygen,512,9790,{run}\n")).collect();
        assert_eq!(left_after(&format!("{plan}{rows}")), Some(Duration::from_secs(300)));
    }

    #[test]
    fn series_that_take_turns_share_the_time_of_a_round() {
        let mut tally = Tally::default();
        let operations = ["keygen", "encaps", "decaps"];
        for operation in operations {
            tally.read(&format!("# PLAN Toy {operation}: 19"));
        }
        let start = std::time::Instant::now();
        for run in 1..=10 {
            std::thread::sleep(Duration::from_millis(5 * u64::from(run > 1)));
            for operation in operations {
                tally.read(&format!("Toy,{operation},,1,{run}"));
            }
        }
        // Nine rounds were waited for, and nine are to come.
        assert!(
            (Duration::from_millis(44)..=start.elapsed()).contains(&time_left(&tally).unwrap())
        );
    }

    #[test]
    fn what_cannot_be_known_is_not_guessed() {
        assert_eq!(left_after("ML-KEM,keygen,512,9790,1"), None);
        assert_eq!(left_after("# PLAN Falcon sign 512: 10"), None);
    }
}
