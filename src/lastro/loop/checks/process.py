"""Runs checks in a process of its own, which can be ended whatever an engine is doing, or can run in a copy.

The process reads its `Order` from a JSON file, and appends each check to another file as soon as it is done. A
later line about the same check replaces an earlier one.
"""

import json
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lastro.core.atomic import write_json
from lastro.core.errors import EngineError
from lastro.core.long_decimals import read_float
from lastro.core.processes.child import Child, ending
from lastro.loop.checks.model import Check, Sort
from lastro.loop.project_states import Checkout

WORKER = "lastro.loop.check_worker"


@dataclass(frozen=True)
class Order:
    sorts: Sequence[Sort]
    changed: Sequence[str] | None = None
    """If given, only the checks that these files affect."""
    ids: Sequence[str] | None = None
    """If given, only these checks."""
    since: str | None = None
    """A commit. The goalposts are checked against it, and so are the open gaps that are not `known`."""
    known: Sequence[str] = ()
    is_quick: bool = False
    keeps_unasserted: bool = False
    choices: Mapping[str, Any] = field(default_factory=dict)
    """These three are as a `Surveyor` takes them."""


def run_checks(
    root: Path, order: Order, *, limit_s: float | None = None, environment: Mapping[str, str] | None = None
) -> tuple[list[Check], bool]:
    """The checks, and whether those are all that were ordered."""
    with tempfile.TemporaryDirectory(prefix="lastro-checks-", ignore_cleanup_errors=True) as scratch:
        orders, answers = Path(scratch, "order.json"), Path(scratch, "checks.jsonl")
        write_json(orders, vars(order))
        answers.touch()
        # What a process leaves in its temporary folder when it is ended goes with this one.
        environment = {**(environment or os.environ), **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch)}
        with Child([sys.executable, "-P", "-m", WORKER, orders, answers], cwd=root, env=environment) as child:
            if status := child.wait(limit_s):
                raise EngineError(f"the checks broke down{ending(child, 'output')}")
        text = answers.read_text("utf-8").replace(json.dumps(f"{root}/")[1:-1], "")
    checks = (Check.from_json(json.loads(line, parse_float=read_float)) for line in text.split("\n")[:-1])
    return list({each.id: each for each in checks}.values()), status == 0


def measure_copy(copy: Checkout, order: Order) -> dict[str, Check]:
    """By id."""
    return {each.id: each for each in run_checks(copy.root, order, environment=copy.prepare_environment())[0]}
