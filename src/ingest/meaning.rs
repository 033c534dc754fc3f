//! What a column or a label holds, judged by its name.

use foldhash::HashSet;

use super::number::{is_integer, is_number};
use super::{InputUnit, factor::without_factor};
use crate::schemes::spelling::{Word, is_among, normalised, says, words};
use crate::schemes::{operations_in, scheme_in};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Meaning {
    Algorithm,
    Operation,
    Level,
    /// A name that may stand for the algorithm, the operation or both.
    Name,
    /// Separates series: a board, a build, a message size.
    Label,
    /// Says which boot or process a row is from.
    Replicate,
    /// Says which point of a history a row is at.
    Point,
    /// A label by its values, though not by its name.
    Setting,
    /// A count of calls, of which the time beside it may be the total or the mean.
    Calls,
    /// How many calls each row's duration is the total of.
    Per,
    /// The cycle counter's reading of the same call, in an export.
    LoggedCycles,
    /// Named by `--ignore`.
    Ignored,
    /// Where in its first file the row stood.
    Position,
    /// Counts the runs.
    Run,
    /// Counts the passes of a rejection loop.
    Iterations,
    /// The unit of each row's duration.
    Unit,
    /// Its unit, and its subject: what the name says besides, as `keygen` in `keygen_time_ms`.
    Duration(Option<InputUnit>, String),
    /// Named after an operation or a scheme only, as in a wide table with no units.
    Subject,
    /// `value` or `result`: a duration if something else gives its unit.
    Value,
    /// A mean, a percentile or the like.
    Aggregate,
    /// Says of each row whether it is a mean, a minimum or the like.
    Statistic,
    /// A clock reading, a size, a rate: never a duration.
    Other,
    Unknown,
}

impl Meaning {
    /// Whether it says what a row is of, or in which unit, and is no figure itself.
    pub fn describes_rows(&self) -> bool {
        use Meaning::*;
        matches!(self, Algorithm | Operation | Level | Name | Label | Unit)
    }

    pub fn is_time(&self) -> bool {
        matches!(self, Self::Duration(..) | Self::Subject)
    }
}

/// The column of the words that stand before a line's pairs.
pub(super) const LINE_TAG: &str = "line_tag";

/// Whole names of what differs between repeats of one thing, such as the firmware's counts of exits.
const REPEAT_NAMES: &str = "boot launch fork pid seed when attempt attempts nz nw0 nct0 nhint";

// Whole names, with everything but letters and digits taken out.
const ALGORITHM_NAMES: &str = "algorithm alg algo scheme algorithmname algname schemename \
    primitive cipher kem family";
const LEVEL_NAMES: &str = "securitylevel level seclevel security nistlevel parameterset paramset \
    params param parameters keysize keybits bits";
const BENCHMARK_NAMES: &str = "name benchmark bench benchmarkname test testname case testcase \
    label series phase stage step metric command task";
const LABEL_NAMES: &str = "board boardid boardname boarduniqueid device deviceid chip mcu target \
    platform host machine arch build firmware version commit implementation impl library lib \
    backend variant config configuration compiler opt optlevel optimization optimisation flags \
    cflags mode type profile campaign session group clockmhz freqmhz cpumhz mhz clockhz frequency \
    size msglen mlen msgsize msgbytes messagesize messagelength messagelen messagebytes \
    payloadsize payloadbytes inputsize threads class toolchain linetag";
const RUN_NAMES: &str = "runnumber run runno runnr runid runindex runidx iteration iter \
    iterationnumber sample sampleid sampleindex samplenumber index idx i trial rep repetition \
    repeat seq no nr cycle round";
const NAMES: [(Meaning, &str); 9] = [
    (Meaning::Algorithm, ALGORITHM_NAMES),
    (Meaning::Operation, "operation op operationname opname optype function func routine"),
    (Meaning::Level, LEVEL_NAMES),
    (Meaning::Name, BENCHMARK_NAMES),
    (Meaning::Label, LABEL_NAMES),
    (Meaning::Run, RUN_NAMES),
    (Meaning::Iterations, "iterations k"),
    (Meaning::Unit, "unit units timeunit"),
    (Meaning::Other, REPEAT_NAMES),
];

const DURATION_WORDS: &str =
    "time times timing duration dur elapsed latency runtime dt delta t took ticks zeit dauer";
