"""Lists the available profiles, without reading any: the workspace's, then the installed ones."""

from pathlib import Path

from lastro.core.plugins import entry_points
from lastro.core.workspace_root import find_root

GROUP = "lastro.profiles"
FOLDER = "profiles"


def workspace_profiles() -> dict[str, Path]:
    return {path.stem: path for path in sorted(((find_root() or Path.cwd()) / FOLDER).glob("*.toml"))}


def installed_profile(name: str) -> Path:
    path: Path = entry_points(GROUP)[name].load()
    return path


def installed_names() -> list[str]:
    return sorted(entry_points(GROUP).names)


def profile_names() -> list[str]:
    return list(dict.fromkeys([*workspace_profiles(), *installed_names()]))
