//! pqm4's `benchmarks.csv`: tables of mean cycles, stack, hashing and code size, each with a row for
//! a scheme's implementation.

use std::collections::HashMap;

use crate::ingest::log_line::percentage;
use crate::ingest::number::{is_absent, whole_number};
use crate::ingest::source::cells::Delimiter;
use crate::ingest::{Builder, InputUnit, Key, ReadError, Reading, Shown, Text, has_line};
use crate::model::record::CodeSize;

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
    let names = delimiter.cells(line);
    matches!(&names[..], [a, b, ..] if a == "Scheme" && b == "Implementation")
        .then_some((delimiter, names))
}

pub fn recognises(head: &str) -> bool {
    has_line(head, MEAN, |line| header(line).is_some())
}

pub fn read(text: Text, builder: &mut Builder) -> Result<(), ReadError> {
    let (mut table, mut drafts) = (None, HashMap::<_, Vec<(&str, usize)>>::new());
    let unit = Some(InputUnit::Cycles);
    builder.is_from_tool = true;
    text.for_each_clean_line(|number, line| {
        let (Some((delimiter, names)), None) = (&table, header(line)) else {
            table = header(line);
            return Ok(());
        };
        let cells = delimiter.cells(line);
        if cells.iter().skip(1).all(String::is_empty) {
            return Ok(());
        } else if cells.len() < names.iter().filter(|name| !name.is_empty()).count() {
            return builder.bad_result(number, line);
        }
        // As in `ml-kem-512 (10 executions)`.
        let scheme = cells[0].split('(').next().unwrap_or_default().trim();
        let own = drafts.entry((scheme.to_owned(), cells[1].clone())).or_default();
        let mut flash_bytes = None;
        for (name, cell) in names.iter().zip(&cells).filter(|(_, cell)| !is_absent(cell)) {
            let of = |end: &str| {
                Some(OPERATIONS.iter().find(|it| name.strip_suffix(end) == Some(it.0))?.1)
            };
            if let Some(operation) = of(MEAN) {
                let Some(cycles) = whole_number(cell) else {
                    return builder.bad_result(number, line);
                };
                let mut key = Key::usual(scheme, operation);
                key.label("implementation", &cells[1], Shown::WhereItVaries);
                own.push((operation, builder.draft(key, unit)?));
                builder.push(own[own.len() - 1].1, Reading::new(cycles as f64, unit, number))?;
            } else if let Some(&(_, draft)) = own.iter().find(|it| Some(it.0) == of(" [bytes]")) {
                builder.drafts[draft].footprint.stack_bytes = whole_number(cell);
            } else if let Some(&(_, draft)) = own.iter().find(|it| Some(it.0) == of(" [%]")) {
                builder.drafts[draft].footprint.hashing_pct = percentage(cell);
            } else if [".text [bytes]", ".data [bytes]"].contains(&name.as_str()) {
                flash_bytes = whole_number(cell).map(|bytes| bytes + flash_bytes.unwrap_or(0));
            }
        }
        let code = flash_bytes.map(|own| CodeSize { own, with_hashes: None });
        for &(_, draft) in own.iter().filter(|_| code.is_some()) {
            builder.drafts[draft].footprint.code = code;
        }
        Ok(())
    })?;
    builder.warn_of_batches(f64::INFINITY);
    Ok(())
}
