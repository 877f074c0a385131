"""The tooltip text of each production option. It is generated from the rules, so it is right under any tuning."""

from collections.abc import Iterator

from epochal.client.common.formatting import capitalise
from epochal.client.host.messages import ProductionOption
from epochal.data.objects import Building, Unit
from epochal.data.schema import GameRules, Research

ROLES = {
    "town": "Citizens deliver resources here.",
    "house": "Raises morale near a town centre or capitol.",
    "granary": "Collects food from up to eight farms next to it.",
    "farm": "Grows food. Build it next to a granary.",
    "tower": "Shoots at enemies in range.",
    "wall": "Drag to build a line of wall.",
    "gate": "Build it on a straight section of your wall.",
}
GAINS = {
    "citizen_attack_hp": "citizens' attack +{:g}",
    "citizen_hp_percent": "citizens' health +{:g}%",
    "citizen_speed_percent": "citizens' speed +{:g}%",
    "building_hp_percent": "buildings' health +{:g}%",
    "building_sight_tiles": "buildings' sight +{:g}",
    "hospital_hp_per_s": "healing +{:g} a second",
    "hospital_range_tiles": "healing range +{:g}",
    "population": "unit limit +{:g}",
}
NAMES_MAX = 2


def describe_option(rules: GameRules, option: ProductionOption) -> str:
    if option.verb == "build":
        text = _building(rules, option.name, rules.buildings[option.name])
    elif option.verb == "train":
        text = _unit(rules.units[option.name])
    elif option.verb == "research":
        text = capitalise(", ".join(_gains(rules.researches[option.name])) or "unlocks later research") + "."
    else:
        text = "Advance to this epoch."
    return f"{text} Takes {option.time_s:.0f} s.".strip()


def _unit(unit: Unit) -> str:
    if unit.role == "citizen":
        return "Gathers, builds and repairs."
    attack = f", {unit.weapon or 'plain'} attack {unit.attack_hp:g}" if unit.attack_hp else ""
    reach = f", range {unit.range_tiles:g}" if unit.range_tiles > 1 else ""
    return f"Health {unit.hp:,.0f}{attack}{reach}."


def _building(rules: GameRules, name: str, building: Building) -> str:
    trained = [each for each, unit in rules.units.items() if name in unit.trained_at]
    uses = [
        ROLES.get(building.role) or (f"Trains {' and '.join(trained[:NAMES_MAX])}." if trained else ""),
        "Heals friendly units nearby." if building.heal_hp_per_s else "",
        "Counts towards the next epoch." if building.qualifies else "",
    ]
    return " ".join(filter(None, uses))


def _gains(research: Research) -> Iterator[str]:
    yield from (f"upgrades {old} to {new}" for old, new in list(research.upgrades.items())[:1])
    yield from (f"{job} rate +{percent:g}%" for job, percent in research.gather_percent.items())
    yield from (words.format(gain) for field, words in GAINS.items() if (gain := getattr(research, field)))
