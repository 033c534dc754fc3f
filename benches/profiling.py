"""What a profile costs beside a plain run, and whether its memory grows with the calls.

    python benches/profiling.py PQSTAT

Each time is the median CPU time of a whole process, with the code already compiled. The two
commands take turns.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from speed import run_once
from tracing import cpu_seconds

REPEATS = 3
WORK = (("mlkem-native", "ML-KEM-768*", 100), ("pqclean", "ML-DSA-44*", 20))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pqstat", type=Path)
    pqstat = parser.parse_args().pqstat
    print("board   series       profile over emulate")
    for board in ("pico", "pico2", "m4"):
        for code, series, count in WORK:
            flags = [f"--impl={code}", f"--board={board}", f"--select={series}"]
            flags += [f"--count={count}", "--quiet"]
            with tempfile.TemporaryDirectory() as folder:
                plain = (
                    pqstat,
                    "emulate",
                    *flags,
                    "--force",
                    "--out",
                    Path(folder, "log"),
                )
                cpu_seconds(*plain)  # Fills the cache of compiled code.
                ratios = [
                    cpu_seconds(pqstat, "profile", *flags) / cpu_seconds(*plain)
                    for _ in range(REPEATS)
                ]
            print(f"{board:<7} {series:<12} {statistics.median(ratios):>19.2f}x")
    print("\ncalls of each operation   peak memory")
    for count in (10, 100, 1000):
        flags = ["--impl=mlkem-native", "--select=ML-KEM-512*", f"--count={count}"]
        print(f"{count:>23} {run_once(pqstat, 'profile', *flags).megabytes:>10.0f} MB")


if __name__ == "__main__":
    main()
