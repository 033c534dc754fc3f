use pqstat::recovery::simulate::Simulation;
use serde_json::Value;

use crate::support::*;

/// Its name, the times of keygen and verify, and the costs of signing.
type Implementation = (&'static str, [f64; 2], [f64; 3]);

/// Each board's factor on all times.
const BOARDS: [(&str, f64); 2] = [("board-a", 1.0), ("board-b", 0.4)];
/// Their costs do not scale together.
const IMPLEMENTATIONS: [Implementation; 3] = [
    ("ref", [40_000.0, 44_000.0], [71_000.0, 25_600.0, 31_000.0]),
    ("fast", [26_000.0, 27_500.0], [42_000.0, 12_000.0, 15_500.0]),
    ("small", [40_100.0, 61_000.0], [88_000.0, 52_000.0, 68_000.0]),
];
const WALK_THROUGH: [&str; 6] =
    ["--path-labels", "{board}/{impl}", "--across", "impl", "--baseline", "ref"];

/// A simulated capture of each implementation on each board, by its path.
fn captures(seed: u64) -> Vec<(String, String)> {
    let pairs = BOARDS.iter().flat_map(|board| IMPLEMENTATIONS.map(|own| (board, own)));
    let capture = |(&(board, speed), (name, steady, costs)): (&(&str, f64), Implementation),
                   seed: u64| {
        let mut text = format!("# origin: simulated\n{HEADER}");
        let [keygen, verify] = steady.map(|time| {
            let mut steady = Simulation::new(speed * time, &[]);
            steady.jitter = 0.002 * steady.base;
            steady
        });
        let sign = signer(costs.map(|cost| speed * cost));
        for (stream, (operation, model)) in
            (0..).zip([("keygen", keygen), ("sign", sign), ("verify", verify)])
        {
            let times = model.run(100, 3 * seed + stream).times.into_iter().map(f64::round);
            text += &rows(&format!("ML-DSA,{operation},44"), &Vec::from_iter(times));
        }
        (format!("{board}/{name}.csv"), text)
    };
    pairs.zip(6 * seed..).map(|(pair, seed)| capture(pair, seed)).collect()
}

fn true_ratio(cell: &Value) -> f64 {
    let [at_z, at_w0] = EXIT_RATES;
    let time = |name: &str| {
        let (_, [keygen, verify], [base, z, w0]) =
            *IMPLEMENTATIONS.iter().find(|own| own.0 == name).unwrap();
        match cell["labels"]["operation"].as_str().unwrap() {
            "keygen" => keygen,
            "verify" => verify,
            _ => base + (at_z * z + at_w0 * w0) / (1.0 - at_z - at_w0),
        }
    };
    time(cell["column"].as_str().unwrap()) / time("ref")
}

#[test]
#[ignore = "writes data/simulated"]
fn write_the_walk_throughs_captures() {
    for (path, text) in captures(0) {
        let path = std::path::PathBuf::from(in_repository("data/simulated")).join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, &text).unwrap();
        assert_eq!(std::fs::read_to_string(path).unwrap(), text);
    }
}

#[test]
fn the_walk_through_prints_what_the_docs_show() {
    let shown = run(&[&["table", &in_repository("data/simulated")], &WALK_THROUGH[..]].concat());
    let docs = std::fs::read_to_string(in_repository("docs/comparing.md")).unwrap();
    let shown = shown.succeeded().stdout;
    assert!(docs.contains(&shown), "{shown}");
}

