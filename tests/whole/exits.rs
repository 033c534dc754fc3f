//! `recover`, `deadline` and the adjusted comparison, on real microcontrollers.

use serde_json::Value;

use crate::support::{
    HEADER, Scratch, assert_near, json, number, paper, published, rows, run, series,
};

/// Per level, from Chhetri and Pillai: the base, z and w0 costs, and the p99 of 50,000 signatures.
const INSTRUMENTED: [(&str, [f64; 3], f64); 3] = [
    ("44", [70_958.0, 25_583.0, 30_967.0], 558_100.0),
    ("65", [108_529.0, 34_370.0, 42_432.0], 918_800.0),
    ("87", [169_318.0, 49_973.0, 60_720.0], 1_026_200.0),
];

fn instrumented(level: &str) -> String {
    published(&format!("mldsa-timing-data/rp2040_1_set{level}.csv")).display().to_string()
}

/// One column of the rows of a CSV file that start with `prefix`.
pub fn column(path: &str, prefix: &str, index: usize) -> Vec<f64> {
    let text = std::fs::read_to_string(path).unwrap();
    let rows = text.lines().skip(1).filter(|line| line.starts_with(prefix));
    rows.map(|line| line.split(',').nth(index).unwrap().parse().unwrap()).collect()
}

/// Runs a command on blocks of `times`, each a series of its own, with nothing else in the file.
pub fn on_blocks(args: &[&str], times: &[f64], block: usize) -> Vec<Value> {
    let blocks = times.chunks(block).enumerate();
    let text: String =
        blocks.map(|(index, times)| rows(&format!("block,sign,{index}"), times)).collect();
    let scratch = Scratch::new();
    let file = scratch.file("times.csv", HEADER.to_string() + &text);
    let result = json(&[args, &[&file]].concat());
    assert_eq!(each(&result).len(), times.len() / block);
    each(&result).to_vec()
}

pub fn each(result: &Value) -> &[Value] {
    result["series"].as_array().unwrap()
}

