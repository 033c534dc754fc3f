//! The kinds of misreading that the rules of docs/formats.md rule out, each in several forms.

use super::flags;
use super::{assert_reads, from_bytes, shown};
use pqstat::ingest::ReadOptions;

const LOW: [u32; 5] = [71, 74, 72, 75, 73];
const HIGH: [u32; 5] = [91, 94, 92, 95, 93];

/// `form`, with its `{}` as each of `times` in turn.
fn rows(form: &str, times: [u32; 5]) -> String {
    String::from_iter(times.map(|time| form.replace("{}", &time.to_string()) + "\n"))
}

/// The name and size of each series, then the lines that were left out or stand alone.
fn sizes(text: &str, options: &ReadOptions) -> String {
    let read = shown(from_bytes("run.txt", text.as_bytes(), options));
    let size = |part: &str| match part.split_once(" = ") {
        Some((name, values)) => {
            format!("{name}: {}", values.split(' ').filter(|v| v.parse::<f64>().is_ok()).count())
        }
        None => part.into(),
    };
    Vec::from_iter(read.split("; ").map(size)).join("; ")
}

#[track_caller]
fn assert_sizes(text: &str, expected: &str) {
    assert_eq!(sizes(text, &ReadOptions::default()), expected, "{text}");
}

/// A log in each style, with text above two sections.
fn logs(titles: [&str; 2], times: [[u32; 5]; 2]) -> [String; 3] {
    let section =
        |at: usize, head: &str, form| format!("{}\n{head}{}", titles[at], rows(form, times[at]));
    [
        section(0, "", "sign time: {} us") + &section(1, "", "sign time: {} us"),
        section(0, "op,t_us\n", "sign,{}") + &section(1, "op,t_us\n", "sign,{}"),
        "op,t_us\n".to_owned() + &section(0, "", "sign,{}") + &section(1, "", "sign,{}"),
    ]
}

#[test]
fn titles_that_are_alike_tell_series_apart_whatever_the_times() {
    for (titles, [one, other]) in [
        (["=== Dilithium2 ===", "# --- falcon512 ---"], ["Dilithium2 sign", "Falcon-512 sign"]),
        (["Board: pico", "Board: esp32"], ["sign [pico]", "sign [esp32]"]),
        (["# build: -O3", "# build: -Os"], ["sign [-O3]", "sign [-Os]"]),
        (
            ["Message size 32", "Message size 64"],
            ["sign [message_size=32]", "sign [message_size=64]"],
        ),
        (["Testing foo", "Testing my bar"], ["sign [Testing foo]", "sign [Testing my bar]"]),
        (
            ["Started Foo-640", "Started Foo-976"],
            ["sign [Started Foo-640]", "sign [Started Foo-976]"],
        ),
        (["== ref ==", "== avx2 =="], ["sign [ref]", "sign [avx2]"]),
        (["[ref]", "[avx2]"], ["sign [ref]", "sign [avx2]"]),
        (["clean code", "fast code"], ["sign [clean code]", "sign [fast code]"]),
    ] {
        for log in logs(titles, [LOW, LOW]) {
            assert_sizes(&log, &format!("{one}: 5; {other}: 5"));
        }
    }
}

#[test]
fn any_heading_ends_its_section_whatever_the_times() {
    let apart = "sign [reference]: 5; sign [optimised]: 5";
    let [none, told] = ["none", "*e*"].map(|glob| flags(|it| it.titles = vec![glob.into()]));
    for log in
        [[LOW, HIGH], [LOW, LOW]].map(|times| logs(["reference", "optimised"], times)).concat()
    {
        assert_sizes(&log, apart);
        assert_eq!([&told, &none].map(|options| sizes(&log, options)), [apart, "sign: 10"]);
    }
    let bare = format!("old\n{}new\n{}", rows("{}", LOW), rows("{}", LOW));
    assert_sizes(&bare, "run [old]: 5; run [new]: 5");
    let lines = rows("sign: {} us", LOW);
    assert_sizes(&format!("{lines}== avx2 ==\n{lines}"), "sign: 5; sign [avx2]: 5");
    assert_sizes(&format!("{lines}Optimised build\n{lines}"), "sign: 5; sign [Optimised build]: 5");
    assert_sizes(&format!("Starting\n{lines}net: link lost\n{lines}"), "sign: 10");
    assert_sizes(
        &format!("Timing ML-KEM-512 (level 1)\n{lines}Frodo 640 results\n{lines}"),
        "ML-KEM-512 sign: 5; Frodo 640 results sign: 5",
    );
    assert_sizes(
        &format!("Loss: 0%\n{lines}Loss: 5%\n{lines}"),
        "sign [Loss: 0%]: 5; sign [Loss: 5%]: 5",
    );
    assert_sizes(
        "reference\nsign: 7 us\noptimised\nsign: 7 us\n",
        "sign [reference]: 1; sign [optimised]: 1",
    );
}

