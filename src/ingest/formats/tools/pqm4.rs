//! pqm4's `benchmarks.csv`: tables of mean cycles, stack, hashing and code size, each with a row for
//! a scheme's implementation.

use crate::ingest::{log_line::percentage, prelude::*};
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
    names.iter().take(2).eq(["Scheme", "Implementation"]).then_some((delimiter, names))
}

pub fn recognises(head: &str) -> bool {
    has_line(head, MEAN, |line| header(line).is_some())
}

pub fn read(text: Text, out: &mut Sink) -> Result {
    let mut table = None;
    out.meta(Meta::Batch(f64::INFINITY));
    out.each_line(text, |out, line, _| {
        let (Some((delimiter, names)), None) = (&table, header(line)) else {
            table = header(line);
            return Ok(());
        };
        let cells = delimiter.cells(line);
        let figures = || names.iter().zip(&cells).filter(|(_, cell)| !is_absent(cell));
        let is_cut = cells.len() < names.iter().filter(|name| !name.is_empty()).count();
        match is_cut
            || figures().any(|(name, it)| name.ends_with(MEAN) && whole_number(it).is_none())
        {
            _ if cells.iter().skip(1).all(String::is_empty) => {}
            true => out.bad_result(line),
            false => read_row(&cells, figures(), out)?,
        }
        Ok(())
    })
}

/// `figures` are the cells that are not empty, each with its column's name.
fn read_row<'a>(
    cells: &[String],
    figures: impl Iterator<Item = (&'a String, &'a String)>,
    out: &mut Sink,
) -> Result {
    let key = |operation: &str| {
        // As in `ml-kem-512 (10 executions)`.
        let scheme = cells[0].split('(').next().unwrap_or_default().trim();
        let usual = OPERATIONS.iter().find(|known| known.0 == operation);
        let mut key = Key::usual(scheme, usual.map_or(operation, |known| known.1));
        key.label("implementation", &cells[1], Shown::WhereItVaries);
        key
    };
    let (mut flash_bytes, none) = (None, Footprint::default());
    for (name, cell) in figures {
        let figure = whole_number(cell);
        if let Some((operation, cycles)) = name.strip_suffix(MEAN).zip(figure) {
            out.sample(key(operation), cycles as f64, InputUnit::Cycles)?;
        } else if [".text [bytes]", ".data [bytes]"].contains(&name.as_str()) {
            flash_bytes = figure.map(|bytes| bytes + flash_bytes.unwrap_or(0));
        } else if let Some(operation) = name.strip_suffix(" [bytes]") {
            out.meta(Meta::Footprint(key(operation), Footprint { stack_bytes: figure, ..none }));
        } else if let Some(operation) = name.strip_suffix(" [%]") {
            let hashing_pct = percentage(cell);
            out.meta(Meta::Footprint(key(operation), Footprint { hashing_pct, ..none }));
        }
    }
    let code = flash_bytes.map(|own| CodeSize { own, with_hashes: None });
    for (operation, _) in OPERATIONS.iter().filter(|_| code.is_some()) {
        out.meta(Meta::Footprint(key(operation), Footprint { code, ..none }));
    }
    Ok(())
}
