"""Generates the tables of `lastro.toml` that compare two programs, with comments for the user who edits them."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from lastro.core.file_tree import is_binary
from lastro.core.workspace import Workspace
from lastro.lab.provenance.engine_files import files_in, files_named_in_command, is_code, is_installed
from lastro.loop.setup.service_trials import engine_key

_BUILD = '# build = "make"  # if it is compiled: run before it is used, and in each copy that a lap or a fix measures'
_SOURCES = '# sources = ["legacy"]  # its other files, which the remake is not given and an agent must leave alone'
_COLUMNS = """\
# All that it prints is compared exactly. To have differences named by key and field, declare them as below.
# output.pattern = '(?P<account>.{8})(?P<total>.{10})'
# output.fields = { account = "text", total = "text" }
# output.key = ["account"]
# output.ordered = true"""


def comparison_tables(
    commands: Mapping[str, str], layouts: Mapping[str, Any], sources: Sequence[str], scenarios: str
) -> str:
    """`commands` are the original's and the remake's."""
    original = [
        *_keys({engine_key(commands["original"]): commands["original"]}),
        _BUILD,
        *(_keys({"sources": sources}) if sources else [_SOURCES]),
        *[_COLUMNS] * ("output" not in layouts and engine_key(commands["original"]) == "run"),
        *_keys(layouts),
    ]
    goal = {"title": "The remake prints what the original prints", "priority": 1, "scenarios": scenarios}
    tables = {
        "[engines.original]": original,
        "[engines.remake]": [*_keys({engine_key(commands["remake"]): commands["remake"], "like": "original"}), _BUILD],
        "[[comparisons]]": _keys({"scenarios": scenarios, "original": "original", "recordings": "recordings"}),
        "[[goals]]": _keys(goal),
    }
    return "\n".join("\n".join([heading, *lines, ""]) for heading, lines in tables.items())


def find_sources(workspace: Workspace, read: Sequence[str], read_by_remake: Sequence[str]) -> list[str]:
    """The original's files that its command does not name: its own folder, and the code that only it has read."""
    original, remake = (workspace.settings.engines[side].program for side in ("original", "remake"))
    known = {*files_named_in_command(workspace, original), *files_named_in_command(workspace, remake), *read_by_remake}
    code = [name for name in read if name not in known and is_code(workspace.root / name) and not is_installed(name)]
    folder = _own_folder(workspace, original, remake)
    if not folder:
        return code
    outside, inside = [name for name in code if not workspace.lies_in(name, [folder])], files_in(workspace, [folder])
    # A folder from which the remake takes data cannot be withheld from it as a whole.
    if any(name in read_by_remake and not is_code(workspace.root / name) for name in inside):
        return [*(name for name in inside if is_code(workspace.root / name)), *outside]
    return [folder, *outside]


def _own_folder(workspace: Workspace, original: Sequence[str], remake: Sequence[str]) -> str | None:
    """The folder of the original's program, if the remake is known to be elsewhere."""
    of_remake = files_named_in_command(workspace, remake)
    programs = [name for name in files_named_in_command(workspace, original) if name not in of_remake]
    if not (of_remake and programs) or is_installed(programs[0]):
        return None
    folder = PurePosixPath(programs[0]).parent.as_posix()
    is_shared = any(workspace.lies_in(name, [folder]) for name in (*of_remake, workspace.settings.scenarios))
    return None if is_shared else folder


def is_compiled(workspace: Workspace, command: Sequence[str]) -> bool:
    """Whether the command starts a binary file in the project. A link is assumed to lead to an interpreter."""
    paths = [workspace.root / name for name in files_named_in_command(workspace, command)[:1]]
    return any(not path.is_symlink() and is_binary(path) for path in paths)


def _keys(table: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """One line each, where `tomli_w` would give each list four. JSON writes text, numbers and lists as TOML does."""
    for key, value in table.items():
        name = prefix + (key if re.fullmatch(r"\w+", key, re.ASCII) else json.dumps(key, ensure_ascii=False))
        if isinstance(value, Mapping):
            yield from _keys(value, f"{name}.")
        else:
            yield f"{name} = {json.dumps(value, ensure_ascii=False)}"
