"""Tells a unit that is hit, and its neighbours, who the attacker is. `auto_attack.py` decides what they do."""

from epochal.sim.kernel.access import has_bit, has_trait, stats_of
from epochal.sim.kernel.constants import NATURE, TICKS_PER_S
from epochal.sim.kernel.entity import Entity
from epochal.sim.kernel.fog import is_visible
from epochal.sim.kernel.geometry import length
from epochal.sim.kernel.spatial_index import bodies_near, rows_near
from epochal.sim.kernel.traits import FIGHTING_STANCES, Trait, is_in
from epochal.sim.kernel.world import PendingShot, World

RESUME_CHASE_TICKS = 2 * TICKS_PER_S
"""A unit that has given up chasing starts again within this time of being hit."""
ALARM_EVERY_TICKS = TICKS_PER_S


def raise_alarm(world: World, victim: Entity, shot: PendingShot) -> None:
    tick = world.counters.tick
    # In a battle nearly all have a foe and see their attackers, and to tell the neighbours of each hit would be slow.
    is_news = victim.grudge_until_tick <= tick + world.constants.grudge_ticks - ALARM_EVERY_TICKS
    is_news = is_news or victim.hp == 0
    is_war = (
        victim.player != NATURE or has_trait(stats_of(world, victim), Trait.PACK)
    ) and shot.source_player != NATURE
    if is_news and is_war and (victim.foe == 0 or not is_visible(world, victim.player, shot.from_x, shot.from_y)):
        _tell_neighbours(world, victim, shot)
    victim.attacker = shot.source
    victim.wary_until_tick = min(victim.wary_until_tick, tick + RESUME_CHASE_TICKS)
    victim.grudge_until_tick = max(victim.grudge_until_tick, tick + world.constants.grudge_ticks)


def _tell_neighbours(world: World, victim: Entity, shot: PendingShot) -> None:
    reach = world.constants.alarm_radius + victim.radius
    first_row, end_row = rows_near(world, victim.y, reach)
    for row in range(first_row, end_row):
        first, end = bodies_near(world, row, victim.x, reach)
        for index in range(first, end):
            body = world.bodies[index]
            player = world.players[body.player]
            is_ally = has_bit(player.friends, victim.player) and has_bit(player.enemies, shot.source_player)
            unit = world.entities[body.slot]
            if not (is_ally or (victim.player == NATURE and unit.type == victim.type)):
                continue
            speed = stats_of(world, unit).speed
            joins_in = is_in(unit.stance, FIGHTING_STANCES) or unit.id == victim.id
            if unit.foe == 0 and speed > 0 and joins_in and length(unit.x - victim.x, unit.y - victim.y) <= reach:
                # It remembers an attacker in the fog for as long as the walk there takes.
                walk_ticks = length(unit.x - shot.from_x, unit.y - shot.from_y) // speed
                unit.attacker = shot.source
                unit.grudge_until_tick = world.counters.tick + world.constants.grudge_ticks + walk_ticks
