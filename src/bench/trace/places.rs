//! From instructions to the source lines that they came from.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use anyhow::Result;
use serde::Serialize;
use wildmatch::WildMatch;

use crate::bench::emulator::Emulator;
use crate::bench::executable::Executable;
use crate::bench::folder::Allowance;
use crate::bench::functions::Functions;
use crate::bench::source_lines::{self, SourceFrame};
use crate::cortex::{SiteKind, Sites, TaintSite};

/// A place in the source. Code with no debug information has only its function.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Place {
    pub file: Option<String>,
    pub line: Option<u32>,
    pub function: String,
}

impl Place {
    /// `poly.c:12`.
    pub fn file_and_line(&self) -> Option<String> {
        Some(format!("{}:{}", self.file.as_ref()?, self.line?))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.file_and_line() {
            Some(line) => write!(f, "{} ({line})", self.function),
            None => f.write_str(&self.function),
        }
    }
}

/// A source line at which a secret decides something.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct SourceSite {
    /// `branch`, `address` or `division`.
    pub kind: &'static str,
    #[serde(flatten)]
    pub place: Place,
    pub varies: bool,
    pub allowed: bool,
    /// Why the manifest allows it.
    pub reason: Option<String>,
    /// What a known scheme does in a function of this name, unless the site is allowed.
    pub usual: Option<&'static str>,
    /// The runtime's routine that the line calls, if the site is inside one.
    pub routine: Option<String>,
    /// The nearest first, inlined ones included.
    pub callers: Vec<Place>,
}

impl SourceSite {
    /// Its function's name as the source has it. A macro may have put a namespace before the name,
    /// and then the operation's own function starts with the same.
    pub fn short_function(&self) -> &str {
        let outermost = &self.callers.last().unwrap_or(&self.place).function;
        let name = &self.place.function;
        let before_api = outermost.split_once("crypto_").map_or(&**outermost, |(before, _)| before);
        // A Rust path has no such namespace.
        let ends = name.match_indices('_').map(|(at, _)| at + 1).filter(|_| !name.contains("::"));
        let namespace = ends.take_while(|&end| before_api.starts_with(&name[..end])).last();
        &name[namespace.unwrap_or(0)..]
    }

    pub(super) fn is_named_by(&self, allowance: &Allowance) -> bool {
        match allowance.lines() {
            Some((file, lines)) => {
                self.place.file.as_deref() == Some(file)
                    && self.place.line.is_some_and(|line| lines.contains(&line))
            }
            None => {
                let pattern = WildMatch::new(&allowance.at);
                pattern.matches(&self.place.function) || pattern.matches(self.short_function())
            }
        }
    }
}

/// A routine of a runtime library, and that library's name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Routine {
    pub from: &'static str,
    pub name: String,
}

pub(super) struct Locator<'a> {
    executable: &'a Executable,
    functions: &'a Functions,
    frames: HashMap<u32, Vec<SourceFrame>>,
}

impl<'a> Locator<'a> {
    pub fn new<'s>(
        emulator: &Emulator<'a>,
        sites: impl Iterator<Item = &'s TaintSite>,
    ) -> Result<Self> {
        let executable = emulator.executable;
        let addresses = sites.flat_map(|site| site.callers.iter().chain([&site.pc])).copied();
        Ok(Self {
            executable,
            functions: &executable.functions,
            frames: source_lines::frames_at(&executable.elf_path, BTreeSet::from_iter(addresses))?,
        })
    }

    /// The innermost function at an address, then each that it was inlined into.
    fn places(&self, address: u32) -> Vec<Place> {
        let unknown = [SourceFrame { function: None, line: None }];
        let frames = self.frames.get(&address).map_or(&unknown[..], Vec::as_slice);
        let place = |SourceFrame { function, line }: &SourceFrame| {
            let function = function.as_deref().unwrap_or_else(|| self.functions.symbol(address));
            // gcc names its copies of a function `name.part.0` and the like.
            let function =
                function.split('.').find(|part| !part.is_empty()).unwrap_or(function).into();
            let (file, line) = line.clone().unzip();
            Place { file, line, function }
        };
        frames.iter().map(place).collect()
    }

    /// One site for each line and kind, in the order of the source.
    pub fn locate(&self, sites: &Sites) -> Vec<SourceSite> {
        let mut found = Vec::from_iter(sites.iter().map(|site| self.source_site(site)));
        let key = |site: &SourceSite| (site.place.clone(), site.kind, site.routine.clone());
        // Of equal sites only the first is kept, so one that varies is sorted first.
        found.sort_by_cached_key(|site| (key(site), !site.varies));
        found.dedup_by_key(|site| key(site));
        found
    }

    fn source_site(&self, site: &TaintSite) -> SourceSite {
        let routine = site.routine.map(|entry| self.functions.symbol(entry).to_owned());
        let divides = routine.as_ref().is_some_and(|name| {
            name.starts_with("__") && (name.contains("div") || name.contains("mod"))
        });
        let kind = match site.kind {
            SiteKind::Branch | SiteKind::Address if divides => "division",
            SiteKind::Branch => "branch",
            SiteKind::Address => "address",
            SiteKind::Division => "division",
        };
        let mut callers = self.places(site.pc);
        let place = callers.remove(0);
        callers.extend(site.callers.iter().flat_map(|&call| self.places(call)));
        // pqstat's adapter, and the wrappers that count rejections, are not the user's.
        callers.retain(|caller| {
            !["pqstat_", "__wrap_"].iter().any(|it| caller.function.starts_with(it))
        });
        SourceSite {
            kind,
            place,
            varies: site.varies,
            allowed: false,
            reason: None,
            usual: None,
            routine,
            callers,
        }
    }

    pub fn routines(&self, entries: impl Iterator<Item = u32>) -> Vec<Routine> {
        let runtime = self.executable.runtime_code();
        let routine = |entry: u32| {
            let (from, _) = runtime.iter().find(|(_, addresses)| addresses.contains(&entry))?;
            let name = self.functions.symbol(entry).to_owned();
            self.functions.is_entry(entry).then_some(Routine { from, name })
        };
        BTreeSet::from_iter(entries.filter_map(routine)).into_iter().collect()
    }
}
