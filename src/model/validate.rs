//! Checks on what a caller of the library passes in.

/// Samples or an option that the statistics are not defined for.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
#[non_exhaustive]
pub struct InvalidInput(pub(crate) String);

/// Both ends are excluded.
pub(crate) fn between(name: &str, value: f64, low: f64, high: f64) -> Result<(), InvalidInput> {
    match value > low && value < high {
        true => Ok(()),
        false if high.is_infinite() => {
            Err(InvalidInput(format!("{name} must be above {low}, and is {value}")))
        }
        false => Err(InvalidInput(format!(
            "{name} must be above {low} and below {high}, and is {value}"
        ))),
    }
}

pub(crate) fn samples(values: &[f64]) -> Result<(), InvalidInput> {
    match values.iter().position(|value| !value.is_finite() || *value < 0.0) {
        Some(index) => {
            Err(InvalidInput(format!("sample {index} is {}, which is no duration", values[index])))
        }
        None if values.is_empty() => Err(InvalidInput("there are no samples".into())),
        None => Ok(()),
    }
}

/// Checks a confidence and a list of quantiles.
pub(crate) fn levels(confidence: f64, quantiles: &[f64]) -> Result<(), InvalidInput> {
    between("confidence", confidence, 0.0, 1.0)?;
    quantiles.iter().try_for_each(|&q| between("a quantile", q, 0.0, 1.0))
}
