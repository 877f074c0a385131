"""One tick of the simulation: the order in which the systems run."""

from epochal.sim.behaviour.unit_update import update_units
from epochal.sim.behaviour.workers import update_workers
from epochal.sim.combat.damage import land_shots
from epochal.sim.derived_state import refresh_derived_state
from epochal.sim.economy.production import refund_lost_buildings, update_production
from epochal.sim.movement.move import move_bodies
from epochal.sim.movement.spatial_sort import build_spatial_index
from epochal.sim.orders.group_flow_fields import update_flow_fields
from epochal.sim.orders.group_orders import update_multi_target_orders
from epochal.sim.pathfinding.planner import plan_paths
from epochal.sim.spawning import remove_dead
from epochal.sim.state import GameState


def run_tick(state: GameState) -> None:
    """Advance the game by one tick. This is not compiled, because an edit to any system would then compile them all."""
    world = state.world
    state.counters.tick += 1
    refresh_derived_state(state)
    update_multi_target_orders(state)
    build_spatial_index.run(world)
    update_units.run(world)
    update_workers.run(world)
    refresh_derived_state(state)
    update_flow_fields(state)
    plan_paths.run(world)
    move_bodies.run(world)
    while land_shots.run(world):
        state.collect_events()
    remove_dead.run(world)
    refund_lost_buildings(state)
    refresh_derived_state(state)
    update_production(state)
    state.collect_events()
