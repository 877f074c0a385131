"""What a computer player believes of its enemies: those that it has seen, and those that hit it from the fog."""

import numpy as np

from epochal.ai.catalogue import MILLISECONDS
from epochal.ai.geometry import Position, Records, beyond, distance, on_map, position_of, within
from epochal.ai.hidden_towers import is_covered, note_shot, update_hidden_towers
from epochal.ai.memory import Ambush
from epochal.ai.turn import Turn, in_cells, is_in, joined, without
from epochal.sim.kernel.constants import NATURE, TICKS_PER_S
from epochal.sim.kernel.enums import EntityKind, EntityRole, Task
from epochal.sim.kernel.traits import are_in, set_of
from epochal.sim.view import SEEN

UNSEEN_SHOOTER_TILES = 4
"""An unseen attacker is taken to stand this far beyond its victim, as seen from home."""
SCOUT_LOSSES_KEPT = 8
GUESSES_MAX = 64
AMBUSHES_KEPT = 8
TOWER_CREW = 5
"""The builders that it takes an enemy's tower to have, at the least."""


def update_sightings(turn: Turn, lost_buildings: Records) -> None:
    view, memory = turn.view, turn.memory
    seen = turn.in_sight.compress((view.enemies | 1 << NATURE) >> turn.in_sight["player"] & 1)
    old = without(memory.sightings, seen)
    age_s = (turn.tick - old["tick"]) // TICKS_PER_S
    is_unit = (old["kind"] == EntityKind.UNIT.value) & (old["player"] != NATURE)
    is_gone = view.sees(old["x"], old["y"]) & ~is_unit
    is_gone |= is_unit & (age_s > np.where(old["id"] < 0, turn.ai.fighting.danger_s, turn.ai.scouting.forget_s))
    is_gone |= ~are_in(old["player"], set_of(NATURE, *view.undefeated) & (view.enemies | 1 << NATURE))
    if len(recent := np.flatnonzero(is_unit & (age_s <= turn.ai.fighting.orders_s) & (old["id"] > 0))):
        has_died = view.saw_die(old.take(recent))
        turn.seen_dying = old.take(recent).compress(has_died)
        is_gone[recent] |= has_died
    old = old.compress(~is_gone)
    _finish_towers(turn, old)
    memory.sightings = joined(old, seen)
    hit, killed = _hit_unseen(turn, seen, old), _killed_unseen(turn, seen)[:GUESSES_MAX]
    _note_ambushes(turn, killed)
    if len(hit) or len(killed) or len(lost_buildings):
        hit, killed = _blame_towers(turn, hit, killed, lost_buildings)
        guessed = _unseen_attackers(turn, hit, killed)
        memory.sightings = joined(without(old, guessed), guessed, seen)
    update_hidden_towers(turn)


def _finish_towers(turn: Turn, unseen: Records) -> None:
    """Take a tower that was being built when last seen to be finished, once a crew would have had the time."""
    for index in np.flatnonzero(turn.catalogue.is_tower[unseen["type"]] & (unseen["finished"] == 0)).tolist():
        tower = unseen[index]
        left_ms = turn.catalogue.building_left_ms(tower)
        if turn.seconds_since(int(tower["tick"])) * MILLISECONDS * TOWER_CREW >= left_ms:
            tower["finished"], tower["hp"] = 1, tower["max_hp"]


def _hit_unseen(turn: Turn, seen: Records, old: Records) -> Records:
    """For each enemy that has just shot from the fog, an own entity that knows of it, a wounded one if any."""
    hit = turn.own.compress(turn.own["attacker"] != 0)
    if not len(hit):
        return hit
    known = [*seen["id"].tolist(), *old["id"][old["kind"] == EntityKind.BUILDING.value].tolist()]
    hit = hit.compress(~is_in(hit["attacker"], known))
    hit = hit.take(np.argsort(hit["hp"] == hit["max_hp"], kind="stable"))
    return hit.take(np.unique(hit["attacker"], return_index=True)[1][:GUESSES_MAX])


