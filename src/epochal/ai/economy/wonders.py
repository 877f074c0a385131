"""Wonders: those that strengthen an army, and as many as win the game where wonders can."""

from collections.abc import Iterator

from epochal.ai.budget import PurchaseRequest
from epochal.ai.construction import request_building
from epochal.ai.geometry import beyond, on_map
from epochal.ai.scouting import enemy_direction
from epochal.ai.turn import Turn
from epochal.sim.kernel.enums import EntityRole

SPECIALISTS_PER_WONDER = 3
"""It adds a wonder to an army this many times as large as one that gets a hero."""
USEFUL_STATS = ("regeneration", "sees_buildings", "unit_limit")
"""The effects of wonders that it has a use for, best first."""


def request_wonder(turn: Turn) -> Iterator[PurchaseRequest]:
    catalogue, step = turn.catalogue, turn.level.specialist_soldiers * SPECIALISTS_PER_WONDER
    offered = [each for each in catalogue.buildable if catalogue.role[each] == EntityRole.WONDER.value]
    if not (offered and step):
        return
    owned = turn.of_role(turn.buildings, EntityRole.WONDER)
    ranks = {each: _rank(turn, each) for each in offered if each not in owned["type"]}
    choices = [
        each for each, rank in ranks.items() if rank < len(USEFUL_STATS) or len(owned) < turn.view.wonders_to_win
    ]
    is_safe = len(turn.soldiers) >= (step // 2 if len(owned) < turn.view.wonders_to_win else step * (len(owned) + 1))
    if choices and is_safe and owned["finished"].all():
        away = beyond(turn.home, enemy_direction(turn), turn.ai.town.plaza_tiles)
        yield request_building(turn, min(choices, key=ranks.__getitem__), on_map(away, turn.view.size))


def _rank(turn: Turn, number: int) -> int:
    stats = {each.stat for each in turn.view.rules.buildings[turn.catalogue.names[number]].effects.values()}
    return next((rank for rank, stat in enumerate(USEFUL_STATS) if stat in stats), len(USEFUL_STATS))
