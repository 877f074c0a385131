"""Times `lastro binary messages` on generated programs of 104 classes. It exits with 1 if a message comes out wrong."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "lastro" / "binary"))
from order_assembly import build_assembled_orders
from order_programs import ORDERS, build_orders

from lastro.binary.wire.layouts import Message


def measure(file: Path) -> tuple[int, float]:
    """How many messages are right, and the seconds of a first run."""
    command = [sys.executable, "-m", "lastro", "binary", "messages", str(file), "--base", "Order", "--json"]
    with TemporaryDirectory() as folder:
        started_s = time.perf_counter()
        output = subprocess.check_output(command, cwd=folder, env=os.environ | {"LASTRO_CACHE": folder})
        elapsed_s = time.perf_counter() - started_s
    found = {name: Message.model_validate(each) for name, each in json.loads(output)["messages"].items()}
    return sum(each.matches(found[each.name]) for each in ORDERS), elapsed_s


if __name__ == "__main__":
    programs = {f"clang {level}": build_orders(ORDERS, level) for level in ("-O0", "-O1", "-O2", "-Os", "-Oz")}
    holds = True
    for name, built in {"Visual C++ 6 idioms": build_assembled_orders(ORDERS), **programs}.items():
        right_count, elapsed_s = measure(built.path)
        print(f"{name:24}{right_count:4} of {len(ORDERS)}{elapsed_s:8.2f} s", flush=True)
        holds &= right_count == len(ORDERS)
    sys.exit(0 if holds else 1)
