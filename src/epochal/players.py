"""The public interface for writing a computer player. docs/epochal/how-to/own-players.md shows how."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from epochal.sim.commands.schema import AnyCommand
from epochal.sim.kernel.enums import EntityKind, Task
from epochal.sim.view import PlayerView

__all__ = ["EntityKind", "Player", "PlayerView", "Send", "Task"]

Send = Callable[[Mapping[str, Any] | AnyCommand], bool]
"""Executes a command at once, and returns whether it was accepted. A command is written as in a scenario."""


class Player(Protocol):
    """A computer player. Its class is called with no arguments when the game begins."""

    def think(self, view: PlayerView, send: Send) -> None:
        """Called once in each second of game time."""
