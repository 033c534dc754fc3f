//! Labels and replicates: where they come from, where they appear, and how `compare` pairs by them.

use serde_json::{Value, json as expected};

use crate::support::*;

/// A hyperfine scan over `n`. Each command takes about `n` seconds.
fn scan(scratch: &Scratch, name: &str, command: &str, values: &[u32]) -> String {
    let result = |&n: &u32| {
        let times = [0.0, 0.001, 0.002].map(|offset| f64::from(n) + offset);
        let command = command.replace("{n}", &n.to_string());
        expected!({"command": command, "times": times, "parameters": {"n": n.to_string(), "opt": name}})
    };
    scratch
        .file(name, expected!({"results": Vec::from_iter(values.iter().map(result))}).to_string())
}

#[test]
fn every_command_gives_labels_in_json_and_as_the_last_columns_of_csv() {
    let scratch = Scratch::new();
    let body = String::from_iter(
        (0..6).map(|run| format!("ML-DSA,44,sign,Pico,x{run},{}\n", 90 + run % 4)),
    );
    let path = scratch.file("run.csv", format!("alg,level,op,Board,note,time_us\n{body}"));
    for command in ["summary", "compare", "recover", "deadline", "check"] {
        let args = [command, &path, &path];
        let args = &args[..if command == "compare" { 3 } else { 2 }];
        let row = &json(args)["series"][0];
        let labels = expected!({"scheme": "ML-DSA-44", "operation": "sign", "board": "Pico"});
        assert_eq!((&row["name"], &row["labels"]), (&expected!("ML-DSA-44 sign"), &labels));
        assert!(row["replicates"] == 1 || row["replicates"] == expected!([1, 1]), "{command}");
        let csv = run(&[args, &["--format", "csv"]].concat()).stdout;
        let (header, first) = csv.split_once('\n').unwrap();
        assert!(header.ends_with(",scheme,operation,board"), "{header}");
        assert!(first.contains(",ML-DSA-44,sign,Pico"), "{csv}");
    }
}

#[test]
fn a_label_does_not_take_the_name_of_another_column() {
    let scratch = Scratch::new();
    let csv = run(&["summary", &scan(&scratch, "-O3", "a", &[1, 2]), "--format", "csv"]).stdout;
    assert!(csv.contains(",operation,label_n,opt\n") && csv.ends_with(",a,2,'-O3\n"), "{csv}");
}

#[test]
fn paths_give_labels_and_only_those_that_vary_are_in_names() {
    let scratch = Scratch::new();
    for file in ["pico/ref.csv", "pico/m4-v1.2.csv", "esp/ref.csv"] {
        scratch.capture(&format!("results/{file}"), &[9935.0, 9947.0, 9921.0, 9940.0, 9928.0]);
    }
    let pattern = ["--path-labels", "{Board}/{impl}"];
    let all = summary(&scratch.path("results"), &pattern);
    let names =
        ["esp, ref", "pico, m4-v1.2", "pico, ref"].map(|own| format!("ML-KEM-512 keygen [{own}]"));
    assert_eq!(each(&all, "name"), names);
    assert_eq!(
        each(&summary(&scratch.path("results"), &[&pattern[..], &["--pool"]].concat()), "name"),
        names
    );
    let one = &summary(&scratch.path("results/esp"), &pattern)["series"][0];
    assert_eq!([&one["name"], &one["labels"]["board"]], ["ML-KEM-512 keygen", "esp"]);

    let boards = [scratch.path("results/pico"), scratch.path("results/esp")];
    let compared = json(&["compare", &boards[0], &boards[1], pattern[0], pattern[1]]);
    assert_eq!(each(&compared, "name"), ["ML-KEM-512 keygen [ref]"]);
    assert_eq!(compared["series"][0]["differing_labels"], expected!({"board": ["pico", "esp"]}));
}

#[test]
fn the_current_folder_is_no_label() {
    let scratch = Scratch::new();
    scratch.capture("a.csv", &around(100.0, 5));
    scratch.capture("sub/a.csv", &around(200.0, 5));
    let args = ["summary", "./a.csv", "sub/a.csv", "--format", "json"];
    let output = Outcome::of(pqstat().current_dir(scratch.path("")).args(args)).succeeded();
    assert_eq!(
        each(&serde_json::from_str(&output.stdout).unwrap(), "name"),
        ["ML-KEM-512 keygen [./a.csv]", "ML-KEM-512 keygen [sub/a.csv]"]
    );
}

