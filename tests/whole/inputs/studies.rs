//! How a study reads its captures.

use std::fs;

use serde_json::Value;

use crate::support::*;

fn report(scratch: &Scratch, entries: &str, flags: &[&str]) -> Outcome {
    let study = scratch.file("study.toml", format!("format = 2\ntitle = 'Mine'\n{entries}"));
    run(&[&["report", "--study", &study, "--out", &scratch.path("out")], flags].concat())
}

fn results(scratch: &Scratch) -> Value {
    serde_json::from_slice(&fs::read(scratch.path("out/results.json")).unwrap()).unwrap()
}

#[test]
fn a_capture_takes_any_reading_flag_and_the_command_line_overrides_it() {
    let scratch = Scratch::new();
    scratch.file("a.log", b"cl\xe9 on 1,500 10\ncl\xe9 off 2,500 10\nother on 1,000 10\n");
    let entry = "[[capture]]\nid = 'a'\npaths = ['a.log']\nencoding = 'windows-1252'\n\
                 pattern = '(?<op>\\w+) (?<simd>\\w+) (?<time>\\S+) (?<calls>\\d+)'\n\
                 decimal = 'comma'\nunit = 'ms'\nscale = 4\nper = 'calls'\nignore = ['simd']\n\
                 select = ['cl*']\nstrict = true\n";
    report(&scratch, entry, &[]).succeeded();
    assert_eq!(results(&scratch)["values"]["a/clé/mean_ms"], 0.8);
    assert_eq!(results(&scratch)["values"]["a/other/mean_ms"], Value::Null);
    report(&scratch, entry, &["--scale", "2"]).succeeded();
    assert_eq!(results(&scratch)["values"]["a/clé/mean_ms"], 0.4);

    for (key, cause) in [
        ("ignored = ['simd']", "study.toml:6: unknown field `ignored`"),
        ("hash = true", "`roles`"),
        ("unit = 'parsec'", "study.toml:6: `parsec` is not a unit"),
        ("columns = ['a']\npattern = '(?<t>.)'", "study.toml:3: --pattern names the columns"),
        ("per = 'calls'", "--per"),
    ] {
        scratch.capture("b.csv", &around(900.0, 11));
        report(&scratch, &format!("[[capture]]\nid = 'b'\npaths = ['b.csv']\n{key}"), &[])
            .refused(cause);
    }
}

/// A pipe can be read only once.
#[test]
#[cfg(unix)]
fn one_reading_serves_the_summary_each_table_and_the_history() {
    let (scratch, mut text) = (Scratch::new(), String::from("release,simd,op,cycles\n"));
    for (at, noise) in around(0.0, 12).into_iter().enumerate() {
        let level = if at < 6 { 5000.0 } else { 6000.0 } + noise;
        text += &format!("v{at},off,keygen,{}\nv{at},on,keygen,{level}\n", 2.0 * level);
    }
    let study = scratch.file(
        "study.toml",
        "format = 2\ntitle = 'Mine'\n[[capture]]\nid = 'a'\npaths = ['/dev/stdin']\nroles = ['main']\n\
         [[table]]\nid = 'simd'\nacross = 'simd'\nselect = ['*v3*']\n\
         [[table]]\nid = 'releases'\nacross = 'release'\n[[history]]\nid = 'all'\nalong = 'release'\n",
    );
    let mut command = pqstat();
    command.args(["report", "--study", &study, "--out", &scratch.path("out")]).write_stdin(text);
    Outcome::of(&mut command).succeeded();
    let results = results(&scratch);
    assert_eq!(each(&results["tables_across"][0]["result"], "ratio"), [1.0, 0.5]);
    assert_eq!(results["tables_across"][1]["result"]["columns"].as_array().unwrap().len(), 12);
    assert_eq!(series(&results["histories"][0]["result"], "keygen [on]")["changes"][0]["at"], "v6");
    assert_eq!(results["values"]["a/keygen [on, v11]/n"], 1.0);
}
