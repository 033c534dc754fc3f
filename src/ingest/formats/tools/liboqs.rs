//! liboqs's `speed_kem`, `speed_sig` and `speed_common`: a row for a scheme, and then one for each
//! of its operations, with the mean of its calls.

use crate::ingest::number::{Number, is_number, mark_in, whole_number};
use crate::ingest::source::cells::Delimiter;
use crate::ingest::{InputUnit, Key, Meta, ReadError, Reading, Sink, Text, has_line};

const MEAN: &str = "Time (us): mean";
const CYCLES: &str = "CPU cycles: mean";
const FIGURES: [(&str, InputUnit); 3] = [
    (MEAN, InputUnit::Microseconds),
    (CYCLES, InputUnit::Cycles),
    ("High-prec time (ns): mean", InputUnit::Nanoseconds),
];

/// The tool parts its cells by `|`, and scripts that save them by other marks.
fn header(line: &str) -> Option<(Delimiter, Vec<String>)> {
    let delimiter = line.contains(MEAN).then(|| Delimiter::candidates(line)[0])?;
    let names = delimiter.cells(line);
    let has = |wanted| names.iter().any(|name| name == wanted);
    ["Operation", "Iterations", "pop. stdev"].into_iter().all(has).then_some((delimiter, names))
}

pub fn recognises(head: &str) -> bool {
    has_line(head, MEAN, |line| header(line).is_some())
}

pub fn read(text: Text, out: &mut Sink) -> Result<(), ReadError> {
    let wants_cycles = out.options.unit == Some(InputUnit::Cycles);
    let (figure, unit) = FIGURES[out.chosen(&FIGURES.map(|it| it.0)).max(wants_cycles.into())];
    let (mut table, mut scheme) = (None, String::new());
    text.for_each_clean_line(|number, line| {
        if let Some(found) = header(line) {
            table = Some(found);
            scheme.clear();
            out.header(number);
            return Ok(());
        }
        let (names, cells) = table
            .as_ref()
            .map_or((&[][..], Vec::new()), |(delimiter, names)| (names, delimiter.cells(line)));
        let cell = |wanted: &str| {
            cells.get(names.iter().position(|name| name == wanted)?).map(String::as_str)
        };
        let filled =
            Vec::from_iter(cells.iter().filter(|cell| cell.contains(char::is_alphanumeric)));
        // It prints three decimals, and no mark between thousands.
        let mean = cell(figure).and_then(|cell| Number::parse(cell)?.value(mark_in(cell)));
        match (&filled[..], mean, cell("Operation")) {
            ([_, ..], _, Some(name)) if cell("Iterations") == Some("") => scheme = name.into(),
            ([name], ..) if !name.contains(' ') && name.starts_with(char::is_alphabetic) => {
                scheme = name.to_string()
            }
            (_, Some(mean), Some(operation))
                if cells.len() == names.len() && !operation.is_empty() =>
            {
                out.meta(
                    Meta::Batch(cell("Iterations").and_then(whole_number).unwrap_or(0) as f64),
                );
                let cycles = cell(CYCLES).and_then(whole_number).and_then(|it| it.try_into().ok());
                let key = Key::usual(cell("Algorithm").unwrap_or(&scheme), operation);
                out.sample(key, Reading { cycles, ..Reading::new(mean, Some(unit), number) })?;
            }
            _ if cell("Iterations").is_some_and(is_number) => out.bad_result(number, line),
            _ => out.remark(number, line),
        }
        Ok(())
    })?;
    Ok(())
}
