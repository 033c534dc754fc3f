//! Every command asks the one catalog whether an operation has a rejection loop.

use pqstat::recovery::simulate::Simulation;

use crate::support::*;

#[test]
fn the_same_times_are_a_loop_under_some_names_and_not_under_others() {
    let mut signer = Simulation::new(710_000.0, &[(25_600.0 * 2.0, 0.75)]);
    (signer.jitter, signer.tick) = (40.0, 1.0);
    let mut times = signer.run(300, 1).times;
    // Far out for a steady operation, and within a loop's tail.
    times[100] = 710_000.0 + 60.0 * 51_200.0;
    let schemes = [
        ("ML-DSA,sign,65", true),
        ("dilithium2,sign,", true),
        ("HAETAE,sign,2", true),
        ("my-scheme,sign,", true),
        ("SLH-DSA-SHA2-128f,sign,", false),
        ("Falcon,sign,512", false),
        ("Ed448,sign,", false),
    ];
    for (key, loops) in schemes {
        let scratch = Scratch::new();
        let path = scratch.file("run.csv", HEADER.to_string() + &rows(key, &times));
        run(&["report", &path, "--out", &scratch.path("out")]).succeeded();
        let compared = &json(&["compare", &path, &path])["series"][0];
        let answers = [
            json(&["recover", &path])["series"][0]["status"] == "recovered",
            json(&["deadline", &path])["series"][0]["status"] == "recovered",
            !compared["signing"].is_null() || !compared["raw_because"].is_null(),
            !has_warning(&json(&["check", &path]), "outliers"),
            std::path::Path::new(&scratch.path("out/tables/signing-variance.csv")).exists(),
        ];
        assert_eq!(answers, [loops; 5], "{key}");
    }
}

#[test]
fn a_files_name_gives_the_scheme_where_the_rows_do_not() {
    let scratch = Scratch::new();
    let row = &summary(&scratch.file("haetae2-idle.csv", "sign_ns\n7\n9\n"), &[])["series"][0];
    assert_eq!([&row["name"], &row["labels"]["scheme"]], ["HAETAE-2 sign", "HAETAE-2"]);
}
