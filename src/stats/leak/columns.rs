//! Captures with one column for each class, where the order of the calls within a row is unknown.

use rand::RngExt;

use super::Calls;
use super::order::Order;
use super::randomisation::randomisation_test;
use super::scores::{WINDOW, local_ranks, median_gaps};
use crate::stats::dependence::SerialDependence;
use crate::stats::rng::{DEFAULT_SEED, stream};

/// The two columns' noise must be correlated by this many standard errors.
const CORRELATED_Z: f64 = 3.0;
/// The α of the test for an effect of a row's position.
const POSITION_ALPHA: f64 = 1e-4;
/// Effects of position are looked for at these periods, in rows.
const PERIODS: [usize; 5] = [2, 3, 4, 5, 8];

/// Tests whether the two columns were measured in turns, and whether a call's position affects its
/// time.
pub(crate) fn order_of_columns(columns: [&[f64]; 2]) -> Order {
    let rows = columns[0].len().min(columns[1].len());
    let columns = columns.map(|column| &column[..rows]);
    if !have_correlated_noise(columns) {
        Order::NotInTurns
    } else if columns.into_iter().any(is_periodic) {
        Order::Positional
    } else {
        Order::Random
    }
}

/// The calls, row by row. Each row is shuffled, so that neither class always comes first.
pub(crate) fn calls_of_columns([first, second]: [&[f64]; 2]) -> Calls {
    let mut rng = stream(DEFAULT_SEED, 0);
    let rows = (0..first.len().max(second.len())).flat_map(|row| {
        let mut cells = [(first.get(row), false), (second.get(row), true)];
        cells.rotate_left(usize::from(rng.random::<bool>()));
        cells.into_iter().filter_map(|(time, class)| Some((*time?, class)))
    });
    rows.collect()
}

/// Whether the columns' local ranks are more correlated within a row than between rows that are
/// some way apart. That shows that they were measured in turns. Local ranks remove slow trends,
/// such as warming up, which two separate launches would also share.
fn have_correlated_noise(columns: [&[f64]; 2]) -> bool {
    let [first, second] = columns.map(local_ranks);
    let away = (0..second.len()).map(|row| second[(row + 2 * WINDOW) % second.len()]);
    let terms = first.iter().zip(&second).zip(away).map(|((own, near), far)| own * (near - far));
    let terms = SerialDependence::of(terms);
    let inflation = terms.inflation().map_or(1.0, |found| found.factor);
    terms.mean * terms.n as f64 > CORRELATED_Z * (terms.squares * inflation).sqrt()
}

/// A negative control: tests the location and spread scores on artificial classes that repeat every
/// few rows. A difference shows that position affects the time.
fn is_periodic(column: &[f64]) -> bool {
    let scores = [local_ranks(column), local_ranks(&median_gaps(column))];
    let places =
        PERIODS.into_iter().flat_map(|period| (0..period).map(move |place| (period, place)));
    let tests = (scores.len() * places.clone().count()) as f64;
    places.into_iter().any(|(period, place)| {
        let control = Vec::from_iter((0..column.len()).map(|row| row % period == place));
        scores
            .iter()
            .any(|scores| randomisation_test(scores.clone(), &control).p * tests < POSITION_ALPHA)
    })
}
