//! Flicker: a change of speed that lasts one call. Each kind is a density in ln(time), and
//! convolving with it is a recursive filter.

/// No flicker, a narrow and a wide Laplace density, and a mild and a strong burst. A burst only
/// ever slows a call.
pub(crate) const FLICKERS: usize = 5;
/// The Laplace scales, and then those of the bursts' Erlang densities, whose means are twice that.
const SCALES: [f64; FLICKERS] = [0.0, 0.015, 0.05, 0.05, 0.2];
const BURST: usize = 3;

/// A number for each kind.
pub(crate) type PerFlicker = [f64; FLICKERS];

/// Convolves `values`, which are `spacing` apart in ln(time), with one kind of flicker.
pub(crate) fn flickered(values: &[f64], kind: usize, spacing: f64) -> Vec<f64> {
    let width = SCALES[kind] / spacing;
    match kind {
        0 => values.to_vec(),
        BURST.. => {
            exponential_filter(exponential_filter(values.iter().copied(), width), width).collect()
        }
        _ => laplace_filter(values, width),
    }
}

/// The transpose of [`flickered`].
pub(crate) fn unflickered(values: &[f64], kind: usize, spacing: f64) -> Vec<f64> {
    let mut filtered = flickered(&Vec::from_iter(values.iter().rev().copied()), kind, spacing);
    filtered.reverse();
    filtered
}

/// The variance in ln(time) that these shares of each kind add, bursts aside.
pub(crate) fn variance(shares: &PerFlicker) -> f64 {
    (1..BURST).map(|kind| shares[kind] * 2.0 * SCALES[kind].powi(2)).sum()
}

/// Convolves with an exponential density whose scale is `width` entries.
fn exponential_filter(values: impl Iterator<Item = f64>, width: f64) -> impl Iterator<Item = f64> {
    let (decay, mut sum) = ((-1.0 / width).exp(), 0.0);
    values.map(move |value| {
        sum = decay * sum + (1.0 - decay) * value;
        sum
    })
}

/// A Laplace density is an exponential one in each direction in turn.
pub(crate) fn laplace_filter(values: &[f64], width: f64) -> Vec<f64> {
    let forward = Vec::from_iter(exponential_filter(values.iter().copied(), width));
    let mut both = Vec::from_iter(exponential_filter(forward.into_iter().rev(), width));
    both.reverse();
    both
}
