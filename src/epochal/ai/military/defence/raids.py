"""Defence against raids. Soldiers go out if they can win, and citizens flee unless they are needed to fight."""

from math import isqrt

import numpy as np

from epochal.ai.building_placement import safe_ground
from epochal.ai.geometry import (
    Position,
    Records,
    beyond,
    distance,
    distances,
    goals_of,
    middle,
    nearest,
    on_map,
    position_of,
    sample,
    squared_gaps,
    within,
)
from epochal.ai.memory import AttackWave
from epochal.ai.military.battle.contact import covering, find_battle, is_engaged
from epochal.ai.military.battle.orders import fight
from epochal.ai.military.waves import members, reserve_of
from epochal.ai.turn import Turn, ids, in_cells, is_in, joined, without
from epochal.sim.commands.schema import SimpleCommand
from epochal.sim.kernel.enums import EntityKind, EntityRole, Task
from epochal.sim.kernel.traits import are_in, set_of

FLEE_TILES = 6
"""Citizens flee from a raider who is this near, whatever its range."""
SCATTER_MARGIN_TILES = 3
SCATTERED_MAX = 32
MILITIA_LIFE_S = 6
SALLY_S = 8
RECALL_RATIO = 3
"""A wave that is this many times as strong as a raid is not called home for it."""


def raiders(turn: Turn) -> Records:
    """The threats on land that are near its citizens, or near its own or an ally's buildings."""
    threats = turn.land_threats
    if not len(threats):
        return threats
    allied = turn.allied.compress(turn.allied["kind"] == EntityKind.BUILDING.value)
    homeland = turn.cells_near(joined(turn.buildings, turn.citizens, allied), turn.ai.fighting.danger_tiles)
    victims = turn.own.compress(turn.own["attacker"] != 0)
    is_shooting_in = is_in(threats["id"], victims["attacker"][in_cells(homeland, victims)])
    return threats.compress(in_cells(homeland, threats) | is_shooting_in)


