"""Runs checks in a child process, which can be ended whatever an engine is doing, and can run in a project copy.

The child sends each check as soon as it is done, so a time limit loses only the unfinished ones. A later result for
the same check replaces an earlier one.
"""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lastro.core.errors import EngineError
from lastro.core.processes.child import describe_tail
from lastro.core.processes.python_child import ChildDiedError, PythonChild
from lastro.loop.checks.model import Check, CheckSort
from lastro.loop.project_states import Checkout, load_relative_to

WORKER = "lastro.loop.check_worker:send_checks"


@dataclass(frozen=True)
class CheckRequest:
    """Which checks to run, and how."""

    sorts: Sequence[CheckSort]
    changed: Sequence[str] | None = None
    """If given, only the checks that these files affect."""
    ids: Sequence[str] | None = None
    """If given, only these checks."""
    since: str | None = None
    """A commit to compare with: its goalposts, and its open gaps that are not `known`."""
    known: Sequence[str] = ()
    fresh_seed: str | None = None
    is_quick: bool = False
    keeps_unasserted: bool = False
    choices: Mapping[str, Any] = field(default_factory=dict)
    """These four are as a `CheckRunner` takes them."""


def run_checks(
    root: Path, request: CheckRequest, *, limit_s: float | None = None, environment: Mapping[str, str] | None = None
) -> tuple[list[Check], bool]:
    """The checks that finished, and whether those are all that were requested."""
    documents: list[str] = []
    is_complete = True
    with tempfile.TemporaryDirectory(prefix="lastro-checks-", ignore_cleanup_errors=True) as scratch:
        # Removing this folder removes whatever the child leaves in its temporary folder when it is ended.
        environment = {**(environment or os.environ), **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch)}
        with PythonChild(cwd=root, env=environment) as child:
            child.submit(WORKER, request)
            try:
                child.result(limit_s, documents.append)
            except TimeoutError:
                is_complete = False
            except ChildDiedError as error:
                problem = f"the process that ran the checks died ({error.cause})"
                raise EngineError(problem + describe_tail(child.process, "output")) from None
    checks = [Check.from_json(load_relative_to(root, each)) for each in documents]
    return list({each.id: each for each in checks}.values()), is_complete


def measure_copy(copy: Checkout, request: CheckRequest) -> dict[str, Check]:
    """Run checks in a project copy, and return them by id."""
    return {each.id: each for each in run_checks(copy.root, request, environment=copy.prepare_environment())[0]}
