"""The live lab: launch an original or attach to it, pause it between ticks, read it, call it and command it."""

from typing import TYPE_CHECKING

from lastro.core.lazy_imports import lazy_getattr

if TYPE_CHECKING:
    from lastro.live.session.launch_and_attach import attach, launch
    from lastro.live.session.session import Session

__all__ = ["Session", "attach", "launch"]

_MODULES = {"Session": "session.session", "attach": "session.launch_and_attach", "launch": "session.launch_and_attach"}

if not TYPE_CHECKING:
    # A command that only talks to a daemon must start quickly.
    __getattr__ = lazy_getattr(__name__, _MODULES)