#[test]
fn three_implementations_on_two_boards_are_each_within_one_percent() {
    let trials: u64 = std::env::var("PQSTAT_TRIALS").map_or(1, |times| times.parse().unwrap());
    let (mut right_tables, mut covered, mut cells) = (0, 0, 0);
    for seed in 0..4 * trials {
        let scratch = Scratch::new();
        captures(seed).iter().for_each(|(path, text)| drop(scratch.file(path, text)));
        let result = json(&[&["table", &scratch.path("")], &WALK_THROUGH[..]].concat());
        assert_eq!(each(&result, "n"), vec![Value::from(100); 18]);
        let mut is_right = true;
        for cell in
            result["series"].as_array().unwrap().iter().filter(|cell| cell["column"] != "ref")
        {
            let truth = true_ratio(cell);
            let verdict = if (truth - 1.0).abs() < 0.01 { "equivalent" } else { "different" };
            is_right &= (number(&cell["ratio"]) / truth - 1.0).abs() < 0.01
                && cell["verdict"] == verdict
                && (cell["signing"]["rate"] == "standard")
                    == (cell["labels"]["operation"] == "sign");
            let [low, high] = [0, 1].map(|end| number(&cell["ratio_ci"][end]));
            covered += u64::from((low..high).contains(&truth));
            cells += 1;
        }
        right_tables += u64::from(is_right);
    }
    println!(
        "{right_tables} of {} tables are right; {covered} of {cells} intervals cover",
        4 * trials
    );
    assert!(right_tables * 10 >= 4 * trials * 9 && covered * 10 >= cells * 8);
}

/// `impl,operation,time_us`, from each series' key and mean.
fn long(scratch: &Scratch, series: &[(&str, f64)]) -> String {
    let lines = series.iter().flat_map(|(key, mean)| {
        around(*mean, 44).into_iter().map(move |time| format!("{key},{time}\n"))
    });
    scratch.file("all.csv", "impl,operation,time_us\n".to_owned() + &String::from_iter(lines))
}

#[test]
fn a_missing_cell_is_a_dash_and_stays_out_of_the_geometric_mean() {
    let scratch = Scratch::new();
    let means = [
        ("a,x", 8000.0),
        ("a,y", 8000.0),
        ("a,z", 8000.0),
        ("b,x", 4000.0),
        ("b,y", 1000.0),
        ("b,w", 900.0),
    ];
    let path = long(&scratch, &means);
    let result = json(&["table", &path, "--across", "IMPL"]);
    assert_eq!(result["geometric_mean"][1]["rows"], 2);
    assert_near(number(&result["geometric_mean"][1]["ratio"]), 0.25, 1e-9);
    assert!(series(&result, "w [b]")["ratio"].is_null());
    let shown = run(&["table", &path, "--across", "impl", "--format", "markdown"]).stdout;
    assert!(
        shown.contains("| z | ms | 8.000 | - | - |") && shown.contains("| 4.000× ±"),
        "{shown}"
    );
    let csv = run(&["table", &path, "--across", "impl", "--format", "csv"]).stdout;
    assert!(csv.contains(",basis,value,ci_low,ci_high,ratio,"), "{csv}");
    let tail = run(&["table", &path, "--across", "impl", "--statistic", "p99"]).stdout;
    assert!(tail.lines().any(|line| line.starts_with("geometric") && line.contains('?')), "{tail}");
    run(&["table", &path, "--across", "board"]).refused("no series has a label `board`");
    run(&["table", &path, "--across", "impl", "--baseline", "c"]).refused("choose from a, b");
    run(&["table", &path, "--across", "impl", "--cycles"]).refused("give its clock");
    run(&["table", &path, "--across", "impl", "--statistic", "stack"]).refused("# STACK");
    let cycles = json(&["table", &path, "--across", "impl", "--cycles", "--clock-mhz", "125"]);
    assert_eq!(
        (&cycles["series"][0]["value"], &cycles["series"][0]["unit"]),
        (&1e6.into(), &"cycles".into())
    );
}

#[test]
fn stack_is_what_each_file_states() {
    let scratch = Scratch::new();
    for (name, bytes) in [("big", 8192), ("lean", 2048)] {
        let body = rows("ML-KEM,keygen,512", &around(f64::from(bytes), 10));
        scratch.file(
            &format!("{name}.csv"),
            format!("{HEADER}{body}# STACK ML-KEM-512 keygen: {bytes} bytes\n"),
        );
    }
    let result = json(&["table", &scratch.path(""), "--across", "file", "--statistic", "stack"]);
    let lean = &result["series"][1];
    assert_eq!((&lean["value"], &lean["ratio"]), (&2048.0.into(), &0.25.into()));
    assert_eq!((&lean["unit"], &lean["verdict"]), (&"bytes".into(), &"different".into()));
}

