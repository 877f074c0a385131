"""The part of `lastro.toml` that compares two programs. It is written for the person who will edit it next."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from lastro.core.workspace import Workspace
from lastro.loop.yardsticks import named_in

_BUILD = '# build = "make"  # if it is compiled: run before it is used, and in each copy that a lap or a fix measures'
_SOURCES = '# sources = ["legacy"]  # its other files, which an agent must leave alone'
_COLUMNS = """\
# Its lines are compared as text. To compare fields, declare them as below, and run `lastro lab record`.
# output.pattern = '(?P<account>.{8})(?P<total>.{10})'
# output.fields = { account = "text", total = "decimal" }
# output.key = ["account"]"""
_BYTES_SNIFFED = 1_024


def comparison_tables(
    commands: Mapping[str, str], output: Mapping[str, Any] | None, sources: str | None, scenarios: str
) -> str:
    """`commands` are the original's and the remake's."""
    original = [
        *_keys({"run": commands["original"]}),
        _BUILD,
        *(_keys({"sources": [sources]}) if sources else [_SOURCES]),
        *(_keys(output, "output.") if output else [_COLUMNS]),
    ]
    goal = {"title": "The remake prints what the original prints", "priority": 1, "scenarios": scenarios}
    tables = {
        "[engines.original]": original,
        "[engines.remake]": [*_keys({"run": commands["remake"], "like": "original"}), _BUILD],
        "[[comparisons]]": _keys({"scenarios": scenarios, "original": "original", "recordings": "recordings"}),
        "[[goals]]": _keys(goal),
    }
    return "\n".join("\n".join([heading, *lines, ""]) for heading, lines in tables.items())


def own_folder(workspace: Workspace, original: Sequence[str], remake: Sequence[str]) -> str | None:
    """That of the original's program, if the remake is known to lie elsewhere."""
    theirs = named_in(workspace, remake)
    programs = [name for name in named_in(workspace, original) if name not in theirs]
    if not (theirs and programs):
        return None
    folder = PurePosixPath(programs[0]).parent.as_posix()
    is_shared = any(workspace.lies_in(name, [folder]) for name in (*theirs, workspace.settings.scenarios))
    return None if is_shared else folder


def is_compiled(workspace: Workspace, command: Sequence[str]) -> bool:
    """Whether what it starts is a binary file of the project's. A link is to an interpreter, as in an environment."""
    for path in (workspace.root / name for name in named_in(workspace, command)[:1]):
        with path.open("rb") as file:
            return not path.is_symlink() and b"\0" in file.read(_BYTES_SNIFFED)
    return False


def _keys(table: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """One line each, where `tomli_w` would give each list four. JSON writes text, numbers and lists as TOML does."""
    for key, value in table.items():
        name = prefix + (key if re.fullmatch(r"\w+", key, re.ASCII) else json.dumps(key, ensure_ascii=False))
        if isinstance(value, Mapping):
            yield from _keys(value, f"{name}.")
        else:
            yield f"{name} = {json.dumps(value, ensure_ascii=False)}"
