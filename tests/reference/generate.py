"""Print SciPy's values for the statistics tests: python generate.py > scipy.json"""

import json
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy import optimize, stats

Sample = NDArray[np.float64]
RNG = np.random.default_rng(2)
DEGREES = [1, 2.5, 29, 1998, 9e4, 2e5, 1e7, 1e8]


def distributions() -> dict[str, Any]:
    binomials = [
        (int(n * p + z * (n * p * (1 - p)) ** 0.5), n, p)
        for n in (40, 10**4, 10**6, 10**8)
        for p in (0.5, 0.99)
        for z in (-4, -1.96, -0.1, 0, 0.3)
    ]
    chi2 = [(22.639, 14), (300, 11), (0.5, 1), (1e8 + 2e4, 1e8)]
    return {
        "t_sf": [[[t, d], stats.t.sf(t, d)] for t in (-1, 0.3, 2, 9) for d in DEGREES],
        "t_isf": [[[p, d], stats.t.isf(p, d)] for p in (0.05, 1e-6) for d in DEGREES],
        "normal_isf": [[[p], stats.norm.isf(p)] for p in (0.9, 0.025, 1e-9)],
        "chi2_sf": [[a, stats.chi2.sf(*a)] for a in chi2],
        "binomial_cdf": [[a, stats.binom.cdf(*a)] for a in binomials],
    }


def cv(values: Sample, axis: int) -> Any:
    return values.std(axis=axis, ddof=1) / values.mean(axis=axis)


def p75(values: Sample, axis: int) -> Any:
    return np.quantile(values, 0.75, axis=axis, method="inverted_cdf")


def bootstrap(values: Sample, statistic: Any, method: Any) -> list[float]:
    result = stats.bootstrap(
        (values,), statistic, n_resamples=200_000, batch=5000, method=method, rng=RNG
    )
    return [float(end) for end in result.confidence_interval]


def hall(values: Sample) -> list[float]:
    """Solves Hall's transformation numerically for each end."""
    a = stats.skew(values) / (3 * len(values) ** 0.5)

    def excess(t: float, goal: float) -> Any:
        return t + a * t**2 + a**2 * t**3 / 3 + a / 2 - goal

    goals = [stats.t.ppf(p, len(values) - 1) for p in (0.975, 0.025)]
    roots = [optimize.brentq(excess, -1e3, 1e3, args=(goal,)) for goal in goals]
    return [float(values.mean() - stats.sem(values) * root) for root in roots]


def one_sample(values: Sample) -> dict[str, Any]:
    exact = stats.quantile_test(values, p=0.75)
    return {
        "values": values.tolist(),
        "sd": values.std(ddof=1),
        "t": list(stats.ttest_1samp(values, 0).confidence_interval()),
        "hall": hall(values),
        "percentile": bootstrap(values, np.mean, "percentile"),
        "bca": bootstrap(values, np.mean, "BCa"),
        "cv_bca": bootstrap(values, cv, "BCa"),
        "p75_exact": np.array(exact.confidence_interval()).tolist(),
        "p75_bootstrap": bootstrap(values, p75, "percentile"),
    }


def pair(n_base: int, n_new: int, shift: float) -> dict[str, Any]:
    base = RNG.normal(300, 2, n_base).round()
    new = RNG.normal(300 + shift, 3, n_new).round()
    margin = base.mean() / 100
    welch = stats.ttest_ind(new, base, equal_var=False)
    above = stats.ttest_ind(new + margin, base, equal_var=False, alternative="greater")
    below = stats.ttest_ind(new - margin, base, equal_var=False, alternative="less")
    # The delta method: the log of the ratio has the error of the relative times' difference.
    relative, log_ratio = (
        (new / new.mean(), base / base.mean()),
        np.log(new.mean() / base.mean()),
    )
    unpaired = stats.ttest_ind(*relative, equal_var=False).confidence_interval(0.9)
    paired = (
        stats.ttest_rel(*relative).confidence_interval(0.9) if n_base == n_new else ()
    )
    # Against zeros, Yuen's test is Tukey and McLaughlin's.
    yuen = stats.ttest_ind(new, np.zeros(5), equal_var=False, trim=0.2)
    return {
        "base": base.tolist(),
        "new": new.tolist(),
        "p_welch": welch.pvalue,
        "p_tost": max(float(above.pvalue), float(below.pvalue)),
        "interval_pct": [end / margin for end in welch.confidence_interval(0.9)],
        "trimmed_ci": list(yuen.confidence_interval(0.9)),
        "ratio_ci": [np.exp(log_ratio + end) for end in unpaired],
        "paired_ratio_ci": [np.exp(log_ratio + end) for end in paired],
    }


def geometric() -> dict[str, Any]:
    counts = RNG.geometric(0.25, 200)
    law = stats.geom(1 / counts.mean())
    expected = np.append(law.pmf(np.arange(1, 7)), law.sf(6)) * len(counts)
    fit = stats.chisquare(np.bincount(np.minimum(counts, 7))[1:], expected, ddof=1)
    return {"counts": counts.tolist(), "chi2": fit.statistic, "p": fit.pvalue}


def main() -> None:
    samples: list[Sample] = [
        RNG.normal(1000, 20, 30).round(),
        (70 + RNG.exponential(90, 300)).round(),
        10.0 + RNG.geometric(0.5, 600).astype(np.float64),
    ]
    pairs = [(3, 3, 20), (7, 9, 2), (12, 4, -4), (40, 55, 1), (30, 30, 6)]
    reference = {
        "scipy": scipy.__version__,
        **distributions(),
        "samples": [one_sample(values) for values in samples],
        "pairs": [pair(*shape) for shape in pairs],
        "geometric": [geometric()],
    }
    lines = [f"{json.dumps(k)}: {json.dumps(v)}" for k, v in reference.items()]
    print("{\n" + ",\n".join(lines) + "\n}")


if __name__ == "__main__":
    main()
