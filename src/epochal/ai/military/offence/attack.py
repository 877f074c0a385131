"""Attack waves. A wave marches, waits near its goal for stragglers, and assaults until it wins or retreats."""

from dataclasses import replace
from functools import partial

from epochal.ai.geometry import (
    Position,
    Records,
    as_records,
    distance,
    distances,
    marked_tiles,
    middle,
    nearest,
    position_of,
    values_at,
    window,
    within,
)
from epochal.ai.ground import GroundKind
from epochal.ai.memory import CELL_TILES, AttackWave
from epochal.ai.military.battle.contact import Battle, find_battle, is_engaged
from epochal.ai.military.battle.orders import fight
from epochal.ai.military.battle.sieges import bombard, leave_towers, outranging
from epochal.ai.military.offence.landings import begin_crossing, update_crossing
from epochal.ai.military.offence.targets import best_target, is_worth_bombarding, known_targets, outskirts, within_means
from epochal.ai.military.waves import members
from epochal.ai.scouting import likely_starts, stalest_position
from epochal.ai.turn import Turn, crowd_tiles, ids, is_in, joined, without
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.enums import Task

OVERWHELMING_ODDS_PERCENT = 500
"""With these odds, towers are not worth the time that a bombardment takes."""


def update_waves(turn: Turn) -> None:
    notes = turn.notes
    notes.waves = [wave for wave in notes.waves if _update_wave(turn, wave)]
    if len(notes.waves) > 1 and turn.is_due(turn.ai.fighting.orders_s):
        _merge_waves(turn)


def _update_wave(turn: Turn, wave: AttackWave) -> bool:
    """Update one wave. Returns False when it is over, which puts its survivors back in the reserve."""
    army = members(turn, wave)
    if wave.phase in ("board", "sail"):
        return update_crossing(turn, wave, army)
    if len(army) < len(wave.units):
        wave.units = ids(army)
    if not (turn.catalogue.is_soldier[army["type"]].any() and turn.view.has_enemies):
        return False
    if wave.phase == "retreat":
        is_moving = int((army["task"] == Task.MOVE.value).sum()) * 2 > len(army)
        return is_moving and (
            turn.seconds_since(wave.phase_tick) < turn.ai.fighting.staging_s or not turn.are_safe(army).all()
        )
    if (battle := find_battle(turn, army)) and not len(army := _give_battle(turn, wave, army, battle)):
        return True
    if wave.role == "raid" and wave.phase == "march" and turn.seconds_since(wave.phase_tick) > turn.ai.fighting.raid_s:
        # Towers have left it nothing to go for.
        _retreat(turn, wave)
    elif turn.seconds_since(wave.ordered_tick) >= turn.ai.fighting.orders_s or wave.goal is None:
        wave.ordered_tick = turn.tick
        _give_orders(turn, wave, army)
    return True


def _give_battle(turn: Turn, wave: AttackWave, army: Records, battle: Battle) -> Records:
    """Fight, bombard, keep away from towers or retreat. Returns the soldiers who are free to go on."""
    settings, ours = turn.ai.fighting, joined(army, battle.helpers)
    gunners = outranging(turn, army, battle.towers) if len(battle.towers) else army[:0]
    if len(gunners) * 2 > len(army) and len(battle.foes):
        # The towers cannot reach an army that fights from its own range.
        battle = replace(battle, towers=battle.towers[:0])
    odds = turn.odds_percent(ours, battle.opponents)
    is_only_towers = odds < OVERWHELMING_ODDS_PERCENT and not len(battle.foes)
    if len(gunners) and is_only_towers and is_worth_bombarding(turn, gunners, battle.towers):
        bombard(turn, army, gunners, battle.towers)
        return army[:0]
    needed = settings.tower_odds_percent if len(battle.towers) else settings.engage_odds_percent
    needed = min(needed, turn.level.attack_odds_percent)
    if odds >= (
        turn.level.retreat_odds_percent if is_engaged(army) and wave.phase == "assault" else needed
    ) or _must_fight(turn, battle):
        wave.phase, wave.via, wave.goal = "assault", None, None
        fight(turn, army, battle)
        return army[:0]
    if len(battle.towers) and (
        not len(battle.foes) or turn.odds_percent(ours, battle.foes) >= settings.engage_odds_percent
    ):
        if len(called_back := leave_towers(turn, without(army, gunners), battle.towers)):
            wave.phase, wave.via, wave.goal = "march", None, None
        elif len(gunners):
            bombard(turn, army, gunners, battle.towers)
            return army[:0]
        return army[:0] if len(called_back) else army
    _retreat(turn, wave)
    return army[:0]


