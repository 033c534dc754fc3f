//! Which columns say what series a row is of.

use super::columns::Columns;
use crate::ingest::meaning::{is_outcome, names_a_moment};
use crate::ingest::prelude::*;
use crate::model::Date;

const STATUS_NAMES: &str =
    "status ok success valid verified passed failed exitcode returncode rc ret";
/// A longer cell is a key, a signature or a message.
const LONGEST_SETTING: usize = 200;

/// Each key column with its part. That is `Setting` for one that is a label by its values, and
/// `Unknown` for one that only the whole file can settle. `is_taken` knows the columns in other use.
pub(super) fn key_columns(
    columns: &Columns,
    class: Option<usize>,
    is_taken: impl Fn(usize) -> bool,
) -> Result<Vec<(usize, Meaning)>> {
    use Meaning::{Algorithm, Label, Level, Name, Operation};
    let mut keys: Vec<(usize, Meaning)> = Vec::new();
    for meaning in [Algorithm, Operation, Level, Name, Label] {
        let wished =
            if meaning == Name { vec![Operation, Algorithm] } else { vec![meaning.clone()] };
        for at in columns.with(meaning).filter(|&at| !is_taken(at)) {
            let free =
                wished.iter().find(|&wish| *wish != Label && keys.iter().all(|key| key.1 != *wish));
            let label = (!columns.describes_its_row(at)).then_some(Label);
            keys.extend(free.cloned().or(label).map(|part| (at, part)));
        }
    }
    let is_named =
        columns.is_known || keys.iter().any(|key| matches!(key.1, Algorithm | Operation));
    for name in &columns.options.group_by {
        let at = columns.named(name, "--group-by")?;
        keys.retain(|(taken, part)| *taken != at || is_named && *part != Label);
        if keys.iter().all(|key| key.0 != at) {
            keys.push((at, if is_named { Label } else { Name }));
        }
    }
    let mut others = Vec::new();
    for at in columns.all().filter(|&at| !is_taken(at)) {
        match () {
            _ if keys.iter().any(|key| key.0 == at) => {}
            _ if class == Some(at) => keys.push((at, Label)),
            _ if columns.options.is_named_label(&columns.names[at]) => {
                keys.push((at, Meaning::Setting))
            }
            _ => others.extend((!columns.is_known && may_be_setting(columns, at)).then_some(at)),
        }
    }
    if !others.is_empty() {
        keys.extend(settings(columns, &others));
    }
    Ok(keys)
}

/// Those of the columns `others` that hold a setting, or may.
fn settings(columns: &Columns, others: &[usize]) -> Vec<(usize, Meaning)> {
    let (series, at_each_point) = (columns.series(), columns.series_at_each(&Meaning::Point));
    let part = |&at: &usize| match columns.variation(at, &series) {
        Variation::Setting => Some((at, Meaning::Setting)),
        _ if columns.variation(at, &at_each_point) == Variation::Setting => {
            Some((at, Meaning::Setting))
        }
        // A call that failed did other work, whenever it came.
        _ if is_among(&normalised(&columns.names[at]), STATUS_NAMES) => {
            Some((at, Meaning::Setting))
        }
        // The first rows may end just inside the second block.
        Variation::Outcome if columns.rows.chunk_by(|a, b| a[at] == b[at]).count() > 2 => None,
        _ => Some((at, Meaning::Unknown)),
    };
    let mut found = Vec::from_iter(others.iter().filter_map(part));
    // A count from 0 or 1 numbers the runs, if with the other labels it leaves every row alone.
    let labels = |row: &Vec<String>| Vec::from_iter(found.iter().map(|key| row[key.0].clone()));
    let are_alone = series.iter().all(|rows| grouped(rows, |row| labels(row)).len() == rows.len());
    if are_alone && !columns.has(Meaning::Run) {
        found.retain(|key| !columns.counts_rows(key.0) || columns.distinct(key.0).len() < 5);
    }
    found
}

fn may_be_setting(columns: &Columns, at: usize) -> bool {
    let (name, is_text) = (&columns.names[at], variation::is_text(columns.cells(at)));
    let is_date = |cell: &str| cell.contains(['-', '/', '.', ' ']) && Date::parse(cell).is_some();
    let may_be = match columns.meanings[at] {
        Meaning::Unknown | Meaning::Subject | Meaning::Calls => true,
        Meaning::Other => !is_outcome(name) || is_text && !names_a_moment(name),
        // `run` may be `cold` or `warm`, and `result` may be `ok` or `failed`.
        Meaning::Run => is_text && !columns.cells(at).any(|cell| cell.contains(char::is_numeric)),
        Meaning::Duration(..) | Meaning::Value => is_text,
        _ => false,
    };
    may_be
        && name.contains(char::is_alphanumeric)
        && columns.cells(at).all(|cell| cell.len() <= LONGEST_SETTING)
        && !columns.cells(at).next().is_some_and(|it| instant::is_instant(it) || is_date(it))
        && !describes_its_point(columns, at)
}

/// Whether a column is new at most points of a history, as a commit's message is.
fn describes_its_point(columns: &Columns, at: usize) -> bool {
    columns.with(Meaning::Point).any(|point| {
        let points = columns.distinct(point).len();
        let pairs = HashSet::from_iter(columns.rows.iter().map(|row| (&row[point], &row[at])));
        points > 2 && pairs.len() == points && 2 * columns.distinct(at).len() > points
    })
}
