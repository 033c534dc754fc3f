//! The analyses as a library: the program's results, from slices and frames.

use pqstat::polars::prelude::*;
use pqstat::recovery::simulate::Simulation;
use pqstat::{Capture, DeadlineOptions, RecoverOptions, Series, Unit, ingest};
use serde_json::to_value;

use crate::support::*;

fn capture(times: &[f64]) -> Capture {
    Capture::new([Series::new("ML-DSA-44 sign", Unit::Microseconds, times).unwrap()]).unwrap()
}

#[test]
fn a_slice_gives_what_its_file_gives() {
    let mut signer = Simulation::new(71_000.0, &[(25_600.0, 0.46), (31_000.0, 0.31)]);
    (signer.jitter, signer.tick) = (40.0, 1.0);
    let (scratch, times) = (Scratch::new(), signer.run(100, 1).times);
    let path = scratch.file("run.csv", HEADER.to_string() + &rows("ML-DSA,sign,44", &times));
    let capture = capture(&times);
    let results = [
        ("summary", to_value(pqstat::summarize(&capture, &Default::default()).unwrap())),
        ("recover", to_value(pqstat::recover(&capture, &Default::default()).unwrap())),
        ("deadline", to_value(pqstat::deadline(&capture, &Default::default()).unwrap())),
        ("check", to_value(pqstat::check(&capture, &Default::default()).unwrap())),
        ("compare", to_value(pqstat::compare(&capture, &capture, &Default::default()).unwrap())),
    ];
    for (command, result) in results {
        let args = [command, &path, &path];
        let printed = json(&args[..if command == "compare" { 3 } else { 2 }]);
        assert_eq!(result.unwrap()["series"], printed["series"], "{command}");
    }
}

#[test]
fn what_is_out_of_range_is_an_error() {
    let series = |times: &[f64]| Series::new("sign", Unit::Cycles, times);
    assert!([&[][..], &[f64::NAN], &[-1.0]].iter().all(|times| series(times).is_err()));
    let two = series(&[1.0, 2.0]).unwrap();
    assert!(two.clone().with_replicates(&[1]).is_err());
    assert_eq!(two.clone().with_replicates(&["a", "b"]).unwrap().replicates(), 2);
    assert!(Capture::new([two.clone(), two]).is_err());

    let capture = capture(&[1.0, 2.0]);
    let (mut recover, mut miss, mut level) =
        (RecoverOptions::default(), DeadlineOptions::default(), DeadlineOptions::default());
    (recover.bins, miss.misses, level.level) = (Some(0), vec![0.0], Some(3));
    assert!(pqstat::recover(&capture, &recover).is_err());
    assert!([miss, level].iter().all(|options| pqstat::deadline(&capture, options).is_err()));
}

#[test]
fn a_frames_columns_keep_their_types() {
    let frame = df!(
        "operation" => ["line\nbreak", "#N/A"],
        "board" => [u64::MAX, 2],
        "single_ms" => [9.935f32, 2.5],
        "elapsed" => [1500i64, 2500],
    );
    let mut frame = frame.unwrap();
    let duration = DataType::Duration(TimeUnit::Nanoseconds);
    frame.apply("elapsed", |column| column.cast(&duration).unwrap()).unwrap();
    for (column, first) in [("single_ms", 9935.0), ("elapsed", 1.5)] {
        let mut options = ingest::ReadOptions::default();
        options.time_column = Some(column.into());
        let capture = ingest::from_dataframe(&frame, &options).unwrap();
        let series = &capture.series()[0];
        assert_eq!((series.values(), series.unit()), (&[first][..], Unit::Microseconds));
        assert_eq!(series.name(), "line break [board=18446744073709551615]");
        assert_eq!(capture.series()[1].labels().get("operation"), Some("#N/A"));
    }
}
