"""Times `lastro compare` on two programs that print the same keyed records in another order. POSIX only.

    python benchmarks/keyed_records.py [MILLIONS...]

It exits with 1 if a million take over 10 times as long as `sort` and `comm`, or over 400 MB, or if ten million take
over 12 times as long as one, or over 2 GB.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

SETTINGS = """\
remake = "new"

[engines.old]
run = "cat old.csv"
output = { key = ["id"], heading = true, fields = { id = "text", name = "text", total = "decimal", due = "date" } }

[engines.new]
run = "cat new.csv"
like = "old"

[[comparisons]]
scenarios = "case.json"
original = "old"
"""
BASELINE = "export LC_ALL=C; sort old.csv > a; sort new.csv > b; comm -3 a b; rm a b"
WRONG_EVERY, RUNS = 100_000, 3


def write_records(folder: Path, count: int) -> None:
    """The remake's are shuffled, and one in `WRONG_EVERY` has a wrong total."""
    for name, numbers in (("old", np.arange(count)), ("new", np.random.default_rng(1).permutation(count))):
        with (folder / f"{name}.csv").open("w") as file:
            file.write("id,name,total,due\n")
            for block in np.array_split(numbers, count // 100_000):
                for number in block.tolist():
                    cents = 50 + (name == "new" and number % WRONG_EVERY == 0)
                    due = f"2024-03-{number % 28 + 1:02}"
                    file.write(f"{number:08},Customer {number % 5000},{number * 7 % 100_000}.{cents},{due}\n")


def measure(command: list[str], folder: Path) -> tuple[float, float, str]:
    """The seconds, the peak megabytes and the output of a process."""
    started_s = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - started_s, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, output


def measure_both(millions: int) -> tuple[float, float, float]:
    """The median seconds of Lastro and of the baseline, run by turns, and Lastro's peak megabytes."""
    with TemporaryDirectory() as scratch:
        folder, runs = Path(scratch, "workspace"), []
        folder.mkdir()
        os.environ["XDG_CACHE_HOME"] = str(Path(scratch, "cache"))
        (folder / "lastro.toml").write_text(SETTINGS)
        (folder / "case.json").write_text("{}")
        write_records(folder, millions * 10**6)
        for _ in range(RUNS):
            seconds, megabytes, output = measure([sys.executable, "-m", "lastro", "compare", "--json"], folder)
            if json.loads(output)["records"]["row"]["counts"]["changed"] != millions * 10**6 // WRONG_EVERY:
                sys.exit(f"the comparison did not find the planted differences: {output}")
            runs.append((seconds, measure(["sh", "-c", BASELINE], folder)[0], megabytes))
    return median(each[0] for each in runs), median(each[1] for each in runs), max(each[2] for each in runs)


def main() -> int:
    found = {}
    for millions in list(map(int, sys.argv[1:])) or [1, 10]:
        found[millions] = seconds, baseline_s, megabytes = measure_both(millions)
        ratio = f"{seconds / baseline_s:.1f} times sort and comm ({baseline_s:.2f} s)"
        print(f"{millions} million: {seconds:.1f} s, {ratio}, {megabytes:.0f} MB", flush=True)
    one, ten = found.get(1), found.get(10)
    is_slow = one and (one[0] > 10 * one[1] or one[2] > 400)
    return int(bool(is_slow or (one and ten and (ten[0] > 12 * one[0] or ten[2] > 2000))))


if __name__ == "__main__":
    sys.exit(main())
