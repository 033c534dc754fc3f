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

/// For each address, the innermost function there, then each that it was inlined into. Inlined code
/// of Rust's `core` counts as its caller's, since every operator and iterator is a function there.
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
        let chain = frames.entry(address).or_default();
        // A frame that has a caller after it was inlined.
        chain.pop_if(|inner: &mut SourceFrame| {
            inner.function.as_deref().is_some_and(is_of_rusts_core)
        });
        chain.push(SourceFrame { function, line });
    }
    Ok(frames)
}

/// Whether `core` is the only crate in a name, as in `<u64 as core::ops::bit::BitXor>::bitxor`.
fn is_of_rusts_core(function: &str) -> bool {
    let paths = function.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    let crates = paths.filter_map(|path| Some(path.split_once("::")?.0));
    let mut crates = crates.filter(|name| !name.is_empty()).peekable();
    crates.peek().is_some() && crates.all(|name| name == "core")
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

#[test]
fn only_names_that_are_wholly_of_rusts_core_are_folded_into_their_callers() {
    assert!(is_of_rusts_core("<core::ptr::NonNull<T> as core::cmp::PartialEq>::eq"));
    assert!(is_of_rusts_core("core::num::<impl u64>::rotate_left"));
    for name in ["<ml_kem::Elem as core::ops::Mul>::mul", "keccak::p1600", "core_ntt"] {
        assert!(!is_of_rusts_core(name), "{name}");
    }
}
