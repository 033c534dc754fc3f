"""Time `pqstat history` on simulated series of many commits, and check what it finds.

python benches/history.py PQSTAT
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from speed import run

NOISE = 0.006
STEP = 0.05
# Series, commits, and commits between steps.
SIZES = [
    (200, 2_000, 250),
    (200, 20_000, 250),
    (200, 2_000, 2_000),
    (200, 20_000, 20_000),
]


def write_history(path: Path, series: int, commits: int, stretch: int) -> None:
    levels = 1e6 * (1 + STEP * (np.arange(commits) // stretch % 2))
    noise = np.random.default_rng(1).normal(1, NOISE, (commits, series))
    with path.open("w") as file:
        file.write("commit,benchmark,cycles\n")
        for commit, row in enumerate(levels[:, None] * noise):
            file.writelines(f"c{commit},b{at},{x:.0f}\n" for at, x in enumerate(row))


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
            print(
                f"| {series} | {commits:,} | {series * (commits // stretch - 1):,} "
                f"| {done.output.count(' step '):,} "
                f"| {done.seconds:.2f} | {done.megabytes:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
