"""Applies the workspace's accepted differences, and finds those that no longer match."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from lastro.compare.aspects import Aspect
from lastro.compare.formatting import show
from lastro.compare.record_differences import PRESENT, Audit, RecordsGap, fold_what
from lastro.core.errors import BadInputError
from lastro.core.names import as_toml, quote
from lastro.core.workspace import ALL_SCENARIOS, AcceptedDifference, Workspace
from lastro.core.workspace_root import WORKSPACE_FILE


def check_entries(workspace: Workspace | None) -> None:
    """An entry whose scenario is gone would never be looked at again."""
    for index, entry in enumerate(workspace.settings.accept if workspace else ()):
        if workspace and entry.scenario != ALL_SCENARIOS and not (workspace.root / entry.scenario).exists():
            problem = f"there is no file {quote(entry.scenario)}; mend the path, or remove the entry"
            raise BadInputError(problem, ("accept", index, "scenario"), workspace.file)


@dataclass(frozen=True)
class Entries:
    """The accepted differences that apply to one scenario."""

    own: Sequence[AcceptedDifference] = ()
    """Written for this scenario, so each must match a difference in it."""
    shared: Sequence[AcceptedDifference] = ()
    """Written for a folder or for all scenarios, not all of which need have the difference."""

    @property
    def all(self) -> list[AcceptedDifference]:
        return [*self.own, *self.shared]


def entries_for(scenario: Path, workspace: Workspace | None) -> Entries:
    own, shared = [], []
    for entry in workspace.settings.accept if workspace else ():
        assert workspace
        place = (workspace.root / entry.scenario).resolve()
        if entry.scenario == ALL_SCENARIOS or place in scenario.resolve().parents:
            shared.append(entry)
        elif place.is_file() and scenario.samefile(place):
            own.append(entry)
    return Entries(own, shared)


def accept(entries: Entries, aspects: Sequence[Aspect], audits: Collection[Audit]) -> list[str]:
    """Mark the aspects that entries match, and return a sentence for each entry that should match and does not."""
    by_name = {aspect.what.casefold(): aspect for aspect in aspects}
    now = dict(_differences(aspects, audits))
    matched = [entry for audit in audits for entry in audit.matched]
    # An entry for a whole field sets its differences aside, so one with the right digest must be there.
    unmatched = {what for audit in audits for what in audit.digests()} - {fold_what(each.what) for each in matched}
    stale = []
    for entry in entries.all:
        aspect, what = by_name.get(entry.what.casefold()), fold_what(entry.what)
        if aspect and aspect.matches(entry):
            aspect.accepted.append(entry.reason)
        elif what in unmatched or (entry in entries.own and not any(entry is each for each in matched)):
            stale.append(_complain(entry, now.get(what)))
    return stale


def _differences(aspects: Sequence[Aspect], audits: Collection[Audit]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """What an entry would have to say today, by its `what`."""
    for aspect in aspects:
        if aspect.within is False and aspect.pins():
            yield aspect.what.casefold(), aspect.pins()
        for each in chain.from_iterable(aspect.listed.values()) if isinstance(aspect, RecordsGap) else ():
            sides = {"original": each.original, "remake": each.remake}
            yield (
                fold_what(each.what),
                {side: each.text if each.text and value == PRESENT else value for side, value in sides.items()},
            )
    for audit in audits:
        yield from ((what, {"digest": digest}) for what, digest in audit.digests().items())


def _complain(entry: AcceptedDifference, pins: Mapping[str, Any] | None) -> str:
    opening = f"the difference in {entry.what} that {WORKSPACE_FILE} accepts ({entry.reason}) no longer matches"
    if pins is None:
        return f"{opening}: there is no such difference now; remove the entry"
    now = " and ".join(f"no {name}" if value is None else f"{name} = {_figure(value)}" for name, value in pins.items())
    return f"{opening}: to accept today's, it would say {now}"


def _figure(value: Any) -> str:
    return as_toml(value) if isinstance(value, str) else show(value)
