"""The tooltip text of each production option. It is generated from the rules, so it is right under any tuning."""

from collections.abc import Iterator

from epochal.client.common.formatting import capitalise
from epochal.client.host.messages import ProductionOption
from epochal.data.effects import Effect
from epochal.data.objects import Building, Unit
from epochal.data.schema import GameRules, Research

ROLES = {
    "town": "Citizens deliver resources here.",
    "house": "Raises morale near a town centre or capitol.",
    "granary": "Collects food from up to eight farms next to it.",
    "farm": "Grows food. Build it next to a granary.",
    "tower": "Shoots at enemies in range.",
    "wall": "Drag to build a line of wall.",
    "gate": "Build it on a straight run of your wall. A longer run gives a wider gate.",
    "dock": "Goes on a shore.",
}
TARGETS = {
    "anti_air": "Shoots only at aircraft.",
    "fighter": "Shoots at aircraft.",
    "torpedo": "Attacks only at sea.",
    "depth_charge": "Hunts submarines.",
}
"""By attack type, for those whose use the figures do not show."""
CRAFT = {"sea": "ships", "underwater": "submarines", "air": "aircraft"}
HEALING = {"dock": "Repairs ships nearby.", "other": "Heals friendly units nearby."}
STATS = {
    "hp": "health",
    "gather_time": "gathering time",
    "gather_rate": "gathering rate",
    "aura_amount": "strength",
    "aura_radius": "range",
}
"""The words for those stats whose names are not plain."""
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
    if unit.role == "fisher":
        return "Catches fish, and takes them to a dock."
    attack = f", {unit.weapon or 'plain'} attack {unit.attack_hp:,g}" if unit.attack_hp else ""
    facts = [
        f"Health {unit.hp:,.0f}{attack}",
        f"range {unit.range_tiles:.2g}" if unit.range_tiles > 1 else "",
        f"{unit.carries.places} places" if unit.carries else "",
        f"fuel for {unit.flight.fuel_s:g} s" if unit.flight else "",
    ]
    return f"{', '.join(filter(None, facts))}. {TARGETS.get(unit.attack_type or '', '')}".strip()


def _building(rules: GameRules, name: str, building: Building) -> str:
    trained = [each for each, unit in rules.units.items() if name in unit.trained_at]
    if trained and rules.units[trained[0]].domain != "land":
        trained = (
            list(dict.fromkeys(filter(None, (CRAFT.get(rules.units[each].domain) for each in trained)))) or trained
        )
    uses = [
        TARGETS.get(building.attack_type or "") or ROLES.get(building.role),
        f"Trains {' and '.join(trained[:NAMES_MAX])}." if trained and building.role != "town" else "",
        f"Has {building.carries.places} places." if building.carries else "",
        HEALING.get(building.role, HEALING["other"])
        * any(each.effect == "healing" for each in building.auras.values()),
        "Counts towards the next epoch." if building.qualifies else "",
    ]
    return " ".join(filter(None, uses))


def _gains(research: Research) -> Iterator[str]:
    yield from (f"upgrades {old} to {new}" for old, new in list(research.upgrades.items())[:1])
    yield from map(_gain, research.effects.values())


def _gain(effect: Effect) -> str:
    whose = " and ".join(effect.applies_to[:NAMES_MAX]).replace("_", " ").removeprefix("early ").removeprefix("late ")
    stat = STATS.get(effect.stat, effect.stat.replace("_", " "))
    change = {"set": "{:g}", "add": "{:+g}", "add_percent": "{:+g}%"}[effect.operation].format(effect.value)
    return " ".join(filter(None, (effect.job or whose, stat, change)))
