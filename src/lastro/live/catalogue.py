"""Lists the profiles there are, without reading any: the workspace's, then the installed ones."""

import importlib.metadata
from pathlib import Path

from lastro.core.places import find_root

GROUP = "lastro.profiles"
FOLDER = "profiles"


def own_profiles() -> dict[str, Path]:
    return {path.stem: path for path in sorted(((find_root() or Path.cwd()) / FOLDER).glob("*.toml"))}


def installed_profile(name: str) -> Path:
    path: Path = importlib.metadata.entry_points(group=GROUP)[name].load()
    return path


def installed_names() -> list[str]:
    return sorted(importlib.metadata.entry_points(group=GROUP).names)


def profile_names() -> list[str]:
    return list(dict.fromkeys([*own_profiles(), *installed_names()]))
