"""Meeting raids: soldiers go out if they can win, and citizens run unless they are needed and cornered."""

from collections.abc import Iterator

import numpy as np

from epochal.ai.budget import Wish
from epochal.ai.construction import wish_to_build
from epochal.ai.places import Place, Things, distance, distances, nearest, place_of, towards, within
from epochal.ai.turn import Turn, among, in_cells
from epochal.sim.kernel.codes import Kind, Role, Task
from epochal.sim.maps.grids import Mask


def wish_for_defences(turn: Turn) -> Iterator[Wish]:
    """Towers at home, and the houses that give them and their defenders morale."""
    home, tiles = turn.home, turn.ai.fighting.refuge_tiles
    for role, wanted in ((Role.TOWER, turn.level.home_towers), (Role.HOUSE, turn.ai.town.houses)):
        number = turn.catalogue.building(role)
        is_lacking = number and len(within(turn.of_role(turn.buildings, role), home, tiles)) < wanted
        # Houses cost stone too, and the tower comes first.
        if is_lacking:
            yield wish_to_build(turn, number, home, tiles)
            return


def raiders(turn: Turn) -> Things:
    """The armed units in sight that are near its citizens or buildings."""
    units = turn.armed_enemies
    units = units.compress((units["kind"] == Kind.UNIT) & (units["tick"] == turn.tick))
    if not len(units):
        return units
    homeland = turn.cells_near(np.concatenate([turn.buildings, turn.citizens]), turn.ai.fighting.danger_tiles)
    # Citizens at their own work are no raid.
    is_raiding = (turn.catalogue.role[units["type"]] != Role.CITIZEN) | _is_in_town(turn, units)
    return units.compress(in_cells(homeland, units) & is_raiding)


def defend(turn: Turn, raid: Things, reserve: Things) -> Things:
    """Meets each band of the raid, nearest first. Returns the soldiers who were not needed."""
    turn.notes.provoked = True
    for _ in range(turn.ai.fighting.waves_max):
        if not len(raid):
            break
        front = place_of(nearest(raid, turn.home)[0])
        is_in_band = distances(raid, front) <= turn.ai.fighting.battle_tiles
        defenders = nearest(reserve, front, int(is_in_band.sum()) * turn.ai.fighting.defenders_per_raider)
        _meet(turn, raid.compress(is_in_band), front, defenders)
        raid, reserve = raid.compress(~is_in_band), reserve.compress(~among(reserve["id"], defenders["id"]))
    return reserve


def _is_in_town(turn: Turn, things: Things) -> Mask:
    return distances(things, turn.home) <= turn.ai.fighting.refuge_tiles


def _meet(turn: Turn, band: Things, front: Place, defenders: Things) -> None:
    numbers = turn.ai.fighting
    towers = within(turn.of_role(turn.finished, Role.TOWER), front, numbers.refuge_tiles)
    is_at_home = distance(front, turn.home) <= numbers.refuge_tiles
    garrison = np.concatenate([defenders, towers])
    odds = turn.odds_percent(garrison, band)
    _send(turn, "attack_move", defenders, front if is_at_home or odds >= numbers.sally_odds_percent else turn.home)
    citizens = within(turn.citizens, front, numbers.battle_tiles)
    odds_needed = numbers.last_stand_odds_percent if is_at_home else numbers.militia_odds_percent
    if odds < numbers.safe_odds_percent and turn.odds_percent(np.concatenate([garrison, citizens]), band) >= odds_needed:
        _send(turn, "attack_move", turn.take(nearest(citizens, front, len(band) * numbers.defenders_per_raider)), front)
    else:
        exposed = within(citizens, front, numbers.danger_tiles)
        _send(turn, "move", turn.take(exposed), _refuge(turn, front, is_at_home))


def _refuge(turn: Turn, front: Place, is_at_home: bool) -> Place:
    if not is_at_home:
        return turn.home
    towns = turn.safe(turn.of_role(turn.finished, Role.TOWN))
    if len(towns):
        return place_of(nearest(towns, turn.home)[0])
    (width, height), (x, y) = turn.view.size, turn.home
    step = turn.ai.fighting.battle_tiles
    x, y = towards(turn.home, (x + (x - front[0]) * step, y + (y - front[1]) * step + 1), step)
    return min(max(x, 0), width - 1), min(max(y, 0), height - 1)


def _send(turn: Turn, verb: str, units: Things, place: Place) -> None:
    """A new order breaks off a fight and a walk, so those who are already at it get none."""
    slack = turn.ai.fighting.crowd_tiles
    is_on_way = (units["task"] == Task[verb.upper()]) & (
        (units["goal_x"] - place[0]) ** 2 + (units["goal_y"] - place[1]) ** 2 <= slack**2
    )
    is_fighting = (units["foe"] != 0) & (units["task"] != Task.GATHER) & (verb == "attack_move")
    is_there = (units["task"] == Task.IDLE) & (distances(units, place) < slack // 2)
    turn.go(verb, units.compress(~(is_on_way | is_fighting | is_there)), place)
