"""Time this checkout's last commit beside release e74ed16, and print the ratios.

    python benches/beside_release.py build FOLDER
    python benches/beside_release.py read FOLDER RESULTS
    python benches/beside_release.py recover FOLDER RESULTS

`build` clones both into the new FOLDER and times their first builds. `read` times the two
programs on large inputs, and `recover` on signing. RESULTS is as for speed.py.
"""

import argparse
import random
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from speed import REPEATS, Run, agree, repeated, run, run_once

REVISIONS = {"release": "e74ed16", "head": "HEAD"}
ROWS = 5_000_000
HOSTS = Path(__file__).parents[1] / "tests" / "host-capture"


def first_build(clone: Path) -> float:
    """CPU seconds, user and system."""
    command = ["/usr/bin/time", "-f", "%U %S", "cargo", "build", "--release"]
    command += ["--locked", "--quiet", "--jobs", "1", "--target-dir", "target"]
    done = subprocess.run(
        command, cwd=clone, capture_output=True, text=True, check=True
    )
    return sum(map(float, done.stderr.split()[-2:]))


def build(folder: Path) -> None:
    clones = [folder / name for name in REVISIONS]
    for clone, revision in zip(clones, REVISIONS.values()):
        subprocess.run(
            ["git", "clone", "-q", Path(__file__).parents[1], clone], check=True
        )
        subprocess.run(["git", "checkout", "-q", revision], cwd=clone, check=True)
        subprocess.run(["cargo", "fetch", "-q", "--locked"], cwd=clone, check=True)
    # Both at once, so that a change in the machine's load falls on both.
    with ThreadPoolExecutor() as pool:
        release, head = pool.map(first_build, clones)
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


def summaries(work: str, release: Path, head: Path, path: Path) -> None:
    command = ["summary", path, "--format", "json"]
    turns = [
        (run_once(release, *command), run_once(head, *command)) for _ in range(REPEATS)
    ]
    old, new = map(median, zip(*turns))
    for name, row in old.series().items():
        agree(name, new.series()[name]["mean"], row["mean"])
    print(
        f"| {work} | {new.seconds:.2f} s, {new.megabytes:.0f} MB "
        f"| {old.seconds:.2f} s, {old.megabytes:.0f} MB "
        f"| {new.seconds / old.seconds:.2f} |"
    )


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
    release, head = (folder / name / "target/release/pqstat" for name in REVISIONS)
    capture = results / "campaign_b" / "rp2040_campaign_b.csv"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        print("| 5 million rows | now | release | ratio of times |\n|---|--:|--:|--:|")
        orders = {"in order": capture, "shuffled": interleaved(capture, scratch)}
        for order, rows in orders.items():
            summaries(order, release, head, repeated(rows, ROWS, scratch))

        print("\n| files | `summary --pool`, s | MB |\n|--:|--:|--:|")
        for count in (1_000, 10_000, 12_000):
            runs = pqm4_runs(count, scratch)
            pooled = run(head, "summary", runs, "--pool", "--format", "json")
            for series, row in pooled.series().items():
                agree(f"n of {series}", row["n"], count)
            print(f"| {count:,} | {pooled.seconds:.2f} | {pooled.megabytes:.0f} |")


def recover(folder: Path, results: Path) -> None:
    release, head = (folder / name / "target/release/pqstat" for name in REVISIONS)
    board = results / "campaign_b" / "rp2040_campaign_b.csv"
    turns = [
        [run_once(program, "recover", board) for program in (head, release)]
        for _ in range(REPEATS)
    ]
    new, old = (statistics.median(one.seconds for one in side) for side in zip(*turns))
    print(f"campaign B: {new:.3f} s against {old:.3f} s, {new / old:.2f}×")

    hosts = sorted([*HOSTS.glob("*-idle.csv"), *HOSTS.glob("*-loaded.csv")])
    seconds = sorted(run_once(head, "recover", host).seconds for host in hosts)
    middle = statistics.median(seconds)
    print(f"2,000 on a host: {middle:.2f} s, {seconds[0]:.2f} to {seconds[-1]:.2f}")
    with tempfile.TemporaryDirectory() as name:
        for capture in (board, HOSTS / "mldsa65-idle.csv"):
            for rows in (30_000, 300_000, 3_000_000):
                path = repeated(capture, rows, Path(name))
                one = run_once(head, "recover", path, "--format", "json")
                (row,) = one.series().values()
                print(
                    f"{capture.stem}, n = {row['n']:,}: {row['status']}, "
                    f"{one.seconds:.2f} s, {one.megabytes:.0f} MB"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    steps.add_parser("build").add_argument("folder", type=Path)
    timings = {"read": read, "recover": recover}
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
