"""Time pqstat on large inputs, and print its time and peak memory.

    python benches/large.py read PQSTAT RESULTS
    python benches/large.py parquet PQSTAT RESULTS
    python benches/large.py recover PQSTAT RESULTS

RESULTS is as for speed.py.
"""

import argparse
import random
import statistics
import tempfile
from pathlib import Path

import polars as pl
from speed import CAMPAIGN_B, JSON, Run, agree, repeated, run, run_once

HOSTS = Path(__file__).parents[1] / "tests" / "host-capture"


def show(what: str, timed: Run) -> None:
    print(f"| {what} | {timed.seconds:.2f} s | {timed.megabytes:.0f} MB |", flush=True)


def shuffled(capture: Path, folder: Path) -> Path:
    """The capture's rows in random order, so that neighbours seldom share a series."""
    header, *lines = capture.read_text().splitlines(keepends=True)
    random.Random(1).shuffle(lines)
    path = folder / "shuffled.csv"
    path.write_text(header + "".join(lines))
    return path


def pqm4_runs(count: int, folder: Path) -> Path:
    """Simulated results as pqm4 saves them: one file a run, three operations in each."""
    runs, cycles = folder / f"runs-{count}", random.Random(count)
    runs.mkdir()
    for index in range(count):
        text = "".join(
            f"{operation} cycles:\n{cycles.randrange(600_000, 601_000)}\n"
            for operation in ("keypair", "encaps", "decaps")
        )
        (runs / f"{index:05}.txt").write_text(text)
    return runs


def read(program: Path, capture: Path, folder: Path) -> None:
    inputs = [(capture, rows) for rows in (500_000, 5_000_000, 50_000_000)]
    for source, rows in [*inputs, (shuffled(capture, folder), 5_000_000)]:
        summary = run(program, "summary", repeated(source, rows, folder), *JSON)
        agree("rows", sum(row["n"] for row in summary.series().values()), rows)
        show(f"{rows:,} rows of {source.name}", summary)
    for count in (1_000, 12_000):
        pooled = run(program, "summary", pqm4_runs(count, folder), "--pool", *JSON)
        for series, row in pooled.series().items():
            agree(f"n of {series}", row["n"], count)
        show(f"{count:,} files, pooled", pooled)


def parquet(program: Path, capture: Path, folder: Path) -> None:
    rows, theirs, ours = 5_000_000, folder / "polars.parquet", folder / "export.parquet"
    text = repeated(capture, rows, folder)
    pl.read_csv(text).write_parquet(theirs)
    show("export to Parquet", run(program, "export", text, "--force", "--out", ours))
    agree("rows exported", pl.read_parquet(ours).height, rows)
    for source in (theirs, ours):
        summary = run(program, "summary", source, *JSON)
        agree("rows", sum(row["n"] for row in summary.series().values()), rows)
        show(f"summary of {source.name}", summary)


def recover(program: Path, capture: Path, folder: Path) -> None:
    hosts = sorted([*HOSTS.glob("*-idle.csv"), *HOSTS.glob("*-loaded.csv")])
    seconds = sorted(run_once(program, "recover", host).seconds for host in hosts)
    middle = statistics.median(seconds)
    print(f"2,000 on a host: {middle:.2f} s, {seconds[0]:.2f} to {seconds[-1]:.2f}")
    for source in (capture, HOSTS / "mldsa65-idle.csv"):
        # At round sizes, the evenly spaced stretches that are fitted are all one stretch.
        for rows in (30_000, 330_000, 3_330_000):
            one = run_once(program, "recover", repeated(source, rows, folder), *JSON)
            (row,) = one.series().values()
            show(f"{source.stem}, n = {row['n']:,}: {row['status']}", one)


def main() -> None:
    steps = {"read": read, "parquet": parquet, "recover": recover}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("pqstat", type=Path)
    parser.add_argument("results", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        steps[args.step](args.pqstat, args.results / CAMPAIGN_B, Path(folder))


if __name__ == "__main__":
    main()
