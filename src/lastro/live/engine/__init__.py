"""Makes each profile an engine of the lab, so that scenarios run on the live original."""

from collections.abc import Callable
from functools import partial

from lastro.lab.engine import Engine
from lastro.live.profile.discovery import profile_names


def find_engines() -> dict[str, Callable[[], Engine]]:
    return {name: partial(_make, name) for name in profile_names()}


def _make(name: str) -> Engine:
    from lastro.live.engine.description import ProfileEngine
    from lastro.live.profile.loader import find_profile

    return ProfileEngine(find_profile(name))
