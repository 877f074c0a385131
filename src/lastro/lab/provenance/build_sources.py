"""Finds the compiled programs of a workspace, and the source files that they may have been built from."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from lastro.core.workspace import Workspace
from lastro.lab.provenance.engine_files import (
    TRANSPILED_SUFFIXES,
    is_compiled,
    is_installed,
    is_source_of_a_build,
    read_start,
)

CHECKOUT_S = 1
"""A checkout writes its files in any order, within about this time."""
_INCLUDES = re.compile(
    rb'(?im)^[^a-z\n]*(?:pub )?(?:include|import|copy|use|using|mod|embed)\b(.*)|include_\w+!(.*)|^\s*"([\w./-]+)"$'
)
_IMPORTED_BY_FOLDER = (".go", ".java", ".cs", ".rs")
TEST_NAME = re.compile(r"(?i)(^|[_.-])tests?([_.-]|$)")


def _is_included(file: Path, names: Collection[str], words: Collection[str]) -> bool:
    """Whether lines that include code name the file, its module or its package."""
    modules = file.stem, *[file.parent.name] * (file.suffix in _IMPORTED_BY_FOLDER)
    is_module = any(each.casefold() in words for each in modules) and is_source_of_a_build(file.name)
    return file.name.casefold() in names or (is_module and not TEST_NAME.search(file.stem))


def with_included(sources: Collection[Path], files: Collection[Path]) -> set[Path]:
    """`files` are matched by name in any folder, since the compiler's search path is not known."""
    found, added = set(sources), set(sources)
    while added:
        lines = b" ".join(part for each in added for parts in _INCLUDES.findall(read_start(each)) for part in parts)
        text = lines.decode(errors="replace").casefold()
        words, whole = set(re.findall(r"(?<![\w-])[\w-]+(?![\w-]|\.h)", text)), set(re.findall(r"[\w.-]+\.\w+", text))
        added = {each for each in files if _is_included(each, whole, words) and each.is_file()} - found
        found |= added
    return found


def built_programs(workspace: Workspace, names: Iterable[str]) -> list[Path]:
    """Those of these files that a compiler may have made from the workspace's source."""
    paths = (workspace.root / name for name in names)
    own = (each for each in paths if not (each.is_symlink() or is_installed(each.as_posix())))
    return [each for each in own if is_compiled(each) or each.suffix in TRANSPILED_SUFFIXES]


def newer_than(program: Path, sources: Iterable[Path]) -> list[Path]:
    built_s = program.stat().st_mtime + CHECKOUT_S
    return [each for each in sources if each.is_file() and each.stat().st_mtime > built_s]
