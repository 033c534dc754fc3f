use rand::RngExt;
use rand_distr::StandardNormal;

use super::*;
use crate::model::Series;
use crate::model::WarningKind::*;
use crate::stats::rng;
use crate::testing::assert_near;

fn advice_on(name: &str, values: Vec<f64>) -> Vec<Finding> {
    advice::on_samples(&Series::new(name, Unit::Microseconds, &values).unwrap())
}

fn kinds(findings: &[Finding]) -> Vec<WarningKind> {
    findings.iter().map(|finding| finding.found.kind).collect()
}

/// Whole microseconds around 10 ms, with AR(1) noise whose coefficient is `memory`.
fn steady(seed: u64, n: usize, memory: f64) -> Vec<f64> {
    let (mut rng, mut noise) = (rng::stream(seed, 0), 0.0);
    let mut next = || {
        noise = memory * noise + rng.sample::<f64, _>(StandardNormal);
        (10_000.0 + 20.0 * noise).round()
    };
    (0..n).map(|_| next()).collect()
}

fn signing(seed: u64, n: usize) -> Vec<f64> {
    let mut rng = rng::stream(seed, 0);
    let mut next = || {
        let rejections = (rng.random::<f64>().ln() / (1.0 - 1.0 / 5.1f64).ln()).floor();
        (70_000.0 + 30_000.0 * rejections + 50.0 * rng.sample::<f64, _>(StandardNormal)).round()
    };
    (0..n).map(|_| next()).collect()
}

#[test]
fn sound_series_seldom_draw_advice() {
    for n in [10, 30, 100, 1000] {
        let alarms = |name, make: &dyn Fn(u64) -> Vec<f64>| {
            (0..300).filter(|&seed| !advice_on(name, make(seed)).is_empty()).count()
        };
        assert!(alarms("keygen", &|seed| steady(seed, n, 0.0)) <= 3, "steady, n = {n}");
        assert!(alarms("sign", &|seed| signing(seed, n)) <= 3, "signing, n = {n}");
    }
}

#[test]
fn a_loop_needs_no_name_to_keep_its_tail() {
    assert_eq!(kinds(&advice_on("run", signing(1, 100_000))), []);
    let mut stalled = signing(1, 1000);
    stalled[500] = 2e7;
    assert_eq!(kinds(&advice_on("sign", stalled)), [Outliers]);
}

#[test]
fn a_slow_first_run_is_not_also_an_outlier() {
    let mut values = steady(1, 30, 0.0);
    values[0] = 12_000.0;
    let findings = advice_on("keygen", values);
    assert_eq!(kinds(&findings), [SlowFirstRun]);
    assert_near(findings[0].size, 20.0, 0.2);
}

#[test]
fn outliers_must_pass_the_floor() {
    let mut values = steady(2, 1000, 0.0);
    values[100] = 10_400.0;
    assert_eq!(kinds(&advice_on("keygen", values.clone())), []);
    (values[200], values[300]) = (15_000.0, 900.0);
    let findings = advice_on("keygen", values);
    assert_eq!((kinds(&findings), findings[0].size), (vec![Outliers], 2.0));
    assert!(findings[0].found.message.contains("sample 301 is 91% below"));
}

#[test]
fn drift_is_measured_from_end_to_end() {
    let values = steady(3, 1000, 0.0).into_iter().zip(0..).map(|(v, run)| v + 0.2 * f64::from(run));
    let findings = advice_on("keygen", values.collect());
    assert_eq!(kinds(&findings), [Drift]);
    assert_near(findings[0].size, 1.98, 0.07);
}

#[test]
fn autocorrelation_says_how_much_too_narrow_intervals_are() {
    let findings = advice_on("keygen", steady(4, 20_000, 0.8));
    assert_eq!(kinds(&findings), [Autocorrelation]);
    assert_near(findings[0].size, (1.8f64 / 0.2).sqrt(), 0.3);
}

#[test]
fn a_coarse_timer_is_found_by_its_step() {
    let rounded = |step: f64, scale: f64| {
        let ticks = steady(5, 200, 0.0).into_iter().map(|v| ((v - 9900.0) * scale / step).round());
        advice_on("keygen", ticks.map(|ticks| (ticks * step).round()).collect())
    };
    for (step, scale, shown) in
        [(1000.0, 50.0, "1000 µs"), (1.0, 0.02, "1 µs"), (1e6 / 32_768.0, 2.0, "30.518 µs")]
    {
        let findings = rounded(step, scale);
        assert_eq!(kinds(&findings), [CoarseTimer]);
        assert!(findings[0].found.message.contains(shown), "{findings:?}");
    }
    assert_eq!(kinds(&advice_on("rng", vec![0.0; 50])), [CoarseTimer]);
    assert_eq!(kinds(&advice_on("keygen", vec![9935.0; 50])), []);
}
