"""Runs the live lab's commands on another machine, over the user's own SSH."""

from lastro.live.remote.host import RemoteHost

__all__ = ["RemoteHost"]
