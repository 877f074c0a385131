"""Runs the checks that some changed files affect, on recordings, and writes each down as soon as it is done.

It is a process of its own, which is ended when its time is up. Its order is a JSON file with `sorts`, and optionally
`changed` and `since`.
"""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lastro.compare.declared import find_declared
from lastro.core.workspace import Workspace, need_workspace
from lastro.loop.checks import Check, Sort
from lastro.loop.goalposts import check_goalposts
from lastro.loop.surveying import Surveyor, regression_scenarios

_PROSE = (".md", ".rst", ".adoc")
_OF_NO_ENGINE = ("knowledge", ".claude", ".codex", ".cursor", ".mcp.json", ".gitignore")


class Affected:
    """A scenario, a recording or a finding affects what rests on it. Any other file may be a part of the remake."""

    def __init__(self, workspace: Workspace, changed: Sequence[str]) -> None:
        self._workspace, self._changed = workspace, changed
        recordings = [entry.recordings for entry in workspace.settings.comparisons if entry.recordings]
        scenarios = {*regression_scenarios(workspace), *find_declared(workspace)}
        inert = [*_OF_NO_ENGINE, *recordings]
        self._is_remake_changed = any(
            not (name in scenarios or name.lower().endswith(_PROSE) or workspace.lies_in(name, inert))
            for name in changed
        )

    def __call__(self, sort: Sort, files: Sequence[str]) -> bool:
        # A rule's check may look at any file.
        if sort == "rule" or self._is_remake_changed:
            return True
        return any(self._workspace.lies_in(name, filter(None, files)) for name in self._changed)


def _checks(workspace: Workspace, order: Mapping[str, Any]) -> Iterator[Check]:
    if order.get("since"):
        yield from check_goalposts(workspace, order["since"])
    surveyor = Surveyor(workspace, is_quick=True)
    if order.get("changed") is not None:
        surveyor.wants = Affected(workspace, order["changed"])
    yield from surveyor.survey(order["sorts"])


if __name__ == "__main__":
    with Path(sys.argv[2]).open("a", encoding="utf-8") as answers:
        for check in _checks(need_workspace(), json.loads(Path(sys.argv[1]).read_bytes())):
            print(json.dumps(check.to_json()), file=answers, flush=True)
