//! The tables and histories that a study asks for, each with its figure.

use super::exhibit::{Context, Exhibit, Made, figure, table};
use crate::plot::{self, Figure};
use crate::render::{ShownTableResult, Table, TableLayout, Tabulate};

const ABSENT: &str = "one of its captures is absent";

pub(super) fn tables(context: &Context) -> Vec<Exhibit> {
    let entries = context.study.tables.iter().map(|entry| entry.get_ref());
    let exhibits = entries.zip(&context.projections.tables_across).flat_map(|(entry, answered)| {
        let (id, result) = (format!("table-{}", entry.id), answered.result.as_ref());
        let result = result.ok_or(ABSENT.to_string());
        let title = |own: String| entry.title.clone().unwrap_or(own);
        let body = result.clone().and_then(|result| {
            let layout = TableLayout::new(entry.paper, entry.thousands, entry.attempts);
            let shown = ShownTableResult { result, layout };
            let body = shown.tables().remove(0);
            let made =
                Made::table(Table { title: title(body.title), ..body }, result.origins(), "")?;
            Ok(Made { records: Some(shown.records()), ..made })
        });
        let drawn = result.and_then(|result| {
            let drawn = plot::speed_ups(result);
            let drawn = Figure { title: title(drawn.title), ..drawn };
            Made::figure(drawn, result.origins(), "no cell has a baseline in its row")
        });
        let caption = "Each series against its baseline.";
        [table(&id, caption, body), figure(id, caption, drawn)]
    });
    exhibits.collect()
}

pub(super) fn histories(context: &Context) -> Vec<Exhibit> {
    let entries = context.study.histories.iter().map(|entry| entry.get_ref());
    let exhibits = entries.zip(&context.projections.histories).flat_map(|(entry, answered)| {
        let (id, result) = (&entry.id, answered.result.as_ref().ok_or(ABSENT.to_string()));
        let title = |own: String| match &entry.title {
            Some(title) => format!("{title}: {own}"),
            None => own,
        };
        let titled = |body: Table| Table { title: title(body.title), ..body };
        let overall = result.clone().and_then(|result| {
            let made = Made::table(titled(result.overall_table()), result.origins(), "")?;
            Ok(Made { records: Some(result.records()), ..made })
        });
        let changes = result.clone().and_then(|result| {
            Made::table(titled(result.change_table()), result.origins(), &result.answer())
        });
        let drawn = result.and_then(|result| {
            let drawn = plot::history(result);
            Made::figure(Figure { title: title(drawn.title), ..drawn }, result.origins(), "")
        });
        [
            table(format!("changes-{id}"), "Where each series stepped or crept.", changes),
            table(
                format!("history-{id}"),
                "Each series from its oldest point to its newest.",
                overall,
            ),
            figure(format!("history-{id}"), "The points, and the levels fitted to them.", drawn),
        ]
    });
    exhibits.collect()
}
