//! What a column or a label holds, judged by its name.

use super::InputUnit;
use crate::model::spelling::{Word, is_among, operations_in, scheme_in, words};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Meaning {
    Algorithm,
    Operation,
    Level,
    /// A name that may stand for the algorithm, the operation or both.
    Name,
    /// Separates runs: a board, a build, a message size.
    Group,
    /// Counts the runs.
    Run,
    /// Counts the passes of a rejection loop.
    Iterations,
    /// The unit of each row's duration.
    Unit,
    /// `subject` is what the name says besides: `keygen` in `keygen_time_ms`.
    Duration {
        unit: Option<InputUnit>,
        subject: String,
    },
    /// Named after an operation or a scheme only, as in a wide table with no units.
    Subject,
    /// A mean, a percentile or the like.
    Aggregate,
    /// A clock reading, a size, a rate: never a duration.
    Other,
    Unknown,
}

/// Whole names, with everything but letters and digits taken out.
const NAMES: [(Meaning, &str); 8] = [
    (
        Meaning::Algorithm,
        "algorithm alg algo scheme algorithmname algname schemename primitive cipher kem family",
    ),
    (Meaning::Operation, "operation op operationname opname optype function func routine"),
    (
        Meaning::Level,
        "securitylevel level seclevel security nistlevel parameterset paramset params param \
         parameters keysize keybits bits",
    ),
    (
        Meaning::Name,
        "name benchmark bench benchmarkname test testname case testcase label series phase stage \
         step metric command task",
    ),
    (
        Meaning::Group,
        "board boardid boardname boarduniqueid device deviceid chip mcu target platform host \
         machine arch build firmware version commit implementation impl library lib backend \
         variant config configuration compiler opt optlevel optimization optimisation flags \
         cflags mode type profile campaign session group clockmhz freqmhz cpumhz mhz clockhz \
         frequency size msglen mlen msgsize msgbytes messagesize messagelength messagelen \
         messagebytes payloadsize payloadbytes inputsize threads",
    ),
    (
        Meaning::Run,
        "runnumber run runno runnr runid runindex runidx iteration iter iterationnumber sample \
         sampleid sampleindex samplenumber index idx i trial rep repetition seq no nr cycle round",
    ),
    (Meaning::Iterations, "iterations k"),
    (Meaning::Unit, "unit units timeunit"),
];

const DURATION_WORDS: &str =
    "time times timing duration dur elapsed latency runtime dt delta t took ticks zeit dauer";
const FILLER_WORDS: &str = "in per op run exec execution measured taken value";
const CYCLE_FILLER_WORDS: &str = "cpu clock count num n dwt";
const CLOCK_WORDS: &str = "start started end ended stop begin finish finished timestamp ts stamp \
    epoch uptime date datetime now since unix utc at cumulative counter timeout deadline budget \
    resolution before after";
const RESOURCE_WORDS: &str = "heap stack mem memory ram rss flash bytes byte kb mb size len \
     length energy uj mj power mw ma current voltage temp temperature hz rate throughput pct \
     percent count id";
const AGGREGATE_WORDS: &str =
    "mean avg average median min max minimum maximum std stddev stdev sd variance stderr cv ci iqr";

pub(super) fn meaning(name: &str) -> Meaning {
    // Only µ is lost from a unit when a file is decoded wrongly. `?s` must not become seconds.
    let name = name.replace("Âµ", "µ").replace("\u{fffd}s", "µs").replace("?s", "µs");
    let name = name.replace("'s", "").replace('/', " per ");
    let words = words(&name);
    let whole: String = words.iter().map(|word| word.text.as_str()).collect();
    if let Some((meaning, _)) = NAMES.iter().find(|(_, names)| is_among(&whole, names)) {
        return meaning.clone();
    }
    let says = |list| words.iter().any(|word| is_among(&word.text, list));
    let is_percentile = words.windows(2).any(|pair| {
        is_among(&pair[0].text, "p q") && is_among(&pair[1].text, "25 50 75 90 95 99 999")
    });
    let is_clock = says(CLOCK_WORDS) && !whole.contains("endtoend")
        || whole.starts_with("t0")
        || whole.starts_with("t1");
    let unit = words.iter().enumerate().rev().find_map(|(at, word)| {
        // Inside a name, a lone `s` or `cc` is more often part of something else.
        let is_plain = at + 1 == words.len() || !is_among(&word.text, "s cc sec second");
        let is_level = word.text == "s" && at > 0 && words[at - 1].span.end == word.span.start;
        Some((at, InputUnit::spelt(&word.text).filter(|_| is_plain && !is_level)?))
    });
    if says(AGGREGATE_WORDS) || is_percentile {
        Meaning::Aggregate
    } else if is_clock || is_rate(&words) || unit.is_none() && says(RESOURCE_WORDS) {
        Meaning::Other
    } else if unit.is_some() || says(DURATION_WORDS) {
        // `cycles (x1000)` counts something, and not cycles.
        let is_scaled = says("1000 kilo mega thousand thousands million millions")
            || whole.starts_with("kcycles");
        let unit =
            unit.map(|(_, unit)| unit).filter(|&unit| !is_scaled || unit != InputUnit::Cycles);
        Meaning::Duration { unit, subject: subject(&name, &words, unit) }
    } else if let Some(unit) = glued_unit(&whole) {
        Meaning::Duration { unit: Some(unit), subject: String::new() }
    } else if !operations_in(&name).is_empty() || scheme_in(&name).is_some() {
        Meaning::Subject
    } else {
        Meaning::Unknown
    }
}

