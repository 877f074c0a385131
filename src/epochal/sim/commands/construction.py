"""The commands that put things on the map or take them off it. Each gets the selected ids of one player."""

import numpy as np

from epochal.data.objects import Building
from epochal.sim.commands.building_placement import Corner, farm_plot, gate_plot, open_plot, wall_line
from epochal.sim.commands.schema import Addressed, Build, Plain
from epochal.sim.commands.selection import buildings, citizens, keep, owner
from epochal.sim.commands.unit_orders import check_queue_room
from epochal.sim.coordinates import point_in_steps
from epochal.sim.derived_state import refresh
from epochal.sim.economy.availability import check_type
from epochal.sim.economy.payments import pay, refund
from epochal.sim.kernel.access import find
from epochal.sim.kernel.constants import HALF_TILE, SLOTS, TILE, WHOLE
from epochal.sim.kernel.enums import Role, Task
from epochal.sim.kernel.footprints import cover_ground
from epochal.sim.kernel.lifecycle import remove
from epochal.sim.kernel.records import Integers, view
from epochal.sim.kernel.tiles import region_of, tile_of
from epochal.sim.orders.group_orders import send_to_targets
from epochal.sim.orders.reachability import regions_at
from epochal.sim.rejection import RejectedError
from epochal.sim.rulebook import ratio
from epochal.sim.spawning import FOUNDATION, bury_fallen, create_entries, evict
from epochal.sim.state import State


def build(state: State, command: Build, selected: Integers) -> None:
    builders, name = citizens(state, selected), command.type
    player = owner(state, builders)
    kind = buildable(state, player, name)
    corners = corners_for(state, command, player, kind)
    if not command.queue and kind.role != "gate":
        corners = _within_reach(state, builders, corners)
    check_queue_room(state, builders, len(corners) - 1 + command.queue)
    if len(corners) > state.free_slots:
        raise RejectedError("the world is full")
    price = list(state.stats(player, name).cost)
    pay(state, player, [amount * len(corners) for amount in price])
    if kind.role == "gate":
        remove(state.world, gate_plot(state, player, point_in_steps(command.at, state.size)))
    entries = state.entries[: len(corners)]
    entries["x"], entries["y"] = np.array(corners).T * TILE + kind.footprint_tiles * HALF_TILE
    entries["type"], entries["player"], entries["tag"] = state.type_numbers[name], player, state.add_tag(command.tag)
    create_entries(state.world, len(corners), FOUNDATION)
    foundations = entries["id"].tolist()
    evict(state.world)
    refresh(state)
    for index, foundation in enumerate(foundations):
        state.books.foundations_paid[foundation] = price
        send_to_targets(state, builders, Task.BUILD, np.array([foundation]), queue=command.queue or index > 0)


def delete(state: State, command: Addressed, selected: Integers) -> None:
    """A foundation gives its price back: all of it if no work was done, and otherwise most."""
    for foundation in (find(state.world, each) for each in selected[state.column("finished", selected) == 0].tolist()):
        share = ratio(state.rules.construction.unfinished_refund_percent) if foundation.built_us else WHOLE
        paid = state.books.foundations_paid[foundation.id]
        refund(state, foundation.player, returned := [amount * share // WHOLE for amount in paid])
        state.books.foundations_paid[foundation.id] = np.subtract(paid, returned).tolist()
    state.entities["hp"][selected % SLOTS] = 0
    view(state.world.fallen)[: len(selected)] = selected
    state.world.fallen_count = len(selected)
    bury_fallen(state.world)


def lock(state: State, command: Plain, selected: Integers) -> None:
    gates = buildings(state, keep(selected, state.stat("role", selected) == Role.GATE, f"only a gate can {command.do}"))
    for gate in (find(state.world, each) for each in gates.tolist()):
        gate.locked = command.do == "lock"
        cover_ground(state.world, gate)
    evict(state.world)


def buildable(state: State, player: int, name: str) -> Building:
    kind = state.rules.buildings.get(name)
    if kind is None or kind.built == "never":
        sources = [source for source, each in state.rules.buildings.items() if each.populates_into == name]
        raise RejectedError(f"{name} cannot be built" + (f"; populate a {sources[0]} instead" if sources else ""))
    check_type(state, player, name, kind)
    used = state.used
    if kind.built == "when_none" and ((used["player"] == player) & (used["type"] == state.type_numbers[name])).any():
        raise RejectedError(f"a {name} can be built only by a player who has none")
    return kind


def _within_reach(state: State, builders: Integers, corners: list[Corner]) -> list[Corner]:
    regions, player = set(regions_at(state, builders).tolist()), owner(state, builders)
    if kept := [corner for corner in corners if region_of(state.world, tile_of(*corner), player) in regions]:
        return kept
    raise RejectedError("none of them can reach the place")


def corners_for(state: State, command: Build, player: int, kind: Building) -> list[Corner]:
    at = point_in_steps(command.at, state.size)
    if kind.role == "wall":
        return wall_line(state, at, point_in_steps(command.to or command.at, state.size), kind.footprint_tiles)
    if command.to:
        raise RejectedError("only a wall is built in a line; leave `to` out")
    if kind.role == "farm":
        return [farm_plot(state, player, at, kind.footprint_tiles)]
    if kind.role == "gate":
        wall = gate_plot(state, player, at)
        if kind.footprint_tiles * HALF_TILE != wall.radius:
            raise RejectedError("the gate is not the size of the wall piece")
        return [((wall.x - wall.radius) // TILE, (wall.y - wall.radius) // TILE)]
    return [open_plot(state, at, kind.footprint_tiles)]
