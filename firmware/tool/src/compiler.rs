//! Runs gcc and its tools, in a scratch folder.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use tempfile::TempDir;

use crate::board::Facts;

/// For the project's own C and the libraries that it pins.
pub const STRICT: [&str; 3] = ["-Wall", "-Wextra", "-Werror"];

const ERROR_LINES: usize = 40;

pub struct Compiler {
    pub board: &'static Facts,
    optimisation: &'static str,
    scratch: TempDir,
    files_made: AtomicUsize,
}

/// What a group of files is compiled with, beyond the board's flags.
#[derive(Clone, Default)]
pub struct Flags {
    pub list: Vec<OsString>,
    /// Where relative paths in them start.
    pub folder: Option<PathBuf>,
}

impl Flags {
    pub fn with(mut self, more: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.list.extend(more.into_iter().map(Into::into));
        self
    }

    pub fn including(self, folder: &Path) -> Self {
        self.with([Path::new("-I"), folder])
    }
}

pub struct Object {
    pub path: PathBuf,
    pub source: PathBuf,
    /// The source and all that it includes, but for the compiler's own headers.
    pub inputs: Vec<PathBuf>,
    /// Each function that C declared, one a line.
    pub prototypes: String,
}

impl Compiler {
    pub fn new(board: &'static Facts, optimisation: &'static str) -> Result<Self> {
        let scratch = TempDir::new().context("cannot make a temporary folder")?;
        Ok(Self { board, optimisation, scratch, files_made: AtomicUsize::new(0) })
    }

    /// For the log's `build` line.
    pub fn describe(&self) -> Result<String> {
        let version = run(tool("gcc").arg("-dumpversion"))?;
        Ok(format!("gcc {} {} {}", version.trim(), self.optimisation, self.board.c_flags.join(" ")))
    }

    pub fn gcc(&self, flags: &Flags) -> Command {
        let mut gcc = tool("gcc");
        gcc.args(self.board.c_flags).args(["-ffunction-sections", "-fdata-sections"]);
        gcc.arg(self.optimisation).args(&flags.list);
        gcc.current_dir(self.folder_of(flags));
        gcc
    }

    fn folder_of<'a>(&'a self, flags: &'a Flags) -> &'a Path {
        flags.folder.as_deref().unwrap_or(self.scratch.path())
    }

    /// A path that nothing else has.
    pub fn fresh(&self, name: impl AsRef<Path>) -> Result<PathBuf> {
        let number = self.files_made.fetch_add(1, Ordering::Relaxed);
        let folder = self.scratch.path().join(number.to_string());
        fs::create_dir(&folder)?;
        Ok(folder.join(name))
    }

    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.fresh(name)?;
        fs::write(&path, text)?;
        Ok(path)
    }

    /// The error is that of the first file in the list.
    pub fn compile_all(&self, sources: &[PathBuf], flags: &Flags) -> Result<Vec<Object>> {
        let results: Vec<_> = sources.par_iter().map(|file| self.compile(file, flags)).collect();
        results.into_iter().collect()
    }

    pub fn compile(&self, source: &Path, flags: &Flags) -> Result<Object> {
        let path = self.fresh("code.o")?;
        let [rule, assembler_rule, prototypes] =
            ["d", "as", "p"].map(|end| path.with_extension(end));
        let mut gcc = self.gcc(flags);
        gcc.arg("-c").arg(source).arg("-o").arg(&path).args(["-MMD", "-MF"]).arg(&rule);
        if source.extension().is_some_and(|extension| extension == "c") {
            gcc.arg("-aux-info").arg(&prototypes);
        } else {
            gcc.args(["-Xassembler", "--MD", "-Xassembler"]).arg(&assembler_rule);
        }
        run(&mut gcc).with_context(|| {
            format!("{} does not compile for the {}", source.display(), self.board.core)
        })?;
        let text = |file| String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
        let named = prerequisites(&(text(rule) + &text(assembler_rule)));
        let mut inputs = Vec::from_iter(named.iter().map(|file| self.folder_of(flags).join(file)));
        // The rules also name their targets, and the assembler's a temporary file.
        inputs.retain(|file| file.is_file());
        inputs.push(source.into());
        Ok(Object { path, source: source.into(), inputs, prototypes: text(prototypes) })
    }

    /// The link map gives each archive's size under this name.
    pub fn archive<'a>(
        &self,
        name: &str,
        objects: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<PathBuf> {
        let path = self.fresh(format!("lib{name}.a"))?;
        run(tool("ar").arg("qcsD").arg(&path).args(objects))?;
        Ok(path)
    }

    pub fn system_library(&self, name: &str) -> Result<PathBuf> {
        let query = format!("-print-file-name=lib{name}.a");
        let path = PathBuf::from(run(self.gcc(&Flags::default()).arg(query))?.trim());
        ensure!(path.is_file(), "arm-none-eabi-gcc has no lib{name}.a: {INSTALL}");
        Ok(path)
    }
}

const INSTALL: &str = "install it with newlib (Debian: gcc-arm-none-eabi libnewlib-arm-none-eabi)";

pub fn tool(name: &str) -> Command {
    Command::new(format!("arm-none-eabi-{name}"))
}

/// What it prints. Its warnings are passed on, and its errors become ours.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| {
        anyhow!("cannot run {} ({error}): {INSTALL}", command.get_program().display())
    })?;
    let messages = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        // Code for another processor fails on every line.
        let mut lines = messages.lines();
        let first = Vec::from_iter(lines.by_ref().take(ERROR_LINES)).join("\n");
        bail!("\n{first}{}", if lines.next().is_some() { "\n(and more)" } else { "" });
    }
    eprint!("{messages}");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The words of a rule for make, unescaped.
fn prerequisites(rule: &str) -> Vec<String> {
    let rule =
        rule.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    rule.split_ascii_whitespace().map(|word| word.replace('\0', " ")).collect()
}
