"""Finds a workspace without reading its file, for commands that must start quickly."""

from pathlib import Path

WORKSPACE_FILE = "lastro.toml"


def find_root() -> Path | None:
    """The nearest folder with a workspace file, at or above the current one."""
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / WORKSPACE_FILE).is_file()), None)
