//! From addresses to functions and source lines, by the debug information.

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use regex::Regex;

use super::tools;

#[derive(Clone, Debug)]
pub(super) struct SourceFrame {
    pub function: Option<String>,
    /// The file's name, without its folder, and the line.
    pub line: Option<(String, u32)>,
}

/// For each address, the innermost function there, then each that it was inlined into.
pub(super) fn frames_at(
    elf: &Path,
    addresses: impl IntoIterator<Item = u32>,
) -> Result<HashMap<u32, Vec<SourceFrame>>> {
    let list = tempfile::NamedTempFile::new()?;
    std::fs::write(&list, String::from_iter(addresses.into_iter().map(|it| format!("{it:#x}\n"))))?;
    let mut addr2line = tools::gnu("addr2line");
    addr2line.args(["--addresses", "--functions", "--inlines", "--basenames", "--demangle", "-e"]);
    let answer = tools::run(addr2line.arg(elf).stdin(File::open(&list)?))?.text();
    // Each address is followed by two lines a frame.
    let (mut frames, mut address) = (HashMap::<_, Vec<_>>::new(), 0);
    let mut lines = answer.lines();
    while let Some(first) = lines.next() {
        if let Some(digits) = first.strip_prefix("0x") {
            address = u32::from_str_radix(digits, 16)?;
            continue;
        }
        let place = lines.next().unwrap_or_default().split(" (discriminator").next();
        let line = place.and_then(|place| place.rsplit_once(':')).and_then(|(file, number)| {
            Some((file.to_owned(), number.parse().ok().filter(|&number| number > 0)?))
        });
        let function = (first != "??").then(|| first.to_owned());
        frames.entry(address).or_default().push(SourceFrame { function, line });
    }
    Ok(frames)
}

/// A constant or an initialised variable.
pub(super) struct DataObject {
    pub name: String,
    /// The name of the file that defines it, without its folder.
    pub file: Option<String>,
    pub addresses: Range<u32>,
}

pub(super) fn data_objects(elf: &Path) -> Result<Vec<DataObject>> {
    let mut nm = tools::gnu("nm");
    nm.args(["--defined-only", "--print-size", "--line-numbers", "--demangle"]).arg(elf);
    // The address, the size, the kind and the name; then a tab and `path:line`, where it is known.
    let line = r"(?mR)^([0-9a-f]{8}) ([0-9a-f]{8}) [rRdD] ([^\t\r\n]+)(?:\t(?:.*[/\\])?(.+):\d+)?$";
    let object = |found: regex::Captures| {
        let [start, size] = [1, 2].map(|at| u32::from_str_radix(&found[at], 16).ok());
        let file = found.get(4).map(|file| file.as_str().into());
        Some(DataObject { name: found[3].into(), file, addresses: start?..start? + size? })
    };
    let answer = tools::run(&mut nm)?.text();
    Ok(Regex::new(line)?.captures_iter(&answer).filter_map(object).collect())
}
