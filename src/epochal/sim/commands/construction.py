"""Handlers of the commands build, delete, lock and unlock. Each gets the selected ids of one player."""

import numpy as np

from epochal.data.objects import Building
from epochal.sim.commands.building_placement import Corner, Placement
from epochal.sim.commands.schema import AnyCommand, BuildCommand, SimpleCommand
from epochal.sim.commands.selection import filter_or_reject, only_citizens, only_finished_buildings, owner_of
from epochal.sim.commands.unit_orders import check_queue_room
from epochal.sim.coordinates import point_in_steps
from epochal.sim.derived_state import refresh_derived_state
from epochal.sim.economy.availability import check_type
from epochal.sim.economy.payments import pay, refund
from epochal.sim.kernel.access import find_entity, site_of
from epochal.sim.kernel.constants import HALF_TILE, RATIO_ONE, SLOTS, STRIDE, TILE
from epochal.sim.kernel.enums import EntityRole, Layer, Task
from epochal.sim.kernel.footprints import apply_footprint
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.kernel.tiles import region_of, tile_at, tile_of
from epochal.sim.orders.group_orders import send_to_targets
from epochal.sim.orders.reachability import one_for_each_region
from epochal.sim.rejection import WORLD_FULL, RejectedError
from epochal.sim.rulebook import to_ratio
from epochal.sim.spawning import FOUNDATION, move_aside, remove_dead, spawn_batch
from epochal.sim.state import GameState
from epochal.sim.visibility import Visibility


def build(state: GameState, command: BuildCommand, selected: Integers, visibility: Visibility | None = None) -> None:
    """Plan foundations. Each stays a plan, which blocks nobody, until a builder gets there."""
    builders, name = only_citizens(state, selected), command.type
    player = owner_of(state, builders)
    kind = buildable(state, player, name)
    placement, at = Placement(state, player, kind, visibility), point_in_steps(command.at, state.size)
    corners = placement.corners(at, point_in_steps(command.to, state.size) if command.to else None)
    if not command.queue and kind.role != "gate":
        corners = _reachable_corners(state, builders, corners, kind.footprint_tiles)
    check_queue_room(state, builders, len(corners) - 1 + command.queue)
    if len(corners) > state.free_slots:
        raise RejectedError(WORLD_FULL)
    price = list(state.stats(player, name).cost)
    pay(state, player, [amount * len(corners) for amount in price])
    span = placement.gate_span(at) if kind.role == "gate" else None
    batch = state.batch[: len(corners)]
    batch["x"], batch["y"] = np.array(corners).T * TILE + kind.footprint_tiles * HALF_TILE
    batch["type"], batch["player"], batch["tag"] = state.type_numbers[name], player, state.add_tag(command.tag)
    spawn_batch(state.world, len(corners), FOUNDATION)
    foundations = batch["id"].tolist()
    if span:
        gate = find_entity(state.world, foundations[0])
        site = site_of(state.world, gate)
        site.gate_before, site.gate_after, site.gate_runs_down = span.before, span.after, span.runs_down
        apply_footprint(state.world, gate)
    elif kind.role not in ("wall", "farm"):
        move_aside(state.world, foundations[0])
    for index, foundation in enumerate(foundations):
        state.python_state.foundations_paid[foundation] = price
        send_to_targets(state, builders, Task.BUILD, np.array([foundation]), queue=command.queue or index > 0)


def delete(state: GameState, command: AnyCommand, selected: Integers) -> None:
    """Remove entities. A foundation is refunded in full if no work was done on it, and otherwise in part."""
    for foundation in (
        find_entity(state.world, each) for each in selected[state.column("finished", selected) == 0].tolist()
    ):
        is_begun = site_of(state.world, foundation).built_us > 0
        share = to_ratio(state.rules.construction.unfinished_refund_percent) if is_begun else RATIO_ONE
        paid = state.python_state.foundations_paid[foundation.id]
        refund(state, foundation.player, returned := [amount * share // RATIO_ONE for amount in paid])
        state.python_state.foundations_paid[foundation.id] = np.subtract(paid, returned).tolist()
    passengers = selected[(state.column("layer", selected) == Layer.OFF_MAP) & (state.column("carrier", selected) != 0)]
    for axis in "xy":
        state.entities[axis][passengers % SLOTS] = state.column(axis, state.column("carrier", passengers))
    state.entities["hp"][selected % SLOTS] = 0
    as_array(state.world.pending_removal)[: len(selected)] = selected
    state.world.pending_removal_count = len(selected)
    remove_dead(state.world)


def lock(state: GameState, command: SimpleCommand, selected: Integers) -> None:
    gates = only_finished_buildings(
        state,
        filter_or_reject(selected, state.stat("role", selected) == EntityRole.GATE, f"only a gate can {command.do}"),
    )
    for gate in (find_entity(state.world, each) for each in gates.tolist()):
        site_of(state.world, gate).locked = command.do == "lock"
        apply_footprint(state.world, gate)
    refresh_derived_state(state)
    move_aside(state.world, 0)


def buildable(state: GameState, player: int, name: str) -> Building:
    """The building type of that name. Rejects the command if the player may not build it."""
    kind = state.rules.buildings.get(name)
    if kind is None or kind.built == "never":
        sources = [source for source, each in state.rules.buildings.items() if each.populates_into == name]
        raise RejectedError(f"{name} cannot be built" + (f"; populate a {sources[0]} instead" if sources else ""))
    check_type(state, player, name, kind)
    used = state.used
    if kind.built == "when_none" and ((used["player"] == player) & (used["type"] == state.type_numbers[name])).any():
        raise RejectedError(f"a {name} can be built only by a player who has none")
    return kind


def _reachable_corners(state: GameState, builders: Integers, corners: list[Corner], side: int) -> list[Corner]:
    """Those of which a builder can reach a side."""
    world = state.world
    regions = {
        (each.mover, region_of(world, tile_at(each.x, each.y), each.mover))
        for each in one_for_each_region(state, builders)
    }
    beside = [
        along * step + off * other
        for step, other in ((1, STRIDE), (STRIDE, 1))
        for along in range(side)
        for off in (-1, side)
    ]
    kept = [
        corner
        for corner in corners
        if any(
            region_of(world, tile_of(*corner) + each, mover) == region for each in beside for mover, region in regions
        )
    ]
    if not kept:
        raise RejectedError("none of them can reach the place")
    return kept
