"""Finds changes to the engines in `lastro.toml` that compare other programs, or less of what they do."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from lastro.compare.declared import find_declared
from lastro.core.engine_settings import COMPARISON_KEYS, LOOSENING_LISTS, EngineEntry
from lastro.core.errors import BadInputError
from lastro.core.names import abridge
from lastro.core.workspace import Workspace
from lastro.lab.provenance.engine_files import expand_command_words

_PRIVATE_FOLDER = re.compile(r"HOME|USERPROFILE|TMPDIR|TEMP|TMP|XDG_\w+_HOME")
_SETTING_NAMES = {
    "output": "the layout of {}'s output",
    "files": "the layout of {}'s files",
    "input": "the format of {}'s input",
    "encoding": "the encoding of {}",
    "tables": "how the tables of {} are compared",
}


def find_engine_changes(then: Workspace, now: Workspace) -> Iterator[str]:
    if then.remake not in (None, now.remake):
        yield f"the remake is no longer {then.remake}"
    elif now.remake in now.originals and then.remake not in then.originals:
        yield f"the remake is now the original, {now.remake}"
    moves: list[str] = []
    for name, entry in then.settings.engines.items():
        if name in then.originals and not _is_same_original(entry, now.settings.engines.get(name)):
            yield f"the original {name!r} is changed"
        old, new = then.plain_program(name), now.plain_program(name)
        if old and new:
            moves += _compares_less(name, old, new)
        elif old and name == now.remake:
            yield f"{name} is no longer a plain program, so its bytes and files are not compared"
    yield from (*moves, *find_hidden_output(then, now))


def find_hidden_output(then: Workspace, now: Workspace) -> Iterator[str]:
    """Changes that could hide some of what the remake does: to how it is started, or to the fresh cases."""
    yield from _fewer_fresh_cases(then, now)
    name = now.remake or ""
    old, new = then.plain_program(name), now.plain_program(name)
    if not (old and new and old.program and new.program):
        return
    if old.database and not new.database:
        yield f"{name} no longer has a `database`"
    if added := [each for each in new.exclude if each not in old.exclude]:
        yield f"the `exclude` of {name} now has {abridge(list(map(repr, added)))}"
    for variable, value in new.env.items():
        if _PRIVATE_FOLDER.fullmatch(variable) and value != old.env.get(variable):
            yield f"{name} now sets {variable}, so what it writes there may not be compared"
    if operators := _shell_operators(new.program) - _shell_operators(old.program):
        listed = abridge([f"`{each}`" for each in operators])
        yield f"the command of {name} now has {listed}, which can hide output or a failure"


def _fewer_fresh_cases(then: Workspace, now: Workspace) -> Iterator[str]:
    with suppress(BadInputError):  # Other checks report a comparison that cannot be read.
        earlier = find_declared(then)
        # A scenario that has been renamed or added must not get fewer than the others had.
        least = min((each.fresh for each in then.settings.comparisons), default=0)
        counts = {
            (earlier[name].entry.fresh if name in earlier else least, each.entry.fresh)
            for name, each in find_declared(now).items()
        }
        yield from (f"the fresh cases are lowered from {old:,} to {new:,}" for old, new in sorted(counts) if new < old)


def _shell_operators(command: Sequence[str]) -> Counter[str]:
    """Counts the shell operators, except `<` and `&&`, which can hide nothing."""
    return Counter(word for word in expand_command_words(command) if re.fullmatch(r"[|;>&]+", word) and word != "&&")


def _is_same_original(old: EngineEntry, new: EngineEntry | None) -> bool:
    """Adding to `sources` is allowed, since that only protects more of the original's files."""
    ignored = {"sources", *COMPARISON_KEYS}
    return (
        new is not None
        and old.model_dump(exclude=ignored) == new.model_dump(exclude=ignored)
        and {*old.sources} <= {*new.sources}
    )


def _compares_less(name: str, old: EngineEntry, new: EngineEntry) -> Iterator[str]:
    for key in (*LOOSENING_LISTS, "uses"):
        if added := [each for each in getattr(new, key) if each not in getattr(old, key)]:
            yield f"the `{key}` of {name} now has {abridge(list(map(repr, added)))}"
    for key, meaning in _SETTING_NAMES.items():
        if getattr(old, key) != getattr(new, key):
            yield f"{meaning.format(name)} is changed"
