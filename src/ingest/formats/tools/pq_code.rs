//! pq-crystals' `test_speed`, and the `bench` of mlkem-native and mldsa-native. Neither says which
//! scheme it timed, so that comes from a title or the file's name.

use crate::ingest::{Builder, InputUnit, Key, ReadError, Reading, Text, has_line};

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
pub fn read_test_speed(text: Text, builder: &mut Builder) -> Result<(), ReadError> {
    let wanted = STATISTICS[builder.chosen(&STATISTICS)];
    // The last line of text, and the last function, with its line while its figure is awaited.
    let (mut above, mut function, mut awaited) = (None::<(u64, String)>, String::new(), None);
    let report = |awaited: Option<u64>, builder: &mut Builder| {
        awaited
            .map_or(Ok(()), |line| builder.bad_row(line, format!("no {wanted} follows this name")))
    };
    text.for_each_clean_line(|number, line| {
        if line.contains("cycles/ticks") || STATISTICS.iter().any(|it| line.starts_with(it)) {
            if let Some((at, name)) = above.take() {
                report(awaited.replace(at), builder)?;
                function = name.trim_end_matches(':').into();
            }
            match statistic(line) {
                Some((name, _)) if name != wanted => {}
                Some((_, cycles)) if awaited.take().is_some() => {
                    builder.add(Key::new("", &function), Reading::new(cycles, UNIT, number))?;
                }
                _ => builder.bad_result(number, line)?,
            }
        } else if let Some((at, text)) =
            (!line.is_empty()).then(|| above.replace((number, line.into()))).flatten()
        {
            builder.remark(at, &text);
        }
        Ok(())
    })?;
    report(awaited, builder)?;
    finish(builder)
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
pub fn read_native_bench(text: Text, builder: &mut Builder) -> Result<(), ReadError> {
    text.for_each_clean_line(|number, line| {
        match figure(line) {
            Some((name, cycles)) => {
                builder.add(Key::new("", name), Reading::new(cycles, UNIT, number))?
            }
            None if line.contains("percentile") => {}
            None if line.contains(" cycles") && line.contains('=') => {
                builder.bad_result(number, line)?
            }
            None => builder.remark(number, line),
        }
        Ok(())
    })?;
    finish(builder)
}

fn finish(builder: &mut Builder) -> Result<(), ReadError> {
    (builder.is_from_tool, builder.are_repeats_apart) = (true, true);
    builder.warn_of_batches(f64::INFINITY);
    Ok(())
}
