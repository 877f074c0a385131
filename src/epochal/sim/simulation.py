"""One tick, system by system."""

from epochal.sim.groups import tend_groups
from epochal.sim.ordering import press_campaigns
from epochal.sim.production import close_lost_buildings, produce
from epochal.sim.state import State
from epochal.sim.systems.census import bury_fallen
from epochal.sim.systems.conduct import act
from epochal.sim.systems.damage import land_shots
from epochal.sim.systems.movement import move_bodies
from epochal.sim.systems.routes import plan_routes
from epochal.sim.systems.sorting import sort_bodies
from epochal.sim.systems.work import work
from epochal.sim.upkeep import refresh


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