#[track_caller]
pub fn exact_share(row: &Value, truth: &[f64]) -> f64 {
    assert_eq!(row["status"], "recovered", "{}", row["reason"]);
    let counts = row["iterations"].as_array().unwrap();
    counts.iter().zip(truth).filter(|(k, truth)| number(k) == **truth).count() as f64
        / truth.len() as f64
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn counts_and_costs_match_the_instrumented_runs() {
    for (level, costs, _) in INSTRUMENTED {
        let [times, truth] = [1, 2].map(|index| column(&instrumented(level), "", index));
        let row = &on_blocks(&["recover", "--per-sample"], &times, 1000)[0];
        assert!(exact_share(row, &truth) >= 0.999);
        for (found, cost) in
            [&row["base"], &row["exit_costs"][0], &row["exit_costs"][1]].into_iter().zip(costs)
        {
            assert_near(number(found), cost, 0.003 * cost);
        }
        // The true counts are scored against, and change nothing.
        let scored = json(&["recover", "--per-sample", &instrumented(level)]);
        assert_eq!(each(&scored)[0]["probability"], row["probability"]);
    }
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn every_block_of_a_hundred_gives_counts_and_p99() {
    for (level, _, p99) in INSTRUMENTED {
        let [times, truth] = [1, 2].map(|index| column(&instrumented(level), "", index));
        let recovered = on_blocks(&["recover", "--per-sample"], &times, 100);
        let exact =
            recovered.iter().zip(truth.chunks(100)).map(|(row, truth)| exact_share(row, truth));
        let exact = exact.fold(1.0, f64::min);
        let error = |args: &[&str], key: &str| {
            let errors = on_blocks(args, &times, 100)
                .into_iter()
                .map(|row| (number(&row[key][0]["value"]) / p99 - 1.0).abs());
            100.0 * errors.fold(0.0, f64::max)
        };
        let with_level = error(&["deadline", "--level", level], "quantiles");
        let [fitted, own] = ["quantiles", "sample_quantiles"].map(|key| error(&["deadline"], key));
        println!(
            "{level}: worst block {exact} exact; p99 off by {with_level:.1}%, {fitted:.1}% \
             with no level, {own:.1}% in the sample"
        );
        assert!(exact >= 0.98 && with_level <= 3.0);
    }
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn eight_in_ten_blocks_of_thirty_get_an_answer() {
    let blocks = INSTRUMENTED.map(|(level, ..)| {
        on_blocks(&["recover"], &column(&instrumented(level), "", 1)[..990], 30)
    });
    let answered = blocks.iter().flatten().filter(|row| row["status"] == "recovered").count();
    println!("{answered} of 99 blocks");
    assert!(answered >= 80);
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn the_instrumented_runs_are_counted_by_a_millisecond_timer() {
    for (level, ..) in INSTRUMENTED {
        let [times, truth] = [1, 2].map(|index| column(&instrumented(level), "", index));
        let rounded = Vec::from_iter(times.iter().map(|time| 1000.0 * (time / 1000.0).round()));
        let row = &on_blocks(&["recover", "--per-sample"], &rounded, 1000)[0];
        assert!(exact_share(row, &truth) >= 0.99);
        let blocks = on_blocks(&["recover"], &rounded, 100);
        assert!(blocks.iter().filter(|row| row["status"] == "recovered").count() >= 9);
    }
}

#[test]
fn the_bundled_signature_of_49_attempts_is_counted() {
    let result =
        json(&["recover", &crate::support::in_repository("tests/released/e74ed16/captures/run-1")]);
    let row = series(&result, "ML-DSA-65 sign");
    assert_eq!((&row["max_iterations"], &row["outliers"]), (&49.into(), &0.into()));
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn recovers_the_papers_campaigns() {
    let small = json(&["recover", &paper("raw/mldsa_pico.csv")]);
    assert_eq!(each(&small).len(), 3);
    assert!(each(&small).iter().all(|row| row["status"] == "recovered" && row["n"] == 100));

    let large = json(&["recover", &paper("campaign_b")]);
    let row = series(&large, "ML-DSA-44 sign");
    assert!(number(&row["residual_sd"]) < 80.0);
    assert_near(number(&row["mean_iterations"]), 4.28, 0.005);
    assert_eq!(row["max_iterations"], 35);
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn recovers_a_library_with_many_exits() {
    let path = published("other-tools/esp32_mldsa44_sign_us.txt").display().to_string();
    let result = json(&["recover", &path, "--unit", "us"]);
    assert_near(number(&each(&result)[0]["mean_iterations"]), 4.29, 0.12);
    assert_eq!(each(&result)[0]["exit_costs"].as_array().unwrap().len(), 8);
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn abstains_on_every_operation_but_signing() {
    for folder in ["raw", "campaign_b", "campaign_c/board1", "campaign_c/board2"] {
        let result = json(&["recover", &paper(folder), "--select", "*"]);
        assert!(each(&result).len() >= 6);
        for row in each(&result) {
            let name = row["name"].as_str().unwrap();
            let has_loop = name.starts_with("ML-DSA") && name.ends_with("sign");
            assert_eq!(row["status"] == "recovered", has_loop, "{folder}: {name}");
        }
    }
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn two_boards_sign_alike_once_adjusted() {
    let boards = ["board1", "board2"].map(|board| paper(&format!("campaign_c/{board}/mldsa.csv")));
    let result = json(&["compare", &boards[0], &boards[1]]);
    for level in ["44", "65", "87"] {
        let adjusted = series(&result, &format!("ML-DSA-{level} sign"));
        assert_eq!(adjusted["verdict"], "equivalent");
        assert!(
            [0, 1].iter().all(|&end| number(&adjusted["tost_ci_pct"][end]).abs() < 0.1),
            "{adjusted}"
        );
    }
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn a_slower_copy_and_a_copy_that_rejects_more_are_caught() {
    let scratch = Scratch::new();
    for level in ["44", "65", "87"] {
        let key = format!("ML-DSA,sign,{level}");
        let file =
            |name: &str, times: &[f64]| scratch.file(name, HEADER.to_string() + &rows(&key, times));
        let [first, second] = ["board1", "board2"]
            .map(|board| column(&paper(&format!("campaign_c/{board}/mldsa.csv")), &key, 3));
        let base = file("base.csv", &first);

        let slower: Vec<f64> = second.iter().map(|time| (1.02 * time).round()).collect();
        let result = json(&["compare", &base, &file("slower.csv", &slower)]);
        assert_eq!(each(&result)[0]["verdict"], "different");
        assert_near(number(&each(&result)[0]["diff_pct"]), 2.0, 0.05);

        // Two calls in five get another call's rejections too: about 30% more iterations.
        let fastest = second.iter().copied().fold(f64::MAX, f64::min);
        let more: Vec<f64> = (second.iter().zip(second.iter().rev()).enumerate())
            .map(
                |(index, (time, other))| if index % 5 < 2 { time + other - fastest } else { *time },
            )
            .collect();
        let more = file("more.csv", &more);
        let row = &json(&["compare", &base, &more])["series"][0];
        assert!(row["verdict"] != "equivalent" && number(&row["ratio"]) > 1.05, "{row}");
        assert_eq!(run(&["compare", &base, &more, "--fail-on", "not-equivalent"]).code, Some(1));
    }
}
