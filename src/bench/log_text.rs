//! What a log says of the code that it timed.

use anyhow::Result;

use super::compiled::MESSAGE_BYTES;
use super::executable::{Executable, FlashSize};
use super::names;
use super::suite::scheme::{Api, Counts, Kind, Scheme};

/// The value of the line `# key: value`.
pub(super) fn note<'a>(log: &'a str, key: &str) -> Option<&'a str> {
    let prefix = format!("# {key}: ");
    log.lines().find_map(|line| line.strip_prefix(&prefix)).map(str::trim)
}

/// The `#` lines of a log that do not depend on the run, without the `#`.
pub(super) struct LogNotes {
    pub head: String,
    sections: Vec<String>,
}

impl LogNotes {
    pub fn of(executable: &Executable) -> Result<Self> {
        let code = &executable.code;
        let build = code.describe_build(&executable.compiler)?;
        let packages = code.packages.iter().map(|it| format!("{} {}", it.name, it.version));
        let packages = Vec::from_iter(packages).join(", ");
        let mut head = vec![format!("build: {build}")];
        head.extend((!packages.is_empty()).then(|| format!("sources: {packages}")));
        head.extend([
            format!("sources_sha256: {}", code.sources_sha256),
            format!("implementation: {}", code.label),
            format!("board: {}", executable.board().name),
        ]);
        head.extend(code.cautions.iter().map(|caution| format!("caution: {caution}")));

        let mut sections = Vec::new();
        for ((scheme, api), flash) in
            code.schemes.iter().zip(&executable.apis).zip(executable.flash_sizes())
        {
            let FlashSize { scheme: name, own, with_shared, .. } = flash;
            let sizes = scheme.sizes.map_or_else(|| sizes(scheme.kind, api), String::from);
            let mut lines = vec![
                format!("{sizes} bytes"),
                format!("FLASH {name}: {own} bytes, {with_shared} with shared code"),
                format!("STATIC_RAM {name}: {} bytes", executable.static_ram(scheme)),
            ];
            if !scheme.flags.is_empty() {
                lines.push(format!("FLAGS {name}: {}", scheme.flags.join(" ")));
            }
            if scheme.kind == Kind::Signature && api.input.bytes != MESSAGE_BYTES {
                lines.push(format!("MESSAGE {name}: {} bytes", api.input.bytes));
            }
            sections.push(joined(&lines));
        }
        Ok(Self { head: joined(&head), sections })
    }

    /// The schemes that have rounds, each with its index in the executable.
    pub fn schemes<'a>(
        &'a self,
        executable: &'a Executable,
        counts: &[Counts],
    ) -> Vec<(usize, Scheme<'a>)> {
        let planned = counts.iter().enumerate().filter(|(_, counts)| counts.rounds() > 0);
        let scheme = |(index, &counts): (usize, &Counts)| {
            let (name, kind) = executable.schemes()[index];
            let (algorithm, level) = names::columns(name);
            let (notes, api) = (&self.sections[index], executable.apis[index]);
            (index, Scheme { name, algorithm, level, notes, kind, api, counts })
        };
        planned.map(scheme).collect()
    }
}

fn sizes(kind: Kind, api: &Api) -> String {
    let [public, private, sent, input] =
        [api.public, api.private, api.sent, api.input].map(|buffer| buffer.bytes);
    match kind {
        Kind::Signature if api.output.bytes == 0 => format!("PK={public} SK={private} SIG={sent}"),
        Kind::Signature => format!("PK={public} SK={private} SIG={}", sent - input),
        _ => format!("PK={public} SK={private} CT={sent} SS={input}"),
    }
}

/// A note stays one line, whatever a name in it holds.
pub(super) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn joined(notes: &[String]) -> String {
    notes.iter().map(|note| one_line(note) + "\n").collect()
}
