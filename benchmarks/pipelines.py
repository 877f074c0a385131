"""Times the pipelines on a synthetic installation of retail size.

docs/case-studies/empire-earth-formats.md has the figures.
"""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from lastro.pipelines import Options
from lastro.pipelines.collection_loader import open_path

LASTRO = [sys.executable, "-m", "lastro", "pipeline"]
MEMORY_MB_MAX = 1000
UNPACKED_MB_PER_S_MIN = 20


def measure(*words: str | Path) -> tuple[float, float]:
    """Run one command, and return its seconds and the peak megabytes of all its processes together."""
    started_s, peak_bytes = time.perf_counter(), 0
    process = psutil.Popen([*LASTRO, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak_bytes = max(peak_bytes, sum(each.memory_info().rss for each in (process, *process.children(True))))
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"`lastro pipeline {words[0]}` ended with {process.returncode}")
    return time.perf_counter() - started_s, peak_bytes / 1e6


def unpacked_mb_per_s(game: Path) -> tuple[int, float]:
    """The number of files, and the rate at which one core unpacks the compressed ones."""
    selection = open_path(game, Options().registry().steps)
    size, elapsed_s = 0, 0.0
    for file in map(selection.collection.open, selection.entries):
        if file.wrapper and file.stored:
            started_s = time.perf_counter()
            size += len(file.data)
            elapsed_s += time.perf_counter() - started_s
    return len(selection.entries), size / 1e6 / elapsed_s


def main() -> int:
    with TemporaryDirectory() as scratch:
        game, out = Path(scratch, "game"), Path(scratch, "out")
        measure("sample", "empire-earth", "--full", "--out", game)
        count, rate = unpacked_mb_per_s(game)
        size_mb = sum(path.stat().st_size for path in game.rglob("*") if path.is_file()) / 1e6
        print(f"{count:,} files in {size_mb:.0f} MB; PK01 unpacks at {rate:.0f} MB/s")
        holds = rate >= UNPACKED_MB_PER_S_MIN
        for name, words, limit_s in (
            ("validate", ["validate", game], 30),
            ("export", ["run", game, "--out", out], 180),
            ("export again", ["run", game, "--out", out], 180),
        ):
            elapsed_s, peak_mb = measure(*words, "--jobs", "2")
            print(f"{name}: {elapsed_s:.1f} s (under {limit_s}), {peak_mb:.0f} MB (under {MEMORY_MB_MAX})")
            holds &= elapsed_s < limit_s and peak_mb < MEMORY_MB_MAX
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
