//! pq-crystals' `test_speed`, and the `bench` of mlkem-native and mldsa-native. Neither says which
//! scheme it timed, so that comes from a title or the file's name.

use crate::ingest::{Feature, InputUnit, Key, Meta, ReadError, Reading, Sink, Text, has_line};

const UNIT: Option<InputUnit> = Some(InputUnit::Cycles);
const STATISTICS: [&str; 2] = ["average", "median"];

/// The two parts of `average: 70700 cycles/ticks`.
fn statistic(line: &str) -> Option<(&str, f64)> {
    let (name, rest) = line.split_once(':').filter(|(name, _)| STATISTICS.contains(name))?;
    Some((name, rest.strip_suffix("cycles/ticks")?.trim().parse().ok()?))
}

pub fn is_test_speed(head: &str) -> bool {
    has_line(head, "cycles/ticks", |line| statistic(line.trim()).is_some())
}

/// A function's name stands on the line above its median and its average.
pub fn read_test_speed(text: Text, out: &mut Sink) -> Result<(), ReadError> {
    let wanted = STATISTICS[out.chosen(&STATISTICS)];
    // The last line of text, and the last function, with its line while its figure is awaited.
    let (mut above, mut function, mut awaited) = (None::<(u64, String)>, String::new(), None);
    let report = |awaited: Option<u64>, out: &mut Sink| {
        awaited.inspect(|&line| out.bad_row(line, format!("no {wanted} follows this name")));
    };
    text.for_each_clean_line(|number, line| {
        if line.contains("cycles/ticks") || STATISTICS.iter().any(|it| line.starts_with(it)) {
            if let Some((at, name)) = above.take() {
                report(awaited.replace(at), out);
                function = name.trim_end_matches(':').into();
            }
            match statistic(line) {
                Some((name, _)) if name != wanted => {}
                Some((_, cycles)) if awaited.take().is_some() => {
                    out.sample(Key::new("", &function), Reading::new(cycles, UNIT, number))?;
                }
                _ => out.bad_result(number, line),
            }
        } else if let Some((at, text)) =
            (!line.is_empty()).then(|| above.replace((number, line.into()))).flatten()
        {
            out.remark(at, &text);
        }
        Ok(())
    })?;
    report(awaited, out);
    finish(out)
}

/// The two parts of `keypair cycles = 12582` or `sign cycles (avg) = 190418`.
fn figure(line: &str) -> Option<(&str, f64)> {
    let (name, cycles) = line.split_once('=')?;
    let name = name.trim_end().trim_end_matches(" (avg)").strip_suffix(" cycles")?;
    Some((name, cycles.trim().parse().ok()?))
}

pub fn is_native_bench(head: &str) -> bool {
    (head.contains("percentiles:") || head.contains(" cycles (avg) = "))
        && has_line(head, " cycles", |line| figure(line).is_some())
}

/// Its figure is the median or the mean of several batches. Its percentiles are of those too.
pub fn read_native_bench(text: Text, out: &mut Sink) -> Result<(), ReadError> {
    text.for_each_clean_line(|number, line| {
        match figure(line) {
            Some((name, cycles)) => {
                out.sample(Key::new("", name), Reading::new(cycles, UNIT, number))?
            }
            None if line.contains("percentile") => {}
            None if line.contains(" cycles") && line.contains('=') => out.bad_result(number, line),
            None => out.remark(number, line),
        }
        Ok(())
    })?;
    finish(out)
}

fn finish(out: &mut Sink) -> Result<(), ReadError> {
    out.meta(Meta::Feature(Feature::RepeatsApart));
    out.meta(Meta::Batch(f64::INFINITY));
    Ok(())
}
