//! `pqstat export`, and reading back what it wrote.

use std::fs;

use pqstat::ingest::{self, ReadOptions};
use pqstat::{Capture, Series};

use crate::support::*;

/// Names and labels that a spreadsheet would run, or that the reader would otherwise infer from.
const AWKWARD: &str = r##"{"results": [
    {"command": "=1+2", "times": [1, 4294.967296], "parameters": {"opt": "-O3", "value": "'-x"}},
    {"command": "=1+2", "times": [2], "parameters": {"opt": "-Os", "label_value": "a, \"b\""}},
    {"command": "# Total", "times": [0.1, 0.30000000000000004], "parameters": {"time_us": "7"}},
    {"command": "[INFO] sort [a]", "times": [1e-13], "parameters": {"scheme": "clé;|"}}
]}"##;

#[track_caller]
fn assert_same(one: &Capture, other: &Capture, case: &str) {
    let facts = |series: &Series| {
        let mut labels = Vec::from_iter(series.labels().iter());
        labels.sort();
        let samples = Vec::from_iter(series.samples());
        format!("{:?}", (series.name(), labels, series.unit(), series.origin(), samples))
    };
    let [one, other] = [one, other].map(|all| Vec::from_iter(all.series().iter().map(facts)));
    assert_eq!(one, other, "{case}");
}

#[test]
fn every_input_reads_back_as_the_same_series() {
    let scratch = Scratch::new();
    let folders = [input(""), input("misread")].map(|folder| fs::read_dir(folder).unwrap());
    let mut paths =
        Vec::from_iter(folders.into_iter().flatten().map(|entry| entry.unwrap().path()));
    paths.push(scratch.file("awkward.json", AWKWARD).into());
    paths.push(concat!(env!("CARGO_MANIFEST_DIR"), "/data/emulated/run-2").into());
    let mut options = ReadOptions::default();
    options.pool = true;
    let mut read_back = 0;
    for path in paths.iter().map(|path| path.to_str().unwrap()) {
        for (flags, options) in [(&[][..], &ReadOptions::default()), (&["--pool"], &options)] {
            let Ok(capture) = ingest::read(&[path], options) else { continue };
            for out in [scratch.path("out.csv"), scratch.path("out.parquet")] {
                run(&[&["export", path, "--force", "--out", &out], flags].concat()).succeeded();
                let again = ingest::read(&[&out], &ReadOptions::default()).unwrap();
                assert_same(&again, &capture, path);
                assert_eq!(again.warnings(), [], "{path}");
                read_back += 1;
            }
        }
    }
    assert!(read_back > 120, "{read_back}");
}

#[test]
fn rows_keep_the_order_of_the_file_and_cells_stay_text() {
    let scratch = Scratch::new();
    let text = "replicate,opt,op,t_ms,K\n1,-O3,sign,7,2\n1,-Os,sign,9.5,3\n2,-O3,sign,8,1\n";
    let path = scratch.file("run.csv", format!("# origin: simulated\n{text}"));
    assert_eq!(
        run(&["export", &path, "--clock-mhz", "125"]).succeeded().stdout,
        "series,operation,opt,replicate,position,value,unit,iterations,clock_mhz,origin\n\
         sign [-O3],sign,'-O3,1,0,7000,us,2,125,simulated\n\
         sign [-Os],sign,'-Os,1,1,9500,us,3,125,simulated\n\
         sign [-O3],sign,'-O3,2,2,8000,us,1,125,simulated\n"
    );
}

#[test]
fn an_export_gives_the_same_summary_and_keeps_its_origin_and_clock() {
    let (scratch, log) = (Scratch::new(), input("firmware.log"));
    let out = scratch.path("out.parquet");
    run(&["export", &log, "--clock-mhz", "125", "--out", &out]).succeeded();
    let again = json(&["summary", &out]);
    assert_eq!(again["series"], json(&["summary", &log, "--clock-mhz", "125"])["series"]);
    assert!(has_warning(&again, "not_measured"));
}

#[test]
fn an_export_replaces_no_input_and_says_what_was_damaged() {
    let scratch = Scratch::new();
    let path = scratch.file("run.csv", fs::read(input("damaged.log")).unwrap());
    run(&["export", &path, "--force", "--out", &path]).refused("among the files read");
    let earlier = scratch.file("out.csv", "earlier");
    run(&["export", &path, "--strict", "--force", "--out", &earlier]).refused("run.csv:6");
    assert_eq!(fs::read_to_string(&earlier).unwrap(), "earlier");
    assert!(run(&["export", &path]).succeeded().stderr.contains("run.csv:6: left out"));
}

#[test]
fn an_export_replaces_a_file_only_with_force_and_writes_no_format_under_another_name() {
    let (scratch, log) = (Scratch::new(), input("clean.csv"));
    // What the shell makes of `export --out *.csv`.
    let first = scratch.file("a.csv", "a raw capture");
    run(&["export", "--out", &first, &log]).refused("--force");
    assert_eq!(fs::read_to_string(&first).unwrap(), "a raw capture");
    run(&["export", "--out", &first, &log, "--force"]).succeeded();
    assert!(fs::read_to_string(&first).unwrap().starts_with("series,"));
    for name in ["out.xlsx", "out.json", "out.csv.gz", "out.tsv"] {
        run(&["export", &log, "--out", &scratch.path(name)]).refused(".csv or .parquet");
        assert!(!fs::exists(scratch.path(name)).unwrap());
    }
}

#[cfg(unix)]
#[test]
fn output_goes_through_links_and_streams_and_keeps_permissions() {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    let (scratch, log) = (Scratch::new(), input("clean.csv"));
    let export = ["export", &log, "--force", "--out"];
    let plot = ["summary", &log, "--plot"];
    for (command, extension, start) in [(&export[..], "csv", "series,"), (&plot[..], "svg", "<svg")]
    {
        let path = |name: &str| scratch.path(&format!("{name}.{extension}"));
        let write = |name: &str| run(&[command, &[&path(name)]].concat());
        let set_mode = |mode| fs::set_permissions(path("real"), fs::Permissions::from_mode(mode));
        symlink(format!("real.{extension}"), path("link")).unwrap();
        write("link").succeeded();
        set_mode(0o600).unwrap();
        fs::write(path("real"), "earlier").unwrap();
        write("link").succeeded();
        assert!(fs::symlink_metadata(path("link")).unwrap().is_symlink());
        assert!(fs::read_to_string(path("real")).unwrap().starts_with(start));
        assert_eq!(fs::metadata(path("real")).unwrap().permissions().mode() & 0o777, 0o600);
        set_mode(0o444).unwrap();
        write("real").refused("read-only");

        assert_cmd::Command::new("mkfifo").arg(path("pipe")).assert().success();
        let pipe = path("pipe");
        let reader = std::thread::spawn(|| fs::read_to_string(pipe).unwrap());
        write("pipe").succeeded();
        assert!(reader.join().unwrap().starts_with(start));
        assert!(fs::metadata(path("pipe")).unwrap().file_type().is_fifo());
    }
    // Standard output may be a file that the shell appends to.
    let appended = scratch.file("all.txt", "earlier\n");
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_pqstat"));
    command.args(["export", &log, "--out", "/dev/stdout"]);
    command.stdout(fs::OpenOptions::new().append(true).open(&appended).unwrap());
    assert!(command.status().unwrap().success());
    assert!(fs::read_to_string(appended).unwrap().starts_with("earlier\nseries,"));
}
