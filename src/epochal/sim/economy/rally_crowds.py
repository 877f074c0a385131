"""Lets new units stop in the crowd round their rally point.

They are sent one by one, so all have the same goal. Beyond a few dozen they cannot reach it, and would go on pushing
towards it and ignoring enemies.
"""

import numpy as np

from epochal.sim.coordinates import squared_distances
from epochal.sim.kernel.constants import SLOTS
from epochal.sim.kernel.enums import EntityKind, Task
from epochal.sim.kernel.records import Integers
from epochal.sim.orders.assign import give_orders
from epochal.sim.state import GameState

CROWD_MIN = 16
"""Among fewer, a unit finds its own way to the point."""


def stop_in_crowds(state: GameState) -> None:
    queues = state.python_state.production_queues.values()
    if not (points := {(each.player, each.rally.x, each.rally.y) for each in queues if each.rally}):
        return
    units = state.awake_ids(EntityKind.UNIT)
    tasks = state.entities["order"]["task"][units % SLOTS]
    idle, slowed = units[tasks == Task.IDLE], units[(tasks == Task.MOVE) & (state.column("slowed", units) != 0)]
    slowed = slowed[state.column("queued_count", slowed) == 0]
    orders, owners = state.entities["order"][slowed % SLOTS], state.column("player", slowed)
    for player, x, y in sorted(points):
        if len(late := slowed[(owners == player) & (orders["x"] == x) & (orders["y"] == y)]):
            reach = _squared_crowd_radius(state, idle[state.column("player", idle) == player], x, y)
            late = late[squared_distances(state.positions(late), (x, y)) < reach]
            batch = state.batch[: len(late)]
            batch["id"], batch["target"] = late, 0
            batch["x"], batch["y"] = state.positions(late).T
            give_orders(state.world, len(late), Task.MOVE, 0, 0, 0, False)


def _squared_crowd_radius(state: GameState, idle: Integers, x: int, y: int) -> int:
    """The crowd is the largest disc round the point of which idle units cover a quarter. 0 if there is none."""
    distances = squared_distances(state.positions(idle), (x, y))
    nearest_first = np.argsort(distances, kind="stable")
    covered = np.cumsum((2 * state.column("radius", idle[nearest_first])) ** 2)
    is_dense = distances[nearest_first] <= covered
    return int(covered[CROWD_MIN:][is_dense[CROWD_MIN:]].max(initial=0))
