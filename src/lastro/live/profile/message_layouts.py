"""Reads the file of message layouts that a profile names."""

from pathlib import Path

from lastro.binary.wire.layouts import Layouts
from lastro.live.profile.model import Profile


def read_layouts(profile: Profile) -> Layouts | None:
    """None if the profile uses no such file, or it is missing: a program can be read before it has been recovered."""
    table = profile.messages
    if table and table.layouts and not table.build and Path(table.layouts).is_file():
        return Layouts.read(Path(table.layouts))
    return None