#[test]
fn code_size_is_tabulated_and_gated_as_each_log_states_it() {
    let scratch = Scratch::new();
    let [lean, big] = [("lean", 5000), ("big", 6000)].map(|(name, bytes)| {
        let head = format!(
            "# origin: simulated\n# FLASH mlkem512: {bytes} bytes, 9000 with shared code\n"
        );
        scratch.file(
            &format!("{name}.csv"),
            head + HEADER + &rows("ML-KEM,keygen,512", &around(9e3, 30)),
        )
    });
    let result = json(&["table", &lean, &big, "--across", "file", "--statistic", "flash"]);
    assert_eq!(
        (each(&result, "value"), &result["series"][1]["ratio"]),
        (vec![5e3.into(), 6e3.into()], &1.2.into())
    );
    let grown = run(&["compare", &lean, &big, "--fail-on", "regression"]);
    assert!(grown.code == Some(1) && grown.stdout.contains("more code, 6000 bytes against 5000"));
    run(&["compare", &big, &lean, "--fail-on", "regression"]).succeeded();
    let text = std::fs::read_to_string(&lean).unwrap().replace("9000 with", "19000 with");
    let unrolled =
        run(&["compare", &lean, &scratch.file("hash.csv", text), "--fail-on=regression"]);
    assert!(unrolled.code == Some(1) && unrolled.stdout.contains("more code with hashes"));
}

#[test]
fn a_papers_table_has_every_figure_of_three_implementations_in_one_tabular() {
    let logs = in_repository("data/emulated/pico");
    let paper = |more: &[&str]| {
        let start = ["table", &logs, "--across=implementation", "--baseline=pqclean", "--paper"];
        run(&[&start, &["--select=ML-DSA*"][..], more].concat()).succeeded().stdout
    };
    let latex = paper(&["--format=latex"]);
    assert_eq!(latex.matches("\\toprule").count(), 1, "{latex}");
    assert_eq!(latex.matches("\nmldsa-native-lowram").count(), 3, "{latex}");

    let log = std::fs::read_to_string(format!("{logs}/mldsa-native.csv")).unwrap();
    let stated = |key: &str| {
        let text = log.lines().find_map(|line| line.strip_prefix(key)).unwrap();
        text.split([' ', '%']).next().unwrap()
    };
    let keygens = log.lines().filter(|line| line.starts_with("ML-DSA,keygen"));
    let cycles = keygens.map(|row| row.rsplit(',').next().unwrap().parse::<f64>().unwrap());
    let cycles = Vec::from_iter(cycles);
    let mean = cycles.iter().sum::<f64>() / cycles.len() as f64;
    let [min, max] = [f64::min, f64::max].map(|pick| cycles.iter().copied().reduce(pick).unwrap());
    let [stack, code, hashing] =
        ["# STACK ML-DSA keygen 44: ", "# FLASH ML-DSA-44: ", "# HASHING ML-DSA keygen 44: "]
            .map(stated);
    for (flags, unit) in [(&[][..], 1.0), (&["--thousands"], 1e3)] {
        let text = paper(&[flags, &["--format=markdown"]].concat());
        let line = text.lines().find(|line| line.starts_with("| mldsa-native |")).unwrap();
        let [mean, min, max] = [mean, min, max].map(|cycles| cycles / unit);
        assert!(line.contains(&format!(" | {mean:.0} | {min:.0} | {max:.0} | 1.1")), "{line}");
        assert!(line.ends_with(&format!("% | {stack} | {code} | {hashing} |")), "{line}");
    }
}