def _retreat(turn: Turn, wave: AttackWave) -> None:
    """The reinforcements of the main army turn back with it."""
    notes = turn.notes
    is_main = wave.role == "main" and len(wave.units) == max(len(each.units) for each in notes.waves)
    notes.retreats += is_main
    for each in notes.waves:
        if each is wave or (is_main and each.phase in ("march", "stage") and each.role != "raid"):
            each.enter("retreat", turn.tick)
            turn.go("move", members(turn, each), turn.home)


def _must_fight(turn: Turn, battle: Battle) -> bool:
    """Whether there is nowhere to run to, or nothing to wait for."""
    return (
        not len(turn.citizens)
        or distance(battle.front, turn.home) <= turn.ai.fighting.battle_tiles
        or (turn.notes.is_cut_off and len(battle.foes) > 0 and not turn.may_walk(battle.front, turn.home))
    )


def _give_orders(turn: Turn, wave: AttackWave, army: Records) -> None:
    settings, centre = turn.ai.fighting, middle(army)
    if wave.via and (
        distance(centre, wave.via) <= crowd_tiles(turn, army) or (wave.goal == wave.via and _is_stuck(army))
    ):
        wave.via = None
    known = known_targets(turn)
    target = best_target(turn, army, known, is_raid=wave.role == "raid") if len(known) and not wave.via else known[:0]
    goal = wave.via or (position_of(target[0]) if len(target) else _goal_without_target(turn, wave, army, known))
    if goal is None:
        wave.phase, wave.goal = "assault" if not len(known) else wave.phase, centre
        if not len(known):
            _search(turn, wave, army)
    elif turn.notes.is_cut_off and not turn.may_walk(centre, goal):
        begin_crossing(turn, wave, army, goal)
    elif wave.phase == "stage":
        _stage(turn, wave, army, goal)
    elif wave.phase == "march" and _is_strung_out(turn, army) and distances(army, goal).min() <= settings.staging_tiles:
        wave.enter("stage", turn.tick)
        wave.goal = position_of(nearest(army, goal)[0])
        turn.direct("attack_move", army, wave.goal)
    elif goal == wave.goal and _is_stuck(army):
        _break_in(turn, wave, army, target)
    else:
        _advance(turn, wave, army, goal)


def _goal_without_target(turn: Turn, wave: AttackWave, army: Records, known: Records) -> Position | None:
    """Where the enemy may have started or, if towers guard all that is known of it, the land round them."""
    if (
        not turn.enemy_capitals
        and (starts := likely_starts(turn))
        and len(within_means(turn, army, as_records(starts[:1])))
    ):
        return starts[0]
    if not len(known):
        return _behind_walls(turn)
    is_under_way = wave.goal and not _is_stuck(army) and len(within_means(turn, army, as_records([wave.goal])))
    return wave.goal if is_under_way else outskirts(turn, army)


def _behind_walls(turn: Turn) -> Position | None:
    """The unknown ground in the middle of the enemy's walls, where its town must be."""
    if not len(walls := turn.of(turn.enemies, turn.catalogue.is_wall)):
        return None
    centre = int(walls["x"].sum()) // len(walls), int(walls["y"].sum()) // len(walls)
    area = window(centre, turn.ai.fighting.crowd_tiles)
    unknown = marked_tiles(turn.memory.ground[area] == GroundKind.UNKNOWN.value, area)
    return position_of(nearest(unknown, centre)[0]) if len(unknown) else None


def _is_strung_out(turn: Turn, army: Records) -> bool:
    gathered = len(within(army, middle(army), crowd_tiles(turn, army)))
    return gathered * 100 < len(army) * turn.ai.fighting.gathered_percent


def _stage(turn: Turn, wave: AttackWave, army: Records, goal: Position) -> None:
    if turn.seconds_since(wave.phase_tick) >= turn.ai.fighting.staging_s or not _is_strung_out(turn, army):
        wave.enter("assault", turn.tick)
        _advance(turn, wave, army, goal)


