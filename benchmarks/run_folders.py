"""Times a small run of a plain program in a workspace of 20,000 files, against the same run in a workspace of none.

python benchmarks/run_folders.py
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FOLDERS, FILES_EACH, RUNS = 200, 100, 15
TARGET_S = 0.2


def make_workspace(root, folders):
    (root / "scenarios").mkdir(parents=True)
    (root / "lastro.toml").write_text('[engines.remake]\nrun = ["sh", "-c", "cat d0/f0 - > out; cat out"]\n')
    (root / "scenarios/a.json").write_text(json.dumps({"tuning": "production", "setup": {"input": ["1"]}}))
    for folder in range(max(folders, 1)):
        (root / f"d{folder}").mkdir()
        for file in range(FILES_EACH if folders else 1):
            (root / f"d{folder}/f{file}").write_text("x" * 1_000)
    return root


def time_run(root, cache):
    started_s = time.perf_counter()
    words = [sys.executable, "-m", "lastro", "lab", "run", "scenarios/a.json"]
    subprocess.run(words, cwd=root, env=os.environ | {"XDG_CACHE_HOME": cache}, check=True, capture_output=True)
    return time.perf_counter() - started_s


def main():
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as cache:
        roots = [make_workspace(Path(scratch, name), count) for name, count in (("none", 0), ("many", FOLDERS))]
        first_s = [time_run(root, cache) for root in roots][1]
        times_s = [[time_run(root, cache) for root in roots] for _ in range(RUNS)]
    none_s, many_s = map(statistics.median, zip(*times_s, strict=True))
    print(f"first run {first_s:.2f} s; later ones {many_s:.3f} s, against {none_s:.3f} s with no files")
    print(f"the files cost {many_s - none_s:.3f} s; the target is {TARGET_S} s")
    return int(many_s - none_s > TARGET_S)


if __name__ == "__main__":
    sys.exit(main())