const FILLER_WORDS: &str = "in per op run exec execution measured taken value";
const CYCLE_FILLER_WORDS: &str = "cpu clock count num n dwt";
const CLOCK_WORDS: &str = "start started end ended stop begin finish finished timestamp ts stamp \
    epoch uptime date datetime now since unix utc at cumulative counter timeout deadline budget \
    resolution before after";
/// What a call uses up or gives off.
const OUTCOME_WORDS: &str = "free heap stack mem memory ram rss flash energy uj mj power mw ma current temp temperature throughput";
/// A quantity with one of these may be an outcome or a setting.
const QUANTITY_WORDS: &str =
    "bytes byte kb mb size len length voltage hz rate pct percent count id ratio speedup score";
/// A time with one of these is usually set, and not measured.
const SET_TIME_WORDS: &str = "delay rtt timeout deadline budget interval period sleep pause jitter";
const CALL_WORDS: &str = "calls ncalls numcalls ops operations iterations iters loops reps repeats \
    repetitions rounds executions messages signatures runs samples trials";
const AGGREGATE_WORDS: &str =
    "mean avg average median min max minimum maximum std stddev stdev sd variance stderr cv ci iqr";

/// A first word in capitals marks the kind of record, as `ROW` and `MEM` do.
pub(super) fn is_tag(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}

/// Whether a name has any word for a point in time.
pub(super) fn names_a_moment(name: &str) -> bool {
    (says(name, CLOCK_WORDS) || moment(name).is_some()) && !is_set_time(name)
}

/// A column that is named as the start or the end of something.
pub(super) struct Moment {
    /// Such as `start`, `after` or `t0`.
    pub word: String,
    pub unit: Option<InputUnit>,
    pub subject: String,
}

pub(super) fn moment(name: &str) -> Option<Moment> {
    const ENDS: &str = "start started begin end ended stop stopped finish finished before after";
    let all = words(name);
    let (word, span) = match (&all[..], all.iter().find(|word| is_among(&word.text, ENDS))) {
        ([t, digit, ..], _) if t.text == "t" && is_among(&digit.text, "0 1 2") => {
            (format!("t{}", digit.text), t.span.start..digit.span.end)
        }
        (_, end) => (end?.text.clone(), end?.span.clone()),
    };
    let mut rest = format!("{} time {}", &name[..span.start], &name[span.end..]);
    for word in words(&rest).into_iter().rev().filter(|word| is_among(&word.text, CLOCK_WORDS)) {
        rest.replace_range(word.span, "time");
    }
    let Meaning::Duration(unit, subject) = meaning(&rest) else { return None };
    Some(Moment { word, unit, subject })
}

pub(super) fn says_time(name: &str) -> bool {
    says(name, DURATION_WORDS)
}

/// Whether a time's name says that it was set, as a network's delay is.
pub(super) fn is_set_time(name: &str) -> bool {
    says(name, SET_TIME_WORDS)
}

/// Whether a name says that its numbers are no setting: a use of memory, a speed, a clock, a seed.
pub(super) fn is_outcome(name: &str) -> bool {
    let is_repeat = is_among(&normalised(name), REPEAT_NAMES);
    says(name, OUTCOME_WORDS) || names_a_moment(name) || has_rate(&spelt_out(name)) || is_repeat
}

/// Whether a name is that of a mean or a median of times.
pub(super) fn is_typical_time(name: &str) -> bool {
    let (middle, rest): (Vec<_>, Vec<_>) =
        spelt_out(name).into_iter().partition(|word| is_among(word, "mean avg average median"));
    let is_other =
        matches!(meaning(&rest.join(" ")), Meaning::Other | Meaning::Aggregate | Meaning::Calls);
    !middle.is_empty() && !is_rate(name) && !is_other && !says(name, "dev deviation error")
}

/// Whether a time's name says that it is of one call, as `ns/op` does.
pub(super) fn is_per_call(name: &str) -> bool {
    says(&name.replace('/', " per "), "per each")
        && says(name, "op call iter iteration operation each")
}

/// `calls`, `number of messages`, `sign_count`, `batch_size`.
fn counts_calls(words: &[String]) -> bool {
    let words = Vec::from_iter(words.iter().map(String::as_str));
    let is_call = |word: &str| is_among(word, CALL_WORDS);
    let is_counted = |name: &str| is_call(&format!("{name}s")) || !operations_in(name).is_empty();
    match words[..] {
        ["count"] | ["batch", "size"] | ["batchsize"] => true,
        [ref counted @ .., "count"] => is_counted(&counted.concat()),
        ["n" | "num", counted] => is_call(counted) || is_call(&format!("{counted}s")),
        [ref lead @ .., last] if is_call(last) => {
            let is_lead = |word: &&str| is_among(word, "n num number no nr of total inner");
            lead.iter().all(is_lead) || is_counted(&lead.concat()) && is_among(last, "ops calls")
        }
        _ => false,
    }
}

