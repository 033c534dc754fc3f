//! Which series a recovery is tried on, and whether a timeout cut one short.

use crate::model::{Capture, Series};
use crate::recovery::Abstention;
use crate::recovery::cut::looks_cut;
use crate::schemes::Looping;
use crate::signing::is_spread_out;
use crate::stats::{Moments, sorted};

/// A timeout that cut a capture short lies within this factor of its longest call.
const NEAR_THE_LONGEST: f64 = 1.25;

/// Who reads a result. A report cannot be told a capture's timeout, so its remedy names no flag.
#[derive(Clone, Copy)]
pub(crate) enum Audience {
    Command,
    Report,
}

/// The abstention for a loop whose times stop short, unless `cutoff` accounts for that.
pub(super) fn cut(
    series: &Series,
    cutoff: Option<f64>,
    is_loop: bool,
    audience: Audience,
) -> Option<Abstention> {
    let is_loop =
        is_loop || series.looping() == Looping::Yes && is_spread_out(&Moments::of(&series.values));
    let times = sorted(&series.values);
    let longest = times[times.len() - 1];
    let is_explained = cutoff.is_some_and(|cutoff| cutoff <= NEAR_THE_LONGEST * longest);
    if !is_loop || is_explained || !looks_cut(&times) {
        return None;
    }
    let finding = format!(
        "the times stop short at {}, as if a timeout had cut the longer calls, so the loop's tail \
         is longer than they show",
        format!("{longest} {}", series.unit.label().unwrap_or_default()).trim_end()
    );
    Some(Abstention::new("cut", finding).with_remedy(match audience {
        Audience::Command => "Give that timeout as --cutoff, or capture with none",
        Audience::Report => "Capture with no timeout",
    }))
}

/// The signing series if there are any, else all. `every_series` takes all in any case.
pub(crate) fn chosen(capture: &Capture, every_series: bool) -> Vec<&Series> {
    let takes_all = every_series || !capture.series.iter().any(Series::is_signing);
    capture.series.iter().filter(|series| takes_all || series.is_signing()).collect()
}