#[test]
fn a_scheme_that_the_catalog_lacks_is_not_the_one_above_it() {
    for frame in ["{}", "=== {} ===", "Testing {}...", "algo: {}", "# --- {} ---", "[{}]"] {
        for names in
            [["ML-KEM-512", "FrodoKEM-640"], ["BIKE-L1", "Kyber512"], ["Kyber512", "Kyber512-90s"]]
        {
            let titles = names.map(|name| frame.replace("{}", name));
            for log in logs([&titles[0], &titles[1]], [LOW, LOW]) {
                assert_sizes(&log, &format!("{} sign: 5; {} sign: 5", names[0], names[1]));
            }
        }
    }
    let part = |name: &str| format!("== {name} ==\n{}", rows("sign: {} us", LOW));
    assert_sizes(
        &format!(
            "== ML-DSA-44 ==\n{}{}== ML-DSA-65 ==\n{}",
            part("ref"),
            part("avx2"),
            part("ref")
        ),
        "ML-DSA-44 sign [ref]: 5; ML-DSA-44 sign [avx2]: 5; ML-DSA-65 sign [ref]: 5",
    );
}

#[test]
fn chatter_is_no_title() {
    for titles in [
        ["Run 1", "Run 2"],
        ["rst:0x1 (POWERON_RESET)", "rst:0xc (SW_CPU_RESET)"],
        ["Free heap size: 2000", "Free heap size: 1900"],
        ["Progress 0%", "Progress 50%"],
        ["Page 1", "Page 2"],
        ["Started at 12:00", "Started at 12:30"],
        ["Starting", "Starting"],
    ] {
        logs(titles, [LOW, HIGH]).iter().for_each(|log| assert_sizes(log, "sign: 10"));
    }
    assert_sizes(&format!("Key aa\n{}", rows("sign: 7 us\nKey b{}x", LOW)), "sign: 5");
    let counted = "wifi: joining\nrun,t_us\n1,7\n2,9\n3,8\nwifi: joined\n4,7\n5,9\n6,8\n";
    assert_sizes(counted, "run: 6");
}

#[test]
fn titles_nest_come_again_and_may_stand_below() {
    let round = "Testing ML-KEM-512\nkeygen: {} us\nTesting ML-KEM-768\nkeygen: {} us";
    assert_sizes(
        &format!("Board A\n{}Board B\n{}", rows(round, LOW), rows(round, HIGH)),
        "ML-KEM-512 keygen [A]: 5; ML-KEM-768 keygen [A]: 5; ML-KEM-512 keygen [B]: 5; \
         ML-KEM-768 keygen [B]: 5",
    );
    assert_reads(
        &ReadOptions::default(),
        &[
            (
                "sign: 7 us\nML-DSA-44 done\nsign: 9 us\nML-DSA-65 done\n",
                "ML-DSA-44 sign = 7 us; ML-DSA-65 sign = 9 us",
            ),
            (
                "ML-DSA-44\ntime_us\n7\n8\nML-DSA-65\ntime_us\n9\n",
                "ML-DSA-44 = 7 8 us; ML-DSA-65 = 9 us",
            ),
            (
                "Level,2\nop,t_us\nb,7\nb,8\n\nLevel,3\n\nop,t_us\nb,9\nb,6\n",
                "b [level=2] = 7 8 us; b [level=3] = 9 6 us",
            ),
            (
                "Board,pico\nrun,op,t_us\n1,b,7\nBoard,esp\nrun,op,t_us\n1,b,9\n",
                "b [pico] = 7 us; b [esp] = 9 us",
            ),
            ("Iteration 1\nsign: 7 us\nIteration 2\nsign: 8 us\n", "sign = 7 8 us"),
            (
                "KeyGen\nrun,t_us\n1,7\n2,8\nSigning\nrun,t_us\n1,9\n2,8\n",
                "keygen = 7 8 us; sign = 9 8 us",
            ),
        ],
    );
}

