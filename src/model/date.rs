//! Calendar dates as people and programs write them, for putting a history in order.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};

/// Unambiguous formats, after every separator has been replaced by `-`.
const PLAIN_DAYS: [&str; 3] = ["%Y-%m-%d", "%d-%B-%Y", "%B-%d-%Y"];
/// Ambiguous formats: with the day first, and with the month first.
const NUMBERED_DAYS: [[&str; 2]; 2] = [["%d-%m-%Y", "%d-%m-%y"], ["%m-%d-%Y", "%m-%d-%y"]];
const TIMES: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
/// Unix time from 2001 to 2286.
const UNIX_SECONDS: std::ops::Range<f64> = 1e9..1e10;

/// A moment in seconds since 1970, read with the day first and with the month first. A date such
/// as 03/04/2026 has two different readings, and 20/03/2026 only the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Date(pub [Option<f64>; 2]);

impl Date {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let readings = match zoned(text).or_else(|| number(text)) {
            Some(seconds) => [Some(seconds); 2],
            None => NUMBERED_DAYS.map(|numbered| local(text, numbered)),
        };
        readings.iter().any(Option::is_some).then_some(Self(readings))
    }
}

/// ISO 8601, e-mail's form, and that of `git log`.
fn zoned(text: &str) -> Option<f64> {
    let moment = (text.parse().ok())
        .or_else(|| DateTime::parse_from_rfc2822(text).ok())
        .or_else(|| DateTime::parse_from_str(text, "%a %b %e %T %Y %z").ok())?;
    Some(seconds(moment.naive_utc()))
}

/// 20260320, or Unix time in seconds, milliseconds, microseconds or nanoseconds.
fn number(text: &str) -> Option<f64> {
    let number: f64 = text.parse().ok()?;
    let compact = NaiveDate::parse_from_str(text, "%Y%m%d").ok();
    let compact = compact.filter(|_| (19_700_101.0..22_000_000.0).contains(&number));
    let mut unix = [1.0, 1e3, 1e6, 1e9].into_iter().map(|per_second| number / per_second);
    compact.map(|day| seconds(day.into())).or(unix.find(|seconds| UNIX_SECONDS.contains(seconds)))
}

/// A day, and perhaps a time of day after it.
fn local(text: &str, numbered: [&str; 2]) -> Option<f64> {
    let time_starts = text.find(':').map_or(Some(text.len()), |at| text[..at].rfind([' ', 'T']))?;
    let (day, time) = text.split_at(time_starts);
    let parts = day.split([' ', ',', '.', '/', '-', '_']).filter(|part| !part.is_empty());
    let day = Vec::from_iter(parts).join("-");
    // `%Y` would also take the 20 of 20-03-26.
    let is_from_1970 = |day: &NaiveDate| day.to_epoch_days() >= 0;
    let day = (PLAIN_DAYS.iter().chain(&numbered))
        .find_map(|form| NaiveDate::parse_from_str(&day, form).ok().filter(is_from_1970))?;
    let time = match time.get(1..) {
        Some(time) => TIMES.iter().find_map(|form| NaiveTime::parse_from_str(time, form).ok())?,
        None => NaiveTime::MIN,
    };
    Some(seconds(day.and_time(time)))
}

fn seconds(moment: NaiveDateTime) -> f64 {
    moment.and_utc().timestamp_micros() as f64 / 1e6
}

#[test]
fn each_spelling_gives_the_same_moment() {
    // `date --utc --date=2026-03-20 +%s`
    let midnight = 1_773_964_800.0;
    for text in [
        "2026-03-20",
        "2026/3/20",
        "20260320",
        "2026-03-20T00:00:00",
        "2026-03-20 00:00",
        "2026-03-20T01:00:00+01:00",
        "2026-03-20 01:00:00 +0100",
        "Fri, 20 Mar 2026 00:00:00 +0000",
        "Fri Mar 20 01:00:00 2026 +0100",
        "20 Mar 2026",
        "March 20, 2026",
        "1773964800",
        "1773964800000",
    ] {
        assert_eq!(Date::parse(text), Some(Date([Some(midnight); 2])), "{text}");
    }
    for text in ["20.03.2026", "20/3/26"] {
        assert_eq!(Date::parse(text), Some(Date([Some(midnight), None])), "{text}");
    }
    assert_eq!(Date::parse("3/20/2026 12:00 AM"), Some(Date([None, Some(midnight)])));
    assert_eq!(["09:15:10", "1234", "v1.2.3", "c0ffee1"].map(Date::parse), [None; 4]);
}
