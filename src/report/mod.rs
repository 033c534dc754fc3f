//! A study as the files of a report. Nothing is written here.

mod claims;
mod error;
mod evidence;
mod exhibits;
mod findings;
mod load;
mod page;
mod projections;
mod results;
mod run;
mod study;
mod values;

use std::collections::{BTreeMap, HashSet};

use self::claims::Verification;
use self::error::ReportError;
use self::evidence::Evidence;
use self::exhibits::{Body, Context, Exhibit, Made};
pub(crate) use self::load::Subject;
use self::projections::Projections;
use self::results::{Provenance, Results, Skipped};
use self::run::Settings;
use self::values::Values;
use crate::analysis::compare::CompareOptions;
use crate::ingest::ReadOptions;
use crate::parallel;
use crate::plot::{self, Image, ImageFormat, PlotError};
use crate::render::{self, Cell, Print, Table};
use crate::stats::rng::DEFAULT_SEED;

pub(crate) const PAGE: &str = "index.html";
/// Its `files` key lists what the report wrote, so that the next run knows what is its own.
pub(crate) const RESULTS: &str = "results.json";

/// What the command line gives in place of the study's own settings.
pub(crate) struct Overrides {
    pub read: ReadOptions,
    pub seed: Option<u64>,
    pub power_mw: Option<f64>,
    pub print: Print,
}

pub(crate) struct Report {
    /// By path under the output folder.
    pub files: BTreeMap<String, Vec<u8>>,
    pub results: Results,
}

/// `step` is told what is being done.
pub(crate) fn build(
    subject: &Subject,
    overrides: &Overrides,
    step: &(dyn Fn(&str) + Sync),
) -> Result<Report, ReportError> {
    let load::Inputs { study, study_file, captures, missing, shelf } =
        load::load(subject, &overrides.read)?;
    let quoted_power = study.power.as_ref().map(|power| (power.mw.0, power.source.as_str()));
    let power = overrides.power_mw.map(|mw| (mw, "as given for this report")).or(quoted_power);
    let settings = Settings {
        seed: overrides.seed.or(study.seed).unwrap_or(DEFAULT_SEED),
        margin_pct: study.margin_pct.map_or(CompareOptions::default().margin, |margin| margin.0),
        run_noise_pct: study.run_noise_pct,
        independent: study.independent,
        power_mw: power.map(|power| power.0),
    };
    let evidence = Evidence::gather(&study, captures, &settings, step)?;
    let projections = Projections::of(&study, &shelf, &settings)?;
    let print = &Print {
        width_pt: overrides.print.width_pt.or(study.print.width_pt),
        bare: overrides.print.bare || study.print.bare,
        ..Print::default()
    };
    let values = Values::of(&evidence, &projections, &study);
    let claims = Verification::of(&study, &values);
    let power_note =
        power.map(|(mw, source)| format!("Estimated as time at a constant {mw} mW ({source})."));
    let context = Context {
        study: &study,
        evidence: &evidence,
        projections: &projections,
        print,
        power_note,
    };
    let sections = exhibits::all(&context, &claims);
    let exhibits: Vec<&Exhibit> = sections.iter().flat_map(|section| &section.exhibits).collect();

    step("drawing the figures");
    let made = || {
        exhibits
            .iter()
            .filter_map(|exhibit| Some((exhibit.id.as_str(), exhibit.outcome.as_ref().ok()?)))
    };
    let rendered: Vec<_> =
        parallel::map(made(), |(id, made)| files_of(id, made, print)).collect::<Result<_, _>>()?;
    let mut files: BTreeMap<String, Vec<u8>> = rendered.into_iter().flatten().collect();
    // The page is for a screen, whatever the files are set for.
    let for_screen = Print::default();
    let drawing = |(id, made): (_, &Made)| {
        let Body::Figure(figure) = &made.body else { return None };
        let svg = match files.get(&format!("plots/{id}.svg")).filter(|_| *print == for_screen) {
            Some(drawn) => Ok(String::from_utf8_lossy(drawn).into_owned()),
            None => plot::svg(figure, &for_screen),
        };
        Some(svg.map(|svg| (id, svg)))
    };
    let drawings = made().filter_map(drawing).collect::<Result<_, _>>()?;

    let of_runs = evidence.captures.iter().flat_map(|run| run.capture.sources.clone());
    let mut inputs = Vec::from_iter(study_file.into_iter().chain(of_runs));
    let mut listed = HashSet::<_>::from_iter(inputs.iter().map(|source| source.file.clone()));
    inputs
        .extend(projections.sources().filter(|source| listed.insert(source.file.clone())).cloned());
    let mut warnings = [missing, evidence.warnings(&study)].concat();
    let mut said = HashSet::<_>::from_iter(warnings.iter().map(ToString::to_string));
    warnings.extend(projections.warnings().filter(|found| said.insert(found.to_string())).cloned());
    let results = Results {
        findings: findings::findings(&study, &evidence, &projections, &claims),
        provenance: Provenance {
            program: "pqstat",
            version: env!("CARGO_PKG_VERSION"),
            seed: settings.seed,
            inputs,
        },
        warnings,
        skipped: exhibits.iter().filter_map(|exhibit| Skipped::of(exhibit)).collect(),
        tables: made().filter_map(|(id, made)| Some((id.into(), table_json(made)?))).collect(),
        files: [PAGE, RESULTS].map(String::from).into_iter().chain(files.keys().cloned()).collect(),
        title: study.title.clone(),
        credit: study.credit.clone(),
        claims,
        values,
        evidence,
        projections,
    };
    let (page, json) =
        parallel::join(|| page::html(&results, &sections, &drawings), || render::json(&results));
    files.extend([(PAGE.into(), page?.into_bytes()), (RESULTS.into(), json?.into_bytes())]);
    Ok(Report { files, results })
}

impl Skipped {
    fn of(exhibit: &Exhibit) -> Option<Self> {
        let name = format!("{}/{}", if exhibit.is_figure { "plots" } else { "tables" }, exhibit.id);
        Some(Self { name, reason: exhibit.outcome.as_ref().err()?.clone() })
    }
}

fn files_of(id: &str, made: &Made, print: &Print) -> Result<Vec<(String, Vec<u8>)>, PlotError> {
    match &made.body {
        Body::Figure(figure) => {
            let image = Image::draw(figure, print)?;
            ImageFormat::ALL
                .into_iter()
                .map(|format| {
                    Ok((format!("plots/{id}.{}", format.extension()), image.encode(format)?))
                })
                .collect()
        }
        Body::Table(table) => {
            // CSV has no title or notes, so each row says what its numbers are.
            let mut marked = made.records.as_ref().unwrap_or(table).clone();
            marked.headers.push("data".into());
            marked.rows.iter_mut().for_each(|row| row.push(Cell::text(&made.basis)));
            let table = print.table(table);
            let latex = table.latex(print, &format!("tab:{id}"));
            let texts = [("md", table.markdown()), ("csv", marked.csv()), ("tex", latex)];
            Ok(texts
                .map(|(extension, text)| (format!("tables/{id}.{extension}"), text.into_bytes()))
                .to_vec())
        }
    }
}

fn table_json(made: &Made) -> Option<serde_json::Value> {
    let Body::Table(Table { title, headers, rows, notes }) = &made.body else { return None };
    Some(
        serde_json::json!({ "title": title, "basis": made.basis, "columns": headers, "rows": rows, "notes": notes }),
    )
}
