"""Finds the files of the computer players that a scenario names."""

import ast
import sys
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from epochal.data.errors import GameError
from epochal.match.definition import GameDefinition
from epochal.match.match import Match
from epochal.match.outside_players import create_players, outside_names, player_files
from lastro.core.workspace import find_workspace

OWN_PACKAGES = ("epochal", "lastro", "numpy", "scipy", "numba", "pydantic", "__main__")
"""These count as the engine's code and its libraries."""


def players_folder() -> Path:
    """The folder that those files are relative to: the workspace, or else the current one."""
    workspace = find_workspace()
    return workspace.root if workspace else Path.cwd()


def player_digests(definition: GameDefinition) -> dict[str, str]:
    """By player, a digest of its file and of the packages that it imports. Raises `GameError` if one cannot be read."""
    digests = {}
    for name, file in player_files(definition, players_folder()).items() if outside_names(definition) else ():
        try:
            digests[name] = sha256(b"".join(each.read_bytes() for each in _with_imports(file))).hexdigest()
        except OSError as error:
            raise GameError(f"{file} cannot be read ({error.strerror})", ("setup", "players", name, "ai")) from None
    return digests


def _with_imports(file: Path) -> list[Path]:
    """The file, and the code of each package that it imports, directly or through another."""
    files, names = [file], {*sys.stdlib_module_names, *OWN_PACKAGES}
    for each in files:
        for name in sorted(_imported_packages(each) - names):
            names.add(name)
            if spec := find_spec(name):
                folders = spec.submodule_search_locations or ()
                found = [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
                files += [Path(spec.origin)] if spec.origin and spec.has_location and not folders else found
    return files


def _imported_packages(file: Path) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError):
        # It is compiled code, or running it will report the error with its line.
        return set()
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    return {each.partition(".")[0] for each in modules}


def add_outside_players(match: Match) -> Match:
    if outside_names(match.definition):
        match.outside_players = create_players(match.definition, players_folder())
    return match
