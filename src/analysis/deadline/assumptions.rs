//! What a prediction assumes.

use super::basis::Probabilities;
use crate::model::Series;
use crate::schemes;
use crate::schemes::mldsa::ParameterSet;

pub(super) fn assumptions(probabilities: Probabilities, set: Option<&ParameterSet>) -> Vec<String> {
    let source = match set.filter(|_| probabilities != Probabilities::Fitted) {
        Some(set) => format!(
            "{} from FIPS 204 for ML-DSA-{}, which the counts do not contradict. The hint check's \
             rate varies with the key: the intervals take it from zero to twice its usual value.",
            match probabilities {
                Probabilities::Standard => "Costs are fitted, and each exit's probability is",
                _ => "Costs and their shares are fitted, and the probability of acceptance is",
            },
            set.level
        ),
        None => "Costs and probabilities are both fitted to this sample.".into(),
    };
    vec![
        source,
        "Attempts are independent, and costs stay as measured: the same build, clock and \
         message length."
            .into(),
        "Slow spells and delays are included as often and as large as the sample shows them. \
         Worse ones are not foreseen: add a margin for those."
            .into(),
        "A miss rate below 1/n is an extrapolation of the model, not a measurement.".into(),
    ]
}

/// The ML-DSA parameter set to predict with, and any warning about that choice.
pub(super) fn level(
    series: &Series,
    given: Option<u8>,
) -> (Option<&'static ParameterSet>, Option<String>) {
    let other =
        series.scheme().filter(|named| named.scheme.rejection_loop.is_none_or(<[_]>::is_empty));
    if let Some(other) = other {
        let unused = |_| format!("--level is for ML-DSA, and was not used for {}", other.name());
        return (None, given.map(unused));
    }
    let named = series.parameter_set().map(|set| set.level);
    let caution = match (given, named) {
        (None, None) => Some(
            "no ML-DSA level is named, so the probabilities are fitted and the intervals wider; \
             if this is ML-DSA, give --level"
                .into(),
        ),
        (Some(given), Some(named)) if given != named => {
            Some(format!("--level {given} was used, although the name says {named}"))
        }
        _ => None,
    };
    (given.or(named).and_then(schemes::parameter_set), caution)
}
