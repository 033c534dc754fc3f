//! `openssl speed`: its tables of public-key operations. Each has the seconds of every operation,
//! and then their rates.

use crate::ingest::prelude::*;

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

pub fn read(text: Text, out: &mut Sink) -> Result {
    let (mut operations, mut processes) = (Vec::new(), 1.0);
    out.meta(Meta::Batch(f64::INFINITY));
    out.each_line(text, |out, line, _| {
        let words = Vec::from_iter(line.split_whitespace());
        let is_time = |it: &str| it.contains('.') && it.parse::<f64>().is_ok() || it == "inf";
        let first_time = words.iter().position(|word| word.strip_suffix('s').is_some_and(is_time));
        if let Some(found) = header(line) {
            operations = found;
        } else if let Some(child) = line.strip_prefix("Forked child ") {
            // Under -multi, each rate is the sum over the processes.
            processes = child.parse::<f64>().unwrap_or(0.0) + 1.0;
        } else if ["+", "'", "Doing ", "Got: "].iter().any(|it| line.starts_with(it)) {
        } else if let Some(first) = first_time.filter(|_| !operations.is_empty()) {
            let results = results(words.split_at(first), &operations);
            if results.is_none() {
                out.bad_result(line);
            }
            for (key, seconds) in results.into_iter().flatten() {
                out.sample(key, processes * seconds, InputUnit::Seconds)?;
            }
        } else if line.ends_with('k') && line.contains('.') {
            // Its ciphers and hashes are given in bytes a second, as in `97499.14k`.
            out.skip(SkippedLine::NoSample);
        } else {
            out.remark(line);
        }
        Ok(())
    })
}

/// The seconds that each operation takes, from the words of a row. None, if it is not whole.
fn results((name, figures): (&[&str], &[&str]), operations: &[String]) -> Option<Vec<(Key, f64)>> {
    let is_whole = figures.len() == 2 * operations.len() && !name.is_empty();
    let result = |(at, operation): (usize, &String)| {
        let mut key = Key::usual(&scheme(name), operation);
        // RSA stands in up to three tables, which time it through different interfaces.
        if name[0].starts_with("rsa") && operations[0] == "keygen" {
            let is_signature = operations.contains(&"sign".into());
            key.label("interface", if is_signature { "signature" } else { "KEM" }, Shown::Always);
        }
        let (time, rate) = (figures[at].strip_suffix('s')?, figures[at + operations.len()]);
        Some((key, units::seconds_a_call(time, 1.0, rate)?))
    };
    is_whole.then(|| operations.iter().enumerate().map(result).collect())?
}

/// From `rsa 2048 bits`, `4096 bits ffdh`, `256 bits ecdsa (nistp256)` or `ML-DSA-44`.
fn scheme(words: &[&str]) -> String {
    match words {
        [name, bits, "bits"] | [bits, "bits", name] => format!("{name}-{bits}"),
        [_, "bits", rest @ ..] | rest => rest.join(" "),
    }
}
