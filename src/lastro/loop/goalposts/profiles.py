"""Finds the edits to a live profile that is an original. A profile decides what its program is seen to do."""

from collections.abc import Iterator, Mapping
from contextlib import chdir, suppress

from lastro.core.errors import LastroError
from lastro.core.names import abridge, find_name
from lastro.core.workspace import Workspace
from lastro.live.profile.discovery import FOLDER, profile_names


def changed_profiles(then: Workspace, now: Workspace) -> Iterator[tuple[str, str]]:
    """An edit counts if it makes the recordings stale, so comments and descriptions do not."""
    if not any((each.root / FOLDER).is_dir() for each in (then, now)):
        return
    with chdir(then.root):
        names = [find_name(each, profile_names()) for each in sorted(then.originals - then.settings.engines.keys())]
    for name in filter(None, names):
        if (old := _dependencies(then, name)) is None:
            continue
        file, new = f"{FOLDER}/{name}.toml", _dependencies(now, name)
        if new is None:
            yield file, "the original's profile is removed, or can no longer be read"
        elif changed := [part for part in {**old, **new} if old.get(part) != new.get(part)]:
            yield file, f"the original is changed ({abridge(changed)})"


def _dependencies(workspace: Workspace, name: str) -> Mapping[str, str] | None:
    from lastro.live.profile.loader import find_profile
    from lastro.live.proofs.dependencies import run_dependencies

    with suppress(LastroError), chdir(workspace.root):
        return run_dependencies(find_profile(name))
    return None
