//! SUPERCOP's `data`. A line is `VERSION HOST ABI DATE OPERATION PRIMITIVE/SECURITY`, what was
//! measured, the message's bytes or `-`, the median, and then each call.

use crate::ingest::number::is_integer;
use crate::ingest::{InputUnit, Key, ReadError, Reading, Shown, Sink, Text, has_line};

pub fn recognises(head: &str) -> bool {
    has_line(head, " crypto_", |line| match Vec::from_iter(line.split_whitespace())[..] {
        [version, _, _, date, operation, _, _, ..] => {
            is_integer(version) && is_integer(date) && operation.starts_with("crypto_")
        }
        _ => false,
    })
}

pub fn read(text: Text, out: &mut Sink) -> Result<(), ReadError> {
    let (mut implementation, mut compiler, mut process) = (String::new(), String::new(), 0u64);
    text.for_each_clean_line(|number, line| {
        let words = Vec::from_iter(line.split_whitespace());
        match words[..] {
            // Each process of `measure` begins with these two.
            [_, _, _, _, _, _, "implementation", path, ..] => {
                implementation = path.splitn(3, '/').last().unwrap_or(path).into();
                process += 1;
            }
            [_, _, _, _, _, _, "compiler", flags, ..] => compiler = flags.into(),
            [version, host, abi, _, kind, primitive, measured, bytes, ref figures @ ..]
                if measured == "cycles" || measured.ends_with("_cycles") =>
            {
                let Some(calls) = calls(figures) else {
                    out.bad_result(number, line);
                    return Ok(());
                };
                let (scheme, security) = primitive.split_once('/').unwrap_or((primitive, ""));
                let mut key = Key::usual(scheme, operation(kind, measured));
                key.label("bytes", bytes.trim_matches('-'), Shown::WhereNeeded);
                let labels = [
                    ("implementation", &*implementation),
                    ("security", security),
                    ("compiler", &compiler),
                    ("host", host),
                    ("abi", abi),
                    ("version", version),
                ];
                labels
                    .into_iter()
                    .for_each(|(name, value)| key.label(name, value, Shown::WhereNeeded));
                let readings =
                    calls.into_iter().map(|it| Reading::new(it, Some(InputUnit::Cycles), number));
                out.samples(key, (process > 0).then_some(process), readings)?;
            }
            _ => {}
        }
        Ok(())
    })
}

/// Versions from 2024 on write each call as its distance from the median: `28000 -10+5+20`.
fn calls(figures: &[&str]) -> Option<Vec<f64>> {
    match figures {
        [] => None,
        [median, distances] if distances.starts_with(['+', '-']) => {
            let (median, distances) =
                (median.parse::<f64>().ok()?, distances.replace('-', " -").replace('+', " "));
            distances.split_whitespace().map(|it| Some(median + it.parse::<f64>().ok()?)).collect()
        }
        [only] => Some(vec![only.parse().ok()?]),
        [_, calls @ ..] => calls.iter().map(|call| call.parse().ok()).collect(),
    }
}

/// `cycles` alone times what the primitive is for, such as `sign` or `hash`.
fn operation<'a>(kind: &'a str, measured: &'a str) -> &'a str {
    match (kind, measured.trim_end_matches("_cycles")) {
        ("crypto_kem", "enc") => "encaps",
        ("crypto_kem", "dec") => "decaps",
        ("crypto_sign", "open") => "verify",
        (_, "cycles") => kind.trim_start_matches("crypto_"),
        (_, other) => other,
    }
}
