//! What an image holds, and the table of it that the harness reads.

use std::path::PathBuf;

use plan::Scheme;

use crate::packages::Package;
use crate::sizes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Kem,
    Signature,
    Ecdh,
    Ecdsa,
    Rsa,
}

impl Kind {
    /// The name of each step, or an empty one where it is not timed.
    pub fn operations(self) -> [&'static str; 3] {
        let like = match self {
            Self::Kem => Scheme::MlKem512,
            Self::Signature | Self::Ecdsa => Scheme::Ecdsa,
            Self::Ecdh => Scheme::Ecdh,
            Self::Rsa => Scheme::Rsa,
        };
        operations(like)
    }
}

pub fn operations(scheme: Scheme) -> [&'static str; 3] {
    let mut names = [""; 3];
    scheme.series().for_each(|series| names[series.step as usize] = series.operation);
    names
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// Also that of its archive.
    pub name: String,
    pub kind: Kind,
    /// The archives that it shares with other schemes.
    pub shared: Vec<&'static str>,
    /// Flags that only this scheme has.
    pub flags: Vec<String>,
}

#[derive(Default)]
pub struct Contents {
    pub schemes: Vec<Entry>,
    pub archives: Vec<PathBuf>,
    pub packages: Vec<Package>,
    /// Lines for the head of the log.
    pub notes: Vec<String>,
    /// Whether the log has cycles and sizes, which that of the default image lacks.
    pub is_detailed: bool,
}

/// The symbol of the table in c/nist_api.c, for the scheme at this place in the image.
pub fn api_symbol(place: usize) -> String {
    format!("pqstat_api_{place}")
}

impl Contents {
    /// C for the table. Its sizes come from the map of an earlier link.
    pub fn table(&self, map: &str) -> String {
        let (mut declarations, mut rows) = (String::new(), String::new());
        for (place, entry @ Entry { name, kind, .. }) in self.schemes.iter().enumerate() {
            let kind_symbol = format!("pqstat_{kind:?}").to_lowercase();
            declarations += &format!("extern const struct pqstat_kind {kind_symbol};\n");
            let mut api = "0".to_owned();
            if let Kind::Kem | Kind::Signature = kind {
                declarations += &format!("extern const struct pqstat_api {};\n", api_symbol(place));
                api = format!("&{}", api_symbol(place));
            }
            let known = Scheme::ALL.into_iter().find(|scheme| scheme.name() == name);
            let (algorithm, level) = known
                .map(Scheme::columns)
                .map_or((&**name, String::new()), |(algorithm, level)| {
                    (algorithm, level.to_string())
                });
            let names = [name, algorithm, &level].map(literal).join(", ");
            let operations = kind.operations().map(literal).join(", ");
            let notes = lines(&if self.is_detailed { entry.notes(map) } else { Vec::new() });
            rows += &format!("{{{names}, {{{operations}}}, {notes}, &{kind_symbol}, {api}}},\n");
        }
        format!(
            "#include \"contents.h\"\n{declarations}\
             static const struct pqstat_scheme schemes[] = {{\n{rows}}};\n\
             const struct pqstat_contents pqstat_contents = {{{}, {}, {}, schemes}};\n",
            lines(&self.notes),
            self.is_detailed,
            self.schemes.len()
        )
    }
}

impl Entry {
    fn notes(&self, map: &str) -> Vec<String> {
        let Self { name, shared, flags, .. } = self;
        let sizes::FlashSize { own, with_shared } = sizes::flash_size_of(map, name, shared);
        let mut notes = vec![
            format!("FLASH {name}: {own} bytes, {with_shared} with shared code"),
            format!("STATIC_RAM {name}: {} bytes", sizes::static_ram(map, name)),
        ];
        notes.extend((!flags.is_empty()).then(|| format!("FLAGS {name}: {}", flags.join(" "))));
        notes
    }
}

/// A note stays one line, whatever a name in it holds.
fn lines(notes: &[String]) -> String {
    let notes = notes.iter().map(|note| note.replace(char::is_control, " ") + "\n");
    literal(&String::from_iter(notes))
}

/// Every byte is escaped, so no text can become code.
fn literal(text: &str) -> String {
    format!("\"{}\"", String::from_iter(text.bytes().map(|byte| format!("\\{byte:03o}"))))
}
