"""The lab for an original: launch it, hold it, read it, call it and give it orders."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lastro.live.opening import attach, launch
    from lastro.live.session import Session

__all__ = ["Session", "attach", "launch"]

_MODULES = {"Session": "session", "attach": "opening", "launch": "opening"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Import on first use, so that a command which only talks to a keeper starts quickly."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
