"""Runs checks in a process of its own, which can be ended whatever an engine is doing, or can run in a copy.

The process reads its `Order` from a JSON file, and appends each check to another file as soon as it is done.
"""

import json
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lastro.compare.declared import find_declared
from lastro.core.atomic import write_json
from lastro.core.errors import EngineError, LastroError
from lastro.core.long_decimals import dump_json, read_float
from lastro.core.processes import Child, ending
from lastro.core.workspace import Workspace, workspace_at
from lastro.lab.result import Verdict
from lastro.loop.checks import Check, Sort, command
from lastro.loop.states import Checkout
from lastro.loop.surveying import Surveyor, regression_scenarios

_OF_NO_ENGINE = ("knowledge", ".claude", ".codex", ".cursor", ".mcp.json", ".gitignore")
_PROSE_PLACES = ("README.md", "AGENTS.md", "CLAUDE.md", "CHANGELOG.md", "docs")
_PROSE = (".md", ".rst", ".adoc")


@dataclass(frozen=True)
class Order:
    sorts: Sequence[Sort]
    changed: Sequence[str] | None = None
    """If given, only the checks that these files affect."""
    ids: Sequence[str] | None = None
    """If given, only these checks."""
    is_quick: bool = False
    keeps_unasserted: bool = False
    choices: Mapping[str, Any] = field(default_factory=dict)
    """These three are as a `Surveyor` takes them."""


def run_checks(
    root: Path, order: Order, *, limit_s: float | None = None, environment: Mapping[str, str] | None = None
) -> tuple[list[Check], bool]:
    """The checks, and whether those are all that were ordered."""
    with tempfile.TemporaryDirectory(prefix="lastro-checks-") as scratch:
        orders, answers = Path(scratch, "order.json"), Path(scratch, "checks.jsonl")
        write_json(orders, vars(order))
        answers.touch()
        with Child([sys.executable, "-P", "-m", __name__, orders, answers], cwd=root, env=environment) as child:
            if status := child.wait(limit_s):
                raise EngineError(f"the checks broke down{ending(child, 'output')}")
        text = answers.read_text("utf-8").replace(json.dumps(f"{root}/")[1:-1], "")
    return [Check.from_json(json.loads(line, parse_float=read_float)) for line in text.split("\n")[:-1]], status == 0


def measure_copy(copy: Checkout, order: Order) -> dict[str, Check]:
    """By id."""
    return {each.id: each for each in run_checks(copy.root, order, environment=copy.environment)[0]}


class _Affected:
    """A scenario, a recording or a finding affects what rests on it. Any other file may be a part of the remake."""

    def __init__(self, workspace: Workspace, changed: Sequence[str]) -> None:
        self._workspace, self._changed = workspace, changed
        recordings = [entry.recordings for entry in workspace.settings.comparisons if entry.recordings]
        scenarios = {*regression_scenarios(workspace), *find_declared(workspace)}
        inert = [*_OF_NO_ENGINE, *recordings]
        prose = {name for name in changed if name.lower().endswith(_PROSE) and workspace.lies_in(name, _PROSE_PLACES)}
        self._is_remake_changed = any(
            not (name in scenarios or name in prose or workspace.lies_in(name, inert)) for name in changed
        )

    def __call__(self, sort: Sort, files: Sequence[str]) -> bool:
        # A rule's check may look at any file.
        if sort == "rule" or self._is_remake_changed:
            return True
        return any(self._workspace.lies_in(name, filter(None, files)) for name in self._changed)


def _checks(order: Order) -> Iterator[Check]:
    try:
        workspace = workspace_at(Path.cwd())
        surveyor = Surveyor(workspace, is_quick=order.is_quick, keeps_unasserted=order.keeps_unasserted)
        surveyor.choices = order.choices
        if order.changed is not None:
            surveyor.wants = _Affected(workspace, order.changed)
    except LastroError as error:
        for sort in order.sorts:
            yield Check(sort, "(all)", Verdict.of_error(error), command("check"), details=[str(error)])
        return
    if (ids := order.ids) is not None:
        surveyor.wants = lambda sort, files: f"{sort}:{files[0]}" in ids
    yield from surveyor.survey(order.sorts)


if __name__ == "__main__":
    with Path(sys.argv[2]).open("a", encoding="utf-8") as file:
        for check in _checks(Order(**json.loads(Path(sys.argv[1]).read_bytes()))):
            print(dump_json(check.to_json(with_particulars=True)), file=file, flush=True)
