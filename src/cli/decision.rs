//! The flags that `compare`, `table` and `history` share.

use super::values;
use crate::analysis::compare::CompareOptions;

#[derive(clap::Args)]
pub(super) struct DecisionArgs {
    /// The largest change that does not matter, in percent. With GLOB= it is for the series that
    /// match; repeat it for more
    #[arg(long, value_name = "[GLOB=]PERCENT", default_value = "1")]
    #[arg(value_parser = margin, allow_hyphen_values = true)]
    margin: Vec<(Option<String>, f64)>,
    /// The α of each one-sided test of equivalence, and of all tests of a difference together
    #[arg(long, default_value_t = 0.05)]
    #[arg(value_parser = values::alpha, allow_negative_numbers = true)]
    alpha: f64,
    /// How much runs vary (their standard deviation), where no replicates show it; 0 says that they
    /// repeat exactly [default: none on a board or in an emulator, else from the samples' spread]
    #[arg(long, value_name = "PERCENT", conflicts_with = "independent")]
    #[arg(value_parser = run_noise, allow_negative_numbers = true)]
    run_noise: Option<f64>,
    /// Give the textbook figures: plain means, and their sampling error alone
    #[arg(long)]
    independent: bool,
}

/// A name may itself hold `=`, as `size=64` does.
fn margin(text: &str) -> Result<(Option<String>, f64), String> {
    let (glob, percent) = text.rsplit_once('=').unzip();
    let percent = values::percent(percent.unwrap_or(text))
        .map_err(|expected| format!("{expected}, alone or after a glob, as in '*sign=5'"))?;
    Ok((glob.map(|glob| glob.trim().into()), percent))
}

fn run_noise(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').parse().ok();
    percent.filter(|own| (0.0..=100.0).contains(own)).ok_or("expected a percentage from 0 to 100")
}

impl DecisionArgs {
    /// With the defaults for all that these flags do not set.
    pub fn options(&self, seed: u64) -> CompareOptions {
        let defaults = CompareOptions::default();
        let for_all = self.margin.iter().rfind(|(glob, _)| glob.is_none());
        let by_glob =
            self.margin.iter().filter_map(|(glob, margin)| Some((glob.clone()?, *margin)));
        CompareOptions {
            margin: for_all.map_or(defaults.margin, |&(_, margin)| margin),
            margins: by_glob.collect(),
            alpha: self.alpha,
            run_noise: self.run_noise,
            independent: self.independent,
            seed,
            ..defaults
        }
    }
}
