"""Meeting raids: soldiers go out if they can win, and citizens run unless they are needed and cornered."""

from collections.abc import Iterator

import numpy as np

from epochal.ai.budget import Wish
from epochal.ai.construction import wish_to_build
from epochal.ai.geometry import Place, Things, distance, distances, nearest, place_of, towards, within
from epochal.ai.turn import Turn, among, ids, in_cells
from epochal.sim.commands.schema import Plain
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import Kind, Role, Task
from epochal.sim.maps.grids import Mask


def wish_for_tower(turn: Turn) -> Iterator[Wish]:
    return _wish_at_home(turn, Role.TOWER, turn.level.home_towers)


def wish_for_house(turn: Turn) -> Iterator[Wish]:
    """Houses give morale to the towers and defenders near a town."""
    return _wish_at_home(turn, Role.HOUSE, turn.ai.town.houses)


def _wish_at_home(turn: Turn, role: Role, wanted: int) -> Iterator[Wish]:
    number, tiles = turn.catalogue.building(role), turn.ai.fighting.refuge_tiles
    if number and len(within(turn.of_role(turn.buildings, role), turn.home, tiles)) < wanted:
        yield wish_to_build(turn, number, turn.home, tiles)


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


def stand_down(turn: Turn) -> None:
    """Citizens do not chase a raid that has left."""
    if len(chasers := turn.citizens.compress(turn.citizens["task"] == Task.ATTACK)):
        turn.send(Plain(do="stop", units=ids(chasers)))


def _is_in_town(turn: Turn, things: Things) -> Mask:
    return distances(things, turn.home) <= turn.ai.fighting.refuge_tiles


def _meet(turn: Turn, band: Things, front: Place, defenders: Things) -> None:
    numbers = turn.ai.fighting
    towers = turn.of_role(turn.finished, Role.TOWER)
    covering = towers.compress(distances(towers, front) <= turn.catalogue.stats["range"][towers["type"]] // TILE)
    keep = nearest(within(towers, turn.home, numbers.refuge_tiles), front)
    # With a tower to stand behind, they let the raid come into its range.
    refuge = _behind(turn, place_of(keep[0]), front, numbers.crowd_tiles // 2) if len(keep) else turn.home
    is_cornered = distance(front, refuge) <= numbers.cornered_tiles
    garrison = np.concatenate([defenders, covering])
    odds = turn.odds_percent(garrison, band)
    is_sally = is_cornered or odds >= numbers.sally_odds_percent
    _send(turn, "attack_move", defenders, front if is_sally else refuge)
    citizens = within(turn.citizens, front, numbers.battle_tiles)
    odds_needed = numbers.last_stand_odds_percent if is_cornered else numbers.militia_odds_percent
    is_needed = odds < numbers.safe_odds_percent
    if is_needed and turn.odds_percent(np.concatenate([garrison, citizens]), band) >= odds_needed:
        militia = turn.take(nearest(citizens, front, len(band) * numbers.defenders_per_raider))
        _fight_as_militia(turn, militia, band, front)
    else:
        exposed = within(citizens, front, numbers.danger_tiles if is_needed else numbers.cornered_tiles)
        _send(turn, "move", turn.take(exposed), _way_out(turn, front) if is_cornered else refuge)


def _fight_as_militia(turn: Turn, militia: Things, band: Things, front: Place) -> None:
    """Their blows are weak, so they are put together on one raider at a time."""
    if len(band) > turn.ai.fighting.focus_raiders:
        _send(turn, "attack_move", militia, front)
        return
    close = within(band, front, turn.ai.fighting.crowd_tiles // 2)
    target = int(close["id"][close["hp"].argmin()])
    turn.work("attack", militia.compress((militia["task"] != Task.ATTACK) | (militia["target"] != target)), target)


def _way_out(turn: Turn, front: Place) -> Place:
    towns = turn.safe(turn.of_role(turn.finished, Role.TOWN))
    if len(towns):
        return place_of(nearest(towns, turn.home)[0])
    return _behind(turn, turn.home, front, turn.ai.fighting.battle_tiles)


def _behind(turn: Turn, place: Place, front: Place, tiles: int) -> Place:
    (width, height), (x, y) = turn.view.size, place
    x, y = towards(place, (x + (x - front[0]) * tiles, y + (y - front[1]) * tiles + 1), tiles)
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
