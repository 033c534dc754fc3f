//! Whether the time of a call depends on the class of its input.

mod judge;
mod pair;
mod result;
mod signing;

use self::judge::{Level, judge};
use self::pair::ClassPair;
pub use self::result::{LeakEvidence, LeakResult, LeakVerdict, SeriesLeak};
use super::projection::{Placed, label_named, project};
use super::{check, provenance};
use crate::contrast::{Gate, GateFindings};
use crate::model::{Capture, InvalidInput, Warning, WarningKind, validate};
use crate::parallel;
pub use crate::stats::LeakTest;
use crate::stats::dist;

/// How to test. Start from the default.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LeakOptions {
    /// The label whose values are the classes of input.
    pub classes: String,
    /// The chance of any false `leak`, over all tests of all series. It is below 0.5.
    pub alpha: f64,
    /// The verdicts that fail the gate. With none, there is no gate.
    pub fail_on: Vec<LeakVerdict>,
    /// Lets the gate judge what is left of damaged input.
    pub allow_damage: bool,
}

impl Default for LeakOptions {
    fn default() -> Self {
        Self { classes: "class".into(), alpha: 0.001, fail_on: Vec::new(), allow_damage: false }
    }
}

/// Tests each operation's classes for a difference in location, mean, spread or either tail.
///
/// The classes must have been drawn at random, and be mixed in the capture as their calls were, so
/// read it from a file or a frame. Of more than two classes, each is set against the first by name.
///
/// ```
/// use pqstat::{LeakOptions, LeakVerdict, ingest, leak};
///
/// let row = |call: usize| ["good,91000\n", "invalid,91500\n"][call.pow(3) % 211 % 2];
/// let file = tempfile::NamedTempFile::new()?;
/// std::fs::write(&file, "class,cycles\n".to_owned() + &String::from_iter((0..200).map(row)))?;
///
/// let capture = ingest::read(&[file.path()], &Default::default())?;
/// let found = &leak(&capture, &LeakOptions::default())?.series[0];
/// assert_eq!((found.verdict, found.diff), (LeakVerdict::Leak, Some(500.0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Where α is out of range, or no series has the label.
pub fn leak(capture: &Capture, options: &LeakOptions) -> Result<LeakResult, InvalidInput> {
    let alpha = options.alpha;
    validate::between("alpha", alpha, 0.0, 0.5)?;
    let capture = &*capture.at_finest_resolution();
    let classes = label_named(capture, &options.classes).map_err(|_| {
        InvalidInput(format!(
            "no series has a label `{}`. Give each call's row a column of that name, with the \
             class of its input, or name the column that has it with --classes",
            options.classes
        ))
    })?;
    let mut warnings = [provenance::warnings(capture), check::damage_footnotes(capture)].concat();
    let (placed, unplaced): (Vec<_>, Vec<_>) = (capture.series.iter())
        .map(|series| Placed { series, at: series.labels.get(&classes) })
        .partition(|one| one.at.is_some());
    warnings.extend(unplaced.iter().map(|one| {
        let message = format!("left out: it has no `{classes}`");
        Warning::new(WarningKind::Unmatched, message).about(one.series.name())
    }));
    let operations = project(&placed, &classes, &[]);
    let pairs = Vec::from_iter(operations.iter().flat_map(|one| ClassPair::all_of(capture, one)));
    // Bonferroni's correction.
    let level = Level { alpha, tests: (pairs.len() * LeakTest::ALL.len()) as f64 };
    let series: Vec<_> = parallel::map(&pairs, |pair| judge(pair, level)).collect();
    let gate = (!options.fail_on.is_empty()).then(|| gate(capture, &pairs, &series, options));
    let critical_z = dist::normal_isf(alpha / level.tests / 2.0);
    Ok(LeakResult { series, warnings, classes, alpha, critical_z, gate })
}

fn gate(
    capture: &Capture,
    pairs: &[ClassPair],
    series: &[SeriesLeak],
    options: &LeakOptions,
) -> Gate {
    let mut findings = GateFindings::default();
    if !options.allow_damage {
        findings.damage(&check::all_damage(capture));
    }
    for (pair, SeriesLeak { name, verdict, reason, .. }) in pairs.iter().zip(series) {
        match verdict {
            _ if options.fail_on.contains(verdict) => findings.fail(format!("{name}: {reason}")),
            LeakVerdict::Inconclusive => {
                findings.blind("the test for a leak is inconclusive", name, reason, &pair.names());
            }
            _ => findings.judged(),
        }
    }
    let is_strict = options.fail_on.contains(&LeakVerdict::Inconclusive);
    findings.close(if is_strict { "inconclusive" } else { "leak" })
}
