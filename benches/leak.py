"""Measure the power of `pqstat leak` beside two usual tests, and its time and memory.

python benches/leak.py power PQSTAT
python benches/leak.py speed PQSTAT

The noise is real: 5,000 decapsulations on a shared host. The classes and the leaks are simulated.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from speed import run, run_once

Times = NDArray[np.float64]
Classes = NDArray[np.bool_]
Leak = Callable[[np.random.Generator, int], Times]

CAPTURE = Path(__file__).parents[1] / "tests/host-capture/mlkem768-replicates.csv"
ALPHA = 0.05
NULL_TRIALS = 2_000
TRIALS = 200
LEAKS: dict[str, Leak] = {
    "none": lambda _, n: np.zeros(n),
    "50 ns": lambda _, n: np.full(n, 50.0),
    "100 ns": lambda _, n: np.full(n, 100.0),
    "200 ns": lambda _, n: np.full(n, 200.0),
    "±2 µs": lambda rng, n: rng.choice([-2e3, 2e3], n),
    "100 µs in 1% of calls": lambda rng, n: 1e5 * (rng.random(n) < 0.01),
}


def decapsulations() -> Times:
    rows = (line.split(",") for line in CAPTURE.read_text().splitlines())
    return np.array([float(row[2]) for row in rows if row[1] == "decaps"])


def write_capture(path: Path, times: Times, classes: Classes) -> None:
    with path.open("w") as file:
        file.write("class,time_ns\n")
        rows = zip(classes.tolist(), times.tolist())
        file.writelines(f"{'AB'[second]},{time:.0f}\n" for second, time in rows)


def welch(times: Times, classes: Classes) -> float:
    found = stats.ttest_ind(times[classes], times[~classes], equal_var=False)
    return abs(float(found.statistic))


def cropped(times: Times, classes: Classes) -> float:
    """The largest t over the whole sample and 100 crops of it, at dudect's percentiles."""
    order = np.argsort(times)
    x, second = times[order] - times.mean(), classes[order]
    shares = np.append(1 - 0.5 ** (np.arange(1, 101) / 10), 1)
    ends = (shares * (len(x) - 1)).astype(int)
    means, errors = [], []
    for own in (second, ~second):
        n, total, squares = (np.cumsum(own * x**power)[ends] for power in range(3))
        means.append(total / n)
        errors.append((squares - total**2 / n) / (n - 1) / n)
    return float(np.max(np.abs(means[0] - means[1]) / np.sqrt(errors[0] + errors[1])))


def power(program: Path, path: Path) -> None:
    noise, rng = decapsulations(), np.random.default_rng(2026)

    def draw(leak: Leak) -> tuple[Times, Classes]:
        classes = rng.random(len(noise)) < 0.5
        return noise + classes * leak(rng, len(noise)), classes

    # Each peer gets the threshold at which it raises false alarms at the same rate.
    nulls = [draw(LEAKS["none"]) for _ in range(NULL_TRIALS)]
    peers = [
        (test, np.quantile([test(*null) for null in nulls], 1 - ALPHA))
        for test in (welch, cropped)
    ]
    print("| planted | Welch's t | cropped t | pqstat | its interval covers |")
    for name, leak in LEAKS.items():
        outcomes = []
        for _ in range(NULL_TRIALS if name == "none" else TRIALS):
            times, classes = draw(leak)
            write_capture(path, times, classes)
            done = run_once(program, "leak", path, "--alpha", ALPHA, "--format", "json")
            [found] = done.series().values()
            low, high = found["diff_ci"]
            shift = np.median(leak(rng, 1)) / 1e3
            outcomes.append(
                [test(times, classes) > threshold for test, threshold in peers]
                + [found["verdict"] == "leak", low - 1e-9 <= shift <= high + 1e-9]
            )
        cells = [f"{share:.1%}" for share in np.mean(outcomes, axis=0)]
        if name != "none" and not name.endswith("ns"):
            cells[-1] = ""
        print("|", " | ".join([name, *cells]), "|", flush=True)


def speed(program: Path, path: Path) -> None:
    noise, rng = decapsulations(), np.random.default_rng(1)
    print("| samples | s | MB |")
    for n in (10_000, 1_000_000, 10_000_000):
        classes = rng.random(n) < 0.5
        # So small a leak keeps the p-values in range, which is the most work.
        write_capture(path, np.resize(noise, n) + classes * 10_000 // n**0.5, classes)
        done = run(program, "leak", path)
        print(f"| {n:,} | {done.seconds:.3f} | {done.megabytes:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["power", "speed"])
    parser.add_argument("program", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure = power if args.what == "power" else speed
        measure(args.program, Path(folder) / "leak.csv")


if __name__ == "__main__":
    main()
