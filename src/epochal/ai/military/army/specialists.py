"""Heroes, priests and prophets: when it trains them, and what they cast."""

from collections.abc import Iterator

import numpy as np

from epochal.ai.budget import PurchaseRequest
from epochal.ai.construction import request_trained
from epochal.ai.geometry import (
    Records,
    largest_crowd,
    middle,
    nearest,
    position_of,
    sample,
    tile_centre,
    towards,
    within,
)
from epochal.ai.production import owned_count
from epochal.ai.turn import Turn, ids
from epochal.sim.commands.schema import CastCommand
from epochal.sim.kernel.constants import TILE
from epochal.sim.kernel.enums import EntityRole
from epochal.sim.kernel.traits import ABILITY_TASKS, are_in, set_of

CROWD_MIN = 4
"""Fewer soldiers are not worth an ability."""
CASTERS_PER_TURN = 6
QUAKE_MARGIN_TILES = 3
"""An ability on buildings is cast this far short of its target, which keeps the caster out of a tower's range."""


def request_specialists(turn: Turn) -> Iterator[PurchaseRequest]:
    """Request a hero for an army of some size, and priests and prophets for a larger one."""
    catalogue, stats, step = turn.catalogue, turn.catalogue.stats, turn.level.specialist_soldiers
    if not step or not (shares := len(turn.soldiers) // step):
        return
    is_hero = catalogue.role == EntityRole.HERO.value
    if (heroes := catalogue.offered(is_hero)) and not owned_count(turn, is_hero):
        yield from request_trained(
            turn, max(heroes, key=lambda each: (stats["aura_count"][each], stats["max_hp"][each])), 1
        )
    is_priest = catalogue.is_support & (stats["conversion"] != 0)
    is_prophet = catalogue.is_support & (
        stats["abilities"] & _ability_set(turn, turn.ai.fighting.against_buildings) != 0
    )
    # A priest must come within range of a shooter, and dies first.
    has_prey = not catalogue.is_shooter[turn.enemy_soldiers["type"]].all()
    for is_chosen, wanted in ((is_prophet, shares // 2), (is_priest, (shares - 1) * has_prey)):
        if types := catalogue.offered(is_chosen):
            cheapest = min(types, key=lambda each: catalogue.work_s(catalogue.price(each)))
            yield from request_trained(
                turn, cheapest, min(wanted, turn.ai.recruiting.specialists_max) - owned_count(turn, is_chosen)
            )


def use_abilities(turn: Turn) -> None:
    casters = turn.of(turn.army, turn.catalogue.is_caster)
    casters = casters.compress((casters["power"] > 0) & ~are_in(casters["task"], ABILITY_TASKS))
    if not (len(casters) and len(turn.enemies)):
        return
    for index in np.argsort(-casters["power"], kind="stable")[:CASTERS_PER_TURN].tolist():
        caster = casters[index : index + 1]
        _ = _convert(turn, caster) or _cast_on_buildings(turn, caster) or _cast_on_crowd(turn, caster)


def _ability_set(turn: Turn, names: list[str]) -> int:
    return set_of(*(number for number, name in enumerate(turn.view.rules.abilities, 1) if name in names))


def _ready(turn: Turn, caster: Records, names: list[str]) -> list[str]:
    """Those of the abilities that the caster has, and has the power for."""
    abilities, has = turn.view.rules.abilities, int(turn.catalogue.stats["abilities"][caster["type"][0]])
    return [name for name in names if has & _ability_set(turn, [name]) and abilities[name].power <= caster["power"][0]]


def _in_reach(turn: Turn, caster: Records, records: Records, margin_tiles: int) -> Records:
    tiles = max(
        int(turn.catalogue.stats["cast_range"][caster["type"][0]]) // TILE,
        int(turn.catalogue.range_tiles[caster["type"][0]]),
    )
    return within(records, position_of(caster[0]), tiles + margin_tiles)


def _convert(turn: Turn, caster: Records) -> bool:
    """Convert the most valuable soldier near."""
    stats, names = turn.catalogue.stats, list(turn.view.rules.abilities)
    if not (number := int(stats["conversion"][caster["type"][0]])) or not _ready(turn, caster, [names[number - 1]]):
        return False
    near = _in_reach(turn, caster, turn.threats.compress(turn.threats["tick"] == turn.tick), 2)
    worth = near["hp"].astype(np.int64) * stats["conversion_ratio"][near["type"]]
    return bool(worth.any()) and turn.work("convert", caster, int(near["id"][worth.argmax()]))


def _cast_on_buildings(turn: Turn, caster: Records) -> bool:
    settings, catalogue = turn.ai.fighting, turn.catalogue
    names = _ready(turn, caster, settings.against_buildings)
    if not names or turn.seconds_since(turn.notes.cast_tick) < settings.cast_s:
        return False
    targets = _in_reach(
        turn, caster, turn.of(turn.enemies, catalogue.is_tower | catalogue.advances), settings.danger_tiles
    )
    if not len(targets):
        return False
    target = nearest(targets, position_of(caster[0]))[0]
    for name in names:
        ability = turn.view.rules.abilities[name]
        position = towards(
            position_of(target), position_of(caster[0]), QUAKE_MARGIN_TILES * (ability.aim == "position")
        )
        harms_own = ability.sides == "all" and len(within(turn.buildings, position, int(ability.radius_tiles) + 2))
        if not harms_own and turn.send(CastCommand(do="cast", units=ids(caster), type=name, to=tile_centre(position))):
            turn.notes.cast_tick = turn.tick
            return True
    return False


def _cast_on_crowd(turn: Turn, caster: Records) -> bool:
    if not (names := _ready(turn, caster, turn.ai.fighting.against_crowds)):
        return False
    near = sample(_in_reach(turn, caster, turn.threats.compress(turn.threats["tick"] == turn.tick), 2), 64)
    if len(near) < CROWD_MIN or len(crowd := near.compress(largest_crowd(near, 2))) < CROWD_MIN:
        return False
    return any(
        turn.send(CastCommand(do="cast", units=ids(caster), type=name, to=tile_centre(middle(crowd)))) for name in names
    )
