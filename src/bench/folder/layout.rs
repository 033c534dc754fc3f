//! Which files make up one scheme.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wildmatch::WildMatch;

use super::manifest::{self, Manifest};
use crate::bench::compiler::{has_extension, text_of};
use crate::bench::packages::{self, Package};

pub(super) struct SourceFiles {
    pub folder: PathBuf,
    pub header: PathBuf,
    pub sources: Vec<PathBuf>,
    pub include: Vec<PathBuf>,
}

/// Turns a manifest's paths into real ones. `{package}/` starts a path inside that package.
pub(super) struct PathResolver<'a> {
    /// The implementation's folder.
    pub root: &'a Path,
    pub manifest: &'a Path,
    /// The folder whose Cargo.lock pins the packages.
    pub pins: PathBuf,
    pub used: Vec<Package>,
}

impl PathResolver<'_> {
    /// A manifest that lies elsewhere may also name what is beside it, and not in the folder.
    fn in_folder(&self, folder: &Path, text: &str) -> PathBuf {
        let (inside, beside) = (folder.join(text), self.manifest.with_file_name(text));
        let is_elsewhere = self.manifest.parent() != Some(self.root);
        if is_elsewhere && !inside.exists() && beside.exists() { beside } else { inside }
    }

    pub fn resolve(&mut self, text: &str) -> Result<PathBuf> {
        let path = match text.strip_prefix('{').and_then(|rest| rest.split_once("}/")) {
            None => self.in_folder(self.root, text),
            Some((name, inside)) => match self.used.iter().find(|package| package.name == name) {
                Some(package) => package.join(inside),
                None => self.used.push_mut(packages::find(&self.pins, name)?).join(inside),
            },
        };
        ensure!(path.exists(), "{}: there is no {}", self.manifest.display(), path.display());
        Ok(path)
    }

    /// `library` is what the manifest's crate was built into.
    pub fn layout(&mut self, settings: &Manifest, library: Option<&Path>) -> Result<SourceFiles> {
        let folder =
            settings.folder.as_deref().map_or(Ok(self.root.into()), |it| self.resolve(it))?;
        let header = self.in_folder(&folder, settings.header.as_deref().unwrap_or("api.h"));
        ensure!(
            header.is_file(),
            "there is no {}. Give --impl the folder that holds api.h{}, or set `folder` or \
             `header` in {}",
            header.display(),
            candidates(&folder),
            manifest::FILE
        );
        let mut sources = sources_in(&folder)?;
        for text in &settings.sources {
            let path = self.resolve(text)?;
            for file in if path.is_dir() { sources_in(&path)? } else { vec![path] } {
                if !sources.contains(&file) {
                    sources.push(file);
                }
            }
        }
        for glob in &settings.exclude {
            let (pattern, before) = (WildMatch::new(glob), sources.len());
            sources.retain(|file| !pattern.matches(&name_of(file)));
            ensure!(
                sources.len() < before,
                "{}: no source file is named '{glob}', so it cannot be excluded",
                self.manifest.display()
            );
        }
        sources.retain(|file| !is_for_a_host(file));
        sources.extend(library.map(PathBuf::from));
        ensure!(!sources.is_empty(), "{} has no .c, .s or .S file", folder.display());
        let mut include = vec![folder.clone()];
        for text in &settings.include {
            include.push(self.resolve(text)?);
        }
        Ok(SourceFiles { folder, header, sources, include })
    }
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Sorted, so that the image is the same on every file system.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let read = || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>();
    let mut paths = read().with_context(|| format!("cannot read {}", folder.display()))?;
    paths.retain(|path| !name_of(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

fn sources_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = entries(folder)?;
    files.retain(|file| has_extension(file, &["c", "s", "S"]));
    Ok(files)
}

/// A submission's own generator and its test-vector program, which need an operating system.
fn is_for_a_host(file: &Path) -> bool {
    let name = name_of(file);
    // Falcon's rng.c is part of the scheme.
    let uses_openssl = || text_of(file).contains("<openssl/");
    name == "randombytes.c" || name.starts_with("PQCgenKAT") || name == "rng.c" && uses_openssl()
}

/// pqm4 and PQClean keep each implementation one level below its scheme.
fn candidates(folder: &Path) -> String {
    let below = entries(folder).unwrap_or_default().into_iter();
    let names =
        Vec::from_iter(below.filter(|it| it.join("api.h").is_file()).map(|it| name_of(&it)));
    if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) }
}
