"""Puts a civilisation's bonuses into words."""

from collections.abc import Iterable

from epochal.client.common.formatting import capitalise
from epochal.data.schema import GameRules

STAT_NAMES = {
    "hp": "hit points",
    "armor": "armour",
    "splash": "area of damage",
    "hunt_forage_time": "time to hunt and forage",
    "wood_time": "time to cut wood",
    "gold_time": "time to mine gold",
    "iron_time": "time to mine iron",
    "stone_time": "time to mine stone",
    "farm_time": "time to farm",
    "fish_time": "time to fish",
    "conversion_chance": "chance of being converted",
    "high_ground": "damage from high ground",
    "population_cap": "population limit",
}


def describe_bonus(rules: GameRules, name: str) -> str:
    """Returns what a bonus does within its category, such as "Hit points +25%"."""
    stat = name.rpartition(":")[2]
    percent = next(iter(rules.bonuses[name].effects.values())).value
    return f"{capitalise(STAT_NAMES.get(stat, stat.replace('_', ' ')))} {percent:+g}%".replace("-", "−")


def in_order(rules: GameRules, bonuses: Iterable[str]) -> list[str]:
    """Sorts bonuses as the rules do, so that those of one category are together."""
    return sorted(bonuses, key=list(rules.bonuses).index)


def bonus_rows(rules: GameRules, bonuses: Iterable[str]) -> tuple[tuple[str, str], ...]:
    return tuple((rules.bonuses[name].category, describe_bonus(rules, name)) for name in in_order(rules, bonuses))
