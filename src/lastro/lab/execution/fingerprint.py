"""A digest of the code that decides a run, so that results from other code are never mixed in."""

import hashlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from lastro.core.workspace import Workspace
from lastro.lab.builds import named_files
from lastro.lab.registry import LoadedEngine


def fingerprint(engine: LoadedEngine, workspace: Workspace | None) -> str:
    """A digest of Lastro's files, the engine's files, and the version and build that the engine reports."""
    description = engine.description
    digest = hashlib.sha256(f"{description.name} {description.version} {description.build_hash}".encode())
    for path in _code(engine, workspace):
        # A checkout on Windows may have other line ends.
        digest.update(hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).digest())
    return digest.hexdigest()


def _code(engine: LoadedEngine, workspace: Workspace | None) -> Iterator[Path]:
    yield from _files(Path(__file__).parents[2])
    entry = workspace.settings.engines.get(engine.description.name) if workspace else None
    if workspace and entry and entry.command:
        yield from named_files(entry.command, workspace.root)
        return
    package = sys.modules[type(engine.engine).__module__.partition(".")[0]]
    if package.__name__ == "lastro":  # The engine of a plain program, whose files are among those above.
        return
    if hasattr(package, "__path__"):
        yield from (path for each in package.__path__ for path in _files(Path(each)))
    else:
        # A single file sits among scenarios and results, so only the Python files beside it count.
        yield from sorted(Path(package.__file__ or "").parent.glob("*.py"))


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "__pycache__")
        yield from (Path(parent, name) for name in sorted(names) if name[0] != ".")
