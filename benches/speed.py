"""Time pqstat beside its peers, check that the answers agree, and print the ratios.

    python benches/speed.py PQSTAT RESULTS

RESULTS is the `results` folder of github.com/rojinc/pqc-cortex-m0-benchmark. pqstat is timed as
a whole process. A peer is timed after its imports, and may use every core. Needs GNU time.
"""

import argparse
import json
import math
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import peers

Answer = TypeVar("Answer")
REPEATS = 9
CAMPAIGN_B = "campaign_b/rp2040_campaign_b.csv"
JSON = ("--format", "json")
# The series in a comparison of few samples with many.
SERIES = 40


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str

    def series(self) -> dict[str, Any]:
        return {row["name"]: row for row in json.loads(self.output)["series"]}


def timed(work: Callable[[], Answer]) -> tuple[float, Answer]:
    start = time.perf_counter()
    answer = work()
    return time.perf_counter() - start, answer


def run_once(*command: object) -> Run:
    words = ["/usr/bin/time", "-f", "%M", *map(str, command), "--quiet"]
    seconds, done = timed(
        lambda: subprocess.run(words, capture_output=True, text=True, check=True)
    )
    kibibytes = float(done.stderr.split()[-1])
    return Run(seconds, kibibytes * 1024 / 1e6, done.stdout)


def race(peer: Callable[[], Answer], *command: object) -> tuple[Run, float, Answer]:
    """pqstat's median run, and the peer's median time and its answer.

    They take turns, so that a change in the machine's load falls on both.
    """
    turns = [(timed(peer), run_once(*command)) for _ in range(REPEATS)]
    theirs, ours = zip(*turns)
    median = sorted(ours, key=lambda run: run.seconds)[REPEATS // 2]
    return median, statistics.median(seconds for seconds, _ in theirs), theirs[0][1]


def run(*command: object) -> Run:
    return race(lambda: None, *command)[0]


def agree(what: str, ours: float, theirs: float, tolerance: float = 0.0) -> None:
    if not math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=tolerance):
        raise SystemExit(f"{what}: pqstat gives {ours}, and its peer {theirs}")


def show(work: str, ours: Run, peer: float) -> None:
    print(
        f"| {work} | {ours.seconds:.3f} | {ours.megabytes:.0f} "
        f"| {peer:.2f} | {peer / ours.seconds:.1f}× |",
        flush=True,
    )


def campaign_b(program: Path, capture: Path) -> None:
    series = peers.load(capture)
    summary = [program, "summary", capture, *JSON]
    ours, peer, intervals = race(lambda: peers.bca_intervals(series), *summary)
    for name, (low, high) in intervals.items():
        for end, theirs in zip(ours.series()[name]["mean_ci"], (low, high)):
            agree(name, end, theirs, 0.05 * (high - low))
    show("`summary` of B, BCa", ours, peer)

    sign = "ML-DSA-44 sign"
    scan = partial(peers.lattice_scan, series[sign])
    recover = [program, "recover", capture, *JSON]
    ours, peer, (step, mean) = race(scan, *recover, "--method", "lattice")
    agree("step", ours.series()[sign]["step"], step)
    agree("E[k]", ours.series()[sign]["mean_iterations"], mean)
    show("`recover --method lattice` of B", ours, peer)

    # The lattice overcounts a few signatures, so the two methods agree only roughly.
    ours, peer, _ = race(scan, *recover)
    agree("E[k]", ours.series()[sign]["mean_iterations"], mean, 0.02 * mean)
    show("`recover` of B", ours, peer)


def two_sides(folder: Path) -> list[Path]:
    """Simulated captures of one program, with 600 and 29 samples a series."""
    noise, paths = random.Random(1), [folder / "base.csv", folder / "new.csv"]
    for path, n in zip(paths, (600, 29)):
        rows = (
            f"S{series},keygen,512,{noise.gauss(100_000, 5000):.0f}\n"
            for series in range(SERIES)
            for _ in range(n)
        )
        path.write_text(",".join([*peers.KEY, "time_us\n"]) + "".join(rows))
    return paths


def short_against_long(program: Path, folder: Path) -> None:
    paths = two_sides(folder)
    tests = partial(peers.welch_tests, *map(peers.load, paths))
    command = [program, "compare", *paths, "--independent", *JSON]
    ours, peer, p_values = race(tests, *command)
    for name, p in p_values.items():
        agree(name, ours.series()[name]["p_welch"], p, 1e-8)
    show(f"`compare`, {SERIES} series of 29 against 600", ours, peer)


def repeated(capture: Path, rows: int, folder: Path) -> Path:
    header, *lines = capture.read_text().splitlines(keepends=True)
    path, body = folder / "repeated.csv", "".join(lines)
    with path.open("w") as file:
        file.write(header)
        for _ in range(rows // len(lines)):
            file.write(body)
        file.writelines(lines[: rows % len(lines)])
    return path


def five_million(program: Path, path: Path) -> None:
    summary = [program, "summary", path, *JSON]
    ours, peer, table = race(lambda: peers.grouped_summary(path), *summary)
    for name, theirs in table.items():
        row = ours.series()[name]
        row |= {f"p{round(100 * q['q'])}": q["value"] for q in row["quantiles"]}
        for key, value in theirs.items():
            agree(f"{name} {key}", row[key], value)
    show("`summary`, 5M rows", ours, peer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pqstat", type=Path)
    parser.add_argument("results", type=Path)
    args = parser.parse_args()
    capture = args.results / CAMPAIGN_B
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print("| work | pqstat, s | MB | peer, s | speed-up |\n|---|--:|--:|--:|--:|")
        campaign_b(args.pqstat, capture)
        short_against_long(args.pqstat, folder)
        five_million(args.pqstat, repeated(capture, 5_000_000, folder))


if __name__ == "__main__":
    main()
