//! The tables and figures of a report. Each is a function of the evidence, listed in [`all`].

mod comparisons;
mod latency;
mod noise;
mod recovery;
mod resources;
mod signing;

use super::claims::Verification;
use super::evidence::Evidence;
use super::run::Run;
use super::study::Study;
use crate::model::Origin;
use crate::plot::Figure;
use crate::table::{Cell, Table, labelled};

const NO_SIGNING: &str = "no capture has a post-quantum signing series";
const ALL_ABSTAINED: &str = "the exits method abstained on every signing series of this capture";

pub(super) struct Context<'a> {
    pub study: &'a Study,
    pub evidence: &'a Evidence,
    pub power_note: Option<String>,
}

pub(super) enum Body {
    Table(Table),
    Figure(Figure),
}

/// A table or figure, and what its numbers are: measured, emulated, quoted and so on.
pub(super) struct Made {
    pub body: Body,
    pub basis: String,
}

/// `Err` says why the exhibit is skipped.
type Outcome = Result<Made, String>;

pub(super) struct Exhibit {
    /// Its file name. No text from a capture goes into it.
    pub id: String,
    pub is_figure: bool,
    pub caption: &'static str,
    pub outcome: Outcome,
}

pub(super) struct Section {
    pub heading: &'static str,
    pub exhibits: Vec<Exhibit>,
}

fn table(id: impl Into<String>, caption: &'static str, outcome: Outcome) -> Exhibit {
    Exhibit { id: id.into(), is_figure: false, caption, outcome }
}

fn figure(id: impl Into<String>, caption: &'static str, outcome: Outcome) -> Exhibit {
    Exhibit { is_figure: true, ..table(id, caption, outcome) }
}

pub(super) fn all(context: &Context, verification: &Verification) -> Vec<Section> {
    let claims =
        Made::table(verification.table(true), context.origins(), "the study makes no claims")
            .map(|made| made.also("published values quoted"));
    let sections = [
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
    sections.into_iter().map(|(heading, exhibits)| Section { heading, exhibits }).collect()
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

impl Context<'_> {
    fn origins(&self) -> impl Iterator<Item = Option<Origin>> {
        self.evidence.captures.iter().flat_map(Run::origins)
    }

    fn runs_with_loops(&self) -> impl Iterator<Item = &Run> {
        self.evidence.captures.iter().filter(|run| !run.loops.is_empty())
    }

    fn longest_loop(&self) -> Result<(&Run, usize), &'static str> {
        self.evidence.longest_loop().ok_or(NO_SIGNING)
    }

    /// A title that names the run, where the study has several.
    fn title(&self, title: &str, run: &Run) -> String {
        if self.evidence.captures.len() > 1 {
            format!("{title}: {}", run.label)
        } else {
            title.into()
        }
    }
}

impl Made {
    /// Skipped, with `if_empty` as the reason, where the table has no rows.
    fn table(
        table: Table,
        origins: impl Iterator<Item = Option<Origin>>,
        if_empty: &str,
    ) -> Outcome {
        if table.rows.is_empty() {
            Err(if_empty.into())
        } else {
            Ok(Self::new(Body::Table(table.without_empty_columns()), origins))
        }
    }

    /// Skipped, with `if_empty` as the reason, where the figure has nothing to draw.
    fn figure(
        figure: Figure,
        origins: impl Iterator<Item = Option<Origin>>,
        if_empty: &str,
    ) -> Outcome {
        let mut layers = figure.panels.iter().flat_map(|panel| &panel.layers);
        let is_blank = layers.all(|layer| layer.mark.points().next().is_none());
        if is_blank { Err(if_empty.into()) } else { Ok(Self::new(Body::Figure(figure), origins)) }
    }

    fn new(mut body: Body, origins: impl Iterator<Item = Option<Origin>>) -> Self {
        let origins: std::collections::BTreeSet<_> = origins.collect();
        let (Body::Table(Table { title, .. }) | Body::Figure(Figure { title, .. })) = &mut body;
        let label = labelled("", origins.iter().copied());
        if !title.contains(&label) {
            title.push_str(&label);
        }
        let basis: Vec<_> =
            origins.into_iter().map(|origin| origin.map_or("measured", Origin::label)).collect();
        Self { body, basis: basis.join(" and ") }
    }

    fn quoted(mut table: Table, source: &str) -> Self {
        table.title += " (quoted)";
        table.note(format!("Quoted from {source}."));
        Self { body: Body::Table(table), basis: "quoted".into() }
    }

    fn also(self, basis: &str) -> Self {
        Self { basis: format!("{}; {basis}", self.basis), ..self }
    }
}
