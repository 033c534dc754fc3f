//! Results to standard output, warnings to standard error, and `--plot`.

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::Context;

use super::print::PrintArgs;
use super::{files, values};
use crate::model::{Warning, WarningKind};
use crate::plot::{Figure, Image, ImageFormat};
use crate::render::{self, Format, Print, Tabulate, printable};
use crate::stats::rng::DEFAULT_SEED;

pub(super) const FORMATS_OF_PROFILES: &[(&str, Format)] = &[
    ("table", Format::Brief),
    ("markdown", Format::Markdown),
    ("csv", Format::Csv),
    ("json", Format::Json),
    ("latex", Format::Latex),
    ("folded", Format::Folded),
];

/// Only a profile has stacks to fold.
const FORMATS: &[(&str, Format)] = FORMATS_OF_PROFILES.split_at(5).0;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputArgs {
    /// How to print the result
    #[arg(long, default_value = "table", value_parser = values::one_of(FORMATS))]
    format: Format,
    /// Print every table and every warning. Only the format `table` leaves any out
    #[arg(long)]
    details: bool,
    /// Also draw a figure, as .svg, .png or .pdf
    #[arg(long, value_name = "FILE", value_parser = plot_file)]
    plot: Option<(PathBuf, ImageFormat)>,
    #[command(flatten)]
    print: PrintArgs,
    /// The caption of the table or figure, in place of its title
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    caption: Option<String>,
    /// The table's \label in LaTeX [default: tab: and the words of its title]
    #[arg(long, value_name = "KEY", value_parser = render::latex_label)]
    latex_label: Option<String>,
    /// The seed of all resampling
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    pub seed: u64,
}

fn plot_file(text: &str) -> Result<(PathBuf, ImageFormat), &'static str> {
    let path = PathBuf::from(text);
    let format = ImageFormat::of_path(&path).ok_or("the name must end in .svg, .png or .pdf")?;
    Ok((path, format))
}

impl OutputArgs {
    /// For a flag that asks for what only the full tables show.
    pub fn with_details_if(&self, is_asked: bool) -> Self {
        Self { details: self.details || is_asked, ..self.clone() }
    }

    pub fn emit(
        &self,
        result: &impl Tabulate,
        figure: impl FnOnce() -> Figure,
        quiet: bool,
    ) -> anyhow::Result<()> {
        if let Some((path, format)) = &self.plot {
            files::write(path, &Image::draw(&figure(), &self.setting())?.encode(*format)?)?;
        }
        self.print(result, quiet)
    }

    fn setting(&self) -> Print {
        let (caption, latex_label) = (self.caption.clone(), self.latex_label.clone());
        Print { caption, latex_label, ..self.print.print() }
    }

    /// The result with no figure.
    pub fn print(&self, result: &impl Tabulate, quiet: bool) -> anyhow::Result<()> {
        let format = match self.format {
            Format::Brief if self.details => Format::Terminal,
            format => format,
        };
        print(render::render(result, format, &self.setting())?.as_bytes())?;
        if !quiet {
            warn(&render::warnings(result, format));
        }
        Ok(())
    }
}

pub(super) fn print(bytes: &[u8]) -> anyhow::Result<()> {
    print_with(|out| out.write_all(bytes))
}

/// A reader that has seen enough, such as `head`, is no error.
pub(super) fn print_with(
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> anyhow::Result<()> {
    let mut stdout = std::io::stdout().lock();
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes to standard error. A terminal gets wrapped lines; a log gets one line a message.
pub(super) fn tell(message: &str) {
    let mut stderr = std::io::stderr().lock();
    let line =
        if stderr.is_terminal() { render::paragraph } else { |line: &str| printable(line) + "\n" };
    // With standard error closed there is nobody left to tell.
    let _ = stderr.write_all(message.lines().map(line).collect::<String>().as_bytes());
}

pub(super) fn warn(warnings: &[Warning]) {
    for warning in Warning::merged(warnings) {
        let is_note = matches!(warning.kind, WarningKind::Inferred | WarningKind::MethodSwitched);
        tell(&format!("{}: {warning}", if is_note { "note" } else { "warning" }));
    }
}
