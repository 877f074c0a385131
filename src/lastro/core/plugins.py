"""Loads plug-ins, which are installed packages or Python files in the workspace, and reports their exceptions."""

import importlib.metadata
import importlib.util
import pkgutil
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, LastroError
from lastro.core.names import quote
from lastro.core.processes.interrupts import raise_if_interrupted


def entry_points(group: str) -> importlib.metadata.EntryPoints:
    found: importlib.metadata.EntryPoints = _all_entry_points(tuple(sys.path)).select(group=group)
    return found


@lru_cache(maxsize=1)
def _all_entry_points(_folders: tuple[str, ...]) -> Any:
    """Cached, because each search reads a file of every installed package."""
    return importlib.metadata.entry_points()


def describe_exception(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error}"
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(frame.filename).name}, line {frame.lineno})"


@contextmanager
def catch_plugin_errors(subject: str, kind: type[LastroError]) -> Iterator[None]:
    """Turn any exception in a plug-in's code into an error of class `kind` that gives its type, file and line."""
    try:
        yield
    except LastroError:
        raise
    except (Exception, SystemExit) as error:
        raise_if_interrupted()
        raise kind(f"the {subject} raised {describe_exception(error)}") from error


def import_class(reference: str, root: Path) -> Any:
    source, _, name = reference.rpartition(":")
    remedy = "write 'module:Class', or 'file.py:Class' for a file in the workspace"
    if not source or not name:
        raise BadInputError(f"{quote(reference)} names no class; {remedy}", ("python",))
    file = root / source
    _add_to_import_path(file.parent if file.suffix == ".py" else root)
    try:
        return getattr(import_file(file), name) if file.suffix == ".py" else pkgutil.resolve_name(reference)
    except (ImportError, AttributeError, FileNotFoundError, SyntaxError, ValueError) as error:
        raise BadInputError(f"{quote(reference)} cannot be loaded ({error}); {remedy}", ("python",)) from None


def import_file(file: Path) -> Any:
    # The name is one that no import statement can spell, so the file never shadows another module.
    name = f"workspace:{file.with_suffix('').as_posix().replace('.', '_')}"
    if name not in sys.modules:
        _add_to_import_path(file.parent)
        specification = importlib.util.spec_from_file_location(name, file)
        assert specification and specification.loader
        sys.modules[name] = importlib.util.module_from_spec(specification)
        try:
            specification.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _add_to_import_path(folder: Path) -> None:
    """So that a file can import the files beside it, as a script can."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