def _blame_towers(turn: Turn, hit: Records, killed: Records, lost_buildings: Records) -> tuple[Records, Records]:
    """Note the shots that came from towers. Returns the hit and the killed that were the victims of something else."""
    catalogue, notes, settings = turn.catalogue, turn.notes, turn.ai.fighting
    is_by_tower = catalogue.is_tower[hit["attacker_type"]] & ~catalogue.is_soldier[hit["type"]]
    witnesses, hit = hit.compress(is_by_tower), hit.compress(~is_by_tower)
    for each in witnesses.compress(witnesses["hp"] < witnesses["max_hp"]):
        note_shot(turn, position_of(each), int(each["attacker_type"]))
    tower = int(witnesses["attacker_type"][0]) if len(witnesses) else catalogue.building(EntityRole.TOWER)
    # A shot that kills at once tells nobody its type, unless somebody stands near.
    is_possible = not len(turn.of(turn.memory.sightings, catalogue.is_soldier & catalogue.is_shooter))
    is_likely = notes.has_met_builders or turn.seconds_since(0) < turn.level.first_attack_s

    def is_blamed(victim: Position) -> bool:
        if is_covered(turn, victim):
            return True
        if not tower or len(within(hit, victim, settings.danger_tiles)):
            return False
        is_repeated = any(
            each.times > 1 and distance(each.at, victim) <= settings.crowd_tiles for each in notes.ambushes
        )
        if is_by_one := bool(
            (is_possible and (is_likely or is_repeated)) or len(within(witnesses, victim, settings.danger_tiles))
        ):
            note_shot(turn, victim, tower)
        return is_by_one

    foundations = lost_buildings.compress(
        (lost_buildings["finished"] == 0) & catalogue.qualifies[lost_buildings["type"]]
    )
    for position in map(position_of, foundations):
        if not len(within(turn.of(turn.in_sight, catalogue.is_dangerous), position, settings.danger_tiles)):
            is_blamed(position)
    return hit, killed.compress([not is_blamed(position_of(each)) for each in killed])


def _unseen_attackers(turn: Turn, hit: Records, killed: Records) -> Records:
    """A guess for each enemy that has hit one of its entities from the fog, or killed a citizen with a single shot.

    Its tick is the one before this, so it does not count as in sight. Such a killer has its victim's id, negated, and
    a `max_hp` of 0, as its type is a guess too.
    """
    enemy = next((each for each in sorted(turn.view.undefeated) if turn.view.enemies >> each & 1), 0)
    counts = turn.notes.enemy_types
    usual = (
        max(counts, key=counts.__getitem__) if counts else next(iter(turn.notes.ranking or turn.catalogue.soldiers), 0)
    )
    victims = joined(hit, killed if usual else killed[:0])
    if not (len(victims) and enemy and turn.notes.home):
        return np.zeros(0, SEEN)
    guessed = np.zeros(len(victims), SEEN)
    guessed[["type", "player", "kind", "finished", "tick"]] = usual, enemy, EntityKind.UNIT, 1, turn.tick - 1
    guessed["id"] = -victims["id"]
    guessed["id"][: len(hit)], guessed["type"][: len(hit)] = hit["attacker"], hit["attacker_type"]
    max_hp = turn.catalogue.stats["max_hp"][guessed["type"]]
    # It counts as wounded, so that its death in the fight is noticed.
    guessed["hp"], guessed["max_hp"] = max_hp - 1, max_hp * (guessed["id"] > 0)
    for guess, victim in zip(guessed, victims, strict=True):
        guess["x"], guess["y"] = on_map(beyond(position_of(victim), turn.home, UNSEEN_SHOOTER_TILES), turn.view.size)
    return guessed


def _note_ambushes(turn: Turn, killed: Records) -> None:
    """Count the separate times that citizens died at each place. One is forgotten once its soldiers stand there."""
    notes, settings = turn.notes, turn.ai.fighting
    notes.ambushes = [
        each for each in notes.ambushes if not len(within(turn.soldiers, each.at, settings.crowd_tiles // 2))
    ]
    for position in map(position_of, killed[:AMBUSHES_KEPT]):
        known = next((each for each in notes.ambushes if distance(each.at, position) <= settings.crowd_tiles), None)
        if known is None:
            notes.ambushes = [*notes.ambushes, Ambush(at=position, tick=turn.tick)][-AMBUSHES_KEPT:]
        else:
            known.times += turn.seconds_since(known.tick) > settings.danger_s
            known.tick = turn.tick


def _killed_unseen(turn: Turn, seen: Records) -> Records:
    """Its citizens who have vanished with no enemy near. It also notes where scouts were lost."""
    catalogue, before = turn.catalogue, turn.memory.civilians
    turn.memory.civilians = turn.of(turn.own, catalogue.is_citizen | catalogue.is_scout)
    lost = without(before, turn.own)
    if not len(lost):
        return lost
    lost = lost.compress(~are_in(lost["task"], set_of(Task.POPULATE, Task.BOARD)))
    places = [*turn.notes.scouts_lost_at, *map(position_of, turn.of(lost, catalogue.is_scout))]
    turn.notes.scouts_lost_at = places[-SCOUT_LOSSES_KEPT:]
    lost, armed = turn.of(lost, catalogue.is_citizen), turn.of(seen.compress(seen["finished"]), catalogue.is_dangerous)
    is_explained = in_cells(turn.cells_near(turn.of(armed, ~catalogue.is_citizen), turn.ai.fighting.danger_tiles), lost)
    # An enemy's citizens need several blows.
    is_explained |= in_cells(turn.cells_near(armed, turn.ai.fighting.danger_tiles), lost) & (
        lost["hp"] < lost["max_hp"]
    )
    return lost.compress(~is_explained)
