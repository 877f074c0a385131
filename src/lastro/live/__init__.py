"""The live lab: launch an original or attach to it, pause it between ticks, read it, call it and command it."""

from typing import TYPE_CHECKING

from lastro.core.lazy_imports import imported_on_use

if TYPE_CHECKING:
    from lastro.live.attaching import attach, launch
    from lastro.live.session.session import Session

__all__ = ["Session", "attach", "launch"]

_MODULES = {"Session": "session.session", "attach": "attaching", "launch": "attaching"}

if not TYPE_CHECKING:
    # A command that only talks to a daemon must start quickly.
    __getattr__ = imported_on_use(__name__, _MODULES)
