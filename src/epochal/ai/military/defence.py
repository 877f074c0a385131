"""Defence against raids. Soldiers go out if they can win, and citizens flee unless they are needed to fight."""

from collections.abc import Iterator

import numpy as np

from epochal.ai.budget import PurchaseRequest
from epochal.ai.construction import request_building
from epochal.ai.geometry import Position, Records, distance, distances, nearest, position_of, towards, within
from epochal.ai.turn import Turn, ids, in_cells, is_in
from epochal.sim.commands.schema import SimpleCommand
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import EntityKind, EntityRole, Task
from epochal.sim.maps.grids import Mask


def request_tower(turn: Turn) -> Iterator[PurchaseRequest]:
    return _request_at_home(turn, EntityRole.TOWER, turn.level.home_towers)


def request_house(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request a house, which gives morale to the towers and defenders near a town."""
    return _request_at_home(turn, EntityRole.HOUSE, turn.ai.town.houses)


def _request_at_home(turn: Turn, role: EntityRole, wanted: int) -> Iterator[PurchaseRequest]:
    number, tiles = turn.catalogue.building(role), turn.ai.fighting.refuge_tiles
    if number and len(within(turn.of_role(turn.buildings, role), turn.home, tiles)) < wanted:
        yield request_building(turn, number, turn.home, tiles)


def raiders(turn: Turn) -> Records:
    """The armed units in sight that are near its citizens or buildings."""
    units = turn.armed_enemies
    units = units.compress((units["kind"] == EntityKind.UNIT) & (units["tick"] == turn.tick))
    if not len(units):
        return units
    homeland = turn.cells_near(np.concatenate([turn.buildings, turn.citizens]), turn.ai.fighting.danger_tiles)
    # Enemy citizens are not a raid unless they are in its town.
    is_raiding = (turn.catalogue.role[units["type"]] != EntityRole.CITIZEN) | _is_in_town(turn, units)
    return units.compress(in_cells(homeland, units) & is_raiding)


def defend(turn: Turn, raid: Records, reserve: Records) -> Records:
    """Respond to each band of raiders, nearest first. Returns the soldiers who were not needed."""
    turn.notes.provoked = True
    for _ in range(turn.ai.fighting.waves_max):
        if not len(raid):
            break
        front = position_of(nearest(raid, turn.home)[0])
        is_in_band = distances(raid, front) <= turn.ai.fighting.battle_tiles
        defenders = nearest(reserve, front, int(is_in_band.sum()) * turn.ai.fighting.defenders_per_raider)
        _respond_to_band(turn, raid.compress(is_in_band), front, defenders)
        raid, reserve = raid.compress(~is_in_band), reserve.compress(~is_in(reserve["id"], defenders["id"]))
    return reserve


def stand_down(turn: Turn) -> None:
    """Stop the citizens who are chasing a raid that has left."""
    if len(chasers := turn.citizens.compress(turn.citizens["task"] == Task.ATTACK)):
        turn.send(SimpleCommand(do="stop", units=ids(chasers)))


def _is_in_town(turn: Turn, records: Records) -> Mask:
    return distances(records, turn.home) <= turn.ai.fighting.refuge_tiles


def _respond_to_band(turn: Turn, band: Records, front: Position, defenders: Records) -> None:
    settings = turn.ai.fighting
    towers = turn.of_role(turn.finished, EntityRole.TOWER)
    covering = towers.compress(distances(towers, front) <= turn.catalogue.stats["range"][towers["type"]] // TILE)
    home_tower = nearest(within(towers, turn.home, settings.refuge_tiles), front)
    # With a tower to stand behind, they let the raid come into its range.
    refuge = (
        _behind(turn, position_of(home_tower[0]), front, settings.crowd_tiles // 2) if len(home_tower) else turn.home
    )
    is_cornered = distance(front, refuge) <= settings.cornered_tiles
    garrison = np.concatenate([defenders, covering])
    odds = turn.odds_percent(garrison, band)
    is_sally = is_cornered or odds >= settings.sally_odds_percent
    _send(turn, "attack_move", defenders, front if is_sally else refuge)
    citizens = within(turn.citizens, front, settings.battle_tiles)
    odds_needed = settings.last_stand_odds_percent if is_cornered else settings.militia_odds_percent
    is_needed = odds < settings.safe_odds_percent
    if is_needed and turn.odds_percent(np.concatenate([garrison, citizens]), band) >= odds_needed:
        militia = turn.take(nearest(citizens, front, len(band) * settings.defenders_per_raider))
        _fight_as_militia(turn, militia, band, front)
    else:
        exposed = within(citizens, front, settings.danger_tiles if is_needed else settings.cornered_tiles)
        _send(turn, "move", turn.take(exposed), _escape_position(turn, front) if is_cornered else refuge)


def _fight_as_militia(turn: Turn, militia: Records, band: Records, front: Position) -> None:
    """Make citizens fight. Their attack is weak, so against a few raiders they all focus on one at a time."""
    if len(band) > turn.ai.fighting.focus_raiders:
        _send(turn, "attack_move", militia, front)
        return
    close = within(band, front, turn.ai.fighting.crowd_tiles // 2)
    target = int(close["id"][close["hp"].argmin()])
    turn.work("attack", militia.compress((militia["task"] != Task.ATTACK) | (militia["target"] != target)), target)


def _escape_position(turn: Turn, front: Position) -> Position:
    towns = turn.safe(turn.of_role(turn.finished, EntityRole.TOWN))
    if len(towns):
        return position_of(nearest(towns, turn.home)[0])
    return _behind(turn, turn.home, front, turn.ai.fighting.battle_tiles)


def _behind(turn: Turn, position: Position, front: Position, tiles: int) -> Position:
    (width, height), (x, y) = turn.view.size, position
    x, y = towards(position, (x + (x - front[0]) * tiles, y + (y - front[1]) * tiles + 1), tiles)
    return min(max(x, 0), width - 1), min(max(y, 0), height - 1)


def _send(turn: Turn, verb: str, units: Records, position: Position) -> None:
    """Order units to a position, except those already going there or fighting, whom a new order would interrupt."""
    slack = turn.ai.fighting.crowd_tiles
    is_on_way = (units["task"] == Task[verb.upper()]) & (
        (units["goal_x"] - position[0]) ** 2 + (units["goal_y"] - position[1]) ** 2 <= slack**2
    )
    is_fighting = (units["foe"] != 0) & (units["task"] != Task.GATHER) & (verb == "attack_move")
    is_there = (units["task"] == Task.IDLE) & (distances(units, position) < slack // 2)
    turn.go(verb, units.compress(~(is_on_way | is_fighting | is_there)), position)
