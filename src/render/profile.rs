//! A profile for people, and its stacks for other viewers.

use std::collections::BTreeMap;

use super::{Cell, Table, Tabulate, labelled, significant};
use crate::bench::profile::{
    ADAPTER, FunctionChange, ProfileChanges, ProfileResult, ProfiledSeries, SeriesProfile,
};
use crate::model::Warning;

/// The rows of functions that the brief output has room for, over all series.
const BRIEF_ROWS: usize = 24;
/// With more series than this, the brief output has a row for each and no more.
const MOST_BRIEF_SERIES: usize = 3;

fn whole(value: impl Into<Option<f64>>) -> Cell {
    Cell::fixed(value, 0)
}

fn signed(value: f64, decimals: usize) -> Cell {
    Cell::number(value, |value| format!("{value:+.decimals$}"))
}

impl ProfileResult {
    pub(crate) fn title(&self, what: &str) -> String {
        let against = self.against.as_ref().map(|base| format!(" against {base}"));
        let (name, against) = (&self.implementation, against.unwrap_or_default());
        labelled(&format!("{what} of {name}{against} on the {}", self.core), [Some(self.origin)])
    }

    fn overview(&self) -> Table {
        let mut table = Table::new(self.title("Profile"));
        for ProfiledSeries { profile, against } in &self.series {
            let base = against.as_ref();
            table.row([
                ("series", Cell::text(&profile.name)),
                ("n", Cell::count(profile.n as usize)),
                ("base cycles", whole(base.map(|it| it.cycles))),
                ("cycles", whole(profile.cycles)),
                ("change %", base.map_or(Cell::Missing, |it| signed(100.0 * (it.ratio - 1.0), 2))),
                ("hashing %", Cell::fixed(profile.hashing_pct, 1)),
                ("base stack", whole(base.map(|it| f64::from(it.stack_bytes)))),
                ("stack", whole(f64::from(profile.stack_bytes))),
            ]);
        }
        table.note(format!(
            "Cycles are means, and stack is in bytes. In tests, nine operations in ten came within \
             {}% of a real {}.",
            self.model_error_pct, self.core
        ));
        table.without_empty_columns()
    }

    /// The table of functions, with a limit on their number for each series.
    fn functions(&self, most: usize) -> Table {
        let what =
            if self.against.is_some() { "Changes by function" } else { "Cycles by function" };
        let mut table = Table::new(labelled(what, [Some(self.origin)]));
        for ProfiledSeries { profile, against } in &self.series {
            let first = table.rows.len();
            table.row([("function", Cell::Heading(profile.name.clone()))]);
            match against {
                Some(changes) => add_changes(&mut table, changes, most),
                None => add_functions(&mut table, profile, most),
            }
            table.rows[first][1..].fill(Cell::Blank);
        }
        table
    }

    fn deepest(&self) -> Table {
        let mut table = Table::new(labelled("The deepest chain of calls", [Some(self.origin)]));
        for ProfiledSeries { profile, .. } in &self.series {
            table.row([("function", Cell::Heading(profile.name.clone())), ("bytes", Cell::Blank)]);
            for frame in &profile.deepest {
                let name = Cell::text(profile.short(&frame.name));
                table.row([("function", name), ("bytes", whole(f64::from(frame.bytes)))]);
            }
        }
        table
    }

    fn lines(&self) -> Table {
        let mut table = Table::new(labelled("The hottest source lines", [Some(self.origin)]));
        for ProfiledSeries { profile, .. } in &self.series {
            let heading =
                [Cell::Heading(profile.name.clone()), Cell::Blank, Cell::Blank, Cell::Blank];
            let headers = ["line", "function", "cycles", "%"];
            table.row(headers.into_iter().zip(heading));
            for line in &profile.lines {
                table.row(headers.into_iter().zip([
                    Cell::text(format!("{}:{}", line.file, line.line)),
                    Cell::text(profile.short(&line.function)),
                    whole(line.cycles),
                    Cell::fixed(100.0 * line.cycles / profile.cycles, 1),
                ]));
            }
        }
        table
    }
}

fn add_functions(table: &mut Table, profile: &SeriesProfile, most: usize) {
    for function in profile.functions.iter().take(most) {
        let mark = if function.inlined { "*" } else { "" };
        let calls = |calls: f64| {
            if calls.fract() == 0.0 { calls.to_string() } else { significant(calls, 3) }
        };
        table.row([
            ("function", Cell::text(format!("{}{mark}", profile.short(&function.name)))),
            ("own %", Cell::fixed(100.0 * function.own / profile.cycles, 1)),
            ("own", whole(function.own)),
            ("total", whole(function.total)),
            ("calls", Cell::number(Some(function.calls).filter(|&it| it > 0.0), calls)),
            ("a call", whole(function.per_call)),
            ("bytes", whole(Some(f64::from(function.bytes)).filter(|&it| it > 0.0))),
        ]);
        if function.inlined {
            table.note("* Inlined, in some places or all. Those calls cannot be counted.");
        }
    }
}

