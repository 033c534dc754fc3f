//! A table or a figure of the report, and what it is made from.

use crate::model::Origin;
use crate::plot::Figure;
use crate::render::{Print, Table, labelled};
use crate::report::evidence::Evidence;
use crate::report::projections::Projections;
use crate::report::run::Run;
use crate::report::study::Study;

pub(super) const NO_SIGNING: &str = "no capture has a post-quantum signing series";

pub(super) const ALL_ABSTAINED: &str =
    "the exits method abstained on every signing series of this capture";

pub(in crate::report) struct Context<'a> {
    pub study: &'a Study,
    pub evidence: &'a Evidence,
    pub projections: &'a Projections,
    pub print: &'a Print,
    pub power_note: Option<String>,
}

pub(in crate::report) enum Body {
    Table(Table),
    Figure(Figure),
}

/// A table or figure, and what its numbers are: measured, emulated, quoted and so on.
pub(in crate::report) struct Made {
    pub body: Body,
    pub basis: String,
    /// For CSV, where the table for people holds several figures in a cell.
    pub records: Option<Table>,
}

/// `Err` says why the exhibit is skipped.
pub(in crate::report) type Outcome = Result<Made, String>;

pub(in crate::report) struct Exhibit {
    /// Its file name. No text from a capture goes into it.
    pub id: String,
    pub is_figure: bool,
    pub caption: &'static str,
    pub outcome: Outcome,
}

pub(super) fn table(id: impl Into<String>, caption: &'static str, outcome: Outcome) -> Exhibit {
    Exhibit { id: id.into(), is_figure: false, caption, outcome }
}

pub(super) fn figure(id: impl Into<String>, caption: &'static str, outcome: Outcome) -> Exhibit {
    Exhibit { is_figure: true, ..table(id, caption, outcome) }
}

impl Context<'_> {
    /// Of the captures that `is_shown`, or of all where none is.
    pub(super) fn origins(
        &self,
        is_shown: impl Fn(&Run) -> bool,
    ) -> impl Iterator<Item = Option<Origin>> {
        let all = &self.evidence.captures;
        let shows_none = !all.iter().any(&is_shown);
        all.iter().filter(move |run| shows_none || is_shown(run)).flat_map(Run::origins)
    }

    pub(super) fn runs_with_loops(&self) -> impl Iterator<Item = &Run> {
        self.evidence.captures.iter().filter(|run| !run.loops.is_empty())
    }

    pub(super) fn longest_loop(&self) -> Result<(&Run, usize), &'static str> {
        self.evidence.longest_loop().ok_or(NO_SIGNING)
    }

    /// A title that names the run, where the study has several.
    pub(super) fn title(&self, title: &str, run: &Run) -> String {
        if self.evidence.captures.len() > 1 {
            format!("{title}: {}", run.label)
        } else {
            title.into()
        }
    }
}

impl Made {
    /// Skipped, with `if_empty` as the reason, where the table has no rows.
    pub(super) fn table(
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
    pub(super) fn figure(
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
        Self { body, basis: basis.join(" and "), records: None }
    }

    pub(super) fn quoted(mut table: Table, source: &str) -> Self {
        table.title += " (quoted)";
        table.note(format!("Quoted from {source}."));
        Self { body: Body::Table(table), basis: "quoted".into(), records: None }
    }

    pub(super) fn also(self, basis: &str) -> Self {
        Self { basis: format!("{}; {basis}", self.basis), ..self }
    }
}
