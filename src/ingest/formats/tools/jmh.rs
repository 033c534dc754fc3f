//! JMH's `-rf json`. Each fork is a process. The file holds no warm-ups.

use rand::seq::SliceRandom;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::ingest::prelude::*;
use crate::stats::rng;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JmhResult {
    benchmark: String,
    #[serde(default)]
    mode: String,
    threads: Option<f64>,
    measurement_batch_size: Option<f64>,
    params: Option<Map<String, Value>>,
    primary_metric: JmhMetric,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JmhMetric {
    score_unit: String,
    /// By fork, the score of each iteration.
    #[serde(default)]
    raw_data: Vec<Vec<f64>>,
    /// In the mode `sample`: by fork and iteration, each time with its count.
    #[serde(default)]
    raw_data_histogram: Vec<Vec<Vec<(f64, f64)>>>,
}

pub fn read(results: Vec<JmhResult>, out: &mut Sink) -> Result {
    let histograms = results.iter().flat_map(|result| &result.primary_metric.raw_data_histogram);
    let counted: f64 = histograms.flatten().flatten().map(|(_, count)| count.max(0.0)).sum();
    limits::SAMPLES.check(counted as usize)?;
    results.into_iter().try_for_each(|result| read_result(result, out))
}

fn read_result(result: JmhResult, out: &mut Sink) -> Result {
    let JmhMetric { score_unit, raw_data: mut forks, raw_data_histogram } = result.primary_metric;
    let (name, shown) = (excerpt(&result.benchmark), excerpt(&score_unit));
    let no_time = NoSamples(format!("{name} is in {shown}; run JMH with -tu us"));
    let (unit, is_rate) = units::of_one_call(&score_unit).ok_or(no_time)?;
    if forks.is_empty() && raw_data_histogram.is_empty() {
        return Err(super::aggregates_only(
            &result.benchmark,
            "JMH's -rf json writes its rawData too",
        ));
    } else if forks.is_empty() {
        let all = raw_data_histogram.iter().zip(0..).map(|(fork, at)| unsorted(fork, at));
        forks = all.collect::<Result<_>>()?;
        out.note("JMH's mode sample keeps no order within an iteration, so those are shuffled");
    } else if !result.mode.trim().eq_ignore_ascii_case("ss") {
        let message = "each sample is the mean of an iteration's calls, and batch means hide \
             tails; JMH's -bm sample times single calls";
        out.warn(WarningKind::BatchMeans, message);
    }
    if let Some(calls) = result.measurement_batch_size.filter(|&calls| calls > 1.0) {
        let message = format!("each sample of {name} is the time of a batch of {calls} calls");
        out.warn(WarningKind::BatchMeans, message);
    }
    if is_rate {
        out.note(format!("read figures in {shown} as the time of one call in one thread"));
    }
    let mut key = Key::named(&result.benchmark);
    key.parameters(result.params.into_iter().flatten(), Shown::WhereItVaries);
    key.label("mode", &result.mode, Shown::WhereItVaries);
    // A throughput is the sum over the threads.
    let threads = result.threads.unwrap_or(1.0);
    key.label("threads", &threads.to_string(), Shown::WhereItVaries);
    for (mut scores, fork) in forks.into_iter().zip(1u64..) {
        scores.iter_mut().filter(|_| is_rate).for_each(|score| *score = threads / *score);
        out.samples(key.clone(), Some(fork), &scores, Some(unit))?;
    }
    Ok(())
}

/// The times of a fork. In a histogram's own order, each iteration would look like a drift.
fn unsorted(histograms: &[Vec<(f64, f64)>], fork: u64) -> Result<Vec<f64>> {
    let (mut times, mut rng) = (Vec::new(), rng::stream(rng::DEFAULT_SEED, fork));
    let count = histograms.iter().flatten().map(|&(_, n)| n as usize).sum();
    times.try_reserve_exact(count).map_err(|_| limits::out_of_memory(count))?;
    for histogram in histograms {
        let start = times.len();
        times.extend(histogram.iter().flat_map(|&(time, n)| std::iter::repeat_n(time, n as usize)));
        times[start..].shuffle(&mut rng);
    }
    Ok(times)
}
