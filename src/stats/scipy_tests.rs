//! Agreement with the values that `tests/reference/generate.py` takes from SciPy.

use serde_json::Value;

use super::*;
use crate::testing::assert_near;

fn cases(name: &str) -> Vec<Value> {
    let all: Value =
        serde_json::from_str(include_str!("../../tests/reference/scipy.json")).unwrap();
    let cases = all[name].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

fn numbers(value: &Value) -> Vec<f64> {
    serde_json::from_value(value.clone()).unwrap()
}

#[track_caller]
fn assert_matches(actual: f64, expected: &Value, relative: f64) {
    let expected = expected.as_f64().unwrap();
    assert_near(actual, expected, relative * expected.abs());
}

#[test]
fn distribution_functions() {
    let check = |name, tolerance, function: &dyn Fn(&[f64]) -> f64| {
        for case in cases(name) {
            assert_matches(function(&numbers(&case[0])), &case[1], tolerance);
        }
    };
    check("t_sf", 1e-8, &|a| dist::t_sf(a[0], a[1]));
    check("t_isf", 1e-8, &|a| dist::t_isf(a[0], a[1]));
    check("normal_isf", 1e-9, &|a| dist::normal_isf(a[0]));
    check("chi2_sf", 1e-6, &|a| dist::chi2_sf(a[0], a[1]));
    check("binomial_cdf", 2e-6, &|a| dist::binomial_cdf(a[0] as u64, a[1] as u64, a[2]));
}

#[test]
fn one_sample_intervals() {
    for case in cases("samples") {
        let values = sorted(&numbers(&case["values"]));
        let moments = Moments::of(&values);
        assert_matches(moments.sd().unwrap(), &case["sd"], 1e-12);
        let resampled = bootstrap::run(&values, &moments, 200_000, 1);
        for (name, interval, share_of_width) in [
            ("t", moments.t_interval(0.95), 1e-8),
            ("hall", moments.hall_interval(0.95), 1e-8),
            ("percentile", resampled.mean.percentile(0.95), 0.015),
            ("bca", resampled.mean.bca(0.95), 0.015),
            ("cv_bca", resampled.cv.as_ref().unwrap().bca(0.95), 0.02),
            ("p75_exact", quantile::exact_interval(&values, moments.n as u64, 0.75, 0.95), 0.0),
            (
                "p75_bootstrap",
                quantile::bootstrap_interval(&values, moments.n as u64, 0.75, 0.95),
                0.0,
            ),
        ] {
            let (expected, (low, high)) = (numbers(&case[name]), interval.bounds().unwrap());
            assert_near(low, expected[0], share_of_width * (high - low));
            assert_near(high, expected[1], share_of_width * (high - low));
        }
    }
}

#[test]
fn trimmed_means() {
    for case in cases("pairs") {
        let interval = trimmed::trimmed_mean(&sorted(&numbers(&case["new"]))).interval(0.05);
        assert_matches(interval.low.unwrap(), &case["trimmed_ci"][0], 1e-8);
        assert_matches(interval.high.unwrap(), &case["trimmed_ci"][1], 1e-8);
    }
}

#[test]
fn geometric_fit() {
    for case in cases("geometric") {
        let counts: Vec<u32> = serde_json::from_value(case["counts"].clone()).unwrap();
        let fit = geometric::fit(&counts, Some(6)).unwrap();
        assert_matches(fit.chi2, &case["chi2"], 1e-10);
        assert_matches(fit.p, &case["p"], 1e-8);
        assert!(geometric::fit(&counts, None).unwrap().expected.iter().all(|&count| count >= 5.0));
    }
}
