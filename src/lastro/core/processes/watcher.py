"""The script that ends a process's children if that process is killed.

It reads `+PID` and `-PID` lines, and ends the trees that are still listed when its stdin closes, which happens however
the writer dies. Nearly every command starts it and leaves it nothing to do, so until then it imports almost nothing.
"""

import sys
import time


def watch() -> None:
    listed_at_s = {}
    for line in sys.stdin:
        if line.startswith("+"):
            listed_at_s[int(line[1:])] = time.monotonic()
        else:
            listed_at_s.pop(int(line[1:]), None)
    if listed_at_s:
        import runpy
        from pathlib import Path

        # By its path, as the packages above it may have been a project copy's, or not on this import path.
        tree = runpy.run_path(str(Path(__file__).with_name("tree.py")))
        tree["end_abandoned_trees"]({pid: time.monotonic() - at_s for pid, at_s in listed_at_s.items()})


if __name__ == "__main__":
    watch()
