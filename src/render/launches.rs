//! The result of launches in turns: a comparison or a table, and how the launches ended.

use serde::Serialize;

use super::{Table, Tabulate};
use crate::launch::Stop;
use crate::model::{Warning, counted};

#[derive(Serialize)]
pub(crate) struct ShownLaunches<'a, T> {
    #[serde(flatten)]
    pub result: T,
    pub commands: Vec<&'a str>,
    pub launches: usize,
    pub rounds: usize,
    pub seconds: f64,
    pub stopped: Stop,
}

impl<T> ShownLaunches<'_, T> {
    fn ending(&self) -> String {
        let after =
            format!("after {} in {:.1} s", counted(self.rounds as u64, "round"), self.seconds);
        match self.stopped {
            Stop::Settled => format!("Settled {after}."),
            Stop::MaxTime => format!("Not settled {after}; a longer --max-time may settle it."),
            Stop::MaxSamples => format!("Not settled {after}, at the limit on samples."),
            Stop::Interrupted => format!("Interrupted {after}."),
        }
    }
}

impl<T: Tabulate> Tabulate for ShownLaunches<'_, T> {
    fn headline(&self) -> Vec<String> {
        [self.result.headline(), vec![self.ending()]].concat()
    }

    fn tables(&self) -> Vec<Table> {
        self.result.tables()
    }

    fn brief_tables(&self) -> Vec<Table> {
        self.result.brief_tables()
    }

    fn markdown(&self) -> Option<String> {
        self.result.markdown().map(|comment| format!("{comment}\n{}\n", self.ending()))
    }

    fn warnings(&self) -> &[Warning] {
        self.result.warnings()
    }

    fn is_in_brief(&self, warning: &Warning) -> bool {
        self.result.is_in_brief(warning)
    }

    fn records(&self) -> Table {
        self.result.records()
    }
}
