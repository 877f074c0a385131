"""One tick of the simulation: the order in which the systems run."""

from epochal.sim.abilities.lasting import update_abilities
from epochal.sim.behaviour.apply_actions import apply_actions, apply_conversions
from epochal.sim.behaviour.planes import update_planes
from epochal.sim.behaviour.rare_events import apply_python_actions, finish_changes
from epochal.sim.behaviour.unit_update import update_units
from epochal.sim.behaviour.workers import update_workers
from epochal.sim.combat.auras import update_statuses
from epochal.sim.combat.shots import land_shots, launch_shots
from epochal.sim.derived_state import refresh_derived_state
from epochal.sim.economy.idle_citizens import update_idle_citizens
from epochal.sim.economy.improvements import update_improvements
from epochal.sim.economy.production import update_production
from epochal.sim.economy.wildlife import update_wildlife
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.queues import begin_buffering, merge_buffers
from epochal.sim.kernel.spatial_index import band_count
from epochal.sim.movement.move import move_bodies
from epochal.sim.movement.spatial_sort import build_spatial_index
from epochal.sim.orders.group_flow_fields import update_flow_fields
from epochal.sim.orders.group_orders import update_multi_target_orders
from epochal.sim.pathfinding.planner import plan_paths
from epochal.sim.spawning import remove_dead
from epochal.sim.state import GameState
from epochal.sim.transport.air_bases import update_air_bases


def run_tick(state: GameState) -> None:
    """Advance the game by one tick. This is not compiled, because an edit to any system would then compile them all."""
    world, counters = state.world, state.counters
    counters.tick += 1
    refresh_derived_state(state)
    update_multi_target_orders(state)
    build_spatial_index(world)
    if counters.tick % TICKS_PER_S == 1:
        update_statuses(world)

    # Each unit decides what to do, and writes only to itself and to queues.
    first_new_shot = counters.shot_count
    begin_buffering(world)
    update_units.run_parts(world, band_count(world))
    merge_buffers.run(world)
    update_workers.run(world)
    update_planes.run(world)

    launch_shots.run(world, first_new_shot)
    apply_actions.run(world)
    if world.converter_count:
        apply_conversions.run(world)
        apply_actions.run(world)
    refresh_derived_state(state)
    update_flow_fields(state)
    plan_paths.run(world)
    move_bodies(world)
    while land_shots.run(world):
        state.collect_events()
    update_abilities(state)
    remove_dead.run(world)
    finish_changes(state)

    apply_python_actions(state)
    update_idle_citizens(state)
    update_production(state)
    update_improvements(state)
    update_air_bases(state)
    update_wildlife(state)
    finish_changes(state)
    state.collect_events()
