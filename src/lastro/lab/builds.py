"""Runs an engine's `build` command at most once per invocation of Lastro, and hashes the files that it produces."""

import hashlib
from pathlib import Path

from lastro.core.engine_settings import EngineEntry
from lastro.core.errors import BadInputError, EngineError
from lastro.core.file_tree import is_existing_file
from lastro.core.processes.child import READ_BYTES, describe_exit, describe_tail, start_child

BUILD_S_MAX = 3_600

BuildHashes = dict[tuple[Path, str], str | None]
finished_builds: BuildHashes = {}
"""Each build's hash, by workspace and engine. A worker process starts with its parent's, and so does not rebuild."""


class BuildError(EngineError):
    """An engine's build command failed or timed out."""


def build_once(root: Path, name: str, entry: EngineEntry) -> str | None:
    """Builds the engine unless that is done. Returns the hash of the built files, or None if they are not known."""
    if (root, name) not in finished_builds:
        if entry.build:
            _build(entry.build, root)
        finished_builds[root, name] = _hash(_built_files(entry, root))
    return finished_builds[root, name]


def _build(words: list[str], root: Path) -> None:
    with start_child(words, "build", cwd=root) as child:
        status = child.wait(BUILD_S_MAX)
    if status != 0:
        outcome = f"had not ended after {BUILD_S_MAX:,} s" if status is None else f"failed ({describe_exit(status)})"
        raise BuildError(f"the engine's build {outcome}{describe_tail(child, 'output')}")


def _built_files(entry: EngineEntry, root: Path) -> list[Path]:
    for index, name in enumerate(entry.built):
        if not is_existing_file(root / name):
            raise BadInputError(f"{name!r} is not a file; name one that the build makes", ("built", index))
    if entry.is_plain and not entry.built:
        return named_files(entry.program, root) if entry.program else []
    if entry.built or not entry.build or not entry.command:
        return [root / name for name in entry.built]
    return named_files(entry.command, root)


def named_files(command: list[str], root: Path) -> list[Path]:
    """The existing files that the words of a command name."""
    # The words after `ssh` name its keys and settings, and files on another machine.
    words = [] if Path(command[0]).stem == "ssh" else command
    return [root / word for word in words if is_existing_file(root / word)]


def _hash(files: list[Path]) -> str | None:
    """The same digest as `cat FILES | sha256sum`."""
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            while chunk := file.read(READ_BYTES):
                digest.update(chunk)
    return digest.hexdigest() if files else None
