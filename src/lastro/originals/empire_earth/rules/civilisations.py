"""Reads the bonuses from `dbcivilization`, and those of each ready-made civilisation from its `.civ` file."""

from collections.abc import Iterator
from typing import Any

from lastro.originals.empire_earth.rules.counterparts import Counterpart, counterparts
from lastro.originals.empire_earth.rules.matching import LinkedTables
from lastro.originals.empire_earth.rules.values import (
    AS_FRACTION,
    PERCENT,
    FileSource,
    Reading,
    RuleValue,
    Unmatched,
    copied,
    number,
    rounded,
)
from lastro.originals.empire_earth.scenarios.civilization import CivilizationPipeline
from lastro.originals.empire_earth.tables.rows import TableRow
from lastro.pipelines import File

BONUS_FIELDS = {
    **{"attack": "attack", "hp": "hit_points", "reload_time": "attack_speed", "armor": "armor", "range": "range"},
    **{"speed": "speed", "flight_time": "flight_time", "splash": "area_damage", "hunt_forage_time": "hunt_forage"},
    **{"wood_time": "wood", "gold_time": "gold", "farm_time": "farming", "stone_time": "stone", "iron_time": "iron"},
    **{"build_time": "build_time", "conversion_chance": "conversion_resistance", "fish_time": "fishing"},
    **{"repair": "repair", "area_effect": "area_effect", "high_ground": "mountain_combat"},
    **{"population_cap": "population_cap", "conversion_area": "conversion_area", "cost": "cost"},
}
"""The name of each bonus, with how its two fields begin. A `.civ` file numbers them in this order, from 1."""
JOB_BONUSES = ("wood", "gold", "farm", "stone", "iron", "fish")
EFFECT_KEYS = {"reload_time": ("reload",), "population_cap": ("unit_limit",), "hunt_forage_time": ("hunt", "forage")}
EFFECT_KEYS |= {f"{job}_time": (job,) for job in JOB_BONUSES}
"""The keys of a bonus's effects, where they are not its name."""
REDUCTIONS = {"reload_time", "hunt_forage_time", "build_time", "conversion_chance", "cost"}
REDUCTIONS |= {f"{job}_time" for job in JOB_BONUSES}
"""No source says with which sign these are stored."""


def civilisation_file(each: Counterpart) -> str:
    return f"civilizations/{each.label.lower()}.civ"


def read_bonuses(tables: LinkedTables) -> Iterator[Reading]:
    categories = {each.place: each for each in counterparts("bonus_categories")}
    for position, each in categories.items():
        if position in tables.bonuses:
            yield from _category(each, tables.bonuses[position])
        else:
            yield Unmatched("dbcivilization", each.path)
    others = (row for position, row in tables.bonuses.items() if position not in categories)
    yield from (Unmatched.in_row(row, row.label) for row in others)


def read_civilisations(file: File) -> Iterator[Reading]:
    for each in counterparts("civilisations"):
        name = civilisation_file(each)
        found = file.related(name)
        if not (found and isinstance(found.pipeline, CivilizationPipeline)):
            yield Unmatched(name, each.path)
            continue
        bonuses = [_bonus_name(code) for code in found.value.bonuses]
        for index, code in enumerate(found.value.bonuses):
            if not bonuses[index]:
                yield Unmatched(name, f"{each.name}: bonus {code.number} of row {code.row}", index)
        known = (*sorted(set(filter(None, bonuses))),)
        yield RuleValue(f"{each.path}.bonuses", known, FileSource(name), "bonuses", (*sorted(each.parts),))


def _category(each: Counterpart, row: TableRow) -> Iterator[Reading]:
    yield from copied(f"{each.path}.", row, {"surcharge_points": "cost_increment"})
    for bonus, stem in BONUS_FIELDS.items():
        prefix, field = f"bonuses.{each.name}:{bonus}.", f"{stem}_bonus"
        if bonus in each.parts:
            yield from copied(prefix, row, {"points": f"{stem}_price"})
            is_reduction = bonus in REDUCTIONS
            percent = rounded(PERCENT * (-abs(row[field]) if is_reduction else row[field]))
            for key in EFFECT_KEYS.get(bonus, (bonus,)):
                value = number(f"{prefix}effects.{key}.value", percent, row, field, is_signed=True)
                yield value.assuming(AS_FRACTION + (", and for a reduction whatever its sign" if is_reduction else ""))
        elif row[field]:
            yield Unmatched.in_row(row, f"{each.name}:{bonus}")


def _bonus_name(code: Any) -> str:
    """Empty if Epochal lacks the bonus."""
    if not 1 <= code.number <= len(BONUS_FIELDS):
        return ""
    bonus = [*BONUS_FIELDS][code.number - 1]
    categories = (each for each in counterparts("bonus_categories") if each.place == code.row and bonus in each.parts)
    return next((f"{each.name}:{bonus}" for each in categories), "")
