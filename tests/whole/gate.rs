//! `compare --fail-on`, and what it prints for CI.

use serde_json::{Value, json as expected};

use crate::support::*;

/// The JSON of a gated comparison of runs that repeat exactly, whose exit status must agree with it.
fn gated(base: &str, new: &str, when: &str, flags: &[&str]) -> Value {
    let args = ["compare", base, new, "--format", "json", "--fail-on", when, "--run-noise", "0"];
    let outcome = run(&[&args, flags].concat());
    let result: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let failed = result["gate"]["failed"].as_bool().unwrap();
    let code =
        ["pass", "fail", "", "unjudged"].iter().position(|&word| result["gate"]["outcome"] == word);
    assert_eq!((outcome.code, failed), (code.map(|code| code as i32), code != Some(0)));
    assert_eq!(result["gate"]["reasons"] != expected!([]), failed);
    result
}

#[test]
fn each_gate_trips_on_what_it_names() {
    let scratch = Scratch::new();
    let base = scratch.capture("base.csv", &around(1000.0, 10));
    for (new, failures) in [
        (around(1300.0, 10), [true, true, true, true]),
        (around(700.0, 10), [false, true, true, false]),
        (around(1300.0, 3), [true, true, true, true]),
        (around(1009.5, 10), [false, false, true, false]),
        (around(1000.0, 10), [false; 4]),
    ] {
        let path = scratch.capture("new.csv", &new);
        let failed = |when| gated(&base, &path, when, &[])["gate"]["failed"] == true;
        assert_eq!(["slower", "different", "not-equivalent", "regression"].map(failed), failures);
    }
    assert_eq!(json(&["compare", &base, &base])["gate"]["failed"], false);
}

#[test]
fn only_regression_looks_beyond_the_means() {
    let whole = include_str!("../../data/emulated/run-1/mlkem.csv");
    let without = |word: &str| {
        String::from_iter(whole.split_inclusive('\n').filter(|line| !line.contains(word)))
    };
    let scratch = Scratch::new();
    let base = scratch.file("base.csv", whole);
    for (new, reason) in [
        (without("decaps"), "decaps: gone from the new side"),
        (whole.replacen("secrets OK", "secrets FAILED", 1), "reported a failure"),
        (whole[..whole.trim_end().rfind('\n').unwrap()].to_owned() + "\n", "no end marker"),
        (whole.replace("6240 bytes", "62400 bytes"), "more stack, 62400 bytes against 6240"),
    ] {
        let new = scratch.file("new.csv", new);
        let gate = &gated(&base, &new, "regression", &[])["gate"];
        let reasons = &gate["reasons"];
        assert_eq!(gate["outcome"], "fail");
        assert!(reasons[0].as_str().unwrap().contains(reason), "{reason}: {reasons}");
        assert!(run(&["compare", &base, &new, "--fail-on", "regression"]).stdout.contains(reason));
        assert_ne!(gated(&new, &base, "regression", &[])["gate"]["outcome"], "fail", "{reason}");
        let of_means = if reason.contains("stack") { "pass" } else { "unjudged" };
        assert_eq!(gated(&base, &new, "different", &[])["gate"]["outcome"], of_means, "{reason}");
    }
}

#[test]
fn a_slower_tail_is_a_regression_at_the_same_mean() {
    let scratch = Scratch::new();
    let mut tailed = around(990.0, 1000);
    tailed.iter_mut().step_by(25).for_each(|time| *time += 250.0);
    let (base, new) =
        (scratch.capture("base.csv", &around(1000.0, 1000)), scratch.capture("new.csv", &tailed));
    let result = gated(&base, &new, "regression", &[]);
    let (row, p99) = (&result["series"][0], &result["series"][0]["quantiles"][0]);
    assert_eq!([&row["verdict"], &p99["verdict"]], ["equivalent", "different"]);
    assert_near(number(&p99["ratio"]), 1243.0 / 1005.0, 1e-12);
    assert_eq!(result["gate"]["reasons"], expected!(["ML-KEM-512 keygen: p99 slower (+23.7%)"]));
    assert_eq!(gated(&base, &new, "slower", &[])["gate"]["failed"], false);
    assert_eq!(
        gated(&base, &new, "regression", &["--quantiles", "0.5,0.9"])["gate"]["failed"],
        false
    );
}

#[test]
fn the_last_margin_that_matches_a_series_is_its_own() {
    let scratch = Scratch::new();
    let side = |name, mean| {
        let series = ["keygen", "encaps", "decaps"]
            .map(|one| rows(&format!("ML-KEM,{one},512"), &around(mean, 40)));
        scratch.file(name, HEADER.to_owned() + &series.concat())
    };
    let (base, new) = (side("base.csv", 1000.0), side("new.csv", 1030.0));
    let margins = ["*CAPS=5", "4", "*decaps=2", "*sign=9"].map(|margin| ["--margin", margin]);
    let result = gated(&base, &new, "slower", &margins.concat());
    assert_eq!(each(&result, "margin_pct"), [4.0, 5.0, 2.0]);
    assert_eq!(each(&result, "verdict"), ["equivalent", "equivalent", "different"]);
    assert!(result["warnings"].to_string().contains("`*sign` matches no series"));
    run(&["compare", &base, &new, "--margin", "*sign"]).refused("'*sign=5'");
}

