//! Compiles C and assembly for a board.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::board::Board;
use super::{cache, tools};
use crate::parallel;

/// For the project's own C and the libraries that it pins.
pub(super) const STRICT: [&str; 3] = ["-Wall", "-Wextra", "-Werror"];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Optimisation {
    Speed,
    Size,
}

impl Optimisation {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Speed => "-O3",
            Self::Size => "-Os",
        }
    }
}

pub(super) struct Compiler {
    /// `None` compiles for the host.
    pub board: Option<&'static Board>,
    pub optimisation: Optimisation,
    /// The unpacked `firmware/` folder.
    pub firmware: PathBuf,
    /// What `gcc --version` prints.
    identity: Vec<u8>,
    scratch: TempDir,
    files_made: AtomicUsize,
    warnings: Mutex<Vec<String>>,
}

/// What a group of files is compiled with, beyond the board's flags.
#[derive(Clone, Default)]
pub(super) struct GccFlags {
    pub list: Vec<OsString>,
    /// Where relative paths in them start.
    pub folder: Option<PathBuf>,
}

impl GccFlags {
    pub fn with(mut self, more: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.list.extend(more.into_iter().map(Into::into));
        self
    }

    pub fn including(self, folder: &Path) -> Self {
        self.with([Path::new("-I"), folder])
    }
}

/// An object file, or an archive of them.
pub(super) struct ObjectFile {
    pub path: PathBuf,
    pub source: PathBuf,
    /// The source and all that it includes, but for the compiler's own headers.
    pub inputs: Vec<PathBuf>,
    /// Each function that C declared, one a line.
    pub prototypes: String,
}

pub(super) fn has_extension(file: &Path, any_of: &[&str]) -> bool {
    file.extension().is_some_and(|end| any_of.iter().any(|wanted| end == *wanted))
}

/// Empty if the file cannot be read.
pub(super) fn text_of(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned()
}

impl Compiler {
    pub fn new(board: Option<&'static Board>, optimisation: Optimisation) -> Result<Self> {
        cache::remove_old_objects();
        Ok(Self {
            board,
            optimisation,
            identity: tools::run(tool(board, "gcc").arg("--version"))?.stdout,
            firmware: cache::firmware()?,
            scratch: TempDir::new().context("cannot make a temporary folder")?,
            files_made: AtomicUsize::new(0),
            warnings: Mutex::default(),
        })
    }

    /// For the log's `build` line.
    pub fn describe(&self) -> Result<String> {
        let name = match self.board {
            Some(_) => format!("gcc {}", tools::run(self.tool("gcc").arg("-dumpversion"))?.text()),
            None => String::from_utf8_lossy(&self.identity).into_owned(),
        };
        let start = [name.lines().next().unwrap_or_default(), self.optimisation.flag()];
        Ok([&start, self.board_flags()].concat().join(" "))
    }

