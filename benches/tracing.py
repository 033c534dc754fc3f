"""What tracing costs, beside the same instructions untraced.

    python benches/tracing.py PQSTAT

For each key, `trace` makes one key generation, one encapsulation and three decapsulations with
taint, and the first two once more without. `emulate` gives the cost of those cycles untraced.
Each time is the median CPU time of a process, less that of a process with one round.
"""

import argparse
import csv
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

KEYS = 41
REPEATS = 3


def cpu_seconds(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def seconds_a_round(*command: object) -> float:
    cpu_seconds(*command, "--count=1")  # Fills the cache of compiled code.
    times = [
        cpu_seconds(*command, f"--count={KEYS}") - cpu_seconds(*command, "--count=1")
        for _ in range(REPEATS)
    ]
    return statistics.median(times) / (KEYS - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pqstat", type=Path)
    pqstat = parser.parse_args().pqstat
    print("board   traced calls  with the untraced runs  seconds for ML-KEM-768")
    for board in ("pico", "pico2", "m4"):
        flags = (
            "--quiet",
            "--impl=mlkem-native",
            f"--board={board}",
            "--select=ML-KEM-768*",
        )
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "log.csv")
            plain = seconds_a_round(pqstat, "emulate", *flags, "--force", "--out", log)
            lines = [
                line
                for line in log.read_text().splitlines()
                if not line.startswith("#")
            ]
        cycles = [int(row["cycles"]) for row in csv.DictReader(lines)]
        keygen, encaps, decaps = (plain * count / sum(cycles) for count in cycles)
        traced, same = (
            seconds_a_round(pqstat, "trace", *flags),
            keygen + encaps + 3 * decaps,
        )
        whole = cpu_seconds(pqstat, "trace", *flags)
        alone = (traced - keygen - encaps) / same
        print(f"{board:<7} {alone:>11.2f}x {traced / same:>22.2f}x {whole:>23.1f}")


if __name__ == "__main__":
    main()
