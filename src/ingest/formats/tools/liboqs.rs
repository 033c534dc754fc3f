//! liboqs's `speed_kem`, `speed_sig` and `speed_common`: a row for a scheme, and then one for each
//! of its operations, with the mean of its calls.

use std::num::NonZeroU64;

use crate::ingest::prelude::*;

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

pub fn read(text: Text, out: &mut Sink) -> Result {
    let wants_cycles = out.options.unit == Some(InputUnit::Cycles);
    let (figure, unit) = FIGURES[out.chosen(&FIGURES.map(|it| it.0)).max(wants_cycles.into())];
    let (mut delimiter, mut names, mut scheme) = (None, Vec::new(), String::new());
    out.each_line(text, |out, line, _| {
        if let Some(found) = header(line) {
            (delimiter, names, scheme) = (Some(found.0), found.1, String::new());
            out.skip(SkippedLine::Header);
            return Ok(());
        }
        let cells = delimiter.map_or(Vec::new(), |it| it.cells(line));
        let cell = |name: &str| Some(cells.get(names.iter().position(|it| it == name)?)?.as_str());
        let filled = Vec::from_iter(cells.iter().filter(|it| it.contains(char::is_alphanumeric)));
        let is_word = |it: &str| !it.contains(' ') && it.starts_with(char::is_alphabetic);
        // It prints three decimals, and no mark between thousands.
        let mean = cell(figure).and_then(|it| Number::parse(it)?.value(number::mark_in(it)));
        match (&filled[..], mean, cell("Operation")) {
            ([_, ..], _, Some(name)) if cell("Iterations") == Some("") => scheme = name.into(),
            ([name], ..) if is_word(name) => scheme = name.to_string(),
            (_, Some(value), Some(operation))
                if cells.len() == names.len() && !operation.is_empty() =>
            {
                let [calls, cycles] = ["Iterations", CYCLES].map(|it| whole_number(cell(it)?));
                out.meta(Meta::Batch(calls.unwrap_or(0) as f64));
                let (line, cycles) = (out.line, cycles.and_then(NonZeroU64::new));
                let reading =
                    Reading { value, unit: Some(unit), line, cycles, ..Reading::default() };
                let key = Key::usual(cell("Algorithm").unwrap_or(&scheme), operation);
                out.receiver.row(&key.into(), reading, RowPlace::default())?;
            }
            _ if cell("Iterations").is_some_and(is_number) => out.bad_result(line),
            _ => out.remark(line),
        }
        Ok(())
    })
}
