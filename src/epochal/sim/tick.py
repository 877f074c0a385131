"""One tick, system by system."""

from epochal.sim.behaviour.unit_update import act
from epochal.sim.behaviour.workers import work
from epochal.sim.combat.damage import land_shots
from epochal.sim.derived_state import refresh
from epochal.sim.economy.production import close_lost_buildings, produce
from epochal.sim.movement.move import move_bodies
from epochal.sim.movement.spatial_sort import sort_bodies
from epochal.sim.orders.group_flow_fields import tend_groups
from epochal.sim.orders.group_orders import press_campaigns
from epochal.sim.pathfinding.planner import plan_routes
from epochal.sim.spawning import bury_fallen
from epochal.sim.state import State


def run_tick(state: State) -> None:
    """This is plain Python because a compiled tick would be compiled again after an edit to any system."""
    world = state.world
    state.counters.tick += 1
    refresh(state)
    press_campaigns(state)
    sort_bodies.run(world)
    act.run(world)
    work.run(world)
    refresh(state)
    tend_groups(state)
    plan_routes.run(world)
    move_bodies.run(world)
    while land_shots.run(world):
        state.collect_events()
    bury_fallen.run(world)
    close_lost_buildings(state)
    refresh(state)
    produce(state)
    state.collect_events()