#[test]
fn a_table_may_follow_another_of_any_length() {
    assert_reads(
        &ReadOptions::default(),
        &[
            ("keygen\n7\n8\nsign\n90\n91\n92\n", "keygen = 7 8; sign = 90 91 92"),
            ("# keygen_us\n7\n8\n# sign_us\n90\n", "keygen = 7 8 us; sign = 90 us"),
            ("run,keygen\n1,7\n2,8\nrun,sign\n1,90\n", "keygen = 7 8; sign = 90"),
            ("Foo bar time (us)\n7\nBaz bar time (us)\n9\n", "Foo bar = 7 us; Baz bar = 9 us"),
            ("foo_ms\n7\nbar_us\n90\n91\nheap_bytes\n440\n", "foo = 7000 us; bar = 90 91 us"),
            ("op,wall_us\nb,7\nb,8\nop,cpu_us\nb,3\n", "b [wall] = 7 8 us; b [cpu] = 3 us"),
            ("foo,bar\nb,6248\nop,time_us\nb,7\nb,8\n", "b = 7 8 us"),
            ("b,7\nb,8\nop,time_us\nb,9\n", "b = 7 8 9 us"),
            ("7\nsign_us\n90\n91\n", "sign = 90 91 us; bad line 1"),
        ],
    );
}

#[test]
fn a_hash_is_a_comment_only_before_a_series_that_the_file_has() {
    assert_reads(
        &ReadOptions::default(),
        &[
            ("op,t_us\nb,7\n#b,99\n# b,98\nb,8\n", "b = 7 8 us"),
            ("op,t_us\n#1,7\n#2,9\n#1,8\n", "#1 = 7 8 us; #2 = 9 us"),
            ("board,op,t_us\n# 1,b,7\n# 2,b,9\n", "b [# 1] = 7 us; b [# 2] = 9 us"),
            ("run,t_us\n1,7\n#2,99\n3,8\n", "run = 7 8 us"),
            ("7\n# 99\n8\n", "run = 7 8"),
        ],
    );
}

#[test]
fn totals_are_no_samples_and_a_phase_called_total_is_a_series() {
    let table = format!("op,t_us\n{}", rows("sign,{}", LOW));
    for footer in [
        "Subtotal,365",
        "sign Total,365",
        "TOTAL (5 runs):,360",
        "Mean,73\nMax,75",
        "Std Dev,1.6\nCount,5",
        "Restarts needed:,0",
        "Summary\nsign,73",
    ] {
        assert_sizes(&format!("{table}{footer}\n"), "sign: 5");
    }
    assert_sizes(
        &format!("{table}Total,365\n{}Total,465\n", rows("verify,{}", HIGH)),
        "sign: 5; verify: 5",
    );
    assert_sizes(&format!("op,t_us\n{}", rows("a,{}\nb,7\ntotal,{}", LOW)), "a: 5; b: 5; total: 5");
    assert_sizes(&format!("{table}Yhteensä,365\n"), "sign: 5; Yhteensä: 1; lone line 7");
    assert_sizes(&format!("{table}sum of squares,80\n"), "sign: 5; sum of squares: 1; lone line 7");

    let timed = format!("date,sign_us\n{}", rows("2026-03-02,{}", LOW));
    for footer in [",73", ",360", "Elapsed,840"] {
        assert_sizes(&format!("{timed}{footer}\n"), "sign: 5; bad line 7");
    }
    for (head, row, footer) in
        [("sign_us,date", "{},2026-03-02", "360,"), ("board,sign_us", "pico,{}", ",360")]
    {
        assert_sizes(&format!("{head}\n{}{footer}\n", rows(row, LOW)), "sign: 5; bad line 7");
    }
    assert_sizes(&format!("{timed},73\n2026-03-02,74\n"), "sign: 7");
    assert_reads(
        &ReadOptions::default(),
        &[
            ("71\n74\n72\n75\n73\n365\n", "error: line 6 is the sum"),
            ("op,stat,t_us\nb,mean,7\nb,min,6\nb,max,9\n", "error: aggregates only"),
            (
                "alg,mean_us\nA,7\nB,8\nalg,level,sign [uW]\nA,1,5\nB,1,6\n",
                "error: aggregates only",
            ),
            ("times: 7 8 7 9 7 8 7\nTotal duration: 840 s\n", "error: side by side"),
            ("iters,t_us\n8,56\n1,7\n4,29\n", "error: --per"),
            ("iterations,t_us\n1,7\n2,14\n3,22\n4,28\n5,35\n6,43\n", "error: --per"),
            ("iterations,t_us\n1,7\n5,35\n3,22\n4,28\n2,14\n6,43\n", "run = 7 35 22 28 14 43 us"),
            ("name,t_us\nmean,7\nmin,6\nmax,9\n", "error: aggregates only"),
        ],
    );
}

