use std::fs;

use tempfile::TempDir;

pub const BOARDS: [&str; 2] = ["--board=pico", "--board=pico2"];
pub const TOY: &str = concat!("--impl=", env!("CARGO_MANIFEST_DIR"), "/../examples/toy-kem");
pub const API: &str = include_str!("../../../examples/toy-kem/api.h");
pub const KEM: &str = include_str!("../../../examples/toy-kem/kem.c");

/// A folder of these files, and the flag that names it.
pub fn folder(files: &[(&str, &str)]) -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let flag = format!("--impl={}", folder.path().display());
    (folder, flag)
}

/// The toy, whose decapsulation starts with `code` from its third call on.
pub fn toy_with(code: &str) -> (TempDir, String) {
    let start = "    sha3_256(ss,";
    let kem = KEM.replace(start, &format!("static int n; if (++n > 2) {{ {code} }}{start}"));
    let includes = "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n";
    folder(&[("api.h", API), ("kem.c", &format!("{includes}{kem}"))])
}

pub fn rows(log: &str) -> Vec<Vec<&str>> {
    let lines = log.lines().filter(|line| !line.starts_with('#'));
    lines.skip(1).map(|line| line.split(',').collect()).collect()
}

pub fn note<'a>(log: &'a str, key: &str) -> &'a str {
    let prefix = format!("# {key}: ");
    let value = log.lines().find_map(|line| line.strip_prefix(&prefix));
    value.unwrap_or_else(|| panic!("no {key} in:\n{log}"))
}