/// The columns of classes and of times in the table of RTLF, the R-Time-Leak-Finder: `V1` and `V2`.
pub(super) fn rtlf_columns(names: &[String]) -> Option<[usize; 2]> {
    let column = |wanted| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
    let found = [column("V1")?, column("V2")?];
    let says_nothing = |name: &String| matches!(meaning(name), Meaning::Run | Meaning::Unknown);
    (column("V3").is_none() && names.iter().all(says_nothing)).then_some(found)
}

/// Whether Google Benchmark gives `name` to a row that sums up a benchmark's repetitions.
pub(super) fn is_google_aggregate(name: &str) -> bool {
    ["_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"].iter().any(|end| name.ends_with(end))
}

/// The label of a line such as `times (us):;9935;9947;...`, and how many numbers follow it.
pub(super) fn samples_along(line: &str) -> Option<(String, usize)> {
    let cells = Vec::from_iter(line.split([',', ';', '\t', ' ']).filter(|cell| !cell.is_empty()));
    let numbers = cells.iter().rev().take_while(|cell| is_number(cell)).count();
    let label = (numbers > 6).then(|| cells[..cells.len() - numbers].join(" "))?;
    meaning(&label).is_time().then_some((label, numbers))
}

/// `sign` from `run 12: sign`.
pub(super) fn without_counter(label: &str) -> String {
    const COUNTERS: &str =
        "run iter iteration round trial sample pass rep repetition replicate page execution test";
    let words = if label.contains(char::is_numeric) { words(label) } else { Vec::new() };
    let counts = |two: &&[Word]| is_among(&two[0].text, COUNTERS) && is_integer(&two[1].text);
    let cut = |two: &[Word]| [&label[..two[0].span.start], &label[two[1].span.end..]].concat();
    words.windows(2).find(counts).map_or(label.into(), cut)
}

/// The words of a name, with `per` for a slash.
fn spelt_out(name: &str) -> Vec<String> {
    words(&name.replace('/', " per ")).into_iter().map(|word| word.text).collect()
}

pub(super) fn meaning(name: &str) -> Meaning {
    // Only µ is lost from a unit when a file is decoded wrongly. `?s` must not become seconds.
    let name = name.replace("Âµ", "µ").replace("\u{fffd}s", "µs").replace("?s", "µs");
    let name = name.replace("'s", "").replace('/', " per ").replace('%', " pct ");
    let words = spelt_out(&name);
    let (whole, last) = (words.concat(), words.last().map_or("", String::as_str));
    if let Some((meaning, _)) = NAMES.iter().find(|(_, names)| is_among(&whole, names)) {
        return meaning.clone();
    }
    let says = |list| words.iter().any(|word| is_among(word, list));
    let is_percentile =
        |two: &[String]| is_among(&two[0], "p q") && is_among(&two[1], "25 50 75 90 95 99 999");
    let is_clock = says(CLOCK_WORDS) && !whole.contains("endtoend")
        || matches!(whole.get(..2), Some("t0" | "t1"));
    let unit = unit_in(&name);
    let is_quantity = unit.is_none() && (says(OUTCOME_WORDS) || says(QUANTITY_WORDS));
    // As in `TIMEMS`.
    let glued = ["time", "duration", "elapsed", "latency"].map(|word| whole.strip_prefix(word));
    if last == "unit" && !says("per") {
        Meaning::Unit
    } else if says(AGGREGATE_WORDS) || words.windows(2).any(is_percentile) {
        Meaning::Aggregate
    } else if counts_calls(&words) {
        Meaning::Calls
    } else if is_clock || is_quantity || has_rate(&words) {
        Meaning::Other
    } else if unit.is_some() || says(DURATION_WORDS) {
        Meaning::Duration(unit, subject(&without_factor(name), unit))
    } else if let Some(unit) = glued.into_iter().flatten().find_map(InputUnit::parse) {
        Meaning::Duration(Some(unit), String::new())
    } else if !operations_in(&name).is_empty() || scheme_in(&name).is_some() {
        Meaning::Subject
    } else if is_among(last, "value result measurement") {
        Meaning::Value
    } else {
        Meaning::Unknown
    }
}

