"""A line about each thing on offer, made from the rules, so that it stays true under any tuning."""

from collections.abc import Iterator

from epochal.client.host.messages import Offer
from epochal.data.objects import Building, Unit
from epochal.data.schema import Research, Rules

ROLES = {
    "town": "Takes in what citizens gather.",
    "house": "Raises morale round a town centre or capitol.",
    "granary": "Takes in food from the eight farms round it.",
    "farm": "Grows food, beside a granary.",
    "tower": "Shoots at enemies in range.",
    "wall": "Drag to lay a line.",
    "gate": "Goes into a straight run of your wall.",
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


def describe_offer(rules: Rules, offer: Offer) -> str:
    if offer.verb == "build":
        text = _building(rules, offer.name, rules.buildings[offer.name])
    elif offer.verb == "train":
        text = _unit(rules.units[offer.name])
    elif offer.verb == "research":
        text = f"Gives {', '.join(_gains(rules.researches[offer.name])) or 'the way to later researches'}."
    else:
        text = "Advance to this epoch."
    return f"{text} Takes {offer.time_s:.0f} s.".strip()


def _unit(unit: Unit) -> str:
    if unit.role == "citizen":
        return "Gathers, builds and repairs."
    attack = f", {unit.weapon or 'plain'} attack {unit.attack_hp:g}" if unit.attack_hp else ""
    reach = f", range {unit.range_tiles:g}" if unit.range_tiles > 1 else ""
    return f"Health {unit.hp:,.0f}{attack}{reach}."


def _building(rules: Rules, name: str, building: Building) -> str:
    trained = [each for each, unit in rules.units.items() if name in unit.trained_at]
    uses = [
        ROLES.get(building.role) or (f"Trains {' and '.join(trained[:NAMES_MAX])}." if trained else ""),
        "Heals friends nearby." if building.heal_hp_per_s else "",
        "Counts towards the next epoch." if building.qualifies else "",
    ]
    return " ".join(filter(None, uses))


def _gains(research: Research) -> Iterator[str]:
    yield from (f"{new} in place of {old}" for old, new in list(research.upgrades.items())[:1])
    yield from (f"{job} +{percent:g}%" for job, percent in research.gather_percent.items())
    yield from (words.format(gain) for field, words in GAINS.items() if (gain := getattr(research, field)))
