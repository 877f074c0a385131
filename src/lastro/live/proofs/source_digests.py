"""Digests of Python scripts and of the files that they use, without comments, docstrings, layout or line ends.

Nothing is imported or run. Digests are kept in git, so they are the same on every machine and version of Python.
"""

import ast
import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

_INSTALLED = {"site-packages", "dist-packages"}
_LASTRO, _ORIGINALS = "lastro", "lastro.originals."


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()


def file_digest(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    except OSError:
        return digest(None)


def canonical(node: Any) -> Any:
    """A syntax tree as JSON. `ast.dump` would also list the empty fields, which differ between versions of Python."""
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, list):
        return [canonical(each) for each in node if not _is_docstring(each)]
    if isinstance(node, ast.AST):
        fields = {name: canonical(value) for name, value in ast.iter_fields(node)}
        # From Python 3.15, every import has this field.
        fields["is_lazy"] = fields.get("is_lazy") or None
        if isinstance(node, ast.JoinedStr):
            fields["values"] = [each for each in fields["values"] if each != "''"]
        return [type(node).__name__, sorted((name, value) for name, value in fields.items() if value not in (None, []))]
    return node


def words_in(tree: ast.AST) -> set[str]:
    """Its names and the words of its strings, in lower case."""
    names = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]
    return {word for text in (*names, *_strings(tree)) for word in (text.lower(), *re.findall(r"\w+", text.lower()))}


class ScriptDigests:
    """The digests of scripts, of the modules that they import, and of the neighbouring files that they name."""

    def __init__(self, scripts: Sequence[Path]) -> None:
        self._folders = [str(script.parent) for script in scripts]
        self._seen = set(scripts)
        self.used: dict[str, str] = {}
        """The digests of the modules and files, by their paths from the folder in which the import finds them."""
        self.words: set[str] = set()
        """Those of all their code."""
        self.offered: set[str] = set()
        """The names, in lower case, that the scripts may offer to expressions."""
        self.scripts = [self._read(script, "", is_script=True) for script in scripts]
        """The digest of each."""

    def _read(self, path: Path, folder: str, *, is_script: bool = False) -> str:
        """`folder` is its package, as a path that ends in a slash."""
        try:
            tree = ast.parse(path.read_bytes())
        except (OSError, SyntaxError, ValueError):
            return file_digest(path)
        self.words |= words_in(tree)
        if is_script:
            self.offered |= {name.lower() for name in _exported_names(tree)}
        for module in _imports(tree, folder.split("/")[:-1]):
            for name, file in self._find(module):
                if self._is_new(file):
                    self._note(name, self._read(file, name[: name.rfind("/") + 1]))
        # A package names its profile for the entry point, and a profile counts by its content.
        for text in (each for each in _strings(tree) if not (path.stem == "__init__" and each.endswith(".toml"))):
            name = path.stem + text if re.fullmatch(r"\.\w+", text) else text
            file = path.parent / name
            # Path's own test raises for a string that is too long for a name.
            if not Path(name).is_absolute() and os.path.isfile(file) and self._is_new(file):  # noqa: PTH113
                self._note(folder + name, file_digest(file))
        return digest(canonical(tree))

    def _is_new(self, file: Path) -> bool:
        is_new = file not in self._seen
        self._seen.add(file)
        return is_new

    def _note(self, name: str, found: str) -> None:
        """Scripts in different folders may have neighbours of one name."""
        self.used[name] = digest([self.used[name], found]) if name in self.used else found

    def _find(self, module: str) -> Iterator[tuple[str, Path]]:
        """The files of a module and its packages. Python's own, Lastro's own and installed libraries are left out."""
        parts = module.split(".")
        if parts[0] in sys.stdlib_module_names or (parts[0] == _LASTRO and not module.startswith(_ORIGINALS)):
            return
        folders = [str(Path(__file__).parents[3])] if parts[0] == _LASTRO else [*self._folders, *sys.path]
        for depth, part in enumerate(parts, 1):
            if not (found := PathFinder.find_spec(part, folders)):
                return
            folders = list(found.submodule_search_locations or ())
            place = Path(found.origin or folders[0])
            if depth == 1 and part != _LASTRO and _INSTALLED & {*place.parts} and not self._holds_a_script(place):
                return
            # The packages above one of Lastro's modules import much that it does not use.
            if found.origin and (parts[0] != _LASTRO or depth == len(parts)):
                yield "/".join([*parts[: depth - (not folders)], place.name]), place

    def _holds_a_script(self, place: Path) -> bool:
        """Whether this installed module is of the package that brings the profile."""
        package = place.parent if place.stem == "__init__" else place
        return any(Path(folder).is_relative_to(package) or place.is_relative_to(folder) for folder in self._folders)


def _exported_names(tree: ast.Module) -> Iterator[str]:
    """`__all__` may be computed, so this takes every name that the module could define, and those that it lists."""
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.alias(_, str(name)) | ast.alias(name):
                yield name
            case ast.Assign([ast.Name(name), *_], value) if node in tree.body:
                yield from _strings(value) if name == "__all__" else [name]


def _imports(tree: ast.AST, package: Sequence[str]) -> Iterator[str]:
    """The dotted names that may be modules."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (each.name for each in names)
            case ast.ImportFrom(module, names, level):
                base = [*package[: len(package) + 1 - level if level else 0], *filter(None, [module])]
                yield from (".".join(each) for each in (base, *([*base, each.name] for each in names)) if each)
            case ast.Call(ast.Name("import_module" | "__import__") | ast.Attribute(_, "import_module"), [first, *_]):
                yield from _strings(first)


def _strings(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not _is_docstring(node):
        for child in ast.iter_child_nodes(node):
            yield from _strings(child)


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
