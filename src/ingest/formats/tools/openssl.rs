//! `openssl speed`: its tables of public-key operations. Each has the seconds of every operation,
//! and then their rates.

use crate::ingest::units::seconds_a_call;
use crate::ingest::{InputUnit, Key, Meta, ReadError, Reading, Shown, Sink, Text, has_line};
use crate::schemes::spelling::is_among;

const OPERATIONS: &str = "keygen encaps decaps sign signs verify encrypt decrypt op";

/// The operations of a header such as `sign verify sign/s verify/s`.
fn header(line: &str) -> Option<Vec<String>> {
    let words = Vec::from_iter(line.split_whitespace());
    let (operations, rates) = words.split_at(words.len() / 2);
    let is_header = !operations.is_empty()
        && operations.iter().all(|word| is_among(word, OPERATIONS))
        && rates.iter().all(|word| word.ends_with("/s"));
    is_header.then(|| operations.iter().map(|word| word.replace("signs", "sign")).collect())
}

pub fn recognises(head: &str) -> bool {
    has_line(head, "/s", |line| header(line).is_some())
}

pub fn read(text: Text, out: &mut Sink) -> Result<(), ReadError> {
    let (mut operations, mut processes) = (Vec::new(), 1.0);
    text.for_each_clean_line(|number, line| {
        let words = Vec::from_iter(line.split_whitespace());
        let is_time = |word: &&str| {
            word.strip_suffix('s')
                .is_some_and(|it| it.contains('.') && it.parse::<f64>().is_ok() || it == "inf")
        };
        if let Some(found) = header(line) {
            operations = found;
        } else if let Some(child) = line.strip_prefix("Forked child ") {
            // Under -multi, each rate is the sum over the processes.
            processes = child.parse::<f64>().unwrap_or(0.0) + 1.0;
        } else if line.starts_with(['+', '\''])
            || ["Doing ", "Got: "].iter().any(|it| line.starts_with(it))
        {
        } else if let Some(first) =
            words.iter().position(is_time).filter(|_| !operations.is_empty())
        {
            let (name, figures) = words.split_at(first);
            let (times, rates) = figures.split_at(figures.len() / 2);
            let seconds = times
                .iter()
                .zip(rates)
                .map(|(time, rate)| seconds_a_call(time.strip_suffix('s')?, 1.0, rate));
            let seconds: Option<Vec<f64>> = seconds.collect();
            let Some(seconds) =
                seconds.filter(|_| figures.len() == 2 * operations.len() && first > 0)
            else {
                out.bad_result(number, line);
                return Ok(());
            };
            for (operation, seconds) in operations.iter().zip(seconds) {
                let mut key = Key::usual(&scheme(name), operation);
                // RSA stands in up to three tables, which time it through different interfaces.
                if name[0].starts_with("rsa") && operations[0] == "keygen" {
                    let interface = if operations[1] == "sign" { "signature" } else { "KEM" };
                    key.label("interface", interface, Shown::Always);
                }
                out.sample(
                    key,
                    Reading::new(processes * seconds, Some(InputUnit::Seconds), number),
                )?;
            }
        } else if line.ends_with('k') && line.contains('.') {
            // Its ciphers and hashes are given in bytes a second, as in `97499.14k`.
            out.skip(number);
        } else {
            out.remark(number, line);
        }
        Ok(())
    })?;
    out.meta(Meta::Batch(f64::INFINITY));
    Ok(())
}

/// From `rsa 2048 bits`, `4096 bits ffdh`, `256 bits ecdsa (nistp256)` or `ML-DSA-44`.
fn scheme(words: &[&str]) -> String {
    match words {
        [name, bits, "bits"] | [bits, "bits", name] => format!("{name}-{bits}"),
        [_, "bits", rest @ ..] | rest => rest.join(" "),
    }
}
