//! Each flag that a refusal suggests is run, and must give the right samples.

use regex::Regex;

use crate::support::*;

const TIMES: [u32; 10] = [9935, 9947, 9921, 10180, 9940, 9928, 9952, 9919, 9933, 9945];

/// `row` for each of the ten times: `{t}` is the time, `{i}` a count, `{c}` a clock, `{r}` a rate
/// and `{b}` a batch's total.
fn table(header: &str, row: &str) -> String {
    let rows = TIMES.iter().zip(1..).map(|(time, run): (_, u32)| {
        let cells = [
            ("{t}", *time),
            ("{i}", run),
            ("{c}", 500_000 + 20_000 * run),
            ("{r}", 100_000_000 / time),
            ("{b}", time * run),
        ];
        cells.iter().fold(row.to_owned(), |row, (name, cell)| row.replace(name, &cell.to_string()))
            + "\n"
    });
    header.to_owned() + &String::from_iter(rows)
}

/// Each run of flags with their values in a message, as a shell would split it.
fn suggestions(message: &str) -> Vec<Vec<String>> {
    let flag = r"(--(?:time-column|per|decimal|scale|encoding|unit)) ('[^']*'|[\w.,-]*\w)";
    let (flags, flag) = (Regex::new(&format!("(?:{flag} ?)+")).unwrap(), Regex::new(flag).unwrap());
    let words = |text| {
        flag.captures_iter(text).flat_map(|it| [it[1].into(), it[2].trim_matches('\'').into()])
    };
    let all = flags.find_iter(message).map(|found| Vec::<String>::from_iter(words(found.as_str())));
    // These are prose.
    all.filter(|words| !["says", "how"].contains(&words[1].as_str())).collect()
}

/// The file is refused, and its suggestions give these means of the first series, in turn.
#[track_caller]
fn assert_advice(text: impl AsRef<[u8]>, flags: &[&str], means: &[f64]) {
    let scratch = Scratch::new();
    let path = scratch.file("run.txt", text);
    let refusal = run(&[&["summary", &path], flags].concat());
    refusal.refused("run.txt");
    let suggested = suggestions(&refusal.stderr);
    assert_eq!(suggested.len(), means.len(), "{}", refusal.stderr);
    for (words, &mean) in suggested.iter().zip(means) {
        let result =
            summary(&path, &[flags, &Vec::from_iter(words.iter().map(String::as_str))].concat());
        assert_eq!(result["series"][0]["n"], 10, "{words:?}");
        assert_near(number(&result["series"][0]["mean"]), mean, 1e-9);
        assert!(
            bad_lines(&result).is_empty() && !has_warning(&result, "not_duration"),
            "{words:?}"
        );
    }
}

#[test]
fn no_column_is_guessed_for_a_table_with_no_header() {
    let scratch = Scratch::new();
    for row in ["ML-DSA-44,sign,{t},0", "{c};keygen;{t};OK", "ML-KEM keygen 512 {t} us"] {
        let refusal = run(&["summary", &scratch.file("run.txt", table("", row))]);
        refusal.refused("name each with --columns,");
    }
}

#[test]
fn a_column_is_suggested_only_if_its_name_says_that_it_is_a_time() {
    for (header, row, means) in [
        ("op,wall_us,cpu (us)\n", "sign,{t},50", &[9960.0, 50.0][..]),
        (
            "op,Time (ms): mean,sd_ms,mean_ops_per_sec,mean_heap_bytes,mean\n",
            "sign,{t},3,{r},8,8",
            &[9_960_000.0],
        ),
        ("iters,time_us\n", "{i},{b}", &[9960.0, 54_744.3]),
        ("op,timestamp_us,ops/s,lap\n", "sign,{c},{r},{t}", &[]),
        ("n,when,the lap,speed (ops)\n", "{i},{c},{t},{r}", &[]),
        ("time_ms,lap\n", "{c},{t}", &[]),
        ("", "op=sign at={c} lap={t}", &[]),
        ("op,speed\n", "sign,{r}", &[]),
        ("op,timestamp_us\n", "sign,{c}", &[]),
        ("time_ms,heap_bytes\n", "{c},{t}", &[]),
        ("op,stat,time_us\n", "sign,mean,{t}\nsign,min,7", &[]),
    ] {
        assert_advice(table(header, row), &[], means);
    }
    assert_advice(table("Time (ms)\n", "{t}"), &["--unit", "us"], &[9960.0]);
}

#[test]
fn an_array_is_suggested_where_it_may_hold_the_samples() {
    let record = |rest: &str| format!(r#"[{{"op": "sign", "n": 10, {rest}: {TIMES:?}}}]"#);
    let scratch = Scratch::new();
    let path = scratch.file("run.json", record(r#""total_us": 99600, "times_us""#));
    let found = suggestions(&run(&["summary", &path]).stderr);
    let read = found.iter().map(|words| summary(&path, &[&words[0], &words[1]]));
    let read = read.map(|result| ["n", "mean"].map(|key| number(&result["series"][0][key])));
    assert_eq!(Vec::from_iter(read), [[10.0, 9960.0], [1.0, 99600.0]]);
}

#[test]
fn other_suggestions_read_the_file() {
    assert_advice(table("time (x100 us)\n", "{t}"), &[], &[996_000.0, 99.6]);
    assert_advice(table("op,time_us\n", "sign,\"9,935\""), &[], &[9935.0, 9.935]);
    assert_advice(table("", "{i},935"), &[], &[6435.0, 6.435]);
    let utf16 =
        table("time_us\n", "{t}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_advice(utf16, &[], &[9960.0]);
}

#[test]
fn a_rate_or_a_clock_as_the_time_column_gets_a_warning() {
    let scratch = Scratch::new();
    let header = "ops/s,throughput,start_us,when,before_us,lap\n";
    let path = scratch.file("run.csv", table(header, "{r},{r},{c},{c},{t},{t}"));
    let warns = |name| has_warning(&summary(&path, &["--time-column", name]), "not_duration");
    let columns = ["ops/s", "throughput", "start_us", "when", "before_us", "lap"];
    assert_eq!(columns.map(warns), [true, true, true, true, false, false]);
}
