//! The flags in pqm4's `config.mk`, and the build files that are not read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use regex::Regex;

use super::layout::name_of;
use super::manifest;
use crate::bench::compiler::text_of;

const NOT_READ: [&str; 5] =
    ["Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "meson.build"];

/// A file of lines such as `elf/NAME_%.elf: CPPFLAGS += -DNAME`. One that is missing has no flags.
pub(super) fn config_flags(file: &Path) -> Result<Vec<String>> {
    let addition = Regex::new(r#"^(?:\S+_%\.elf\s*:)?\s*C(?:PP)?FLAGS\s*\+=([^$"'`\\]*)$"#)?;
    let mut flags = Vec::new();
    for (number, line) in (1..).zip(text_of(file).lines()) {
        let line = line.split('#').next().unwrap_or_default().trim();
        match addition.captures(line) {
            Some(found) => flags.extend(found[1].split_whitespace().map(String::from)),
            None if line.is_empty() => {}
            None => bail!(
                "{}, line {number}: only plain additions to CFLAGS or CPPFLAGS are read. Put the \
                 flags that this file gives in `flags` of {}",
                file.display(),
                manifest::FILE
            ),
        }
    }
    Ok(flags)
}

/// A build file that pqstat does not read.
pub(super) struct UnreadFile {
    pub name: String,
    /// The macros that it defines, and that the sources mention.
    pub macros: BTreeSet<String>,
}

/// `inputs` are the files that the compiler read.
pub(super) fn unread(folder: &Path, inputs: &[PathBuf]) -> Result<Option<UnreadFile>> {
    let files = NOT_READ.iter().map(|name| folder.join(name));
    let Some(file) = files.into_iter().find(|file| file.is_file()) else { return Ok(None) };
    let sources = String::from_iter(BTreeSet::from_iter(inputs).into_iter().map(|it| text_of(it)));
    let definition = Regex::new(r"(?:^|[\s=(\x22'])-D\s*([A-Za-z_]\w*)")?;
    let text = text_of(&file);
    let defined = definition.captures_iter(&text).map(|found| found[1].to_owned());
    let macros = defined.filter(|name| sources.contains(name)).collect();
    Ok(Some(UnreadFile { name: name_of(&file), macros }))
}