#[test]
fn a_wrapped_counter_is_damage_and_a_long_time_is_not() {
    let with = |column: &str, time: &str| format!("{column}\n{}{time}\n7\n", rows("{}", LOW));
    for (column, time) in [
        ("t_us", "4294967223"),
        ("cycles", "4278190153"),
        ("t_ns", "4294967369"),
        ("t_ms", "4294967.223"),
        ("cycles", "18446744073709551543"),
        ("t_us", "1.8446744e19"),
    ] {
        assert_sizes(&with(column, time), "run: 6; bad line 7");
    }
    assert_sizes(&with("t_us", "4000000000"), "run: 7");
    assert_sizes(&with("t_us", "4294967.296"), "run: 7");
    assert_sizes("cycles\n4294967200\n3000000000\n900000000\n", "run: 3");
    assert_sizes(
        &(rows("sign cycles:\n{}", LOW) + "sign cycles:\n4294967290\n"),
        "sign: 5; bad line 12",
    );
}

#[test]
fn only_known_names_are_folded_and_a_factor_is_never_dropped() {
    assert_reads(
        &ReadOptions::default(),
        &[
            (
                "alg,op,t_us\nML-KEM-512,keygen,7\nmlkem512,Key Gen,8\n",
                "ML-KEM-512 keygen = 7 8 us",
            ),
            (
                "op,t_us\ncrypto_sign,7\ncrypto_sign_signature,8\n",
                "crypto_sign = 7 us; crypto_sign_signature = 8 us",
            ),
            ("opt,op,t_us\n-Os,b,7\n-OS,b,8\n", "b [-Os] = 7 us; b [-OS] = 8 us"),
            ("alg,level,t_us\nML-KEM\0,512,7\n", "ML-KEM-512 = 7 us"),
            ("op,t_us\nx²,7\nx2,8\n", "x² = 7 us; x2 = 8 us"),
            (
                "commit,t_us\na,1\nb,1\nc,1\nd,1\ne,1\nf,1\n",
                "run [a] = 1 us; run [b] = 1 us; run [c] = 1 us; run [d] = 1 us; run [e] = 1 us; run [f] = 1 us",
            ),
            ("[ref] sign: 7 us\n[m4] sign: 5 us\n", "sign [ref] = 7 us; sign [m4] = 5 us"),
            ("op,time_10us\nb,7\n", "error: --scale"),
            ("sign time (x10 us): 7\nsign time (x10 us): 8\n", "error: --scale"),
            ("op,value,measured_value,unit\nb,512,7,us\n", "error: --time-column"),
            ("group,function,value,sample_time_nanos,iteration_count\na,b,,8000,2\n", "a b = 4 us"),
            ("sign time: 7 us\nsign time: 9x us\nsign time: 8 us\n", "sign = 7 8 us; bad line 2"),
        ],
    );
}