def defend(turn: Turn, raid: Records) -> tuple[Records, bool]:
    """Respond to each band of raiders, nearest first.

    Returns the reserve that was not needed, and whether a band is too strong for the soldiers at home.
    """
    settings, is_outmatched = turn.ai.fighting, False
    _flee_from_ships(turn)
    if len(on_land := turn.of(raid, ~turn.catalogue.is_aircraft)):
        _recall_waves(turn, on_land)
    reserve = reserve_of(turn)
    for _ in range(settings.waves_max):
        if not len(raid):
            break
        front = position_of(nearest(raid, turn.home)[0])
        band = within(turn.land_threats, front, settings.battle_tiles + isqrt(len(raid)) // 2)
        raid = without(raid, band)
        is_own = (
            len(turn.buildings) > 0
            and distances(joined(turn.buildings, turn.citizens), front).min() <= settings.town_tiles
        )
        if turn.catalogue.is_aircraft[band["type"]].all():
            turn.notes.provoked |= bool(is_own)
            reserve = without(reserve, _respond_to_aircraft(turn, band, reserve))
            continue
        if is_own:
            turn.notes.provoked, turn.notes.raided_tick = True, turn.tick
        foes = joined(band, covering(turn, turn.enemy_towers, [front], 1))
        # More may be behind those that it sees, so a small army is divided only between several bands.
        is_divided = len(raid) > 0 or len(reserve) > settings.wave_soldiers_max // 10
        defenders = _enough(turn, reserve, foes, front) if is_divided else _in_time(turn, reserve, front)
        odds = _respond_to_band(turn, band, foes, front, defenders)
        is_outmatched |= bool(is_own) and odds < settings.safe_odds_percent
        reserve = without(reserve, defenders)
    return reserve, is_outmatched


def _recall_waves(turn: Turn, raid: Records) -> None:
    """If those at home cannot meet the raid, call back the waves that are near, or that it is worth turning for."""
    front, notes = position_of(nearest(raid, turn.home)[0]), turn.notes
    garrison = joined(reserve_of(turn), covering(turn, turn.own_towers, [front], 1))
    if not notes.waves or turn.odds_percent(garrison, raid) >= turn.ai.fighting.safe_odds_percent:
        return

    def is_recalled(wave: AttackWave) -> bool:
        if (
            not len(army := members(turn, wave))
            or wave.phase == "sail"
            or (notes.is_cut_off and not turn.may_walk(middle(army), front))
        ):
            return False
        is_near = distance(middle(army), front) <= 2 * turn.ai.fighting.town_tiles
        is_busy = wave.phase == "assault" and army["foe"].any()
        return is_near or (
            not is_busy
            and turn.odds_percent(army, raid) < 100 * RECALL_RATIO
            and turn.odds_percent(garrison, raid) < 100
        )

    notes.waves = [wave for wave in notes.waves if not is_recalled(wave)]


def _in_time(turn: Turn, reserve: Records, front: Position) -> Records:
    """The reserve, nearest first, without those who would come too long after the first to count."""
    ranked = nearest(reserve, front, len(reserve))
    if not len(ranked):
        return ranked
    tiles = distance(position_of(ranked[0]), front) + 2 * turn.ai.fighting.town_tiles + isqrt(len(ranked))
    return within(ranked, front, tiles)


def _enough(turn: Turn, reserve: Records, foes: Records, front: Position) -> Records:
    """The nearest of the reserve, up to a strength that wins with few losses."""
    ranked = _in_time(turn, reserve, front)
    needed = turn.catalogue.strength(foes, ranked) * turn.ai.fighting.defenders_per_raider if len(ranked) else 0
    return ranked[: turn.catalogue.strengths(ranked, foes).cumsum().searchsorted(needed) + 1]


def _respond_to_band(turn: Turn, band: Records, foes: Records, front: Position, defenders: Records) -> int:
    """Give the defenders and the citizens near their orders. Returns the odds of the soldiers and towers."""
    settings = turn.ai.fighting
    allies = within(
        turn.of(turn.allied, turn.catalogue.is_soldier | turn.catalogue.is_tower), front, settings.danger_tiles
    )
    towers = covering(turn, turn.own_towers, [front], 1)
    garrison = joined(_with_morale(turn, defenders, front), allies, towers)
    odds, post = turn.odds_percent(garrison, foes), _post(turn, band, front)
    is_cornered = distance(front, post) <= settings.cornered_tiles
    is_sally = is_cornered or _may_sally(turn, band, front, defenders, odds)
    citizens = _enough(turn, within(turn.citizens, front, settings.danger_tiles), foes, front)
    needed = _militia_odds_needed(turn, band, citizens, odds, is_covered=len(towers) > 0, is_cornered=is_cornered)
    has_militia = (
        needed > 0
        and _can_citizens_fight(turn, band, foes)
        and turn.odds_percent(joined(garrison, citizens), foes) >= needed
    )
    if is_sally or has_militia:
        if turn.seconds_since(turn.notes.sally_tick) > 2 * SALLY_S:
            turn.notes.sally_tick = turn.tick
        if len(defenders) and (battle := find_battle(turn, defenders)):
            fight(turn, defenders, battle)
        else:
            turn.direct("attack_move", defenders, front)
    elif len(defenders):
        turn.notes.held_tick = turn.tick
        turn.direct("move", defenders, post)
    if has_militia:
        fight_as_militia(turn, turn.take(citizens), band, front)
    else:
        _flee(turn, band, odds)
    return odds


def _may_sally(turn: Turn, band: Records, front: Position, defenders: Records, odds: int) -> bool:
    """To turn away from a fight costs lives, and to turn back and forth costs all, so a decision tends to stand."""
    settings, speed = turn.ai.fighting, turn.catalogue.stats["speed"]
    is_kited = turn.catalogue.is_shooter[band["type"]].all() and not turn.catalogue.is_shooter[defenders["type"]].any()
    if not is_kited and is_engaged(defenders) and (speed[band["type"]].min() > speed[defenders["type"]]).all():
        return True
    is_holding = turn.seconds_since(turn.notes.held_tick) <= turn.level.think_s
    is_fighting = defenders["attacker"].any() or defenders["foe"].any()
    # A new order makes a soldier forget its attacker, so that alone would not keep a sally going.
    is_under_way = turn.notes.sally_tick > 0 and turn.seconds_since(turn.notes.sally_tick) <= SALLY_S
    if (not is_holding and is_under_way) or (
        is_fighting and (not is_holding or (is_engaged(defenders) and not is_kited))
    ):
        return odds >= settings.last_stand_odds_percent
    # Away from its towns, more may be behind those that it sees.
    is_far = not len(within(turn.towns, front, settings.danger_tiles))
    return odds >= (settings.safe_odds_percent if is_far or is_holding else settings.sally_odds_percent)


def _militia_odds_needed(
    turn: Turn, band: Records, citizens: Records, odds: int, *, is_covered: bool, is_cornered: bool
) -> int:
    """The odds, with the citizens, at which they fight. It is 0 if the soldiers and towers do not need them."""
    settings, speed = turn.ai.fighting, turn.catalogue.stats["speed"]
    is_begun = bool((citizens["task"] == Task.ATTACK.value).any())
    is_caught = len(citizens) > 0 and speed[band["type"]].min() > speed[citizens["type"][0]]
    if is_caught and is_begun and not len(turn.soldiers):
        # Those who turned away now would be killed one by one.
        return settings.last_stand_odds_percent
    if odds >= settings.safe_odds_percent:
        return 0
    if is_caught and is_covered:
        return (settings.last_stand_odds_percent + settings.sally_odds_percent) // 2
    return settings.sally_odds_percent if is_cornered or is_begun else settings.militia_odds_percent


def _can_citizens_fight(turn: Turn, band: Records, foes: Records) -> bool:
    """Whether most raiders are in sight, and they have no tower, and need several blows to kill a citizen."""
    catalogue = turn.catalogue
    if len(band) < len(foes) or not (len(turn.citizens) and 2 * int((band["tick"] == turn.tick).sum()) > len(band)):
        return False
    victim = turn.citizens[0]
    damage = int(catalogue.damage_per_s[band["type"], victim["type"]].sum()) // len(band)
    return damage * MILITIA_LIFE_S <= int(victim["max_hp"]) and not catalogue.stats["splash"][band["type"]].any()


def _with_morale(turn: Turn, soldiers: Records, front: Position) -> Records:
    """Copies of the soldiers, with the hit points that its houses make theirs worth in a battle by its town."""
    tiles = turn.ai.fighting.refuge_tiles
    if distance(front, turn.home) > 2 * tiles:
        return soldiers
    houses = min(len(within(turn.of_role(turn.finished, EntityRole.HOUSE), turn.home, tiles)), turn.ai.town.houses)
    soldiers = soldiers.copy()
    soldiers["hp"] = (
        soldiers["hp"] // max(100 - houses * int(turn.view.rules.combat.morale_percent_per_point), 50) * 100
    )
    return soldiers


def _post(turn: Turn, band: Records, front: Position) -> Position:
    """Where soldiers wait for a raid that they cannot meet: behind a tower, so that it must come into its range."""
    towers = within(turn.own_towers, turn.home, turn.ai.fighting.town_tiles)
    shelter = middle(joined(towers, turn.towns[:1])) if len(towers) else turn.home
    if len(towers) and turn.catalogue.range_tiles[towers["type"][0]] > turn.catalogue.range_tiles[band["type"]].max():
        shelter = position_of(nearest(towers, front)[0])
    return safe_from_towers(turn, on_map(beyond(shelter, front, turn.ai.fighting.crowd_tiles // 2), turn.view.size))


def safe_from_towers(turn: Turn, position: Position) -> Position:
    return safe_ground(turn, position) if turn.has_cover and turn.tower_cover[position[::-1]] else position


def fight_as_militia(turn: Turn, militia: Records, band: Records, front: Position) -> None:
    """Make citizens fight. Their attack is weak, so against a few raiders they all focus on one at a time."""
    seen = band.compress(band["tick"] == turn.tick)
    if len(band) > turn.ai.fighting.focus_raiders or not (len(seen) and len(militia)):
        turn.direct("attack_move", militia, front)
        return
    gaps = distances(seen, middle(militia))
    close = seen.compress(gaps <= gaps.min() + turn.ai.fighting.crowd_tiles // 2)
    target = int(close["id"][close["hp"].argmin()])
    turn.work(
        "attack", militia.compress((militia["task"] != Task.ATTACK.value) | (militia["target"] != target)), target
    )


def stand_down(turn: Turn) -> None:
    """Stop the citizens who were fighting, and have had no order to go on."""
    fighters = turn.citizens.compress(are_in(turn.citizens["task"], set_of(Task.ATTACK, Task.ATTACK_MOVE)))
    if len(chasers := fighters.compress(~is_in(fighters["id"], turn.taken))):
        turn.send(SimpleCommand(do="stop", units=ids(chasers)))


def _flee_from_ships(turn: Turn) -> None:
    if len(ships := turn.of(turn.threats, turn.catalogue.is_ship)):
        _flee(turn, ships, 0)


def _flee(turn: Turn, band: Records, odds: int) -> None:
    """Send away the citizens whom the band is about to reach. The better the odds, the later they go."""
    band = sample(turn.of(band, ~turn.catalogue.is_citizen), 64)
    if not (len(band) and len(turn.citizens)):
        return
    settings, is_protected = turn.ai.fighting, odds >= turn.ai.fighting.safe_odds_percent
    least = (
        FLEE_TILES // 2
        if is_protected
        else FLEE_TILES
        if odds >= settings.last_stand_odds_percent
        else settings.danger_tiles
    )
    reach = np.maximum(turn.catalogue.reach_tiles[band["type"]] + (not is_protected), least)
    exposed = turn.take(turn.citizens.compress((squared_gaps(turn.citizens, band) <= reach**2).any(axis=1)))
    for _ in range(turn.ai.fighting.search_parties):
        if not len(exposed):
            break
        group = within(exposed, position_of(exposed[0]), turn.ai.fighting.crowd_tiles)
        refuge = _refuge(turn, middle(group), position_of(nearest(band, middle(group))[0]))
        is_fleeing = (group["task"] == Task.MOVE.value) & (
            distances(goals_of(group), refuge) <= turn.ai.fighting.crowd_tiles
        )
        turn.go("move", group.compress(~is_fleeing), refuge)
        exposed = without(exposed, group)


def _respond_to_aircraft(turn: Turn, band: Records, reserve: Records) -> Records:
    """Send those who can shoot at them, and return those. The other soldiers are of more use in an attack."""
    hunters = turn.of(reserve, turn.catalogue.is_anti_air)
    turn.direct("attack_move", hunters, position_of(nearest(band, turn.home)[0]))
    _scatter(turn, sample(band, 64))
    return hunters


def _scatter(turn: Turn, aircraft: Records) -> None:
    """Nobody outruns an aircraft, and towers do not stop it. But it can follow only one citizen at a time."""
    reach = turn.catalogue.reach_tiles[aircraft["type"]] + SCATTER_MARGIN_TILES
    exposed = turn.take(turn.citizens.compress((squared_gaps(turn.citizens, aircraft) <= reach**2).any(axis=1)))
    for index in np.flatnonzero(exposed["task"] != Task.MOVE.value)[:SCATTERED_MAX].tolist():
        here = x, y = position_of(exposed[index])
        away_x, away_y = np.subtract(here, position_of(nearest(aircraft, here)[0])).tolist()
        # Each keeps to its own angle, from straight away to nearly sideways.
        turning = int(exposed["id"][index]) % 7 - 3
        behind = x - away_x + turning * away_y, y - away_y - turning * away_x
        goal = beyond(here, behind, turn.ai.fighting.town_tiles)
        turn.go("move", exposed[index : index + 1], goal)


def _refuge(turn: Turn, start: Position, raider: Position) -> Position:
    """The nearest tower or town that lies away from the raider, or else just a place farther from it."""
    shelters = turn.beyond_towers(joined(turn.own_towers, turn.towns))
    is_away = distances(shelters, raider) >= np.maximum(
        distances(shelters, start) + 1,
        np.where(turn.catalogue.is_tower[shelters["type"]], FLEE_TILES - 2, 2 * FLEE_TILES),
    )
    if len(shelters := shelters.compress(is_away)):
        return on_map(beyond(position_of(nearest(shelters, start)[0]), raider, 2), turn.view.size)
    return safe_ground(turn, on_map(beyond(start, raider, turn.ai.fighting.danger_tiles), turn.view.size))
