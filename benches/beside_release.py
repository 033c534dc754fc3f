"""Time this checkout's last commit beside release e74ed16, and print the ratios.

    python benches/beside_release.py build FOLDER
    python benches/beside_release.py analyse FOLDER RESULTS
    python benches/beside_release.py read FOLDER RESULTS
    python benches/beside_release.py recover FOLDER RESULTS

`build` times the first builds of both, and leaves them in FOLDER as `release` and `head`. `analyse`
times them on the paper's report, the lattice and comparisons, `read` on large inputs, and `recover`
on signing. They take turns, and their answers must agree. RESULTS is as for speed.py.
"""

import argparse
import random
import shutil
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from speed import (
    CAMPAIGN_B,
    JSON,
    REPEATS,
    SERIES,
    Run,
    agree,
    repeated,
    run,
    run_once,
    two_sides,
)

REVISIONS = {"release": "e74ed16", "head": "HEAD"}
ROWS = 5_000_000
CHECKOUT = Path(__file__).parents[1]
HOSTS = CHECKOUT / "tests" / "host-capture"
HEADER = "| work | now | the release | speed-up |\n|---|--:|--:|--:|"


def first_build(clone: Path) -> float:
    """CPU seconds, user and system."""
    command = ["/usr/bin/time", "-f", "%U %S", "cargo", "build", "--release"]
    command += ["--locked", "--quiet", "--jobs", "1", "--target-dir", "target"]
    done = subprocess.run(
        command, cwd=clone, capture_output=True, text=True, check=True
    )
    return sum(map(float, done.stderr.split()[-2:]))


def build(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        clones = [Path(scratch) / name for name in REVISIONS]
        for clone, revision in zip(clones, REVISIONS.values()):
            subprocess.run(["git", "clone", "-q", CHECKOUT, clone], check=True)
            subprocess.run(["git", "checkout", "-q", revision], cwd=clone, check=True)
            subprocess.run(["cargo", "fetch", "-q", "--locked"], cwd=clone, check=True)
        # Both at once, so that a change in the machine's load falls on both.
        with ThreadPoolExecutor() as pool:
            release, head = pool.map(first_build, clones)
        for clone in clones:
            shutil.copy(clone / "target/release/pqstat", folder / clone.name)
    print(f"first build: {head:.0f} CPU-s against {release:.0f}, {head / release:.2f}×")


def interleaved(capture: Path, folder: Path) -> Path:
    """The capture's rows in random order, so that neighbours seldom share a series."""
    header, *lines = capture.read_text().splitlines(keepends=True)
    random.Random(1).shuffle(lines)
    path = folder / "shuffled.csv"
    path.write_text(header + "".join(lines))
    return path


def median(runs: tuple[Run, ...]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def beside(
    folder: Path, work: str, *command: object, repeats: int = REPEATS
) -> tuple[Run, Run]:
    """Prints a row of the table, and gives the median run of the release and of the head."""
    turns = [
        [run_once(folder / name, *command) for name in REVISIONS]
        for _ in range(repeats)
    ]
    old, new = map(median, zip(*turns))
    cells = [
        f"{one.seconds:.3f} s, {one.cpu_seconds:.2f} CPU-s, {one.megabytes:.0f} MB"
        for one in (new, old)
    ]
    speed_up = old.seconds / new.seconds
    print(f"| {work} | {' | '.join(cells)} | {speed_up:.2f}× |", flush=True)
    return old, new


def alike(runs: tuple[Run, Run], *keys: str, share: float = 0.0) -> None:
    old, new = (one.series() for one in runs)
    for name, row in old.items():
        for key in keys:
            agree(f"{name} {key}", new[name][key], row[key], share * row[key])


def analyse(folder: Path, results: Path) -> None:
    print(HEADER)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # --verify fails unless both reproduce the paper's numbers.
        study = ["--study", "paper", "--data", results, "--out", scratch / "out"]
        beside(folder, "the paper's report", "report", *study, "--verify")
        lattice = ["recover", results / CAMPAIGN_B, "--method", "lattice", *JSON]
        runs = beside(folder, "`recover --method lattice` of B", *lattice)
        alike(runs, "step", "mean_iterations", "rms", "bootstrap_abstained_pct")
        for ties, spread in {"no": 1e9, "a few": 5000.0, "many": 30.0}.items():
            work = f"`compare`, {SERIES} series of 29 against 600, {ties} ties"
            runs = beside(folder, work, "compare", *two_sides(scratch, spread), *JSON)
            alike(runs, "p_mann_whitney")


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


def read(folder: Path, results: Path) -> None:
    head, capture = folder / "head", results / CAMPAIGN_B
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        print(HEADER)
        orders = {"in order": capture, "shuffled": interleaved(capture, scratch)}
        for order, rows in orders.items():
            path = repeated(rows, ROWS, scratch)
            work = f"`summary`, 5M rows {order}"
            # The two are close, and the ratio of nine runs moves by more than they differ.
            alike(beside(folder, work, "summary", path, *JSON, repeats=101), "mean")

        print("\n| files | `summary --pool`, s | MB |\n|--:|--:|--:|")
        for count in (1_000, 10_000, 12_000):
            runs = pqm4_runs(count, scratch)
            pooled = run(head, "summary", runs, "--pool", *JSON)
            for series, row in pooled.series().items():
                agree(f"n of {series}", row["n"], count)
            print(f"| {count:,} | {pooled.seconds:.2f} | {pooled.megabytes:.0f} |")


def recover(folder: Path, results: Path) -> None:
    head, board = folder / "head", results / CAMPAIGN_B
    print(HEADER)
    runs = beside(folder, "`recover` of B", "recover", board, *JSON)
    alike(runs, "mean_iterations", share=0.001)

    hosts = sorted([*HOSTS.glob("*-idle.csv"), *HOSTS.glob("*-loaded.csv")])
    seconds = sorted(run_once(head, "recover", host).seconds for host in hosts)
    middle = statistics.median(seconds)
    print(f"2,000 on a host: {middle:.2f} s, {seconds[0]:.2f} to {seconds[-1]:.2f}")
    with tempfile.TemporaryDirectory() as name:
        for capture in (board, HOSTS / "mldsa65-idle.csv"):
            # At round sizes, the evenly spaced stretches that are fitted are all one stretch.
            for rows in (30_000, 330_000, 3_330_000):
                path = repeated(capture, rows, Path(name))
                one = run_once(head, "recover", path, *JSON)
                (row,) = one.series().values()
                print(
                    f"{capture.stem}, n = {row['n']:,}: {row['check'] or row['status']}, "
                    f"{one.seconds:.2f} s, {one.megabytes:.0f} MB"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    steps.add_parser("build").add_argument("folder", type=Path)
    timings = {"analyse": analyse, "read": read, "recover": recover}
    for name in timings:
        timing = steps.add_parser(name)
        timing.add_argument("folder", type=Path)
        timing.add_argument("results", type=Path)
    args = parser.parse_args()
    if args.step == "build":
        build(args.folder)
    else:
        timings[args.step](args.folder, args.results)


if __name__ == "__main__":
    main()
