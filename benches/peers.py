"""The scripts that pqstat replaces. Each returns its answer, by series where there are several."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import stats

Times = NDArray[np.float64]
KEY = ["algorithm", "operation", "security_level"]
FINE_FORTIETHS = (2, 3, 4, 5, 6, 8, 10)
BINS = 12


def name_of(algorithm: str, operation: str, level: int) -> str:
    return f"{algorithm}-{level} {operation}"


def load(path: Path) -> dict[str, Times]:
    groups = pl.read_csv(path).partition_by(KEY, as_dict=True)
    return {
        name_of(*key): rows["time_us"].to_numpy().astype(np.float64)
        for key, rows in groups.items()
    }


def bca_intervals(series: dict[str, Times]) -> dict[str, tuple[float, float]]:
    rng = np.random.default_rng(1)
    intervals = {}
    for name, times in series.items():
        result = stats.bootstrap(
            (times,), np.mean, n_resamples=10_000, batch=200, method="BCa", rng=rng
        )
        low, high = result.confidence_interval
        intervals[name] = (float(low), float(high))
    return intervals


def welch_tests(base: dict[str, Times], new: dict[str, Times]) -> dict[str, float]:
    return {
        name: float(stats.ttest_ind(times, new[name], equal_var=False).pvalue)
        for name, times in base.items()
    }


def lattice_scan(times: Times) -> tuple[float, float]:
    """One scan of the paper's 7,700 lattices: the chosen step and its E[k]."""
    excess = times - times.min()
    critical = stats.chi2.isf(0.05, BINS - 1)
    admissible = []
    for step in np.arange(5000.0, 60_000.0, 50.0):
        coarse = np.floor(excess / step)
        rest = excess - coarse * step
        for fortieths in FINE_FORTIETHS:
            fine = np.rint(rest * 40 / (step * fortieths))
            carry = fine * fortieths >= 40
            residual = rest - np.where(carry, step, fine * step * fortieths / 40)
            rms = np.sqrt(np.mean(residual**2))
            counts = (coarse + carry + 1).astype(np.int64)
            mean = counts.mean()
            left = len(times) * (1 - 1 / mean) ** np.arange(BINS + 1)
            expected = np.append(left[:-1] / mean, left[-1])
            seen = np.bincount(np.minimum(counts, BINS + 1), minlength=BINS + 2)[1:]
            chi2 = ((seen - expected) ** 2 / expected).sum()
            if chi2 < critical:
                admissible.append((chi2, step, fortieths, mean, rms))
    window = admissible[0][1] + 500
    _, step, _, mean, _ = min(fit for fit in admissible if fit[1] <= window)
    return float(step), float(mean)


def grouped_summary(path: Path) -> dict[str, dict[str, float]]:
    time = pl.col("time_us")
    quantiles = {f"p{q}": time.quantile(q / 100, "equiprobable") for q in (50, 95, 99)}
    table = (
        pl.scan_csv(path)
        .group_by(KEY)
        .agg(
            n=pl.len(),
            mean=time.mean(),
            sd=time.std(),
            min=time.min(),
            max=time.max(),
            **quantiles,
        )
        .collect()
    )
    return {name_of(*(row.pop(k) for k in KEY)): row for row in table.to_dicts()}
