"""Time `pqstat history` on simulated series of many commits, and check what it finds.

python benches/history.py PQSTAT
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from speed import Run, run

NOISE = 0.006
STEP = 0.05
# Series, commits, and commits between steps.
SIZES = [
    (200, 2_000, 250),
    (200, 20_000, 250),
    (200, 2_000, 2_000),
    (200, 20_000, 20_000),
]
FILES = [2_000, 8_000]
SERIES_IN_FILE = 20


def write_history(path: Path, series: int, commits: int, stretch: int) -> None:
    levels = 1e6 * (1 + STEP * (np.arange(commits) // stretch % 2))
    noise = np.random.default_rng(1).normal(1, NOISE, (commits, series))
    with path.open("w") as file:
        file.write("commit,benchmark,cycles\n")
        for commit, row in enumerate(levels[:, None] * noise):
            file.writelines(f"c{commit},b{at},{x:.0f}\n" for at, x in enumerate(row))


def write_files(folder: Path, commits: int) -> None:
    """A file a commit, with one step half way."""
    folder.mkdir()
    noise = np.random.default_rng(1).normal(1e6, 1e6 * NOISE, (commits, SERIES_IN_FILE))
    noise[commits // 2 :] *= 1 + STEP
    for commit, row in enumerate(noise):
        rows = "".join(f"b{at},{x:.0f}\n" for at, x in enumerate(row))
        (folder / f"c{commit}.csv").write_text("benchmark,cycles\n" + rows)


def show(series: int, commits: str, steps: int, done: Run) -> None:
    print(
        f"| {series} | {commits} | {steps:,} | {done.output.count(' step '):,} "
        f"| {done.seconds:.2f} | {done.megabytes:.0f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = parser.parse_args().program
    print("| series | commits | steps | found | s | MB |\n|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "history.csv"
        for series, commits, stretch in SIZES:
            write_history(path, series, commits, stretch)
            done = run(program, "history", path, "--along", "commit")
            show(series, f"{commits:,}", series * (commits // stretch - 1), done)
        for commits in FILES:
            files = Path(folder) / str(commits)
            write_files(files, commits)
            done = run(program, "history", files, "--along", "file")
            show(SERIES_IN_FILE, f"{commits:,} files", SERIES_IN_FILE, done)


if __name__ == "__main__":
    main()