#[test]
fn counts_take_the_luck_out_of_signing_where_times_alone_cannot() {
    let scratch = Scratch::new();
    for (seed, (name, factor)) in (1..).zip([("old", 1.0), ("new", 0.9)]) {
        let mut busy = signer([700.0, 260.0, 300.0].map(|cost| cost * factor));
        busy.jitter = 110.0;
        let drawn = busy.run(200, seed);
        let lines = drawn
            .times
            .iter()
            .zip(&drawn.iterations)
            .map(|(time, k)| format!("ML-DSA-44,sign,{time},{k}\n"));
        let text = String::from_iter(lines);
        scratch.file(
            &format!("counted/{seed}-{name}.csv"),
            format!("scheme,operation,time_us,iterations\n{text}"),
        );
        let bare = String::from_iter(
            text.lines().map(|line| format!("{}\n", line.rsplit_once(',').unwrap().0)),
        );
        scratch
            .file(&format!("bare/{seed}-{name}.csv"), format!("scheme,operation,time_us\n{bare}"));
    }
    let [counted, bare] = ["counted", "bare"].map(|folder| {
        json(&["table", &scratch.path(folder), "--across", "file"])["series"][1].clone()
    });
    assert_eq!(counted["signing"]["source"], "counted");
    assert_near(number(&counted["ratio"]), 0.9, 0.015);
    assert_near(number(&counted["signing"]["first_try"]["value"]), 630.0, 25.0);
    assert!(bare["signing"].is_null() && bare["raw_because"].is_string(), "{bare}");
    assert!(number(&bare["ratio_ci"][1]) - number(&bare["ratio_ci"][0]) > 0.1);
}

#[test]
fn a_signer_that_rejects_more_often_keeps_its_raw_mean() {
    let scratch = Scratch::new();
    let usual = signer([71_000.0, 25_600.0, 31_000.0]);
    let mut wasteful = usual.clone();
    wasteful.exits[0].1 = 0.56;
    for (seed, model) in [(1, usual), (2, wasteful)] {
        scratch.file(
            &format!("{seed}.csv"),
            HEADER.to_owned() + &rows("ML-DSA,sign,44", &model.run(1000, seed).times),
        );
    }
    let cell = &json(&["table", &scratch.path(""), "--across", "file"])["series"][1];
    assert!(number(&cell["ratio"]) > 1.4 && cell["signing"].is_null(), "{cell}");
}

#[test]
fn columns_that_differ_in_a_second_label_are_warned_of() {
    let scratch = Scratch::new();
    scratch.capture("pico/ref.csv", &around(9000.0, 20));
    scratch.capture("esp32/opt.csv", &around(4000.0, 20));
    let result = json(&[&["table", &scratch.path("")], &WALK_THROUGH[..]].concat());
    assert!(has_warning(&result, "confounded"), "{result}");
}

#[test]
fn a_counted_long_run_is_luck_and_no_delay() {
    // Two runs of one build. In the first, one signature of ML-DSA-65 takes 1.97 s.
    let [one, two] = ["run-1", "run-2"].map(|run| in_repository(&format!("data/emulated/{run}")));
    let flags = ["--path-labels", "{run}/*", "--across", "run", "--select", "ML-DSA-65 sign*"];
    let cell = &json(&[&["table", &one, &two], &flags[..]].concat())["series"][1];
    assert_eq!(cell["verdict"], "equivalent", "{cell}");
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn two_like_boards_sign_alike_and_three_wild_draws_tilt_no_geometric_mean() {
    let path = published("pqc-cortex-m0-benchmark/results/campaign_c").display().to_string();
    let result = json(&["table", &path, "--path-labels", "{board}/*", "--across", "board"]);
    for level in [44, 65, 87] {
        let cell = series(&result, &format!("ML-DSA-{level} sign [board2]"));
        assert_near(number(&cell["ratio"]), 1.0, 0.001);
    }
    assert!(number(&result["geometric_mean"][1]["ratio_ci"][0]) < 1.0);
}

#[test]
fn independent_gives_signing_its_plain_mean() {
    let path = case("signing/counted-8-percent/old.csv");
    let cell = &json(&["table", &path, "--across", "file", "--independent"])["series"][0];
    assert!(cell["signing"].is_null());
    assert_near(number(&cell["value"]), number(&summary(&path, &[])["series"][0]["mean"]), 1e-6);
}
