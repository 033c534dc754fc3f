//! The flags that `emulate` and `build` share: which code, for which board, and what to time.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::output::tell;
use super::{files, progress, values};
use crate::bench::Optimisation;
use crate::bench::board::{self, Board};
use crate::bench::executable::{Executable, Recipe};
use crate::bench::folder::Implementation;
use crate::bench::plan::Workload;
use crate::bench::suite::scheme::Leak;

/// `None` is the host.
type BoardOrHost = Option<&'static Board>;

const BOARDS: &[(&str, BoardOrHost)] = &[
    ("pico", Some(&board::PICO)),
    ("pico2", Some(&board::PICO2)),
    ("m4", Some(&board::M4)),
    ("host", None),
];
pub(super) const MODELLED_BOARDS: &[(&str, &Board)] =
    &[("pico", &board::PICO), ("pico2", &board::PICO2), ("m4", &board::M4)];
pub(super) const LEVELS: &[(&str, Optimisation)] =
    &[("3", Optimisation::Speed), ("s", Optimisation::Size)];
const LEAKS: &[(&str, Leak)] = &[("fixed", Leak::Fixed), ("invalid", Leak::Invalid)];

/// New code that does not return is more likely stuck than slow.
const FOLDER_TIMEOUT_CYCLES: u64 = 7_500_000_000;
/// Far beyond an unlucky RSA key, or the slowest signature in pqm4.
const PATIENT_TIMEOUT_CYCLES: u64 = 225_000_000_000;

#[derive(clap::Args)]
#[command(next_help_heading = "Code")]
pub(super) struct SourceArgs {
    /// A folder of C and assembly with the NIST API, or a bundled implementation: pqclean,
    /// mlkem-native, mldsa-native, mldsa-native-lowram, falcon-512 or rustcrypto
    ///
    /// With neither this flag nor --board, the code is the paper's suite: PQClean and the
    /// classical baselines, on the Pico.
    #[arg(long = "impl", value_name = "NAME|FOLDER")]
    implementation: Option<PathBuf>,
    /// Read this in place of the folder's pqstat.toml, as if it lay in the folder
    #[arg(long, value_name = "FILE", requires = "implementation")]
    manifest: Option<PathBuf>,
    /// The length of each signed message [default: 32, or in a pqm4 checkout its own]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    pub message_bytes: Option<u32>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Code")]
pub(super) struct CodeArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    /// The Pico (Cortex-M0+), the Pico 2 (Cortex-M33) or pqm4's board (Cortex-M4). `build` also
    /// takes this host [default: pico]
    #[arg(long, value_parser = values::one_of(BOARDS))]
    board: Option<BoardOrHost>,
    /// Compile for speed (-O3) or for size (-Os)
    #[arg(short = 'O', long, value_name = "LEVEL", default_value = "3")]
    #[arg(value_parser = values::one_of(LEVELS))]
    pub optimise: Optimisation,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Calls")]
pub(super) struct WorkloadArgs {
    #[command(flatten)]
    selection: SelectionArgs,
    /// Make only this many keys of a scheme, or as many as are timed. Each is then a replicate
    /// [default: a fresh key for every round, but 3 for RSA]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    #[arg(conflicts_with = "leak")]
    keys: Option<u32>,
    /// Seed of the generator [default: from the ring oscillator on a board, else 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Capture for `pqstat leak`: time decapsulation of two classes of ciphertext, under one key
    ///
    /// `fixed` sets one ciphertext against fresh ones, and `invalid` random bytes against valid ones.
    #[arg(long, value_parser = values::one_of(LEAKS))]
    pub leak: Option<Leak>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Calls")]
pub(super) struct SelectionArgs {
    /// Time only the series that match, such as 'ML-KEM*' or 'ML-DSA-44 sign' (repeatable)
    #[arg(long, value_name = "GLOB")]
    select: Vec<String>,
    /// Runs of each series, or of those that match; the last to match wins (repeatable)
    ///
    /// By default: 30, but 300 for ML-DSA signing, 3 for RSA keygen and 10 for the rest of RSA.
    /// With --leak, 500 of both classes together.
    #[arg(long, value_name = "[GLOB=]N")]
    count: Vec<String>,
}

#[derive(clap::Args)]
pub(super) struct TimeoutArgs {
    /// Give up on a call after this many seconds of the board's time [default: 7.5 billion cycles,
    /// which is 60 s on the Pico; 30 times that for bundled code and in a pqm4 checkout]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: Option<u64>,
}

#[derive(clap::Args)]
pub(super) struct OutFileArgs {
    /// The file to write
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

impl SourceArgs {
    pub fn implementation(&self) -> Result<Implementation> {
        match &self.implementation {
            Some(given) => Implementation::find(given, self.manifest.as_deref()),
            None => Implementation::bundled("pqclean"),
        }
    }
}

impl CodeArgs {
    pub fn is_for_the_host(&self) -> bool {
        matches!(self.board, Some(None))
    }

