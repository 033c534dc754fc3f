//! The order of calls. A round makes a key, sends and receives, and times each step that has runs
//! left.

use super::scheme::{Counts, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Round {
    /// The round's number, from 0.
    pub number: u32,
    /// The number of its key, from 0.
    pub key: u32,
    /// The steps to call, in order.
    pub steps: &'static [Step],
    /// For each step that is timed, its run number in the log, from 1.
    pub runs: [Option<u32>; 3],
    pub is_last: bool,
}

impl Counts {
    pub fn rounds(self) -> u32 {
        self.runs.into_iter().fold(0, u32::max)
    }

    /// Whether some rounds share a key. Each key then serves an equal run of rounds.
    pub fn shares_keys(self) -> bool {
        self.keys < self.rounds()
    }

    pub fn round(self, number: u32) -> Round {
        let rounds = self.rounds();
        let key_of = |round| (u64::from(round) * u64::from(self.keys) / u64::from(rounds)) as u32;
        let key = key_of(number);
        let makes_key = number == 0 || key_of(number - 1) != key;
        let [keygens, sends, receives] = self.runs;
        let runs = [
            (makes_key && key < keygens).then_some(key + 1),
            (number < sends).then_some(number + 1),
            (number < receives).then_some(number + 1),
        ];
        let is_last = number + 1 == rounds;
        // The last key is always used once, so that keygen is checked even if nothing else is timed.
        let end = if number < sends.max(receives) || is_last { 3 } else { 1 };
        Round { number, key, steps: &Step::ALL[usize::from(!makes_key)..end], runs, is_last }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_run_is_timed_once_and_every_key_is_made_before_it_is_used() {
        for code in 1..6 * 6 * 6 {
            let runs = [code % 6, code / 6 % 6, code / 36];
            let rounds = runs.into_iter().fold(0, u32::max);
            for keys in runs[0].max(1)..=rounds {
                let counts = Counts { runs, keys };
                let all = || (0..rounds).map(|number| counts.round(number));
                let mut made = 0;
                for round in all() {
                    made += u32::from(round.steps.contains(&Step::Keygen));
                    assert_eq!(round.key + 1, made);
                    for step in Step::ALL {
                        assert!(round.runs[step as usize].is_none() || round.steps.contains(&step));
                    }
                }
                assert_eq!(made, keys);
                for (step, count) in runs.into_iter().enumerate() {
                    assert!(all().filter_map(|round| round.runs[step]).eq(1..=count));
                }
                assert!(counts.round(rounds - 1).steps.ends_with(&[Step::Send, Step::Receive]));
            }
        }
    }
}