def _is_stuck(army: Records) -> bool:
    return not army["foe"].any() and int((army["task"] == Task.IDLE.value).sum()) * 2 > len(army)


def _break_in(turn: Turn, wave: AttackWave, army: Records, target: Records) -> None:
    """Make an army that can get no nearer attack a wall. Soldiers find a wall by themselves only if it is close."""
    walls = turn.without_ignored(turn.of(turn.enemies, turn.catalogue.is_wall))
    if len(wall := nearest(walls, middle(army))):
        # If this one cannot be reached either, the next is tried.
        turn.ignore(int(wall["id"][0]))
        turn.go("attack_move", army, position_of(wall[0]))
        turn.work("attack", army, int(wall["id"][0]))
    elif len(target):
        turn.ignore(int(target["id"][0]))
    else:
        _search(turn, wave, army)


def _advance(turn: Turn, wave: AttackWave, army: Records, goal: Position) -> None:
    wave.goal = goal
    army = without(army, _besiege_wall(turn, army))
    is_idle = (army["task"] == Task.IDLE.value) & (army["foe"] == 0)
    if distance(middle(army), goal) <= crowd_tiles(turn, army) if len(army) else False:
        turn.go("attack_move", army.compress(is_idle), goal)
        army = army.compress(~is_idle)
    turn.direct("attack_move", army, goal)


def _besiege_wall(turn: Turn, army: Records) -> Records:
    """Aim siege weapons at the weakest piece of the wall that blocks the army. Returns them."""
    if not len(siege := turn.of(army, turn.catalogue.is_siege)):
        return siege
    walls = turn.of(turn.enemies, turn.catalogue.is_wall)
    if not len(walls := walls.compress(is_in(walls["id"], army["foe"]))):
        return siege[:0]
    weakest = int(walls["id"][walls["hp"].argmin()])
    turn.work("attack", siege.compress(siege["target"] != weakest), weakest)
    return siege


def _search(turn: Turn, wave: AttackWave, army: Records) -> None:
    """Split the army into search parties, when an enemy is undefeated but none of its entities is known."""
    idle = army.compress((army["task"] == Task.IDLE.value) & (army["foe"] == 0))
    party_size = -(-len(army) // turn.ai.fighting.search_parties)
    while len(idle):
        party = nearest(idle, position_of(idle[0]), party_size)
        start = position_of(party[0])
        if position := stalest_position(turn, start, partial(_on_same_land, turn, start)):
            turn.go("attack_move", party, position)
        elif turn.notes.is_cut_off and (position := stalest_position(turn, start, partial(_known_land, turn))):
            begin_crossing(turn, wave, army, position)
            return
        idle = without(idle, party)


def _on_same_land(turn: Turn, start: Position, cells: Records) -> Records:
    """On a map with islands, the cells of this one that have not been searched lately."""
    if not turn.notes.is_cut_off:
        return cells
    seen_ticks = turn.memory.seen_ticks[cells["y"] // CELL_TILES, cells["x"] // CELL_TILES]
    is_stale = (seen_ticks == 0) | (turn.tick - seen_ticks > turn.ai.scouting.stale_s * TICKS_PER_S)
    return cells.compress(is_stale & (values_at(turn.landmasses, cells) == turn.landmasses[start[::-1]]))


def _known_land(turn: Turn, cells: Records) -> Records:
    return cells.compress(values_at(turn.memory.ground, cells) == GroundKind.OPEN.value)


def _merge_waves(turn: Turn) -> None:
    """Join waves that have met."""
    kept: list[tuple[AttackWave, Records]] = []
    for wave in list(turn.notes.waves):
        if wave.phase in ("retreat", "board", "sail") or wave.via or not len(army := members(turn, wave)):
            continue
        for other, others in kept:
            is_near = distance(middle(army), middle(others)) <= crowd_tiles(turn, army) + crowd_tiles(turn, others)
            if is_near and len(army) + len(other.units) <= turn.ai.fighting.wave_soldiers_max:
                other.units += wave.units
                other.role = "main" if "main" in (wave.role, other.role) else other.role
                turn.notes.waves.remove(wave)
                break
        else:
            kept.append((wave, army))
