"""How a workspace's engines have changed so that another pair is compared, or less of the same pair."""

from collections.abc import Iterator

from lastro.core.workspace import EngineEntry, Settings, Workspace
from lastro.loop.yardsticks import original_programs, originals, remake_files


def switched(then: Workspace, now: Workspace) -> Iterator[str]:
    old, new = then.settings, now.settings
    if remake_of(old) not in (None, remake_of(new)):
        yield f"the remake is no longer {remake_of(old)}"
    elif remake_of(new) in originals(now) and remake_of(old) not in originals(then):
        yield f"the remake is now the original, {remake_of(new)}"
    for name, entry in old.engines.items():
        if name in originals(then) and not _is_same_original(entry, new.engines.get(name)):
            yield f"the original {name!r} is changed"
        elif entry.run and name in new.engines and new.engines[name].run:
            if _shared(old, name, "output") != _shared(new, name, "output"):
                yield f"what is read of {name}'s output is changed"
            if _shared(old, name, "input") != _shared(new, name, "input"):
                yield f"how {name}'s input is written is changed"
    yield from _borrowed(then, now)


def remake_of(settings: Settings) -> str | None:
    """None if that is left to what is installed."""
    return settings.remake or (next(iter(settings.engines)) if len(settings.engines) == 1 else None)


def _is_same_original(old: EngineEntry, new: EngineEntry | None) -> bool:
    """More `sources` only guard more of it."""
    return (
        new is not None and old.model_copy(update={"sources": new.sources}) == new and {*old.sources} <= {*new.sources}
    )


def _shared(settings: Settings, name: str, key: str) -> object:
    """A plain program's own, or else that of the one that it is like."""
    entry = settings.engines[name]
    models = [each for other, each in settings.engines.items() if other.casefold() == (entry.like or "").casefold()]
    return next(filter(None, (getattr(each, key) for each in (entry, *models))), None)


def _borrowed(then: Workspace, now: Workspace) -> Iterator[str]:
    """An original matches itself."""
    # With today's files, since a commit lacks the programs that git ignores.
    earlier = Workspace(now.root, then.settings)
    for program in dict.fromkeys(original_programs(earlier)):
        if program in remake_files(now):
            yield f"the remake now runs the original's {program}"
    if _twins(now) - _twins(earlier):
        yield "the remake now has the original's command"


def _twins(workspace: Workspace) -> set[str]:
    starts = {name: (each.run, each.command, each.python) for name, each in workspace.settings.engines.items()}
    own = originals(workspace)
    return {name for name, start in starts.items() if name not in own and start in map(starts.get, own)}
