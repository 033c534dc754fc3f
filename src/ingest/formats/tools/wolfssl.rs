//! wolfSSL's `benchmark`: `ML-KEM 512 128 key gen 70900 ops took 1.001 sec, avg 0.014 ms, 70851.654
//! ops/sec`, and on some processors its cycles.

use crate::ingest::prelude::*;

const MARK: &str = "ops took ";

static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    let figures = r"([0-9]+) ops took [^,]*, avg +([0-9.]+) (\S+), +([0-9.]+) ops/s(?:ec)?";
    regex(&format!(r"^(.+?) +{figures}(?:,? .*?([0-9.]+) [Cc]ycles/op)?"))
});

pub fn recognises(head: &str) -> bool {
    has_line(head, MARK, |line| RESULT.is_match(line))
}

pub fn read(text: Text, out: &mut Sink) -> Result {
    out.each_line(text, |out, line, _| {
        match result(line, out.options.unit == Some(InputUnit::Cycles)) {
            Some((key, calls, value, unit)) => {
                out.meta(Meta::Batch(calls));
                out.sample(key, value, unit)?;
            }
            None if says(line, "ops failed") => out.bad_result(line),
            // Its ciphers and hashes are given in bytes a second.
            None if says(line, "took") => out.skip(SkippedLine::NoSample),
            None => out.remark(line),
        }
        Ok(())
    })
}

/// What was timed, how often, and the time of a call.
fn result(line: &str, wants_cycles: bool) -> Option<(Key, f64, f64, InputUnit)> {
    let found = RESULT.captures(line).filter(|_| line.matches(MARK).count() == 1)?;
    let seconds = InputUnit::parse(&found[4])?.picoseconds()? / 1e12;
    let (value, unit) = match found.get(6).filter(|_| wants_cycles) {
        Some(cycles) => (cycles.as_str().parse().ok()?, InputUnit::Cycles),
        None => (units::seconds_a_call(&found[3], seconds, &found[5])?, InputUnit::Seconds),
    };
    Some((key(&found[1]), found[2].parse().ok()?, value, unit))
}

/// The scheme ends with the last word that has a digit. After a level, that is its strength in bits.
fn key(name: &str) -> Key {
    let name = name.replace(['[', ']'], " ");
    let words = Vec::from_iter(name.split_whitespace());
    let end = words.iter().rposition(|word| word.contains(char::is_numeric)).map_or(1, |at| at + 1);
    let (scheme, operation) = words.split_at(end.min(words.len()));
    let scheme = scheme.join(" ");
    let is_whole = |end: usize| scheme[end..].chars().all(|c| c == ' ' || c.is_ascii_digit());
    let known = scheme_in(&scheme).filter(|it| it.span.start == 0 && is_whole(it.span.end));
    Key::new(&known.map_or(scheme.clone(), |found| found.name()), &operation.join(" "))
}
