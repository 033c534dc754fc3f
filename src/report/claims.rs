//! Published values against recomputed ones.

use serde::Serialize;

use super::study::{Study, in_order};
use super::values::{TABLE, Values};
use crate::render::{Cell, Table, fixed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Agrees,
    KnownDiscrepancy,
    Mismatch,
    NotChecked,
}

impl Status {
    fn label(self) -> &'static str {
        match self {
            Self::Agrees => "agrees",
            Self::KnownDiscrepancy => "known discrepancy",
            Self::Mismatch => "MISMATCH",
            Self::NotChecked => "NOT CHECKED",
        }
    }
}

#[derive(Serialize)]
struct Checked {
    about: String,
    value: String,
    published: f64,
    recomputed: Option<f64>,
    tolerance: f64,
    status: Status,
    cause: Option<String>,
    /// For a name that the report lacks though its capture is there: the nearest names that it has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nearest: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Verification(Vec<Checked>);

/// Whether a value's name starts `ID/`, `ID:NEW/` or `BASE:ID/`.
fn is_about(name: &str, id: &str) -> bool {
    name.split('/').next().is_some_and(|ids| ids.split(':').any(|named| named == id))
}

/// Whether `name` starts with a capture or a table that the study has, and that gave no values.
fn is_of_absent_data(name: &str, study: &Study, values: &Values) -> bool {
    let captures = study.captures.iter().map(|entry| entry.get_ref().id.clone());
    let tables = study.tables.iter().map(|entry| format!("{TABLE}{}", entry.get_ref().id));
    let mut named = captures.chain(tables).filter(|id| is_about(name, id));
    named.any(|id| !values.0.keys().any(|known| is_about(known, &id)))
}

impl Verification {
    /// Whether a claim is about the capture with this id, alone or in a pair or a table.
    pub(super) fn draws_on(&self, id: &str, study: &Study) -> bool {
        let is_claimed = |id: &str| self.0.iter().any(|checked| is_about(&checked.value, id));
        let mut tables = study.tables.iter().map(|entry| entry.get_ref());
        is_claimed(id)
            || tables.any(|table| {
                is_claimed(&format!("{TABLE}{}", table.id))
                    && study.captures_named(&table.captures).iter().any(|entry| entry.id == id)
            })
    }

    pub(super) fn of(study: &Study, values: &Values) -> Self {
        let check = |about: &str,
                     value: &str,
                     published: f64,
                     tolerance: f64,
                     known: Option<(f64, &str)>| {
            let recomputed = values.0.get(value).copied();
            // A known discrepancy is held to its own recomputed value, so changed data still fail.
            let expected = known.map_or(published, |known| known.0);
            // The last factor only keeps a value exactly on the edge from falling to binary
            // rounding.
            let status = match recomputed
                .map(|actual| (actual - expected).abs() <= tolerance * (1.0 + 1e-9))
            {
                None => Status::NotChecked,
                Some(false) => Status::Mismatch,
                Some(true) if known.is_some() => Status::KnownDiscrepancy,
                Some(true) => Status::Agrees,
            };
            Checked {
                about: about.into(),
                value: value.into(),
                published,
                recomputed,
                tolerance,
                status,
                cause: known.map(|known| known.1.into()),
                nearest: match recomputed.is_some() || is_of_absent_data(value, study, values) {
                    true => Vec::new(),
                    false => values.nearest(value),
                },
            }
        };
        let mut checked = Vec::new();
        for group in &study.claims {
            let claims = in_order(&group.published).into_iter();
            checked.extend(claims.map(|(value, published)| {
                check(&group.about, value, published, group.tolerance.0, None)
            }));
        }
        for known in study.discrepancies.iter().map(|known| known.get_ref()) {
            checked.push(check(
                &known.about,
                &known.value,
                known.published,
                known.tolerance.0,
                Some((known.recomputed, &known.cause)),
            ));
        }
        Self(checked)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn passed(&self) -> bool {
        self.count(Status::Mismatch) + self.count(Status::NotChecked) == 0
    }

    fn count(&self, status: Status) -> usize {
        self.0.iter().filter(|claim| claim.status == status).count()
    }

    pub fn tally(&self) -> String {
        let [agree, known, mismatch, unchecked] =
            [Status::Agrees, Status::KnownDiscrepancy, Status::Mismatch, Status::NotChecked]
                .map(|status| self.count(status));
        format!(
            "Of {} claims: {agree} agree, {known} are known discrepancies, {mismatch} mismatch, \
             {unchecked} could not be checked.",
            self.0.len()
        )
    }

    /// `with_sources` adds where each value was published, which a terminal has no room for.
    pub fn table(&self, with_sources: bool) -> Table {
        let mut table = Table::new("Claims: published beside recomputed");
        for claim in &self.0 {
            let decimals = (1.0 - claim.tolerance.log10().floor()).clamp(0.0, 11.0) as usize;
            table.row([
                ("value", Cell::text(&claim.value)),
                (
                    "published in",
                    if with_sources { Cell::text(&claim.about) } else { Cell::Missing },
                ),
                ("published", Cell::exact(claim.published)),
                (
                    "recomputed",
                    Cell::number(claim.recomputed, |value| {
                        fixed(value, if value.fract() == 0.0 { 0 } else { decimals })
                    }),
                ),
                (
                    "±",
                    Cell::number(claim.tolerance, |value| {
                        if value < 1e-4 { format!("{value:e}") } else { value.to_string() }
                    }),
                ),
                ("status", Cell::text(claim.status.label())),
            ]);
            match (claim.status, &claim.cause) {
                (Status::NotChecked, _) if claim.nearest.is_empty() => {
                    table.note("Not checked: the capture that it needs is absent.")
                }
                (Status::NotChecked, _) => table.note(format!(
                    "Not checked: the report has no \"{}\". The name may be wrong, or a method \
                     abstained. The nearest names are \"{}\".",
                    claim.value,
                    claim.nearest.join("\", \"")
                )),
                (Status::Mismatch, _) => {
                    table.note(format!("Mismatch in {} ({}).", claim.value, claim.about))
                }
                (_, Some(cause)) => table.note(format!("Known, {}: {cause}", claim.about)),
                _ => {}
            }
        }
        table.note(self.tally());
        table.without_empty_columns()
    }
}
