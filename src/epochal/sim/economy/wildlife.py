"""Herds breed, and carcasses that nobody works rot."""

import numpy as np

from epochal.sim.coordinates import squared_distances
from epochal.sim.kernel.access import find_entity, site_of
from epochal.sim.kernel.constants import NATURE, TICKS_PER_S
from epochal.sim.kernel.enums import EntityKind, EventKind, Job, ResourceFlow
from epochal.sim.kernel.lifecycle import remove_entity
from epochal.sim.kernel.resource_ledger import record_job_flow
from epochal.sim.rulebook import to_steps, to_ticks
from epochal.sim.spawning import spawn_batch
from epochal.sim.state import GameState

ROT_EVERY_S = 10


def update_wildlife(state: GameState) -> None:
    seconds, ticks = divmod(state.counters.tick, TICKS_PER_S)
    if ticks:
        return
    for name, animal in state.rules.animals.items():
        if animal.birth_every_s and seconds % animal.birth_every_s == 0:
            _breed(state, name)
    if seconds % ROT_EVERY_S == 0:
        _rot(state)


def _breed(state: GameState, name: str) -> None:
    """A herd is the animals of one type whose posts are near that of its first, so it needs no state of its own."""
    rules, row = state.rules.wildlife, state.world.batch[0]
    left = state.awake_ids(EntityKind.ANIMAL)
    left = left[state.column("type", left) == state.type_numbers[name]]
    posts = np.column_stack([state.column("post_x", left), state.column("post_y", left)])
    while len(left) and state.free_slots:
        is_member = squared_distances(posts, posts[0]) <= to_steps(rules.herd_radius_tiles) ** 2
        if rules.herd_min <= is_member.sum() < rules.herd_max:
            mother = find_entity(state.world, int(left[0]))
            row.type, row.player, row.tag, row.x, row.y = mother.type, NATURE, 0, mother.x, mother.y
            spawn_batch(state.world, 1, EventKind.BORN)
            young = find_entity(state.world, row.id)
            young.post_x, young.post_y = mother.post_x, mother.post_y
        left, posts = left[~is_member], posts[~is_member]


def _rot(state: GameState) -> None:
    world, rules = state.world, state.rules.wildlife
    carcasses = state.awake_ids(EntityKind.CARCASS)
    is_stale = state.column("worked_tick", carcasses) + to_ticks(rules.rot_after_s) <= state.counters.tick
    for carcass in (find_entity(world, each) for each in carcasses[is_stale].tolist()):
        contents = site_of(world, carcass)
        lost = min(round(rules.rot_per_s * ROT_EVERY_S), contents.amount)
        contents.amount -= lost
        record_job_flow(world, ResourceFlow.LOST, Job.HUNT, lost)
        if contents.amount == 0:
            remove_entity(world, carcass)
