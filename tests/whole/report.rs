use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;
use serde_json::Value;

use crate::support::*;

const STUDY: &str =
    "format = 1\ntitle = 'Mine'\n[[capture]]\nid = 'x'\npaths = ['run.csv']\nroles = ['main']\n";

/// Every file under `folder` by its relative path. PDFs differ from run to run, so they are
/// emptied.
fn contents(folder: impl AsRef<Path>) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        if path.is_dir() {
            files.extend(
                contents(&path)
                    .into_iter()
                    .map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)),
            );
        } else {
            files.insert(
                name.into(),
                if name.ends_with(".pdf") { Vec::new() } else { fs::read(&path).unwrap() },
            );
        }
    }
    files
}

fn results(out: &str) -> Value {
    serde_json::from_slice(&fs::read(format!("{out}/results.json")).unwrap()).unwrap()
}

fn copy_of_paper(scratch: &Scratch, folder: &str) -> String {
    for (name, bytes) in contents(paper(folder)) {
        scratch.file(&format!("results/{folder}/{name}"), bytes);
    }
    scratch.path("results")
}

fn verify_paper(data: &str, out: &str) -> Outcome {
    run(&["report", "--study", "paper", "--data", data, "--out", out, "--verify"])
}

/// Whether two files are the same, but for what another maths library does to unrounded numbers.
/// An error of one bit in `exp` and `ln` moves a fitted value by up to about 1e-8 of itself.
fn same_but_for_last_digits(a: &[u8], b: &[u8]) -> bool {
    let (Ok(a), Ok(b), false) = (str::from_utf8(a), str::from_utf8(b), a == b) else {
        return a == b;
    };
    let numbers = Regex::new(r"-?[0-9]+(\.[0-9]+)?(e-?[0-9]+)?").unwrap();
    let is_near = |a: &str, b: &str| {
        let [x, y] = [a, b].map(|text| text.parse::<f64>().unwrap());
        let is_unrounded = |text: &str| text.contains('.') && text.len() > 12;
        a == b || (is_unrounded(a) || is_unrounded(b)) && (x - y).abs() <= 1e-6 * x.abs()
    };
    let mut pairs = numbers.find_iter(a).zip(numbers.find_iter(b));
    numbers.split(a).eq(numbers.split(b)) && pairs.all(|(a, b)| is_near(a.as_str(), b.as_str()))
}

#[test]
fn figures_may_differ_in_their_last_digits_and_in_nothing_else() {
    let row = "sign,n 10000000,-0.1471924531799193,100,4.25,2.000000000000001e-9\n";
    let with = |old: &str, new: &str| {
        assert!(row.contains(old));
        same_but_for_last_digits(row.as_bytes(), row.replace(old, new).as_bytes())
    };
    assert!(with("531799193", "51412127") && with(",100,", ",99.99999999999999,"));
    assert!(with("2.000000000000001e", "2e"));
    for (old, new) in [
        ("0.147192", "0.147193"),
        ("-0.", "0."),
        ("e-9", "e-10"),
        ("10000000,", "10000001,"),
        ("4.25", "4.2500001"),
        ("sign", "verify"),
        (",100,", ",,"),
        ("\n", "\n1"),
    ] {
        assert!(!with(old, new), "{old} became {new}");
    }
    assert!(!same_but_for_last_digits(b"\x89PNG 1", b"\x88PNG 1"));
}

