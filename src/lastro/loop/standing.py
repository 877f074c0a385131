"""How the workspace stands: measured now, within a time limit if need be, or as it was last measured."""

import hashlib
import json
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lastro.core.atomic import write_json
from lastro.core.errors import BadInputError, EngineError
from lastro.core.processes import Child, ending
from lastro.core.workspace import Workspace
from lastro.lab.engine import ReportProgress
from lastro.loop.checks import Check
from lastro.loop.surveying import SORTS, Surveyor
from lastro.memory.store import Knowledge
from lastro.memory.trees import project_files

FILE = "standing-1.json"
SLOW_S = 10
"""A quicker measurement is simply repeated, as it may rest on something outside the project's files."""
RANKED = tuple(sort for sort in SORTS if sort != "rule")


@dataclass(frozen=True)
class Standing:
    checks: Sequence[Check]
    note: str | None = None
    """Why it is less than a whole, fresh measurement."""


def measure(workspace: Workspace, report: ReportProgress, *, again: bool = False) -> Standing:
    if not again and (kept := _recall(workspace)):
        return kept
    stamp, started_s = _stamp(workspace), time.monotonic()
    checks = list(Surveyor(workspace, report).survey(RANKED))
    with suppress(OSError, BadInputError):
        kept_file = Knowledge(workspace.root).cache() / FILE
        kept_file.unlink(missing_ok=True)
        if time.monotonic() - started_s > SLOW_S:
            write_json(kept_file, {"stamp": stamp, "checks": [each.to_json() for each in checks]})
    return Standing(checks)


def glance(workspace: Workspace, limit_s: float) -> Standing:
    return _recall(workspace) or measure_within(workspace, limit_s, {"sorts": RANKED})


def measure_within(workspace: Workspace, limit_s: float, order: dict[str, object]) -> Standing:
    """In a process of its own, which can be ended whatever an engine is doing. `order` is as `hurrying` reads it."""
    with tempfile.TemporaryDirectory(prefix="lastro-hurry-") as scratch:
        orders, answers = Path(scratch, "order.json"), Path(scratch, "checks.jsonl")
        write_json(orders, order)
        answers.touch()
        with Child([sys.executable, "-P", "-m", "lastro.loop.hurrying", orders, answers], cwd=workspace.root) as child:
            if status := child.wait(limit_s):
                raise EngineError(f"the checks broke down{ending(child, 'output')}")
        lines = answers.read_text("utf-8").split("\n")[:-1]
    note = f"Only {len(lines):,} checks fitted into {limit_s:g} s; `lastro check` runs all." if status is None else None
    return Standing([Check.from_json(json.loads(line)) for line in lines], note)


def _recall(workspace: Workspace) -> Standing | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads((Knowledge(workspace.root).cache() / FILE).read_bytes())
        if kept["stamp"] == _stamp(workspace):
            note = "As last measured: no file of the project has changed since. `lastro next --again` measures anew."
            return Standing([Check.from_json(each) for each in kept["checks"]], note)
    return None


def file_stamps(root: Path) -> dict[str, str]:
    """For each of the project's files, what changes when it is written."""
    stats = {name: (root / name).lstat() for name in project_files(root)}
    return {name: f"{stat.st_size} {stat.st_mtime_ns}" for name, stat in stats.items()}


def _stamp(workspace: Workspace) -> str:
    return hashlib.sha256(json.dumps(file_stamps(workspace.root)).encode()).hexdigest()