/// `ops/s` and `cycles per byte` are rates. `ns/op` and `time/ms` are not.
fn is_rate(words: &[Word]) -> bool {
    let is_unit = |word: &Word| InputUnit::spelt(&word.text).is_some();
    let ends_in_ops = matches!(words, [.., ops, _] if is_among(&ops.text, "ops mb kb"));
    ends_in_ops
        || words.windows(3).any(|three| {
            three[1].text == "per"
                && (is_unit(&three[2]) && !is_among(&three[0].text, DURATION_WORDS)
                    || is_among(&three[2].text, "byte b bit"))
        })
}

/// The unit of `TIMEMS`.
fn glued_unit(whole: &str) -> Option<InputUnit> {
    let rest = ["time", "duration", "elapsed", "latency"].map(|word| whole.strip_prefix(word));
    rest.into_iter().flatten().find_map(InputUnit::spelt)
}

/// `name` without the words at either end that only say that it is a duration.
fn subject(name: &str, words: &[Word], unit: Option<InputUnit>) -> String {
    let is_telling = |word: &&Word| {
        let is_filler = is_among(&word.text, DURATION_WORDS)
            || is_among(&word.text, FILLER_WORDS)
            || unit == Some(InputUnit::Cycles) && is_among(&word.text, CYCLE_FILLER_WORDS);
        let is_level = word.text == "s" && name[..word.span.start].ends_with(char::is_numeric);
        is_level || !is_filler && InputUnit::spelt(&word.text).is_none()
    };
    match (words.iter().find(is_telling), words.iter().rfind(is_telling)) {
        (Some(first), Some(last)) => name[first.span.start..last.span.end].replace(" per ", "/"),
        _ => String::new(),
    }
}

/// Whether a row that begins with `cell` sums up the rows above it.
pub(super) fn is_total(cell: &str) -> bool {
    let word = cell.trim_end_matches([':', '.']).to_lowercase();
    is_among(&word, AGGREGATE_WORDS) || is_among(&word, "total totals sum summary summe mittelwert")
}

#[cfg(test)]
mod tests {
    use super::*;
    use InputUnit::*;

    #[test]
    fn durations_give_their_unit_and_subject() {
        for (name, unit, subject) in [
            ("time_us", Some(Microseconds), ""),
            ("Time (µs)", Some(Microseconds), ""),
            ("Time (\u{fffd}s)", Some(Microseconds), ""),
            ("Duration [s]", Some(Seconds), ""),
            ("time/mS", Some(Milliseconds), ""),
            ("TIMEMS", Some(Milliseconds), ""),
            ("ns/op", Some(Nanoseconds), ""),
            ("cycle_count", Some(Cycles), ""),
            ("keygenTimeMs", Some(Milliseconds), "keygen"),
            ("ML-KEM-512 encaps (cycles)", Some(Cycles), "ML-KEM-512 encaps"),
            ("SLH-DSA-128s time", None, "SLH-DSA-128s"),
            ("latency", None, ""),
        ] {
            assert_eq!(
                meaning(name),
                Meaning::Duration { unit, subject: subject.into() },
                "{name}"
            );
        }
    }

    #[test]
    fn clocks_sizes_and_rates_are_never_durations() {
        for name in [
            "start_us",
            "timestamp_ms",
            "t0_us",
            "uptime (s)",
            "heap_bytes",
            "keygen_stack",
            "ops/s",
            "ops_per_sec",
            "cycles_per_byte",
            "temp_delta_c",
            "energy_uj",
        ] {
            assert_eq!(meaning(name), Meaning::Other, "{name}");
        }
        assert_eq!(meaning("mean1_us"), Meaning::Aggregate);
        assert_eq!(meaning("p99_ms"), Meaning::Aggregate);
    }
}
