"""Finds the scenario files among files and folders, and gives each a folder of its own for its output."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from lastro.core.errors import BadInputError
from lastro.core.workspace import Workspace
from lastro.core.workspace_root import WORKSPACE_FILE
from lastro.lab.run.result import is_result_file


def find_scenarios(paths: Sequence[Path], workspace: Workspace | None) -> list[Path]:
    """Lists each scenario file once.

    A folder without scenarios stays in the list, to be refused like a missing file.
    """
    found: dict[str, Path] = {}
    for path in paths:
        for file in (_search(path, workspace) if path.is_dir() else None) or [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def no_scenario_error(folder: Path) -> BadInputError:
    return BadInputError("this folder holds no scenario; name a .json file, or a folder with some", file=folder)


def _search(folder: Path, workspace: Workspace | None) -> list[Path]:
    """The scenarios below a folder. A nested workspace is skipped, since its scenarios are for its own engines."""
    tunings = workspace.tunings.resolve() if workspace else None
    files: list[Path] = []
    seen: set[Path] = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen.add(Path(parent).resolve())
        # A link may lead back to where the search has been, or to a folder above that.
        ends = {name: Path(parent, name).resolve() for name in folders if Path(parent, name).is_symlink()}
        folders[:] = [
            name for name in folders if name not in ends or not any(each.is_relative_to(ends[name]) for each in seen)
        ]
        folders[:] = [name for name in folders if not name.startswith(".") and Path(parent, name).resolve() != tunings]
        folders[:] = [name for name in folders if not Path(parent, name, WORKSPACE_FILE).is_file()]
        files += [Path(parent, name) for name in names if name.lower().endswith(".json") and not name.startswith(".")]
    return sorted(file for file in files if not is_result_file(file))


def output_folder_names(files: Sequence[Path]) -> list[str]:
    """A distinct output folder name for each file: its stem, prefixed by its folder's name and numbered if need be."""
    uses = Counter(file.stem.casefold() for file in files)
    taken = {stem for stem, times in uses.items() if times == 1}
    names = []
    for file in files:
        name = file.stem
        if uses[name.casefold()] > 1:
            name = first_choice = f"{file.resolve().parent.name}-{file.stem}"
            number = 1
            while name.casefold() in taken:
                number += 1
                name = f"{first_choice}-{number}"
            taken.add(name.casefold())
        names.append(name)
    return names
