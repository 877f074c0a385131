"""The fleet: transports for an army that must cross water, and warships to guard them and the coast."""

from collections.abc import Iterator
from math import isqrt

from epochal.ai.budget import PurchaseRequest
from epochal.ai.construction import request_trained
from epochal.ai.geometry import Records, goals_of, middle, nearest, position_of, values_at, window, within
from epochal.ai.ground import GroundKind
from epochal.ai.military.battle.contact import covering
from epochal.ai.production import owned_count
from epochal.ai.scouting import likely_starts
from epochal.ai.turn import TOWER_MARGIN_TILES, Turn, ids, is_in, joined
from epochal.sim.commands.schema import SimpleCommand
from epochal.sim.kernel.constants import RATIO_ONE
from epochal.sim.kernel.enums import EntityRole, Task


def update_crossing_need(turn: Turn) -> None:
    if turn.view.has_enemies and turn.is_due(2 * turn.ai.scouting.reach_s):
        knows_sea = bool((turn.memory.ground == GroundKind.WATER.value).any())
        has_wave_abroad = turn.notes.is_cut_off and bool(turn.notes.waves)
        turn.notes.is_cut_off = has_wave_abroad or (knows_sea and not _may_walk_to_enemy(turn))


def request_fleet(turn: Turn) -> Iterator[PurchaseRequest]:
    catalogue, settings = turn.catalogue, turn.ai.recruiting
    enemy_ships = turn.of(turn.enemies, catalogue.is_warship)
    if turn.notes.is_cut_off and (ferries := catalogue.offered(catalogue.is_ferry)):
        places = int(catalogue.stats["places"][ferries[0]])
        soldiers = _soldiers_on_home_land(turn) + len(turn.of(turn.passengers, catalogue.is_soldier))
        wanted = min((soldiers + places // 2) // places, settings.ferries_max)
        yield from request_trained(turn, ferries[0], wanted - owned_count(turn, catalogue.is_ferry))
    has_coast = turn.notes.is_cut_off or len(turn.of_role(turn.buildings, EntityRole.DOCK)) > 0
    wanted = (
        len(enemy_ships) + settings.warships
        if len(enemy_ships)
        else min(settings.warships, len(turn.soldiers) // turn.level.wave_soldiers) * turn.notes.is_cut_off
    )
    if has_coast and (warship := _best_warship(turn, enemy_ships)):
        yield from request_trained(
            turn, warship, min(wanted, len(turn.citizens) // 4) - owned_count(turn, catalogue.is_warship)
        )


def command_fleet(turn: Turn) -> None:
    """Fight ships that it can beat, escort transports, shell docks, and otherwise explore with one ship."""
    catalogue = turn.catalogue
    fleet = turn.of(turn.own, catalogue.is_warship)
    if not (len(fleet) and turn.is_due(turn.ai.fighting.orders_s)):
        return
    centre, docks = middle(fleet), turn.of_role(turn.buildings, EntityRole.DOCK)
    ships = turn.of(turn.recent_enemies, catalogue.is_ship)
    prey = turn.beyond_towers(joined(ships, turn.of(turn.enemies, catalogue.on_shore)))
    ferries = turn.of(turn.own, catalogue.is_ferry)
    sailing = ferries.compress(ferries["task"] == Task.UNLOAD.value)
    foes = joined(
        within(turn.of(ships, catalogue.is_warship), centre, turn.ai.fighting.battle_tiles),
        covering(turn, turn.enemy_towers, [centre], TOWER_MARGIN_TILES),
    )
    if len(foes) and len(docks) and turn.odds_percent(fleet, foes) < turn.level.retreat_odds_percent:
        turn.direct("move", fleet, position_of(docks[0]))
    elif len(sailing) and not len(foes):
        turn.direct("attack_move", fleet, position_of(goals_of(sailing)[0]))
    elif len(prey):
        turn.direct("attack_move", fleet, position_of(nearest(prey, centre)[0]))
    elif not (fleet["task"] == Task.EXPLORE.value).any():
        turn.send(SimpleCommand(do="explore", units=ids(fleet[:1])))


def _soldiers_on_home_land(turn: Turn) -> int:
    """Those of a wave count too, as one may have set out before the water was known."""
    labels = [int(each) for each in turn.landmasses[window(turn.home, 1)].flat if each]
    return int(is_in(values_at(turn.landmasses, turn.soldiers), labels).sum())


def _may_walk_to_enemy(turn: Turn) -> bool:
    goals = turn.enemy_capitals or likely_starts(turn)
    return any(turn.may_walk(turn.home, each) for each in goals) if goals else not turn.notes.is_cut_off


def _best_warship(turn: Turn, enemy_ships: Records) -> int:
    """The one that is strongest for its price against the enemy's ships, or else against its own kind."""
    catalogue = turn.catalogue
    offered = [
        each
        for each in catalogue.offered(catalogue.is_warship & catalogue.is_armed)
        if catalogue.role[catalogue.producers(each)[0]] == EntityRole.DOCK.value
    ]
    foes = enemy_ships["type"] if len(enemy_ships) else offered

    def worth(number: int) -> int:
        strength = isqrt(int(catalogue.stats["max_hp"][number]) * int(catalogue.damage_per_s[number, foes].sum()))
        return strength * RATIO_ONE // catalogue.work_s(catalogue.price(number))

    return max(offered, key=worth, default=0)
