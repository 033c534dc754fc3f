//! wolfSSL's `benchmark`: `ML-KEM 512 128 key gen 70900 ops took 1.001 sec, avg 0.014 ms, 70851.654
//! ops/sec`, and on some processors its cycles.

use std::sync::LazyLock;

use regex::Regex;

use crate::ingest::units::seconds_a_call;
use crate::ingest::{InputUnit, Key, Meta, ReadError, Reading, Sink, Text, has_line};
use crate::schemes::scheme_in;
use crate::schemes::spelling::says;

const MARK: &str = "ops took ";

static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    let figures = r"([0-9]+) ops took [^,]*, avg +([0-9.]+) (\S+), +([0-9.]+) ops/s(?:ec)?";
    Regex::new(&format!(r"^(.+?) +{figures}(?:,? .*?([0-9.]+) [Cc]ycles/op)?")).expect("is valid")
});

pub fn recognises(head: &str) -> bool {
    has_line(head, MARK, |line| RESULT.is_match(line))
}

pub fn read(text: Text, out: &mut Sink) -> Result<(), ReadError> {
    let wants_cycles = out.options.unit == Some(InputUnit::Cycles);
    text.for_each_clean_line(|number, line| {
        let result =
            RESULT.captures(line).filter(|_| line.matches(MARK).count() == 1).and_then(|found| {
                let seconds = InputUnit::parse(&found[4])?.picoseconds()? / 1e12;
                let reading = match found.get(6).filter(|_| wants_cycles) {
                    Some(cycles) => {
                        Reading::new(cycles.as_str().parse().ok()?, Some(InputUnit::Cycles), number)
                    }
                    None => Reading::new(
                        seconds_a_call(&found[3], seconds, &found[5])?,
                        Some(InputUnit::Seconds),
                        number,
                    ),
                };
                out.meta(Meta::Batch(found[2].parse().ok()?));
                Some((key(&found[1]), reading))
            });
        match result {
            Some((key, reading)) => out.sample(key, reading)?,
            None if says(line, "ops failed") => out.bad_result(number, line),
            // Its ciphers and hashes are given in bytes a second.
            None if says(line, "took") => out.skip(number),
            None => out.remark(number, line),
        }
        Ok(())
    })?;
    Ok(())
}

/// The scheme ends with the last word that has a digit. After a level, that is its strength in bits.
fn key(name: &str) -> Key {
    let name = name.replace(['[', ']'], " ");
    let words = Vec::from_iter(name.split_whitespace());
    let end = words.iter().rposition(|word| word.contains(char::is_numeric)).map_or(1, |at| at + 1);
    let (scheme, operation) = words.split_at(end.min(words.len()));
    let scheme = scheme.join(" ");
    let is_whole = |end: usize| scheme[end..].chars().all(|c| c == ' ' || c.is_ascii_digit());
    let known =
        scheme_in(&scheme).filter(|found| found.span.start == 0 && is_whole(found.span.end));
    Key::new(&known.map_or(scheme.clone(), |found| found.name()), &operation.join(" "))
}