    /// What the code is compiled for.
    pub fn processor(&self) -> &'static str {
        self.board.map_or("host", |board| board.core.name())
    }

    fn board_flags(&self) -> &'static [&'static str] {
        self.board.map_or(&[], |board| board.c_flags)
    }

    pub fn tool(&self, name: &str) -> Command {
        tool(self.board, name)
    }

    /// What gcc has warned of since this was last asked. A cached file is not warned of again.
    pub fn take_warnings(&self) -> Vec<String> {
        let mut all = self.warnings.lock().map(|mut it| it.split_off(0)).unwrap_or_default();
        all.retain(|text| !text.is_empty());
        all.sort();
        all.dedup();
        all
    }

    /// `-g` changes no code, and gives the source lines. Objects of `-flto` must be fat to show
    /// their symbols.
    pub fn gcc(&self, flags: &GccFlags) -> Command {
        let mut gcc = self.tool("gcc");
        gcc.args(self.board_flags()).args(["-ffunction-sections", "-fdata-sections", "-g"]);
        gcc.arg(self.optimisation.flag()).args(&flags.list);
        let has_lto = flags.list.iter().any(|flag| flag.as_encoded_bytes().starts_with(b"-flto"));
        gcc.args(has_lto.then_some("-ffat-lto-objects"));
        gcc.current_dir(self.folder_of(flags));
        gcc
    }

    fn folder_of<'a>(&'a self, flags: &'a GccFlags) -> &'a Path {
        flags.folder.as_deref().unwrap_or(&self.firmware)
    }

    /// A new, unused path in the scratch folder.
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
    pub fn compile_all(&self, sources: &[PathBuf], flags: &GccFlags) -> Result<Vec<ObjectFile>> {
        parallel::map(sources, |file| self.compile(file, flags)).collect()
    }

    /// A `.o` or `.a` file is taken as it is.
    pub fn compile(&self, source: &Path, flags: &GccFlags) -> Result<ObjectFile> {
        let rule = self.fresh("code.d")?;
        let assembler_rule = rule.with_extension("as");
        let made = if has_extension(source, &["o", "a"]) {
            Ok(source.into())
        } else if has_extension(source, &["c"]) {
            self.compile_c(source, flags, &rule)
        } else {
            let path = rule.with_extension("o");
            let mut gcc = self.gcc(flags);
            gcc.arg("-c").arg(source).arg("-o").arg(&path).args(["-MMD", "-MF"]).arg(&rule);
            if self.board.is_some() {
                gcc.args(["-Xassembler", "--MD", "-Xassembler"]).arg(&assembler_rule);
            }
            self.run(&mut gcc).map(|()| path)
        };
        let core = self.processor();
        let path =
            made.with_context(|| format!("{} does not compile for the {core}", source.display()))?;
        let named = prerequisites(&(text_of(&rule) + &text_of(&assembler_rule)));
        let mut inputs = Vec::from_iter(named.iter().map(|file| self.folder_of(flags).join(file)));
        // The rules also name their targets, and the assembler's a temporary file.
        inputs.retain(|file| file.is_file());
        inputs.push(source.into());
        let prototypes = text_of(&path.with_extension("prototypes"));
        Ok(ObjectFile { path, source: source.into(), inputs, prototypes })
    }

    /// The cache's key holds the preprocessed text, so no change of a header or a path is missed.
    fn compile_c(&self, source: &Path, flags: &GccFlags, rule: &Path) -> Result<PathBuf> {
        let preprocess = || {
            let mut gcc = self.gcc(flags);
            anyhow::Ok(
                tools::run(gcc.arg("-E").arg(source).args(["-MMD", "-MF"]).arg(rule))?.stdout,
            )
        };
        let compile = |path: &Path| {
            let mut gcc = self.gcc(flags);
            gcc.arg("-c").arg(source).arg("-o").arg(path);
            if self.board.is_some() {
                gcc.arg("-aux-info").arg(path.with_extension("prototypes"));
            }
            self.run(&mut gcc)
        };
        let text = preprocess()?;
        // Inline assembly can read files that the preprocessor never sees.
        let reads_files = [&b".include"[..], b".incbin"]
            .iter()
            .any(|directive| memchr::memmem::find(&text, directive).is_some());
        if reads_files {
            let path = rule.with_extension("o");
            return compile(&path).map(|()| path);
        }
        let gcc = self.gcc(flags);
        let arguments = gcc.get_args().map(|argument| argument.as_encoded_bytes());
        let key = cache::key(arguments.chain([&self.identity[..], &text]));
        let entry = cache::entry(cache::OBJECTS, &key, |entry| {
            compile(&entry.join("code.o"))?;
            ensure!(preprocess()? == text, "it changed while it was compiled: try again");
            Ok(())
        })?;
        Ok(entry.join("code.o"))
    }

    fn run(&self, command: &mut Command) -> Result<()> {
        let warnings = tools::run(command)?.warnings;
        self.warnings.lock().into_iter().for_each(|mut all| all.push(warnings.clone()));
        Ok(())
    }

    pub fn archive<'a>(&self, objects: impl IntoIterator<Item = &'a PathBuf>) -> Result<PathBuf> {
        let path = self.fresh("code.a")?;
        tools::run(self.tool("ar").arg("qcsD").arg(&path).args(objects))?;
        Ok(path)
    }

    pub fn system_library(&self, name: &str) -> Result<PathBuf> {
        let query = format!("-print-file-name=lib{name}.a");
        let answer = tools::run(self.gcc(&GccFlags::default()).arg(query))?.text();
        let path = PathBuf::from(answer.trim());
        ensure!(path.is_file(), "arm-none-eabi-gcc has no lib{name}.a: {}", tools::INSTALL_GCC);
        Ok(path)
    }
}

fn tool(board: Option<&Board>, name: &str) -> Command {
    if board.is_some() { tools::gnu(name) } else { tools::native(name) }
}

/// `text` as a C string. Every byte is escaped, so no text can become code.
pub(super) fn c_literal(text: &str) -> String {
    format!("\"{}\"", String::from_iter(text.bytes().map(|byte| format!("\\{byte:03o}"))))
}

/// The words of a rule for make, unescaped.
pub(super) fn prerequisites(rule: &str) -> Vec<String> {
    let rule =
        rule.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    rule.split_ascii_whitespace().map(|word| word.replace('\0', " ")).collect()
}