#[test]
fn the_committed_figures_are_what_the_bundled_study_makes() {
    let scratch = Scratch::new();
    Outcome::of(pqstat().args(["report", "--verify"]).current_dir(scratch.path(""))).succeeded();
    let (made, committed) = (
        contents(scratch.path("figures")),
        contents(concat!(env!("CARGO_MANIFEST_DIR"), "/figures")),
    );
    let is_current = |name: &String| {
        made.get(name).zip(committed.get(name)).is_some_and(|(a, b)| same_but_for_last_digits(a, b))
    };
    let stale =
        BTreeSet::from_iter(made.keys().chain(committed.keys()).filter(|name| !is_current(name)));
    assert!(stale.is_empty(), "run `cargo run --release -- report` to renew {stale:?}");
    for (name, bytes) in made
        .iter()
        .filter(|(name, _)| ["csv", "md", "tex", "svg"].iter().any(|end| name.ends_with(end)))
    {
        let text = String::from_utf8_lossy(bytes);
        let label = if name.contains("/noise.") { "simulated" } else { "emulated" };
        assert!(text.contains(label), "{name} is not labelled {label}");
    }
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn the_papers_claims_verify() {
    let scratch = Scratch::new();
    let outcome = verify_paper(&paper(""), &scratch.path("out")).succeeded();
    assert!(outcome.stdout.contains("known discrepancy") && outcome.stdout.contains("0.27163057"));
    assert_eq!(results(&scratch.path("out"))["skipped"], serde_json::json!([]));
}

#[test]
#[cfg_attr(not(published_data), ignore = "set PQSTAT_PUBLISHED")]
fn a_changed_time_is_a_mismatch_and_an_absent_campaign_is_told() {
    let scratch = Scratch::new();
    let data = copy_of_paper(&scratch, "campaign_b");
    let file = format!("{data}/campaign_b/rp2040_campaign_b.csv");
    fs::write(&file, fs::read_to_string(&file).unwrap().replace(",115679", ",115779")).unwrap();
    let outcome = verify_paper(&data, &scratch.path("out"));
    assert_eq!(outcome.code, Some(1));
    assert!(
        outcome.stdout.contains("Mismatch in B/ML-DSA-44 sign/max_ms")
            && outcome.stdout.contains("NOT CHECKED")
    );
    assert!(
        outcome.stderr.contains("campaign A")
            && outcome.stderr.contains("skipped: tables/kem-latency")
    );
    assert!(Path::new(&scratch.path("out/plots/degeneracy.png")).exists());
}

#[test]
fn claims_pass_fail_or_are_known() {
    let scratch = Scratch::new();
    scratch.capture("run.csv", &[9000.0, 11_000.0]);
    let claim = |key, value| {
        format!("[[claim]]\nabout = 'a'\ntolerance = 0.05\npublished = {{ '{key}' = {value} }}")
    };
    let key = "x/ML-KEM-512 keygen/mean_ms";
    let known = |recomputed| {
        format!(
            "[[discrepancy]]\nabout = 'a'\nvalue = '{key}'\npublished = 12\nrecomputed = {recomputed}\ntolerance = 0.05\ncause = 'A slip.'"
        )
    };
    for (entry, code, shown) in [
        (claim(key, 10.04), 0, "agrees"),
        (claim(key, 10.06), 1, "MISMATCH"),
        (claim("x/absent/mean_ms", 10.0), 1, "NOT CHECKED"),
        (known(10.0), 0, "A slip."),
        (known(11.0), 1, "MISMATCH"),
    ] {
        let study = scratch.file("study.toml", format!("{STUDY}{entry}"));
        let outcome =
            run(&["report", "--study", &study, "--out", &scratch.path("out"), "--verify"]);
        assert!(
            outcome.code == Some(code) && outcome.stdout.contains(shown),
            "{entry}: {}{}",
            outcome.stdout,
            outcome.stderr
        );
    }
}

#[test]
fn a_fault_in_a_study_is_refused_with_its_line() {
    let scratch = Scratch::new();
    for (text, cause) in [
        (format!("{STUDY}colour = 1"), "study.toml:7: unknown field `colour`"),
        (format!("{STUDY}clock_mhz = -1"), "study.toml:7"),
        (STUDY.replace("format = 1", "format = 3\nnew = 1"), "upgrade pqstat"),
        (STUDY.replace("format = 1", ""), "format = 2"),
        (STUDY.replace("'x'", "'../x'"), "study.toml:3"),
        (STUDY.to_string(), "run.csv"),
    ] {
        run(&[
            "report",
            "--study",
            &scratch.file("study.toml", text),
            "--out",
            &scratch.path("out"),
        ])
        .refused(cause);
    }
    run(&["report", "--study", "paper"]).refused("--data");
    run(&["report", "--study", "paper", "--data", &scratch.path("")])
        .refused("none of the study's captures");
    assert!(!Path::new(&scratch.path("out")).exists());
}

#[test]
fn names_stay_text_and_steer_no_path() {
    let scratch = Scratch::new();
    let names = ["<script>", "=1+2", "a|b", "\\input{x}_%", "../../up"];
    let capture = scratch.file("run.csv", include_str!("../inputs/awkward-names.csv"));
    run(&["report", &capture, "--out", &scratch.path("out")]).succeeded();
    let files = contents(scratch.path(""));
    assert!(
        files
            .keys()
            .all(|name| name == "run.csv" || name.starts_with("out/") && !name.contains("up"))
    );
    let text = |name: &str| String::from_utf8(files[&format!("out/{name}")].clone()).unwrap();

    assert!(
        !text("index.html").contains("<script") && text("index.html").contains("&lt;script&gt;")
    );
    let svg = text("plots/kem-latency.svg");
    let svg = roxmltree::Document::parse(&svg).unwrap();
    assert!(names.iter().all(|name| {
        svg.descendants().any(|node| node.is_text() && node.text().unwrap().contains(name))
    }));
    assert!(text("tables/kem-latency.csv").contains("\n'=1+2,"));
    assert!(
        text("tables/kem-latency.md").contains("| a\\|b |")
            && !text("tables/kem-latency.md").contains("<script")
    );
    assert!(text("tables/kem-latency.tex").contains("\\textbackslash{}input\\{x\\}\\_\\% &"));
}

#[test]
fn a_report_replaces_only_its_own_files_and_only_as_a_whole() {
    let scratch = Scratch::new();
    let (out, keygen) = (scratch.path("out"), scratch.capture("keygen.csv", &[1.0, 2.0]));
    let encaps =
        scratch.file("encaps.csv", HEADER.to_string() + &rows("ML-KEM,encaps,512", &[1.0, 2.0]));
    let report = |path: &str| run(&["report", path, "--out", &out]);
    scratch.file("out/tables/notes.md", "mine");
    report(&keygen).succeeded();
    let first = contents(&out);

    report(&encaps).succeeded();
    assert!(contents(&out).contains_key("tables/kem-latency.md"));
    report(&keygen).succeeded();
    assert_eq!(contents(&out), first);
    assert_eq!(first["tables/notes.md"], b"mine");

    report(&scratch.file("empty.csv", "")).refused("empty.csv");
    assert_eq!(contents(&out), first);
    scratch.file("out/tables/kem-latency.md", "mine too");
    let with_mine = contents(&out);
    report(&encaps).refused("kem-latency.md is in the way");
    assert_eq!(contents(&out), with_mine);
}

/// Two captures, each with what its report holds. Each report has files that the other lacks.
fn two_reports(scratch: &Scratch) -> [(String, BTreeMap<String, Vec<u8>>); 2] {
    let both = [("kem", "ML-KEM,encaps,512"), ("dsa", "ML-DSA,verify,44")].map(|(name, key)| {
        let text = HEADER.to_string() + &rows(key, &[1.0, 2.0]);
        let capture = scratch.file(&format!("{name}.csv"), text);
        run(&["report", &capture, "--out", &scratch.path(name)]).succeeded();
        (capture, contents(scratch.path(name)))
    });
    assert!((0..2).all(|own| both[own].1.keys().any(|name| !both[1 - own].1.contains_key(name))));
    both
}

#[test]
#[cfg(unix)]
fn reports_into_one_folder_take_turns() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let scratch = Scratch::new();
    let (both, out) = (two_reports(&scratch), scratch.path("out"));
    fs::create_dir(&out).unwrap();
    // Held as a third report would hold it, so that all set off at the same moment.
    let lock = fs::File::open(&out).unwrap();
    lock.lock().unwrap();
    let waiting = [0, 1, 0, 1].map(|which| {
        let mut report = Command::new(env!("CARGO_BIN_EXE_pqstat"));
        report.args(["report", &both[which].0, "--out", &out]);
        let mut child = report.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let said = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        assert!(said.contains("waiting for another report"), "{said}");
        child
    });
    assert!(contents(&out).is_empty());
    drop(lock);
    assert!(waiting.into_iter().all(|child| child.wait_with_output().unwrap().status.success()));
    assert!(both.iter().any(|(_, alone)| *alone == contents(&out)));
}

#[test]
fn the_next_report_clears_what_a_killed_one_left() {
    let scratch = Scratch::new();
    let [(_, first), (capture, second)] = two_reports(&scratch);
    // The second report, killed just after it replaced the first one's listing.
    let out = scratch.path("kem");
    scratch.file("kem/.pqstat-k1LLed/0.old", &first["results.json"]);
    scratch.file("kem/.pqstat-k1LLed/1", &second["index.html"]);
    scratch.file("kem/results.json", &second["results.json"]);
    let mine = [".pqstat-backup/notes.md", ".pqstat-in-use", "2026/1"];
    for name in mine {
        scratch.file(&format!("kem/{name}"), "mine");
    }

    run(&["report", &capture, "--out", &out]).succeeded();
    let mut found = contents(&out);
    assert!(mine.iter().all(|name| found.remove(*name).is_some()));
    assert!(found == second && !Path::new(&out).join(".pqstat-k1LLed").exists());
}
