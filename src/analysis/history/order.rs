//! The order of a history's points in time: by their dates, or else as the input has them.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;

use crate::model::record::Record;
use crate::model::{Capture, Date};

/// Fewer hashes than this are too often in alphabetical order by chance.
const TELLING_ORDER: usize = 5;

const BY_NAME: &str = "the points are in the order of their names, which is not known to be that \
                       of time; give each a date, or name the files oldest first";
const UNREADABLE: &str = "the dates do not put the points in one order; give each point one, as \
                          in 2026-03-20";

static DATE_IN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\d{4}[-._]\d\d?[-._]\d\d?|\d\d?[-._]\d\d?[-._]\d{4}").expect("is valid")
});

/// Every point that the input has rows or a file of, with samples or without.
pub(super) struct Chronology<'a> {
    /// Oldest first.
    pub points: Vec<&'a str>,
    ranks: HashMap<&'a str, usize>,
    /// Whether dates gave the order, or why they could not. `Ok(false)` is the input's order.
    pub by_date: Result<bool, &'static str>,
    /// Whether that is another order than the input's.
    pub is_reordered: bool,
    is_from_folder: bool,
    is_oldest_first: bool,
}

impl<'a> Chronology<'a> {
    /// `labelled` are the points that series have as labels, and not from their files' rows.
    pub fn of(capture: &'a Capture, labelled: impl Iterator<Item = &'a str>) -> Self {
        let records = || capture.sources.iter().map(|source| &source.record);
        let read = records().flat_map(|record| &record.points);
        let read = read.map(|point| (&*point.name, point.date.as_deref()));
        let mut seen = HashSet::default();
        let all = read.chain(labelled.map(|name| (name, None)));
        let (mut points, texts): (Vec<&str>, Vec<Option<&str>>) =
            all.filter(|(name, _)| !name.is_empty() && seen.insert(*name)).unzip();
        let dates = match texts.iter().any(Option::is_some) {
            true => Some(Vec::from_iter(texts.iter().map(|text| date_in_column((*text)?)))),
            false => points.iter().map(|name| date_in_name(name).map(Some)).collect(),
        };
        let order = dates.map(|dates| by_dates(&dates).ok_or(UNREADABLE)).transpose();
        if let Ok(Some(order)) = &order {
            points = order.iter().map(|&at| points[at]).collect();
        }
        let is_one_point = |record: &&Record| record.points.len() == 1;
        Self {
            ranks: points.iter().copied().zip(0..).collect(),
            points,
            is_reordered: matches!(&order, Ok(Some(order)) if !order.is_sorted()),
            by_date: order.map(|order| order.is_some()),
            is_from_folder: records().filter(is_one_point).filter(|one| one.is_from_folder).count()
                > 1,
            is_oldest_first: records().all(|record| record.is_in_time_order)
                && !capture.sources.is_empty(),
        }
    }

    pub fn rank(&self, point: &str) -> usize {
        self.ranks.get(point).copied().unwrap_or_default()
    }

    /// Why the order of one series' points, which have these `names`, is not known. A folder or a
    /// shell gives files by name, which is the order of time only where the names are numbered.
    pub fn doubt(&self, names: &[&str]) -> Option<&'static str> {
        match self.by_date {
            Ok(false) if !self.is_oldest_first && names.len() > 1 => {}
            other => return other.err(),
        }
        let by_numbers = names.is_sorted_by(|a, b| natord::compare(a, b).is_le());
        let are_hashes = names.iter().all(|name| is_hash(name))
            && names.iter().any(|name| name.contains(char::is_alphabetic));
        let prefix = |name: &&str| name.find(char::is_numeric).map(|at| name[..at].to_owned());
        let first = prefix(&names[0]);
        let are_numbered =
            !are_hashes && first.is_some() && names.iter().all(|name| prefix(name) == first);
        let is_by_name = match are_numbered {
            true => names.is_sorted() && !by_numbers,
            false => {
                (by_numbers || names.is_sorted())
                    && (self.is_from_folder || are_hashes && names.len() >= TELLING_ORDER)
            }
        };
        is_by_name.then_some(BY_NAME)
    }
}

/// Whether `name` looks like a commit's hash.
pub(crate) fn is_hash(name: &str) -> bool {
    name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A spreadsheet may have left a date as its number of days.
fn date_in_column(text: &str) -> Option<Date> {
    Date::parse(text).or_else(|| Some(Date([Some(text.parse().ok()?); 2])))
}

/// Only with its whole year, since `1.10.12` is a release.
fn date_in_name(name: &str) -> Option<Date> {
    let has_year = name.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() >= 4);
    Date::parse(name)
        .filter(|_| has_year)
        .or_else(|| Date::parse(DATE_IN_NAME.find(name)?.as_str()))
}

/// The places of the points, oldest first. `None` where the day and the month could be exchanged
/// for another order, or a point with no date has no certain place.
fn by_dates(dates: &[Option<Date>]) -> Option<Vec<usize>> {
    let order = |reading: usize| {
        let known = dates.iter().flatten().map(|date| date.0[reading]);
        let known: Vec<f64> =
            known.collect::<Option<_>>().filter(|known: &Vec<f64>| !known.is_empty())?;
        let mut order = Vec::from_iter(0..dates.len());
        let is_newest_first = !known.is_sorted() && known.iter().rev().is_sorted();
        // Points of one date keep their order, as it runs in the input.
        if is_newest_first {
            order.reverse();
        } else if !known.is_sorted() {
            (known.len() == dates.len()).then_some(())?;
            order.sort_by(|&a, &b| known[a].total_cmp(&known[b]));
        }
        Some(order)
    };
    match [0, 1].map(order) {
        [Some(one), Some(other)] => (one == other).then_some(one),
        [one, other] => one.or(other),
    }
}