    pub fn board(&self) -> Result<&'static Board> {
        self.board.unwrap_or(Some(&board::PICO)).context(
            "there is no model of the host: make a program with `pqstat build --board host`, and \
             launch it",
        )
    }

    pub fn implementation(&self) -> Result<Implementation> {
        self.source.implementation()
    }

    pub fn recipe<'a>(&self, implementation: &'a Implementation) -> Result<Recipe<'a>> {
        Ok(Recipe {
            implementation,
            board: self.board()?,
            optimisation: self.optimise,
            message_bytes: self.source.message_bytes,
            with_baselines: self.source.implementation.is_none() && self.board.is_none(),
        })
    }

    /// The code for these calls. A test for leaks has no use for the baselines.
    pub fn build(
        &self,
        implementation: &Implementation,
        calls: &WorkloadArgs,
        quiet: bool,
    ) -> Result<Executable> {
        let mut recipe = self.recipe(implementation)?;
        recipe.with_baselines &= calls.leak.is_none();
        build(recipe, quiet)
    }
}

/// Compiles and links, and passes on what there is to say about it.
pub(super) fn build(recipe: Recipe, quiet: bool) -> Result<Executable> {
    let executable = progress::during("compiling", quiet, |_| Executable::build(recipe))?;
    if !quiet {
        executable.messages().iter().for_each(|message| tell(message));
    }
    Ok(executable)
}

impl SelectionArgs {
    pub fn workload(&self) -> Workload {
        Workload { select: self.select.clone(), count: self.count.clone(), ..Workload::default() }
    }
}

impl WorkloadArgs {
    pub fn workload(&self) -> Workload {
        Workload { keys: self.keys, leak: self.leak, ..self.selection.workload() }
    }
}

impl TimeoutArgs {
    pub fn seconds(&self, implementation: &Implementation, executable: &Executable) -> u64 {
        let is_known = implementation.is_bundled() || executable.is_in_pqm4();
        let patience = if is_known { PATIENT_TIMEOUT_CYCLES } else { FOLDER_TIMEOUT_CYCLES };
        self.timeout.unwrap_or(patience / executable.board().clock_hz)
    }
}

impl OutFileArgs {
    /// Called before the work, which is long, so that a bad path fails at once.
    pub fn check(&self, also: Option<&Path>) -> Result<()> {
        ensure!(also != Some(&self.out), "--out and --elf name one file");
        let mut paths = [&*self.out].into_iter().chain(also);
        paths.try_for_each(|path| files::check_writable(path, self.force))
    }

    pub fn save(&self, bytes: &[u8]) -> Result<()> {
        // Another run may have made the file meanwhile.
        files::refuse_to_replace(&self.out, self.force)?;
        files::write(&self.out, bytes)
    }
}

/// A log's text, in UTF-8 or in the encoding that its byte order mark names.
pub(super) fn read_log(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
