//! pqm4's `benchmarks.csv`: tables of mean cycles, stack, hashing and code size, each with a row for
//! a scheme's implementation.

use crate::ingest::log_line::percentage;
use crate::ingest::number::{is_absent, whole_number};
use crate::ingest::source::cells::Delimiter;
use crate::ingest::{InputUnit, Key, Meta, ReadError, Reading, Shown, Sink, Text, has_line};
use crate::model::record::{CodeSize, Footprint};

const MEAN: &str = " [cycles] (mean)";
const OPERATIONS: [(&str, &str); 5] = [
    ("Key Generation", "keygen"),
    ("Encapsulation", "encaps"),
    ("Decapsulation", "decaps"),
    ("Sign", "sign"),
    ("Verify", "verify"),
];

fn header(line: &str) -> Option<(Delimiter, Vec<String>)> {
    let delimiter = Delimiter::candidates(line)[0];
    let spaced = |name: &String| Vec::from_iter(name.split_whitespace()).join(" ");
    let names = Vec::from_iter(delimiter.cells(line).iter().map(spaced));
    matches!(&names[..], [a, b, ..] if a == "Scheme" && b == "Implementation")
        .then_some((delimiter, names))
}

pub fn recognises(head: &str) -> bool {
    has_line(head, MEAN, |line| header(line).is_some())
}

pub fn read(text: Text, out: &mut Sink) -> Result<(), ReadError> {
    let mut table = None;
    text.for_each_clean_line(|number, line| {
        let (Some((delimiter, names)), None) = (&table, header(line)) else {
            table = header(line);
            return Ok(());
        };
        let cells = delimiter.cells(line);
        if cells.iter().skip(1).all(String::is_empty) {
            return Ok(());
        } else if cells.len() < names.iter().filter(|name| !name.is_empty()).count() {
            out.bad_result(number, line);
            return Ok(());
        }
        // As in `ml-kem-512 (10 executions)`.
        let scheme = cells[0].split('(').next().unwrap_or_default().trim();
        let key = |operation: &str| {
            let mut key = Key::usual(scheme, operation);
            key.label("implementation", &cells[1], Shown::WhereItVaries);
            key
        };
        let mut flash_bytes = None;
        for (name, cell) in names.iter().zip(&cells).filter(|(_, cell)| !is_absent(cell)) {
            let of = |end: &str| {
                let own = name.strip_suffix(end)?;
                Some(OPERATIONS.iter().find(|known| known.0 == own).map_or(own, |known| known.1))
            };
            let figure = whole_number(cell);
            if let Some(operation) = of(MEAN) {
                let Some(cycles) = figure else {
                    out.bad_result(number, line);
                    return Ok(());
                };
                out.sample(
                    key(operation),
                    Reading::new(cycles as f64, Some(InputUnit::Cycles), number),
                )?;
            } else if [".text [bytes]", ".data [bytes]"].contains(&name.as_str()) {
                flash_bytes = figure.map(|bytes| bytes + flash_bytes.unwrap_or(0));
            } else if let Some(operation) = of(" [bytes]") {
                let stack = Footprint { stack_bytes: figure, ..Footprint::default() };
                out.meta(Meta::Footprint(key(operation), stack));
            } else if let Some(operation) = of(" [%]") {
                let hashing = Footprint { hashing_pct: percentage(cell), ..Footprint::default() };
                out.meta(Meta::Footprint(key(operation), hashing));
            }
        }
        let code = flash_bytes.map(|own| CodeSize { own, with_hashes: None });
        for (_, operation) in OPERATIONS.iter().filter(|_| code.is_some()) {
            out.meta(Meta::Footprint(key(operation), Footprint { code, ..Footprint::default() }));
        }
        Ok(())
    })?;
    out.meta(Meta::Batch(f64::INFINITY));
    Ok(())
}