fn add_changes(table: &mut Table, changes: &ProfileChanges, most: usize) {
    let changed = changes.functions.iter().filter(|function| function.diff != 0.0);
    for FunctionChange { name, diff, base, new } in changed.take(most) {
        let [base, new] = [base, new].map(Option::as_ref);
        table.row([
            ("function", Cell::text(name)),
            ("base own", whole(base.map(|it| it.own))),
            ("own", whole(new.map(|it| it.own))),
            ("change", signed(*diff, 0)),
            ("base a call", whole(base.and_then(|it| it.per_call))),
            ("a call", whole(new.and_then(|it| it.per_call))),
        ]);
    }
}

/// The deepest chain on one line, without its smallest frames.
fn chain_note(profile: &SeriesProfile) -> String {
    let mut frames = Vec::from_iter(profile.deepest.iter().enumerate());
    frames.retain(|(_, frame)| frame.name != ADAPTER);
    frames.sort_by_key(|(_, frame)| std::cmp::Reverse(frame.bytes));
    frames.truncate(3);
    frames.sort_by_key(|(depth, _)| *depth);
    let frames = frames.iter().map(|(_, it)| format!("{} {}", profile.short(&it.name), it.bytes));
    format!("{}, largest frames: {}.", profile.name, Vec::from_iter(frames).join(", "))
}

impl Tabulate for ProfileResult {
    fn tables(&self) -> Vec<Table> {
        vec![self.overview(), self.functions(usize::MAX), self.deepest(), self.lines()]
    }

    fn brief_tables(&self) -> Vec<Table> {
        let mut overview = self.overview();
        if self.series.len() > MOST_BRIEF_SERIES {
            overview.note("For the functions, --select at most three series, or pass --details.");
            return vec![overview];
        }
        let mut functions = self.functions((BRIEF_ROWS / self.series.len().max(1)).min(15));
        if self.against.is_none() {
            self.series.iter().for_each(|series| functions.note(chain_note(&series.profile)));
        }
        functions.note("--details gives every function, the deepest calls and the hottest lines.");
        vec![overview, functions]
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn records(&self) -> Table {
        let mut table = Table::default();
        for ProfiledSeries { profile, against } in &self.series {
            let sides: Vec<_> = match against {
                None => profile.functions.iter().map(|it| (&it.name, [Some(it), None])).collect(),
                Some(changes) => (changes.functions.iter())
                    .map(|it| (&it.name, [it.new.as_ref(), it.base.as_ref()]))
                    .collect(),
            };
            for (name, sides) in sides {
                let names = [("series", &*profile.name), ("name", name), ("origin", "emulated")];
                let mut row = Vec::from(names.map(|(key, text)| (key.into(), Cell::text(text))));
                for (prefix, function) in ["", "base_"].into_iter().zip(sides) {
                    let Some(it) = function else { continue };
                    let figures = [
                        ("self", Cell::exact(it.own)),
                        ("total", Cell::exact(it.total)),
                        ("calls", Cell::exact(it.calls)),
                        ("per_call", Cell::exact(it.per_call)),
                        ("bytes", Cell::exact(f64::from(it.bytes))),
                        ("inlined", Cell::text(it.inlined.to_string())),
                    ];
                    row.extend(figures.map(|(key, cell)| (format!("{prefix}{key}"), cell)));
                }
                table.row::<String>(row);
            }
        }
        table
    }

    /// Brendan Gregg's format: a stack's names with semicolons between, then its cycles in all calls.
    fn folded(&self) -> String {
        let mut sums = BTreeMap::<_, u64>::new();
        for ProfiledSeries { profile, .. } in &self.series {
            for (stack, cycles) in &profile.stacks {
                let names = stack.iter().map(|it| &it.name).filter(|name| *name != ADAPTER);
                let names = String::from_iter(names.map(|it| format!(";{}", it.replace(';', ","))));
                *sums.entry(format!("{} (emulated){names}", profile.name)).or_default() += cycles;
            }
        }
        sums.iter().map(|(stack, cycles)| format!("{stack} {cycles}\n")).collect()
    }
}
