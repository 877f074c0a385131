"""The child's side of `checks.process`: it runs the requested checks in the current folder."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from lastro.compare.declared import find_declared
from lastro.core.errors import LastroError
from lastro.core.long_decimals import dump_json
from lastro.core.processes.python_child import send_to_parent
from lastro.core.workspace import Workspace, workspace_at
from lastro.lab.provenance.engine_files import files_used_by
from lastro.lab.run.result import Verdict
from lastro.loop.baseline import compare_with_baseline, earlier_copy
from lastro.loop.checks.model import Check, CheckSort, lastro_command
from lastro.loop.checks.process import CheckRequest
from lastro.loop.checks.run_checks import CheckRunner, regression_scenarios
from lastro.loop.goalposts.detection import compare_goalposts

_NOT_ENGINE_FILES = ("knowledge", ".claude", ".codex", ".cursor", ".mcp.json", ".gitignore")
_PROSE_PATHS = ("README.md", "AGENTS.md", "CLAUDE.md", "CHANGELOG.md", "docs")
_PROSE = (".md", ".rst", ".adoc")


class _AffectedChecks:
    """Tells which checks the changed files affect.

    A scenario, a recording or a finding affects the checks that use it. Any other file may be part of the remake.
    """

    def __init__(self, workspace: Workspace, changed: Sequence[str]) -> None:
        self._workspace, self._changed = workspace, changed
        recordings = [entry.recordings for entry in workspace.settings.comparisons if entry.recordings]
        scenarios = {*regression_scenarios(workspace), *find_declared(workspace)}
        inert = [*_NOT_ENGINE_FILES, *recordings]
        prose = {name for name in changed if name.lower().endswith(_PROSE) and workspace.lies_in(name, _PROSE_PATHS)}
        for entry in workspace.settings.engines.values() if prose else ():
            prose -= files_used_by(workspace, entry)
        self._is_remake_changed = any(
            not (name in scenarios or name in prose or workspace.lies_in(name, inert)) for name in changed
        )

    def __call__(self, sort: CheckSort, files: Sequence[str]) -> bool:
        # A rule's check may look at any file.
        if sort == "rule" or self._is_remake_changed:
            return True
        return any(self._workspace.lies_in(name, filter(None, files)) for name in self._changed)


def _checks(request: CheckRequest) -> Iterator[Check]:
    try:
        yield from _run_request(request, workspace_at(Path.cwd()))
    except LastroError as error:
        for sort in request.sorts:
            yield Check(sort, "(all)", Verdict.of_error(error), lastro_command("check"), details=[str(error)])


def _run_request(request: CheckRequest, workspace: Workspace) -> Iterator[Check]:
    runner = CheckRunner(
        workspace,
        is_quick=request.is_quick,
        keeps_unasserted=request.keeps_unasserted,
        choices=request.choices,
        fresh_seed=request.fresh_seed,
    )
    if request.changed is not None:
        runner.wants = _AffectedChecks(workspace, request.changed)
    if (ids := request.ids) is not None:
        runner.wants = lambda sort, files: f"{sort}:{files[0]}" in ids
    with earlier_copy(workspace, request.since) if request.since else nullcontext() as copy:
        yield from compare_goalposts(copy.root, workspace, str(request.since), is_quick=True) if copy else ()
        checks = []
        for check in runner.run(request.sorts):
            checks.append(check)
            yield check
        if copy:
            yield from compare_with_baseline(workspace, copy, [each for each in checks if each.id not in request.known])


def send_checks(request: CheckRequest) -> None:
    """Run the checks in the current folder, and send each to the parent process as JSON."""
    for check in _checks(request):
        send_to_parent(dump_json(check.to_json(with_particulars=True)))
