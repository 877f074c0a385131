"""The error that rejects a command."""

from epochal.sim.kernel.constants import ENTITIES_MAX

WORLD_FULL = f"the world is full; a game has room for {ENTITIES_MAX:,} units, buildings and resource sites"


class RejectedError(Exception):
    """A command cannot be carried out. It is raised before anything has changed, and the player sees its message."""
