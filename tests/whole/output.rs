use pqstat::recovery::simulate::Simulation;

use crate::support::*;

const FORMATS: [&str; 5] = ["table", "markdown", "csv", "json", "latex"];

fn simulated(scratch: &Scratch, name: &str, seed: u64) -> String {
    let mut signing = Simulation::new(71_000.0, &[(25_600.0, 0.46), (31_000.0, 0.31)]);
    (signing.jitter, signing.tick) = (40.0, 1.0);
    let keygen: Vec<f64> = (0..30).map(|run| (9900 + (run * 37 + seed) % 61) as f64).collect();
    let body =
        rows("ML-KEM,keygen,512", &keygen) + &rows("ML-DSA,sign,44", &signing.run(100, seed).times);
    scratch.file(name, format!("# origin: simulated\n{HEADER}{body}"))
}

#[test]
fn a_summary_in_each_dialect() {
    let scratch = Scratch::new();
    let path = simulated(&scratch, "run.csv", 1);
    let texts = ["table", "markdown", "latex", "csv"].map(|format| {
        run(&["summary", &path, "--resamples", "0", "--quantiles", "0.5,0.99", "--format", format])
            .succeeded()
            .stdout
    });
    assert_eq!(texts[..3].join("\n"), include_str!("../expected/summary.txt"));

    let mut reader = csv::Reader::from_reader(texts[3].as_bytes());
    let first: std::collections::HashMap<String, String> =
        reader.deserialize().next().unwrap().unwrap();
    let full = json(&["summary", &path, "--resamples", "0"]);
    assert_eq!(
        first["mean_ci_low"].parse::<f64>().unwrap(),
        number(&full["series"][0]["mean_ci"][0])
    );
    assert_eq!([&first["origin"], &first["unit"], &first["p99_ci_high"]], ["simulated", "us", ""]);
}

#[test]
fn the_default_is_one_table_and_details_are_all_there_is() {
    let scratch = Scratch::new();
    let path = simulated(&scratch, "run.csv", 1);
    for command in ["summary", "recover", "deadline"] {
        let [brief, full] = [&[command, &path][..], &[command, &path, "--details"]].map(run);
        let tables = |text: &str| text.lines().filter(|line| line.starts_with('─')).count();
        assert_eq!((tables(&brief.stdout), &*brief.stderr), (1, ""), "{}", brief.stdout);
        assert!(brief.stdout.contains("(simulated data)"));
        assert!(tables(&full.stdout) > 1 && full.stderr.contains("not measured"));
        assert_eq!(run(&[command, &path, "--format", "csv"]).stderr, full.stderr);
    }
    // 30 and 100 samples cannot bound p99.
    assert!(run(&["summary", &path]).stdout.contains("~ Too few samples"));
    let mixed = run(&["summary", &path, &scratch.capture("board.csv", &around(9900.0, 30))]);
    assert!(mixed.stderr.contains("run.csv: simulated data"), "{}", mixed.stderr);
}

#[test]
fn terminal_tables_fit_100_columns() {
    let scratch = Scratch::new();
    let long = format!("{},sign,44", "a-very-long-scheme-name".repeat(7));
    let long = scratch
        .file("long.csv", HEADER.to_string() + &rows(&long, &[123_456.0, 234_567.0, 345_678.0]));
    for path in [simulated(&scratch, "run.csv", 1), long] {
        let many = "0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,0.95,0.99";
        for args in [
            &["summary", &path, "--quantiles", many][..],
            &["compare", &path, &path],
            &["recover", &path],
            &["deadline", &path],
            &["check", &path],
        ] {
            let text = run(args).succeeded().stdout;
            assert!(
                !text.is_empty() && text.lines().all(|line| line.chars().count() <= 100),
                "{text}"
            );
        }
    }
}

#[test]
fn awkward_samples_give_no_nan_and_still_draw() {
    let scratch = Scratch::new();
    let ties: Vec<f64> = (0..60).map(|run| f64::from(run % 3 / 2)).collect();
    let other = scratch.capture("other.csv", &[1.0, 2.0, 3.0]);
    for times in [&[0.0][..], &[5.0, 6.0], &[0.0; 40], &[16.0; 40], &ties, &[1e-9, 1e15, 3.0]] {
        let path = scratch.capture("run.csv", times);
        let commands = [
            &["summary", &path][..],
            &["compare", &path, &path],
            &["compare", &path, &other],
            &["recover", &path],
            &["recover", &path, "--method", "lattice"],
            &["deadline", &path],
            &["check", &path],
        ];
        for (args, format) in
            commands.into_iter().flat_map(|args| FORMATS.map(|format| (args, format)))
        {
            let plot = scratch.path("plot.svg");
            let extra = if format == "table" { ["--plot", &plot] } else { ["--format", format] };
            let shown = run(&[args, &extra].concat());
            let is_damage = args[0] == "check" && times.iter().all(|&time| time == 0.0);
            assert_eq!(shown.code, Some(is_damage.into()), "{args:?}: {}", shown.stderr);
            let text = shown.stdout + &std::fs::read_to_string(&plot).unwrap();
            assert!(
                text.contains("<text") && !text.contains("NaN") && !text.contains("inf "),
                "{args:?}: {text}"
            );
        }
    }
}

#[test]
fn plots_come_in_three_formats_and_carry_the_label_of_their_data() {
    let scratch = Scratch::new();
    let path = simulated(&scratch, "run.csv", 1);
    for (name, magic, mark) in [
        ("a.svg", "<svg", "simulated data"),
        ("a.png", "\u{fffd}PNG", "IDAT"),
        ("a.PDF", "%PDF", "DejaVu"),
    ] {
        run(&["recover", &path, "--plot", &scratch.path(name)]).succeeded();
        let content =
            String::from_utf8_lossy(&std::fs::read(scratch.path(name)).unwrap()).into_owned();
        assert!(content.starts_with(magic) && content.contains(mark), "{name}");
    }
}
