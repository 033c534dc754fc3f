//! `--cutoff`, which `recover` and `deadline` share.

use crate::model::{Series, Unit};
use crate::recovery::lattice::microseconds;

#[derive(clap::Args)]
pub(super) struct CutoffArgs {
    /// The timeout that the capture was made under, such as 400ms; a bare number is µs, or cycles
    /// for a series in cycles
    #[arg(long, value_name = "TIME", value_parser = cutoff)]
    cutoff: Option<(f64, bool)>,
}

/// Its value, and whether it was given as a time.
fn cutoff(text: &str) -> Result<(f64, bool), String> {
    let value = microseconds(text).ok_or("expected a time above 0, such as 400ms")?;
    Ok((value, text.trim().parse::<f64>().is_err()))
}

impl CutoffArgs {
    pub fn is_given(&self) -> bool {
        self.cutoff.is_some()
    }

    /// In the unit of `series`.
    pub fn of(&self, series: &[&Series]) -> anyhow::Result<Option<f64>> {
        let Some((value, is_time)) = self.cutoff else { return Ok(None) };
        if let Some(other) = series.iter().find(|one| is_time && one.unit != Unit::Microseconds) {
            anyhow::bail!(
                "--cutoff is a time, and the samples of {} are not known to be times. Give a bare \
                 number in their own unit, or add --unit or --clock-mhz",
                other.name()
            );
        }
        Ok(Some(value))
    }
}