#[test]
fn a_path_that_fits_in_no_way_or_in_two_is_refused() {
    let scratch = Scratch::new();
    let path = scratch.capture("pico_2_ref.csv", &[1.0, 2.0]);
    let with = |pattern| run(&["summary", &path, "--path-labels", pattern]);
    with("{board}_{impl}").refused("in two ways");
    with("{board}-{impl}").refused("does not fit");
    with("{scheme}_2_*").refused("its rows as `ML-KEM-512`");
    with("{board}_2_{impl}").succeeded();
}

#[test]
fn replicates_come_from_a_column_a_flag_or_a_path() {
    let scratch = Scratch::new();
    let body = String::from_iter(
        (0..12).map(|row| format!("{},{},keygen,{}\n", row / 4, row % 4, 100 + row % 4)),
    );
    let named = scratch.file("named.csv", format!("replicate,run,op,time_us\n{body}"));
    let other = scratch.file("other.csv", format!("boot,run,op,time_us\n{body}"));
    let sizes =
        |result: Value| ["n", "replicates", "min"].map(|key| number(&result["series"][0][key]));
    assert_eq!(sizes(summary(&named, &[])), [12.0, 3.0, 100.0]);
    assert_eq!(sizes(summary(&other, &["--replicates", "Boot"])), [12.0, 3.0, 100.0]);
    assert_eq!(sizes(summary(&named, &["--skip-first", "1"])), [9.0, 3.0, 101.0]);
    assert_eq!(
        sizes(summary(&other, &["--skip-first", "1", "--replicates", "boot"])),
        [9.0, 3.0, 101.0]
    );
    // Run numbers start afresh in each replicate.
    assert_eq!([&named, &other].map(|path| run(&["check", path]).code), [Some(0), Some(1)]);
    run(&["summary", &named, "--replicates", "fork"]).refused("no column or label `fork`");

    for run in 1..=3 {
        scratch.file(&format!("bare/ref-{run}.txt"), "7\n9\n");
    }
    let by_path = summary(&scratch.path("bare"), &["--path-labels", "{impl}-{replicate}"]);
    assert_eq!(sizes(by_path), [6.0, 3.0, 7.0]);
}

#[test]
fn pooling_joins_only_series_with_the_same_labels() {
    let scratch = Scratch::new();
    for (file, build) in ["ref", "ref", "m4"].iter().enumerate() {
        scratch
            .file(&format!("{file}.csv"), format!("build,op,t_us\n{build},keygen,{}\n", 7 + file));
    }
    let pooled = summary(&scratch.path(""), &["--pool"]);
    assert_eq!(each(&pooled, "name"), ["keygen [ref]", "keygen [m4]"]);
    assert_eq!(each(&pooled, "replicates"), [2, 1]);
    assert_eq!(each(&summary(&scratch.path(""), &["--pool", "--replicates", "build"]), "n"), [3]);
}

#[test]
fn a_scan_is_paired_by_its_parameter_and_not_by_position() {
    let scratch = Scratch::new();
    for (old, new) in [("bench", "bench"), ("bench {n}", "bench {n}"), ("./old {n}", "./new {n}")] {
        let (base, new) =
            (scan(&scratch, "O3", old, &[1, 2, 4]), scan(&scratch, "Os", new, &[8, 4, 1]));
        let result = json(&["compare", &base, &new]);
        assert_eq!(each(&result, "diff_pct"), [0.0, 0.0], "{old}");
        assert_eq!(
            Vec::from_iter(each(&result, "labels").iter().map(|labels| labels["n"].clone())),
            ["1", "4"]
        );
        assert_eq!(
            [&result["only_in_base"], &result["only_in_new"]]
                .map(|names| names.as_array().unwrap().len()),
            [1, 1]
        );
    }
    let twice = scan(&scratch, "twice", "bench", &[1, 1]);
    run(&["compare", &twice, &twice]).refused("only its place tells");
}

#[test]
fn pairing_holds_across_spellings_and_the_order_of_columns() {
    let scratch = Scratch::new();
    let base = "board,impl,alg,op,t_us\npico,ref,ML-KEM-512,keygen,1\npico,m4,ML-KEM-512,keygen,2\nesp,ref,ML-KEM-512,keygen,3\n";
    let new = "build,impl,board,name,t_us\n-Os,REF,esp,mlkem512_keypair,3\n-Os,m4,pico,mlkem512_keypair,2\n-Os,REF,pico,mlkem512_keypair,1\n";
    let result = json(&["compare", &scratch.file("base.csv", base), &scratch.file("new.csv", new)]);
    assert_eq!(each(&result, "diff_pct"), [0.0; 3]);
    let cases = input("misread/names-differ-by-case.csv");
    assert_eq!(each(&json(&["compare", &cases, &cases]), "diff_pct"), [0.0; 2]);
}
