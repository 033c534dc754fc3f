//! SUPERCOP's `data`. A line is `VERSION HOST ABI DATE OPERATION PRIMITIVE/SECURITY`, what was
//! measured, the message's bytes or `-`, the median, and then each call.

use crate::ingest::prelude::*;

pub fn recognises(head: &str) -> bool {
    has_line(head, " crypto_", |line| {
        let words = Vec::from_iter(line.split_whitespace());
        words.len() > 6
            && is_integer(words[0])
            && is_integer(words[3])
            && words[4].starts_with("crypto_")
    })
}

pub fn read(text: Text, out: &mut Sink) -> Result {
    let (mut implementation, mut compiler, mut process) = (String::new(), String::new(), None);
    out.each_line(text, |out, line, _| {
        let words = Vec::from_iter(line.split_whitespace());
        let [version, host, abi, _, kind, primitive, measured, value, ref figures @ ..] = words[..]
        else {
            return Ok(());
        };
        match (measured, calls(figures)) {
            // Each process of `measure` begins with these two.
            ("implementation", _) => {
                implementation = value.splitn(3, '/').last().unwrap_or(value).into();
                process = Some(process.unwrap_or(0) + 1);
            }
            ("compiler", _) => compiler = value.into(),
            _ if measured != "cycles" && !measured.ends_with("_cycles") => {}
            (_, None) => out.bad_result(line),
            (_, Some(calls)) => {
                let (scheme, security) = primitive.split_once('/').unwrap_or((primitive, ""));
                let mut key = Key::usual(scheme, operation(kind, measured));
                let names = "bytes implementation security compiler host abi version".split(' ');
                let values = [
                    value.trim_matches('-'),
                    &implementation,
                    security,
                    &compiler,
                    host,
                    abi,
                    version,
                ];
                names.zip(values).for_each(|(name, it)| key.label(name, it, Shown::WhereNeeded));
                out.samples(key, process, &calls, Some(InputUnit::Cycles))?;
            }
        }
        Ok(())
    })
}

/// Versions from 2024 on write each call as its distance from the median: `28000 -10+5+20`.
fn calls(figures: &[&str]) -> Option<Vec<f64>> {
    match figures {
        [] => None,
        [median, distances] if distances.starts_with(['+', '-']) => {
            let call = |it: &str| Some(median.parse::<f64>().ok()? + it.parse::<f64>().ok()?);
            distances.replace('-', " -").replace('+', " ").split_whitespace().map(call).collect()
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