/// The unit that a word of `name` spells. The `s` of `SLH-DSA-128s` or of `J·s` is none.
fn word_as_unit(word: &Word, name: &str) -> Option<InputUnit> {
    let before = &name[..word.span.start];
    let is_level = word.text == "s" && before.ends_with(char::is_numeric);
    InputUnit::parse(&word.text).filter(|_| !is_level && !before.ends_with(['·', '⋅']))
}

/// The last unit in a name. Inside it, a lone `s` or `cc` is more often part of something else.
fn unit_in(name: &str) -> Option<InputUnit> {
    let words = words(name).into_iter().rev().enumerate();
    let mut plain = words.filter(|(at, word)| *at == 0 || !is_among(&word.text, "s cc sec second"));
    plain.find_map(|(_, word)| word_as_unit(&word, name))
}

/// `ops/s` and `cycles per byte` are rates. `ns/op` and `time/ms` are not.
pub(super) fn is_rate(name: &str) -> bool {
    const RATES: &str = "rate speed throughput hz ops tps qps rps fps iops kbps mbps gbps";
    let words = spelt_out(name);
    let has_unit = words.iter().any(|word| word.len() > 1 && InputUnit::parse(word).is_some());
    let is_per_minute = |two: &[String]| two[0] == "per" && is_among(&two[1], "min minute h hour");
    has_rate(&words) || words.windows(2).any(is_per_minute) || says(name, RATES) && !has_unit
}

fn has_rate(words: &[String]) -> bool {
    let is_per = |[above, per, below]: &[String; 3]| {
        let is_per_time = InputUnit::parse(below).is_some() && !is_among(above, DURATION_WORDS);
        per == "per" && (is_per_time || is_among(below, "byte b bit"))
    };
    matches!(words, [.., ops, _] if is_among(ops, "ops mb kb")) || words.array_windows().any(is_per)
}

/// `name` without the words at either end that only say that it is a duration.
fn subject(name: &str, unit: Option<InputUnit>) -> String {
    let cycle_fillers = if unit == Some(InputUnit::Cycles) { CYCLE_FILLER_WORDS } else { "" };
    let (words, fillers) = (words(name), [DURATION_WORDS, FILLER_WORDS, cycle_fillers]);
    let is_telling = |word: &&Word| {
        word_as_unit(word, name).is_none() && !fillers.iter().any(|list| is_among(&word.text, list))
    };
    match (words.iter().find(is_telling), words.iter().rfind(is_telling)) {
        (Some(first), Some(last)) => name[first.span.start..last.span.end].replace(" per ", "/"),
        _ => String::new(),
    }
}

const TOTAL_WORDS: &str = "total totals subtotal sum count deviation summary averages summe gesamt \
    gesamtergebnis mittelwert durchschnitt somme moyenne totale suma promedio 合計 总计 итого";
const TOTAL_QUALIFIERS: &str =
    "grand sub overall all of the for n runs samples rows test standard dev général";

/// Whether `name` says that its row sums up others.
pub(super) fn is_total(name: &str) -> bool {
    is_total_of(name, &HashSet::default())
}

/// The same, where the names of those others have the words `familiar`.
pub(super) fn is_total_of(name: &str, familiar: &HashSet<String>) -> bool {
    let sums = |word: &String| is_among(word, TOTAL_WORDS) || is_among(word, AGGREGATE_WORDS);
    let qualifies = |word: &String| {
        [TOTAL_QUALIFIERS, DURATION_WORDS, FILLER_WORDS].iter().any(|list| is_among(word, list))
            || word.starts_with(char::is_numeric)
            || InputUnit::parse(word).is_some()
    };
    let words = spelt_out(name);
    words.iter().any(sums)
        && words.iter().all(|it| sums(it) || qualifies(it) || familiar.contains(it))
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
            assert_eq!(meaning(name), Meaning::Duration(unit, subject.into()), "{name}");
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
            "energy delay (mJ·ms)",
            "time_ratio",
        ] {
            assert_eq!(meaning(name), Meaning::Other, "{name}");
        }
        assert_eq!(meaning("mean1_us"), Meaning::Aggregate);
        assert_eq!(meaning("p99_ms"), Meaning::Aggregate);
        assert_eq!(meaning("Key Generation [%]"), Meaning::Other);
    }
}
