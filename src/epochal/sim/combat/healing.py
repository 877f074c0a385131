"""A medic finds a wounded friend and walks to it. `auras.py` gives the healing."""

from epochal.sim.kernel.access import find_entity, has_bit, is_think_tick, stats_of, work_of
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.enums import Layer, Posture, Route, Stance, Task
from epochal.sim.kernel.geometry import gap_between, length
from epochal.sim.kernel.move_requests import follow, stop_moving
from epochal.sim.kernel.spatial_index import FOOTPRINT_MARGIN, bodies_near, rows_near
from epochal.sim.kernel.world import World

NO_WALK_TICKS = 30 * TICKS_PER_S
"""After failing to reach a patient, a medic walks to none for this long."""


def tend_wounded(world: World, medic: Entity) -> bool:
    """Choose, keep or drop a patient, and go to it. Returns whether the medic spends this tick on that."""
    work = work_of(world, medic)
    stats = stats_of(world, medic)
    patient = find_entity(world, work.patient)
    if is_think_tick(world, medic) and not _needs(world, medic, patient):
        patient = _nearest_wounded(world, medic)
    if _needs(world, medic, patient):
        work.patient = patient.id
        if gap_between(medic, patient) <= stats.heal_range:
            stop_moving(medic, Posture.RESTING)
            return True
        if _may_walk(world, medic) and not (medic.route == Route.ENDED and medic.goal_id == patient.id):
            follow(world, medic, patient, 0)
            medic.nearby_only = True
            return True
        medic.wary_until_tick = max(medic.wary_until_tick, world.counters.tick + NO_WALK_TICKS * medic.cut_off)
    if work.patient != 0:
        work.patient = medic.goal_id = 0
        stop_moving(medic, Posture.RESTING)
    return False


def _may_walk(world: World, medic: Entity) -> bool:
    is_posted = medic.stance == Stance.STAND_GROUND and medic.order.task == Task.IDLE
    return not is_posted and world.counters.tick >= medic.wary_until_tick


def _needs(world: World, medic: Entity, patient: Entity) -> bool:
    is_wounded = 0 < patient.hp < patient.max_hp and patient.layer != Layer.OFF_MAP and patient.id != medic.id
    if not is_wounded or not has_bit(world.players[medic.player].friends, patient.player):
        return False
    stats = stats_of(world, medic)
    within = max(stats.sight if _may_walk(world, medic) else 0, stats.heal_range)
    return has_bit(stats_of(world, patient).audiences, stats.patients) and gap_between(medic, patient) <= within


def _nearest_wounded(world: World, medic: Entity) -> Entity:
    stats = stats_of(world, medic)
    reach = max(stats.sight, stats.heal_range) + medic.radius + FOOTPRINT_MARGIN
    best = 0
    best_gap = 2 * reach
    first_row, end_row = rows_near(world, medic.y, reach)
    for row in range(first_row, end_row):
        first, end = bodies_near(world, row, medic.x, reach)
        for index in range(first, end):
            body = world.bodies[index]
            gap = length(body.x - medic.x, body.y - medic.y)
            if gap < best_gap and _needs(world, medic, world.entities[body.slot]):
                best = body.slot
                best_gap = gap
    return world.entities[best]
