"""Measure how often `pqstat run` is right on real launches, beside hyperfine, and its own cost.

    python benches/turns.py PQSTAT [--trials 100] [--loaded] [--max-time 60] [--case NAME]

It needs cc and hyperfine. The program takes about 2 ms. `--loaded` keeps every core busy meanwhile.
hyperfine gets as many launches as pqstat took. It gives no verdict, so its two samples are called different
where Welch's test rejects at 0.05 and their means differ by the margin of 1%.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from scipy import stats

WORK = 60_000
CASES = {
    "unchanged": f"{WORK}",
    "3% more work": f"{round(1.03 * WORK)}",
    "one launch in ten twice as slow": f"{WORK} 10",
}
WORDS = ("equivalent", "slower", "faster", "inconclusive")


def output_of(*command: object) -> str:
    words = list(map(str, command))
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def word(is_different: bool, ratio: float, otherwise: str) -> str:
    return ("slower" if ratio > 1 else "faster") if is_different else otherwise


def in_turns(pqstat: Path, commands: list[str], *flags: object) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(
        output_of(pqstat, "run", *commands, "--format", "json", *flags)
    )
    return result


def one_after_the_other(commands: list[str], runs: int, folder: Path) -> str:
    path = folder / "hyperfine.json"
    flags = ["-N", "--warmup", 1, "--runs", runs, "--export-json", path]
    output_of("hyperfine", *flags, *commands)
    results = json.loads(path.read_text())["results"]
    base, new = (one["times"] for one in results)
    ratio = statistics.mean(new) / statistics.mean(base)
    p = stats.ttest_ind(base, new, equal_var=False).pvalue
    return word(p < 0.05 and abs(ratio - 1) >= 0.01, ratio, "inconclusive")


def own_cost(pqstat: Path, program: Path) -> None:
    """Beside launching the same program from a loop that does nothing else."""
    command = f"{program} 1"
    result = in_turns(pqstat, [command] * 2, "--margin", 1e-9, "--max-time", 3)
    launches, start = result["launches"], time.perf_counter()
    output_of("hyperfine", "-N", "--output", "pipe", "--runs", launches, command)
    bare = time.perf_counter() - start
    cost = 1e3 * (result["seconds"] - bare) / launches
    print(f"own cost: {cost:.2f} ms a launch, over {launches} launches")


def measure(args: argparse.Namespace, program: Path) -> None:
    print(f"| new side | {' | '.join(WORDS)} | median | hyperfine: slower | faster |")
    for case in args.case or CASES:
        commands = [f"{program} {WORK}", f"{program} {CASES[case]}"]
        ours, theirs, seconds = Counter[str](), Counter[str](), []
        for seed in range(args.trials):
            flags = ["--seed", seed, "--max-time", args.max_time]
            result = in_turns(args.pqstat, commands, *flags)
            [row] = result["series"]
            ours[word(row["verdict"] == "different", row["ratio"], row["verdict"])] += 1
            seconds.append(result["seconds"])
            theirs[one_after_the_other(commands, result["rounds"], program.parent)] += 1
        cells = [case, *(ours[one] for one in WORDS)]
        cells += [f"{statistics.median(seconds):.1f} s"]
        cells += [theirs["slower"], theirs["faster"]]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pqstat", type=Path)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--max-time", default="60")
    parser.add_argument("--loaded", action="store_true")
    parser.add_argument("--case", action="append", choices=CASES)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "turns"
        output_of("cc", "-O2", Path(__file__).with_suffix(".c"), "-o", program)
        own_cost(args.pqstat, program)
        spin = [sys.executable, "-c", "while True: pass"]
        cores = (os.cpu_count() or 1) if args.loaded else 0
        load = [subprocess.Popen(spin) for _ in range(cores)]
        try:
            measure(args, program)
        finally:
            for process in load:
                process.kill()


if __name__ == "__main__":
    main()
