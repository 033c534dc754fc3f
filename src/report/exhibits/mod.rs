//! The tables and figures of a report. Each is a function of the evidence, listed in [`all`].

mod comparisons;
mod exhibit;
mod latency;
mod noise;
mod projections;
mod recovery;
mod resources;
mod signing;

use self::exhibit::table;
pub(super) use self::exhibit::{Body, Context, Exhibit, Made};
use super::claims::Verification;
use super::study::Study;
use crate::render::{Cell, Table};

pub(super) struct Section {
    pub heading: &'static str,
    pub exhibits: Vec<Exhibit>,
}

pub(super) fn all(context: &Context, verification: &Verification) -> Vec<Section> {
    let origins = context.origins(|run| verification.draws_on(&run.id, context.study));
    let claims = Made::table(verification.table(true), origins, "the study makes no claims")
        .map(|made| made.also("published values quoted"));
    let asked_for = [
        ("Side by side", projections::tables(context)),
        ("History", projections::histories(context)),
    ];
    let mut usual = [
        ("Latency", latency::exhibits(context)),
        ("Energy, memory and other chips", resources::exhibits(context)),
        ("Signing times", signing::exhibits(context)),
        ("The rejection loop", recovery::exhibits(context)),
        ("Replication and units", comparisons::exhibits(context)),
        ("Quoted tables", quoted(context.study)),
        (
            "Claims",
            vec![table("claims", "Each published value, recomputed from the captures.", claims)],
        ),
    ];
    // A study of tables and histories alone does not miss the rest.
    let has_roles = context.study.captures.iter().any(|entry| !entry.get_ref().roles.is_empty());
    if !has_roles && asked_for.iter().any(|section| !section.1.is_empty()) {
        usual.iter_mut().for_each(|section| section.1.retain(|exhibit| exhibit.outcome.is_ok()));
    }
    asked_for
        .into_iter()
        .chain(usual)
        .map(|(heading, exhibits)| Section { heading, exhibits })
        .collect()
}

fn quoted(study: &Study) -> Vec<Exhibit> {
    let exhibit = |(index, quoted): (usize, &super::study::QuotedTable)| {
        let rows = quoted.rows.iter().map(|row| row.iter().map(Cell::text).collect()).collect();
        let body = Table { headers: quoted.columns.clone(), rows, ..Table::new(&quoted.title) };
        table(
            format!("quoted-{}", index + 1),
            "Repeated from its source, not recomputed.",
            Ok(Made::quoted(body, &quoted.source)),
        )
    };
    study.quoted.iter().map(|quoted| quoted.get_ref()).enumerate().map(exhibit).collect()
}
