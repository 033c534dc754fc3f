//! Tables and figures set for a paper. `.ci/run` has LaTeX check that the tables fit.

use std::fs;

use crate::support::*;

fn summary_of_emulated(flags: &[&str]) -> Outcome {
    let path = in_repository("data/emulated/os-build/mlkem.csv");
    run(&[&["summary", &path, "--resamples", "0"], flags].concat())
}

#[test]
fn latex_has_a_caption_and_a_label() {
    let latex = |flags: &[&str]| summary_of_emulated(&[&["--format", "latex"], flags].concat());
    let usual = latex(&[]).succeeded().stdout;
    assert_eq!(usual.matches("\\label{tab:").count(), usual.matches("\\caption{").count());
    let own = latex(&["--caption", "50% & more", "--latex-label", "tab:own"]).succeeded().stdout;
    assert!(own.contains("\\caption{50\\% \\& more (emulated data)}\n\\label{tab:own}\n"), "{own}");
    assert!(own.contains("\\label{tab:own-2}"));
    latex(&["--latex-label", "a}b"]).refused("--latex-label");
    latex(&["--width", "85"]).refused("in mm, cm, in or pt");
}

#[test]
fn a_bare_exhibit_still_says_that_it_is_emulated() {
    let scratch = Scratch::new();
    let plot = scratch.path("plot.svg");
    let latex =
        summary_of_emulated(&["--format=latex", "--bare", "--width=3.5in", "--plot", &plot]);
    let latex = latex.succeeded().stdout;
    assert!(!latex.contains("\\caption") && !latex.contains("intervals"), "{latex}");
    let svg = fs::read_to_string(plot).unwrap();
    assert!(svg.contains("<svg width=\"336\"") && !svg.contains("Distribution"), "{}", &svg[..200]);
    assert!(latex.contains("(emulated data)") && svg.contains("(emulated data)"));
}

#[test]
fn no_exhibit_names_a_flag() {
    let scratch = Scratch::new();
    // Smooth signing times, on which both methods abstain.
    let times = Vec::from_iter((0..200).map(|run| 1000.0 + f64::from(run * run * 37 % 1009)));
    let path = scratch.file("run.csv", HEADER.to_owned() + &rows("ML-DSA,sign,44", &times));
    run(&["report", &path, "--power-mw", "80", "--out", &scratch.path("out")]).succeeded();
    let flag = regex::Regex::new(r"[ (`]--[a-z]").unwrap();
    for folder in [scratch.path("out"), in_repository("figures")] {
        let files = ["tables", "plots"]
            .iter()
            .flat_map(|kind| fs::read_dir(format!("{folder}/{kind}")).unwrap());
        for path in files.map(|entry| entry.unwrap().path()) {
            assert!(
                !fs::read_to_string(&path).is_ok_and(|text| flag.is_match(&text)),
                "{}",
                path.display()
            );
        }
    }
}
