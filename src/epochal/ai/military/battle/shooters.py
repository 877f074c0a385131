"""Orders for the shooters in a battle: whom they shoot at, and where they stand."""

import numpy as np

from epochal.ai.catalogue import MILLISECONDS
from epochal.ai.geometry import (
    Records,
    beyond,
    distance,
    middle,
    nearest,
    position_of,
    sample,
    squared_gaps,
    towards,
    within,
)
from epochal.ai.military.battle.contact import Battle
from epochal.ai.turn import Turn, ids, without
from epochal.sim.commands.schema import FormationCommand
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import Formation
from epochal.sim.kernel.traits import ABILITY_TASKS, are_in

TARGETS_MAX = 24
SPLASH_SHARE = 4
"""It spreads out if one in this many of the enemy's soldiers has splash of a tile or more."""
STEP_TILES = 2


def focus_fire(turn: Turn, army: Records, battle: Battle) -> Records:
    """Aim shooters at those in range whose deaths help most, and at each only as many as kill it. Returns them."""
    catalogue = turn.catalogue
    if not turn.level.focus_shooters:
        return army[:0]
    free = turn.of(army, catalogue.is_shooter)
    free = nearest(free.compress(~are_in(free["task"], ABILITY_TASKS)), battle.contact, turn.level.focus_shooters)
    targets = nearest(battle.opponents.compress(battle.opponents["tick"] == turn.tick), battle.front, TARGETS_MAX)
    if not (len(free) and len(targets)):
        return army[:0]
    in_range = squared_gaps(free, targets) <= catalogue.range_tiles[free["type"], None] ** 2
    damage = catalogue.damage_per_s[np.ix_(free["type"], targets["type"])] * turn.level.think_s
    harm = catalogue.damage_per_s[np.ix_(targets["type"], free["type"])].sum(axis=1) + 1
    damage *= in_range
    # The harm that is ended for each second of fire, with the most shooters able to join in first.
    worth = harm * np.minimum(damage.sum(axis=0), targets["hp"]) // targets["hp"].clip(1)
    is_aimed = np.zeros(len(free), bool)
    for index in np.lexsort((targets["hp"], -worth))[: turn.level.battle_orders].tolist():
        target = targets[index]
        able = np.flatnonzero((damage[:, index] > 0) & ~is_aimed)
        able = able[np.argsort(free["foe"][able] != target["id"], kind="stable")]
        chosen = able[: damage[able, index].cumsum().searchsorted(target["hp"]) + 1]
        is_aimed[chosen] = True
        shooters = free.take(chosen)
        turn.work("attack", shooters.compress(shooters["foe"] != target["id"]), int(target["id"]))
    return free.compress(is_aimed)


def step_while_reloading(turn: Turn, army: Records, battle: Battle) -> Records:
    """Move those who will not shoot before the next turn, and return them.

    They step back from shorter weapons, towards longer ones, and otherwise aside from shells.
    """
    catalogue, stats = turn.catalogue, turn.catalogue.stats
    if not (turn.level.stepping_shooters and len(battle.foes)):
        return army[:0]
    reloading = turn.of(army.compress(army["reload_ms"] >= turn.level.think_s * MILLISECONDS), catalogue.is_shooter)
    reloading, foes = (
        nearest(reloading, battle.contact, turn.level.stepping_shooters),
        sample(battle.foes, 2 * TARGETS_MAX),
    )
    moved = [army[:0]]
    for _ in range(turn.level.battle_orders):
        if not len(reloading):
            break
        tiles = turn.ai.fighting.crowd_tiles - 1 if turn.level.battle_orders > 1 else turn.ai.fighting.battle_tiles
        group = within(reloading, position_of(reloading[0]), tiles)
        reloading, (x, y) = without(reloading, group), middle(group)
        foe = nearest(foes, (x, y))[0]
        ours, gap = int(catalogue.range_tiles[group["type"]].min()), distance((x, y), position_of(foe))
        if catalogue.range_tiles[foe["type"]] < ours - 1 and gap < ours:
            goal = beyond((x, y), position_of(foe), STEP_TILES + 1)
        elif catalogue.range_tiles[foe["type"]] > ours + 1 and gap > STEP_TILES + 1:
            goal = towards((x, y), position_of(foe), STEP_TILES + 1)
        elif (
            stats["splash"][foes["type"]]
            * ~stats["homing"][foes["type"]].astype(bool)
            * catalogue.is_shooter[foes["type"]]
        ).any():
            side = turn.seconds_since(0) // (4 * turn.level.think_s) % 2 * 2 - 1
            goal = beyond((x, y), (x + side * (int(foe["y"]) - y), y - side * (int(foe["x"]) - x)), STEP_TILES + 1)
        else:
            continue
        turn.go("move", group, goal)
        moved.append(group)
    return np.concatenate(moved)


def set_formation(turn: Turn) -> None:
    """Keep in line, so that all can shoot at once. Against wide splash, seen or likely, spread out instead."""
    if not turn.level.formation_soldiers:
        return
    counts = turn.notes.enemy_types or dict.fromkeys(turn.notes.ranking[:2], 1)
    with_splash = sum(count for number, count in counts.items() if turn.catalogue.stats["splash"][number] >= TILE)
    formation = Formation.LOOSE if with_splash * SPLASH_SHARE >= sum(counts.values()) > 0 else Formation.LINE
    if len(turn.army) > turn.level.formation_soldiers:
        formation = Formation.NONE
    if len(others := turn.army.compress((turn.army["formation"] != formation.value) & (turn.army["foe"] == 0))):
        # Those who are idle form up where they stand, so each building's recruits are told by themselves.
        near = (
            others
            if formation == Formation.NONE
            else within(others, position_of(others[0]), turn.ai.fighting.battle_tiles)
        )
        turn.send(FormationCommand(do="formation", units=ids(near), type=formation.name.lower()))
