"""Applies the `[[accept]]` entries of lastro.toml, and finds those that have stopped matching a difference."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from lastro.compare.diagnosis.formatting import show
from lastro.compare.gaps.aspect import Aspect
from lastro.compare.gaps.record_differences import PRESENT, DifferenceCollector, RecordsGap, fold_what
from lastro.core.errors import BadInputError
from lastro.core.names import as_toml, quote
from lastro.core.workspace import ALL_SCENARIOS, AcceptedDifference, Workspace
from lastro.core.workspace_root import WORKSPACE_FILE


def check_entries(workspace: Workspace | None) -> None:
    """Raise if an entry names a scenario that does not exist, since it would otherwise be ignored silently."""
    for index, entry in enumerate(workspace.settings.accept if workspace else ()):
        if workspace and entry.scenario != ALL_SCENARIOS and not (workspace.root / entry.scenario).exists():
            problem = f"there is no file {quote(entry.scenario)}; correct the path, or remove the entry"
            raise BadInputError(problem, ("accept", index, "scenario"), workspace.file)


@dataclass(frozen=True)
class AcceptEntries:
    """The accepted differences that apply to one scenario."""

    own: Sequence[AcceptedDifference] = ()
    """Written for this scenario, so each must match a difference in it."""
    shared: Sequence[AcceptedDifference] = ()
    """Written for a folder or for all scenarios. They need not match in every scenario."""

    @property
    def all(self) -> list[AcceptedDifference]:
        return [*self.own, *self.shared]


def entries_for(scenario: Path, workspace: Workspace | None) -> AcceptEntries:
    own, shared = [], []
    for entry in workspace.settings.accept if workspace else ():
        assert workspace
        path = (workspace.root / entry.scenario).resolve()
        if entry.scenario == ALL_SCENARIOS or path in scenario.resolve().parents:
            shared.append(entry)
        elif path.is_file() and scenario.samefile(path):
            own.append(entry)
    return AcceptEntries(own, shared)


def apply_entries(
    entries: AcceptEntries, aspects: Sequence[Aspect], collectors: Collection[DifferenceCollector]
) -> list[str]:
    """Mark the aspects that entries accept. Return a message for each entry that should match and does not."""
    by_name = {aspect.what.casefold(): aspect for aspect in aspects}
    now = dict(_current_differences(aspects, collectors))
    matched = [entry for collector in collectors for entry in collector.matched]
    # Any entry for a whole field hides that field's differences, so one of them must have the right digest.
    unmatched = {what for collector in collectors for what in collector.digests()} - {
        fold_what(each.what) for each in matched
    }
    stale = []
    for entry in entries.all:
        aspect, what = by_name.get(entry.what.casefold()), fold_what(entry.what)
        if aspect and aspect.matches(entry):
            aspect.accepted.append(entry.reason)
        elif what in unmatched or (entry in entries.own and not any(entry is each for each in matched)):
            stale.append(_describe_stale(entry, now.get(what)))
    return stale


def _current_differences(
    aspects: Sequence[Aspect], collectors: Collection[DifferenceCollector]
) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """The values that an entry needs to accept each current difference, by the entry's `what`."""
    for aspect in aspects:
        if aspect.within is False and aspect.accept_values():
            yield aspect.what.casefold(), aspect.accept_values()
        for each in chain.from_iterable(aspect.listed.values()) if isinstance(aspect, RecordsGap) else ():
            sides = {"original": each.original, "remake": each.remake}
            yield (
                fold_what(each.what),
                {side: each.text if each.text and value == PRESENT else value for side, value in sides.items()},
            )
    for collector in collectors:
        yield from ((what, {"digest": digest}) for what, digest in collector.digests().items())


def _describe_stale(entry: AcceptedDifference, values: Mapping[str, Any] | None) -> str:
    opening = f"the difference in {entry.what} that {WORKSPACE_FILE} accepts ({entry.reason}) no longer matches"
    if values is None:
        return f"{opening}: there is no such difference now; remove the entry"
    now = " and ".join(
        f"no {name}" if value is None else f"{name} = {_as_written(value)}" for name, value in values.items()
    )
    return f"{opening}: to accept the current difference, write {now}"


def _as_written(value: Any) -> str:
    return as_toml(value) if isinstance(value, str) else show(value)
