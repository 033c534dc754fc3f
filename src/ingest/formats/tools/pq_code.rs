//! pq-crystals' `test_speed`, and the `bench` of mlkem-native and mldsa-native. Neither says which
//! scheme it timed, so that comes from a title or the file's name.

use crate::ingest::prelude::*;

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
pub fn read_test_speed(text: Text, out: &mut Sink) -> Result {
    let wanted = STATISTICS[out.chosen(&STATISTICS)];
    // The last line of text, and the last function, with its line while its figure is awaited.
    let (mut above, mut function, mut awaited) = (None::<(u64, String)>, Key::default(), None);
    let report = |awaited: Option<u64>, out: &mut Sink| {
        if let Some(line) = awaited {
            out.at(line).bad_row(format!("no {wanted} follows this name"));
        }
    };
    read(text, out, |out, line, Line { number, .. }| {
        if line.contains("cycles/ticks") || STATISTICS.iter().any(|it| line.starts_with(it)) {
            if let Some((at, name)) = above.take() {
                report(awaited.replace(at), out);
                function = Key::new("", name.trim_end_matches(':'));
            }
            match statistic(line) {
                Some((name, _)) if name != wanted => {}
                Some((_, cycles)) if awaited.take().is_some() => {
                    out.at(number).sample(function.clone(), cycles, InputUnit::Cycles)?
                }
                _ => out.at(number).bad_result(line),
            }
        } else if !line.is_empty()
            && let Some((at, text)) = above.replace((number, line.into()))
        {
            out.at(at).remark(&text);
        }
        Ok(())
    })?;
    report(awaited, out);
    Ok(())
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
pub fn read_native_bench(text: Text, out: &mut Sink) -> Result {
    read(text, out, |out, line, _| {
        match figure(line) {
            Some((name, cycles)) => out.sample(Key::new("", name), cycles, InputUnit::Cycles)?,
            None if line.contains("percentile") => {}
            None if line.contains(" cycles") && line.contains('=') => out.bad_result(line),
            None => out.remark(line),
        }
        Ok(())
    })
}

fn read(text: Text, out: &mut Sink, visit: impl FnMut(&mut Sink, &str, Line) -> Result) -> Result {
    out.meta(Meta::Feature(Feature::RepeatsApart));
    out.meta(Meta::Batch(f64::INFINITY));
    out.each_line(text, visit)
}
