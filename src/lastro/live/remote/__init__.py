"""Runs the live lab's commands on another machine, over the user's own SSH."""

from lastro.live.remote.host import Host

__all__ = ["Host"]
