"""Times `lastro binary` on the two 8 MB wxPython DLLs, as whole processes. It exits with 1 if one misses its target."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "lastro" / "binary"))
from real_files import real_file

LASTRO = [sys.executable, "-m", "lastro", "binary"]
REPEATS = 5
MEMORY_MAX_MB = 1000
LATER_S_MAX = 0.5
DECOMPILE_S_MAX = 2
DECOMPILED_COUNT = 9
LATER = (
    ["classes"],
    ["classes", "--json"],
    ["vtables", "wxFrame"],
    ["which", "wxWindow::slot_20"],
    ["xrefs", "wxFrame::vftable"],
    ["xrefs", "wxFrame::vftable", "+0x40000"],
    ["strings", "window"],
    ["disasm", "wxWindow::MSWHandleMessage"],
)


def run(file: Path, folder: str, command: str, *arguments: str) -> tuple[float, float, float]:
    """Run one command, and return its seconds, its peak memory in MB, and its CPU seconds with its children's."""
    started_s = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment = os.environ | {"LASTRO_CACHE": folder}
    process = subprocess.Popen([*LASTRO, command, str(file), *arguments], cwd=folder, env=environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{command} {arguments} has failed"
    peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - started_s, peak_mb, usage.ru_utime + usage.ru_stime


def figures(name: str):
    with TemporaryDirectory() as folder:
        file = real_file(name)
        for title, arguments, limit_s in (("first classes", ["classes"], 3), ("the index", ["strings"], 30)):
            elapsed_s, peak_mb, _ = run(file, folder, *arguments)
            yield f"{title}, s", elapsed_s, limit_s
            yield f"{title}, MB", peak_mb, MEMORY_MAX_MB
        # Every query reads the user's names, so add one for it to read.
        run(file, folder, "name", "wxFrame::vftable", "frames")
        for arguments in LATER:
            elapsed_s = median(run(file, folder, *arguments)[0] for _ in range(REPEATS))
            yield f"later {' '.join(arguments)}, s", elapsed_s, LATER_S_MAX
        yield from decompiling(file, folder)


def decompiling(file: Path, folder: str):
    """Times functions at even steps through the largest tenth by size, from the 99th percentile down."""
    command = [*LASTRO, "functions", str(file), "--sort", "size", "--json"]
    listed = subprocess.check_output(command, cwd=folder, env=os.environ | {"LASTRO_CACHE": folder})
    functions = json.loads(listed)["functions"]
    chosen = [functions[len(functions) * percent // 100] for percent in range(1, DECOMPILED_COUNT + 1)]
    times = [run(file, folder, "decompile", hex(each["address"])) for each in chosen]
    for title, column in (("s", 0), ("CPU s", 2)):
        yield f"decompile, median, {title}", median(each[column] for each in times), DECOMPILE_S_MAX
        yield f"decompile, slowest, {title}", max(each[column] for each in times), DECOMPILE_S_MAX


if __name__ == "__main__":
    holds = True
    for name in ("wx32", "wx64"):
        for title, value, limit in figures(name):
            print(f"{name} {title:48}{value:8.2f} < {limit:<6}{'holds' if value < limit else 'FAILS'}", flush=True)
            holds &= value < limit
    sys.exit(0 if holds else 1)
