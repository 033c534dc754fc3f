//! The flags that say how captures are read.

use std::path::PathBuf;

use super::values;
use crate::ingest::{self, DecimalMark, InputUnit, ReadOptions};
use crate::model::Capture;

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub(super) struct InputArgs {
    /// Keep only series whose name matches, such as 'ML-DSA*sign'; '!RSA*' leaves those out
    /// (repeatable)
    #[arg(long, value_name = "GLOB")]
    select: Vec<String>,
    /// Leave out the first N samples of each series in each replicate, as warm-up
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip_first: usize,
    /// Stop at a damaged row, where the default is to report it and leave it out
    #[arg(long)]
    strict: bool,
    /// The column that holds the durations
    #[arg(long, value_name = "NAME")]
    time_column: Option<String>,
    /// The unit of the durations: s, ms, us, ns or cycles
    #[arg(long)]
    unit: Option<InputUnit>,
    /// Columns whose values separate series
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    group_by: Vec<String>,
    /// Columns or labels to pool over, so that their values separate no series
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    ignore: Vec<String>,
    /// The column that counts the calls of which each duration is the total
    #[arg(long, value_name = "COLUMN")]
    per: Option<String>,
    /// Column names for a file with no header
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Vec<String>,
    /// Read each matching line as a row, such as '(?<operation>\w+) done in (?<time_ms>[\d.]+)'
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    #[allow(rustdoc::invalid_html_tags, rustdoc::broken_intra_doc_links, reason = "it is help")]
    pattern: Option<String>,
    /// The decimal mark, where 9,935 could be read either way: point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or UTF-16 if marked]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Join series with the same labels from several files, each file as a replicate
    #[arg(long)]
    pool: bool,
    /// Labels from the end of each path, less its extension, such as '{board}/{impl}'
    #[arg(long, value_name = "PATTERN")]
    path_labels: Option<String>,
    /// The column that says which boot or process a sample is from [default: replicate]
    #[arg(long, value_name = "COLUMN")]
    replicates: Option<String>,
    /// The column that gives each call's class of input. A table without it may have a column a
    /// class [default in `leak`: class]
    #[arg(long, value_name = "LABEL")]
    classes: Option<String>,
    /// The lines that are titles of sections, such as 'Testing *', or none (repeatable)
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true)]
    titles: Vec<String>,
    /// Multiply each duration by this, as for a column in steps of 100 ns
    #[arg(long, value_name = "F", value_parser = values::positive, allow_negative_numbers = true)]
    scale: Option<f64>,
    /// The processor's clock, to convert between cycles and time
    #[arg(long, value_name = "F", value_parser = values::positive, allow_negative_numbers = true)]
    pub clock_mhz: Option<f64>,
}

impl InputArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            select: self.select.clone(),
            skip_first: self.skip_first,
            strict: self.strict,
            time_column: self.time_column.clone(),
            unit: self.unit,
            group_by: self.group_by.clone(),
            ignore: self.ignore.clone(),
            per: self.per.clone(),
            columns: self.columns.clone(),
            pattern: self.pattern.clone(),
            decimal: self.decimal,
            encoding: self.encoding.clone(),
            pool: self.pool,
            clock_mhz: self.clock_mhz,
            path_labels: self.path_labels.clone(),
            replicates: self.replicates.clone(),
            classes: self.classes.clone(),
            titles: self.titles.clone(),
            scale: self.scale,
            ..ReadOptions::default()
        }
    }

    pub fn read(&self, paths: &[PathBuf]) -> anyhow::Result<Capture> {
        Ok(ingest::read(paths, &self.options())?)
    }

    /// Whether `--select` has chosen the series, so that no command need choose again.
    pub fn selects(&self) -> bool {
        self.select.iter().any(|glob| !glob.starts_with('!'))
    }
}

#[test]
fn every_flag_is_an_option_and_so_a_key_of_a_study() {
    let command = <InputArgs as clap::Args>::augment_args(clap::Command::new("pqstat"));
    let mut flags = Vec::from_iter(command.get_arguments().map(|flag| flag.get_id().as_str()));
    let options = serde_json::to_value(ReadOptions::default()).unwrap();
    let mut keys = Vec::from_iter(options.as_object().unwrap().keys());
    flags.sort();
    keys.sort();
    assert_eq!(flags, keys);
}