#[test]
fn a_quantile_that_could_not_fail_is_named_and_blocks_nothing() {
    let scratch = Scratch::new();
    // The maximum of 368 samples is the first to bound p99 from above at 97.5%.
    for (n, is_blind) in [(367, true), (368, false)] {
        let path = scratch.capture("many.csv", &around(1000.0, n));
        let result = gated(&path, &path, "regression", &[]);
        assert_eq!(has_warning(&result, "blind_gate"), is_blind);
        assert_eq!(result["gate"]["outcome"], "pass");
        assert!(!has_warning(&gated(&path, &path, "slower", &[]), "blind_gate"));
    }
}

#[test]
fn a_comment_on_many_series_leads_with_the_answer_and_fits_a_screen() {
    let scratch = Scratch::new();
    let side = |name, slower: f64| {
        let mean =
            |case: u32| if case % 50 == 49 { 1000.0 + slower * f64::from(case) } else { 1000.0 };
        let series =
            (0..1000).map(|case| rows(&format!("<b>{case},run,1"), &around(mean(case), 10)));
        scratch.file(name, HEADER.to_owned() + &String::from_iter(series))
    };
    let (base, new) = (side("base.csv", 0.0), side("new.csv", 1.0));
    let args = ["compare", &base, &new, "--fail-on", "regression", "--run-noise", "0"];
    assert!(run(&args).stdout.starts_with("FAIL: 20 slower, 980 equivalent\n"));
    let comment = run(&[&args[..], &["--format", "markdown"]].concat()).stdout;
    let (shown, folded) = comment.split_once("<details>").unwrap();
    assert!(shown.starts_with("### FAIL: 20 slower") && shown.lines().count() <= 30, "{shown}");
    assert!(shown.lines().find(|line| line.contains("slower |")).unwrap().contains("999"));
    assert!(comment.len() < 65_536 && folded.contains("do not fit") && !comment.contains("<b>"));
}

/// Runs each step of the job in docs/comparing.md. The benchmark replays real launches, and
/// the programs that would reach a network only record their arguments.
#[cfg(unix)]
#[test]
fn the_documented_github_job_comments_and_gates() {
    use std::os::unix::fs::PermissionsExt;

    let page = include_str!("../../docs/comparing.md");
    let job = page.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0;
    let commands = job.split("\n      - ").filter_map(|step| step.split_once("run: |\n"));
    let commands = commands.filter(|(head, _)| !head.contains("'emulated'"));
    // A step's commands end where its job does.
    let commands =
        Vec::from_iter(commands.map(|(_, rest)| rest.split("\n  gate:").next().unwrap()));
    for (factor, answer) in [(1.0, "PASS"), (2.0, "FAIL")] {
        let scratch = Scratch::new();
        let script = |name: &str, body: &str| {
            let path = scratch.file(name, format!("#!/bin/sh\n{body}\n"));
            std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
        };
        for program in ["rustup", "cargo", "make", "gh"] {
            script(&format!("bin/{program}"), &format!("echo \"$@\" >>{program}.log"));
        }
        let (count, launches) =
            (scratch.file("count", "\n"), host_capture("mlkem768-replicates.csv"));
        for (side, factor) in [("base", 1.0), ("new", factor)] {
            let body = format!(
                "echo >>'{count}'; echo operation,time_ns\n\
                 awk -F, -v run=$(($(wc -l <'{count}') / 2 % 100 + 1)) '$1 == run {{ print $2 \",\" $3 * {factor} }}' '{launches}'"
            );
            script(&format!("{side}/bench"), &body);
        }
        let built = std::path::Path::new(env!("CARGO_BIN_EXE_pqstat")).parent().unwrap().display();
        let path = format!("{}:{built}:{}", scratch.path("bin"), std::env::var("PATH").unwrap());
        let passes = |step: &&str| {
            let mut shell = assert_cmd::Command::new("bash");
            shell.args(["-ec", step]).current_dir(scratch.path("")).env("PATH", &path);
            shell.env("MARK", "<!-- mark -->");
            Outcome::of(shell.env("GITHUB_STEP_SUMMARY", "summary.md")).code == Some(0)
        };
        let passed = Vec::from_iter(commands.iter().map(passes));
        assert_eq!(passed, [true, answer == "PASS", true, true]);
        let read = |name| std::fs::read_to_string(scratch.path(name)).unwrap();
        assert!(
            read("summary.md").starts_with(&format!("### {answer}: ")),
            "{}",
            read("summary.md")
        );
        assert_eq!(read("marked.md"), format!("<!-- mark -->\n{}", read("summary.md")));
        assert!(
            read("summary.md").contains("Settled after") && read("gh.log").contains("marked.md")
        );
    }
}
