//! What counts as a difference, and which errors a comparison allows for.

use wildmatch::WildMatch;

use crate::model::{InvalidInput, Warning, WarningKind, validate};

/// The settings that every comparison shares. Each command's options give one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decision<'a> {
    /// In percent.
    pub margin: f64,
    /// Margins for particular series, each with a glob of their names. The last match wins.
    pub margins: &'a [(String, f64)],
    pub alpha: f64,
    /// The run-to-run standard deviation in percent, if the user gave it.
    pub run_noise: Option<f64>,
    /// Compare plain means with only their sampling error, assuming independent samples.
    pub independent: bool,
    /// Both sides ran the same inputs in the same order.
    pub paired: bool,
    /// The seed of the fits to signing times.
    pub seed: u64,
}

impl Decision<'_> {
    pub fn validate(&self) -> Result<(), InvalidInput> {
        for margin in self.margins.iter().map(|own| own.1).chain([self.margin]) {
            validate::between("the margin", margin, 0.0, f64::INFINITY)?;
        }
        match self.run_noise {
            Some(_) if self.independent => Err(InvalidInput(
                "the textbook figures have no run noise; give --independent or --run-noise".into(),
            )),
            Some(noise) if !(0.0..f64::INFINITY).contains(&noise) => {
                Err(InvalidInput(format!("the run noise must be 0 or more, and is {noise}")))
            }
            _ => validate::between("alpha", self.alpha, 0.0, 0.5),
        }
    }

    pub fn margin_of(&self, name: &str) -> f64 {
        self.margins.iter().rfind(|own| matches(&own.0, name)).map_or(self.margin, |own| own.1)
    }

    /// A warning for each margin whose glob matches none of `names`.
    pub fn unused_margins(&self, names: &[String]) -> Vec<Warning> {
        let unused =
            self.margins.iter().filter(|own| !names.iter().any(|name| matches(&own.0, name)));
        let warning = |(glob, _): &(String, f64)| {
            Warning::new(
                WarningKind::Unmatched,
                format!("the margin for `{glob}` matches no series"),
            )
        };
        unused.map(warning).collect()
    }

    /// Whether signing is compared by its expected time. Pairing already cancels the rejection
    /// noise.
    pub fn adjusts_signing(&self) -> bool {
        !self.independent && !self.paired
    }
}

fn matches(glob: &str, name: &str) -> bool {
    WildMatch::new_case_insensitive(glob).matches(name)
}
