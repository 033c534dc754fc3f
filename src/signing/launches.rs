//! The mean time of each launch of a program, adjusted for its signatures' numbers of attempts.

use std::ops::Range;

use super::expected::SigningCost;
use crate::model::Series;

/// The mean time of each launch, with the name of its round. Given `cost`, rejection noise is
/// removed by the ratio estimator: mean time · T(E\[k\]) / T(the launch's mean count), where T(k) =
/// first_try + (k − 1) · attempt.
pub(crate) fn launch_times<'a>(
    series: &'a Series,
    cost: Option<&SigningCost>,
) -> Vec<(&'a str, f64)> {
    let of_launch = |(round, stretches): (&'a str, Vec<Range<usize>>)| {
        let indices = stretches.into_iter().flatten();
        let n = indices.clone().count() as f64;
        let mean = indices.clone().map(|at| series.values[at]).sum::<f64>() / n;
        let attempts_factor =
            cost.zip(series.true_iterations.as_ref()).map_or(1.0, |(cost, counts)| {
                let time =
                    |attempts: f64| cost.first_try.value + cost.attempt.value * (attempts - 1.0);
                time(indices.map(|at| f64::from(counts[at])).sum::<f64>() / n)
                    / time(cost.mean_iterations)
            });
        (round, mean / attempts_factor)
    };
    series.named_replicates().into_iter().map(of_launch).collect()
}
