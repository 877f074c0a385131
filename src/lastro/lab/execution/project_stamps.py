"""Stamps of all the files that a workspace's engines may depend on, for caches that must notice any change."""

import importlib.util
import shutil
from contextlib import suppress
from pathlib import Path

from lastro.core.file_tree import FOLDER, Stamp, is_existing_file, scan, stamp_of
from lastro.core.plugins import entry_points
from lastro.core.workspace import Workspace
from lastro.lab.provenance.engine_files import commands_of, expand_command_words, files_in
from lastro.lab.registry import ENGINES_GROUP

RUNS = "runs"


def project_stamps(workspace: Workspace) -> dict[str, Stamp]:
    """Of the workspace's files, even those that git ignores, and of the outside files that its engines name."""
    stamps = scan(workspace.root, skip=lambda name: name == RUNS)
    for path in _outside_paths(workspace):
        with suppress(OSError):
            stamps |= scan(path, f"{path}/") if path.is_dir() else {str(path): stamp_of(path.stat())}
    return {name: stamp for name, stamp in stamps.items() if stamp != FOLDER}


def runs_elsewhere(workspace: Workspace) -> bool:
    """Whether an engine is on another machine, or depends on a running server, so that no file shows a change."""
    entries = workspace.settings.engines.values()
    if any(each.url or (str(each.database).startswith("postgres") and not each.seed) for each in entries):
        return True
    commands = (words for entry in entries for words in commands_of(entry))
    return any(Path(word).stem == "ssh" for words in commands for word in expand_command_words(words))


def _outside_paths(workspace: Workspace) -> set[Path]:
    installed, root = entry_points(ENGINES_GROUP), workspace.root
    modules = [installed[workspace.remake].module] if workspace.remake in installed.names else []
    paths = {Path(__file__).parents[2]}
    for entry in workspace.settings.engines.values():
        modules += [entry.python.partition(":")[0]] if entry.python and ".py:" not in entry.python else []
        paths.update(root / name for name in files_in(workspace, [*entry.sources, *entry.uses], outside=True))
        for words in commands_of(entry):
            paths.update(Path(found) for found in [shutil.which(words[0])] if found)
            paths.update(root / word for word in expand_command_words(words) if is_existing_file(root / word))
    for module in modules:
        with suppress(ImportError, ValueError):
            found = importlib.util.find_spec(module.partition(".")[0])
            places = found.submodule_search_locations or [found.origin or ""] if found else []
            paths.update(Path(place) for place in places if place)
    return {path.resolve() for path in paths if not workspace.lies_in(path.absolute(), ["."])}
