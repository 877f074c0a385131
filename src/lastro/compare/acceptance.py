"""Applies the workspace's accepted differences, and finds those that no longer match."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lastro.compare.aspects import Aspect
from lastro.compare.records import Audit, RecordsGap
from lastro.compare.wording import show
from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.core.places import WORKSPACE_FILE
from lastro.core.workspace import AcceptedDifference, Workspace


def check_entries(workspace: Workspace | None) -> None:
    """An entry whose scenario is gone would never be looked at again."""
    for index, entry in enumerate(workspace.settings.accept if workspace else ()):
        if workspace and not (workspace.root / entry.scenario).is_file():
            problem = f"there is no file {quote(entry.scenario)}; mend the path, or remove the entry"
            raise BadInputError(problem, ("accept", index, "scenario"), workspace.file)


def entries_for(scenario: Path, workspace: Workspace | None) -> list[AcceptedDifference]:
    if workspace is None:
        return []
    return [entry for entry in workspace.settings.accept if scenario.samefile(workspace.root / entry.scenario)]


def accept(entries: Sequence[AcceptedDifference], aspects: Sequence[Aspect], audits: Collection[Audit]) -> list[str]:
    """Mark the aspects that entries match, and return a sentence for each entry that matches nothing."""
    by_name = {aspect.what.casefold(): aspect for aspect in aspects}
    now = dict(_differences(aspects, audits))
    matched = {id(entry) for audit in audits for entry in audit.matched}
    stale = []
    for entry in entries:
        aspect = by_name.get(entry.what.casefold())
        if aspect and aspect.matches(entry):
            aspect.accepted.append(entry.reason)
        elif id(entry) not in matched:
            stale.append(_complain(entry, now.get(entry.what.casefold())))
    return stale


def _differences(aspects: Sequence[Aspect], audits: Collection[Audit]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """What an entry would have to say today, by its `what`."""
    for aspect in aspects:
        if aspect.within is False and aspect.pins():
            yield aspect.what.casefold(), aspect.pins()
        for listed in aspect.listed.values() if isinstance(aspect, RecordsGap) else ():
            yield from ((each.what.casefold(), {"original": each.original, "remake": each.remake}) for each in listed)
    for audit in audits:
        yield from ((what, {"digest": digest}) for what, digest in audit.digests().items())


def _complain(entry: AcceptedDifference, pins: Mapping[str, Any] | None) -> str:
    opening = f"the difference in {entry.what} that {WORKSPACE_FILE} accepts ({entry.reason}) no longer matches"
    if pins is None:
        return f"{opening}: there is no such difference now; remove the entry"
    now = " and ".join(f"no {name}" if value is None else f"{name} = {show(value)}" for name, value in pins.items())
    return f"{opening}: to accept today's, it would say {now}"
