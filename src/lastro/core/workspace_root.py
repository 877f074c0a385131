"""Finds a workspace without reading its file, for commands that must start quickly."""

from pathlib import Path

WORKSPACE_FILE = "lastro.toml"


def find_root(start: Path | None = None) -> Path | None:
    """The nearest folder with a workspace file, at or above this one, which is by default the current one."""
    here = start or Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / WORKSPACE_FILE).is_file()), None)
