//! gzip, workbooks and Parquet: what is inside reads as a plain file would, within the limits.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

/// A workbook whose sheets have these names and this XML.
fn workbook_of(sheets: &[(&str, String)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut part = |name: &str, xml: String| {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let link = |id: usize, kind: &str, target: &str| {
        format!(r#"<Relationship Id="r{id}" Type="x/relationships/{kind}" Target="{target}"/>"#)
    };
    let book = link(0, "officeDocument", "xl/workbook.xml");
    part("_rels/.rels", format!("<Relationships>{book}</Relationships>"));
    let (mut links, mut names) = (String::new(), String::new());
    for (id, (name, xml)) in sheets.iter().enumerate() {
        links += &link(id, "worksheet", &format!("worksheets/{id}.xml"));
        names += &format!(r#"<sheet name="{name}" sheetId="{id}" r:id="r{id}"/>"#);
        part(&format!("xl/worksheets/{id}.xml"), format!("<worksheet>{xml}</worksheet>"));
    }
    part("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    part("xl/workbook.xml", format!("<workbook><sheets>{names}</sheets></workbook>"));
    archive.finish().unwrap().into_inner()
}

/// A sheet from column B on, with `|` between cells. A formula is written `FORMULA=value`.
fn sheet(text: &str) -> String {
    let row = |(line, row): (&str, u32)| {
        let cell = |(text, column): (&str, char)| match text.split_once('=') {
            Some((formula, value)) => {
                format!(r#"<c r="{column}{row}"><f>{formula}</f><v>{value}</v></c>"#)
            }
            None if text.parse::<f64>().is_ok() => {
                format!(r#"<c r="{column}{row}"><v>{text}</v></c>"#)
            }
            None => format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{text}</t></is></c>"#),
        };
        format!("<row>{}</row>", String::from_iter(line.split('|').zip('B'..).map(cell)))
    };
    format!("<sheetData>{}</sheetData>", String::from_iter(text.lines().zip(1..).map(row)))
}

#[test]
fn any_format_reads_the_same_through_gzip() {
    let scratch = Scratch::new();
    for name in [
        "powershell-utf16.csv",
        "one-per-line.txt",
        "pyperf.json",
        "records.jsonl",
        "pandas.parquet",
        "workbook.xlsx",
    ] {
        let bytes = std::fs::read(input(name)).unwrap();
        // As `cat a.gz b.gz` joins them.
        let (start, end) = bytes.split_at(bytes.len() / 2);
        let packed = scratch.file(&format!("{name}.gz"), [gzip(start), gzip(end)].concat());
        assert_eq!(summary(&packed, &[])["series"], summary(&input(name), &[])["series"], "{name}");
    }
}

#[test]
fn a_folder_takes_them_and_is_not_stopped_by_them() {
    let scratch = Scratch::new();
    let clean = std::fs::read(input("clean.csv")).unwrap();
    scratch.file("pico.csv.gz", gzip(&clean));
    scratch.file("pico.csv", clean);
    scratch.file("summary.xlsx", workbook_of(&[("a", sheet("op|wall_us|cpu_us\nb|8|3"))]));
    let result = summary(&scratch.path(""), &["--path-labels", "{board}"]);
    assert_eq!(each(&result, "n"), [10]);
    assert!(
        result["series"][0]["labels"]["board"] == "pico" && has_warning(&result, "skipped_file")
    );
}

#[test]
fn a_damaged_container_is_refused() {
    let scratch = Scratch::new();
    for (name, cause) in
        [("table.csv.gz", "a damaged gzip file"), ("workbook.xlsx", "not a whole xlsx")]
    {
        let bytes = std::fs::read(input(name)).unwrap();
        run(&["summary", &scratch.file(name, &bytes[..bytes.len() - 30])]).refused(cause);
    }
    let tar = [&[0; 257][..], b"ustar", &std::fs::read(input("clean.csv")).unwrap()].concat();
    run(&["summary", &scratch.file("all.tar.gz", gzip(&tar))]).refused("a tar archive");
}

#[test]
fn limits_hold_after_unpacking() {
    let scratch = Scratch::new();
    let refused =
        |name, bytes: Vec<u8>, limit| run(&["summary", &scratch.file(name, bytes)]).refused(limit);
    let mebibyte = |text: &str| gzip(text.repeat((1 << 20) / text.len()).as_bytes());
    refused("a.gz", mebibyte("7\n").repeat(2049), "2 GiB in a gzip file");
    refused("b.gz", mebibyte("7").repeat(2), "1 MiB in a line");
    refused(
        "c.gz",
        [gzip(b"{\"times\": ["), mebibyte("1,").repeat(65)].concat(),
        "64 MiB in a JSON file",
    );
    refused("d.xlsx", workbook_of(&[("a", " ".repeat(513 << 20))]), "512 MiB in a workbook");
    let far = |cell| format!(r#"<sheetData><row><c r="{cell}"><v>1</v></c></row></sheetData>"#);
    refused("e.xlsx", workbook_of(&[("a", far("XFD1"))]), "4,096 columns");
    let merged = r#"<mergeCells><mergeCell ref="B1:B1048576"/></mergeCells>"#;
    refused(
        "f.xlsx",
        workbook_of(&[("a", sheet(&"x".repeat(1000)) + merged)]),
        "512 MiB in a workbook",
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_past_its_limit_is_refused_unread_under_a_memory_cap() {
    let scratch = Scratch::new();
    for (start, size, limit) in [
        (&b"PAR1"[..], 3 << 30, "2 GiB in a Parquet file"),
        (b"PK\x03\x04", 1 << 30, "512 MiB in a workbook"),
        (b"\x1f\x8b\x08", 3 << 30, "2 GiB in a gzip file"),
        (b"time_us\n", 17 << 30, "16 GiB in a file"),
    ] {
        // The rest is a hole, which takes no room on the disk.
        let path = scratch.file("large", start);
        std::fs::File::options().write(true).open(&path).unwrap().set_len(size).unwrap();
        let mut shell = assert_cmd::Command::new("sh");
        shell.args([
            "-c",
            "ulimit -d 400000; \"$0\" summary \"$1\"",
            env!("CARGO_BIN_EXE_pqstat"),
            &path,
        ]);
        Outcome::of(shell.env("RAYON_NUM_THREADS", "2")).refused(limit);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn samples_past_the_memory_there_is_and_a_header_too_far_down_are_refused_by_name() {
    let scratch = Scratch::new();
    let jmh = r#"[{"benchmark": "a", "primaryMetric":
        {"scoreUnit": "us/op", "rawDataHistogram": [[[[7, 2e8]]]]}}]"#;
    let mut shell = assert_cmd::Command::new("sh");
    shell.args(["-c", "ulimit -d 400000; \"$0\" summary \"$1\"", env!("CARGO_BIN_EXE_pqstat")]);
    shell.arg(scratch.file("jmh.json", jmh)).env("RAYON_NUM_THREADS", "2");
    Outcome::of(&mut shell).refused("this process's memory");
    let late = "\n".repeat(20_000) + "op,time_us\nsign,7\n";
    run(&["summary", &scratch.file("late.log", late)]).refused("20,000 lines");
}

#[test]
fn a_tall_merged_cell_names_only_the_rows_that_have_cells() {
    let merged = r#"<mergeCells><mergeCell ref="B2:B1048576"/></mergeCells>"#;
    let book = workbook_of(&[("a", sheet("op|time_us\nsign|7\n|8") + merged)]);
    let result = summary(&Scratch::new().file("a.xlsx", book), &["--strict"]);
    assert_eq!(series(&result, "sign")["n"], 2);
}

#[test]
fn a_sheet_reads_as_people_lay_it_out() {
    let scratch = Scratch::new();
    let rows = "Timings, first board\n\nop|time (ms)\nsign|9.935\n|9.947\n|oops\n|9.921\n|AVERAGE(C4:C7)=9.934";
    let merged = sheet(rows) + r#"<mergeCells><mergeCell ref="B4:B8"/></mergeCells>"#;
    let result = summary(&scratch.file("a.xlsx", workbook_of(&[("a", merged)])), &[]);
    assert_eq!((each(&result, "name"), each(&result, "n")), (vec!["sign".into()], vec![3.into()]));
    assert_eq!((number(&result["series"][0]["max"]), bad_lines(&result)), (9947.0, vec![6]));

    let sheets = [
        ("Notes", sheet("Measured in March")),
        ("pico", sheet("op|time_us\nsign|7\nsign|8")),
        ("esp32", sheet("op|time_us\nsign|7\nsign|8")),
        ("Means", sheet("op|mean_us\nsign|7.5")),
    ];
    let result = summary(&scratch.file("b.xlsx", workbook_of(&sheets)), &[]);
    assert_eq!(each(&result, "name"), ["sign [pico]", "sign [esp32]"]);
    assert!(result["warnings"].to_string().contains("left out sheet `Means`: aggregates only"));
}

#[test]
fn timestamps_of_parquet_give_durations() {
    assert_ten(series(&summary(&input("start-and-end.parquet"), &[]), "keygen"), "us", 9960.0);
}

#[test]
fn decimal_columns_of_parquet_are_numbers() {
    assert_ten(series(&summary(&input("decimal.parquet"), &[]), "ML-KEM-512 keygen"), "us", 9960.0);
}

#[test]
fn the_mark_in_a_number_that_is_stored_as_text_gets_a_note() {
    let cells = sheet("op|time_us\nsign|9.935\nsign|9.947");
    let as_text = cells.replace("><v>", r#" t="str"><v>"#);
    let noted = [cells, as_text].map(|xml| {
        let scratch = Scratch::new();
        let result = summary(&scratch.file("a.xlsx", workbook_of(&[("a", xml)])), &[]);
        result["warnings"].to_string().contains("--decimal")
    });
    assert_eq!(noted, [false, true]);
}
