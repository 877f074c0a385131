"""The tooltip text of each production option. It is generated from the rules, so it is right under any tuning."""

from collections.abc import Iterator

from epochal.client.common.formatting import capitalise
from epochal.client.host.messages import ProductionOption
from epochal.client.screens.panels.stat_text import profile_lines
from epochal.data.effects import Effect
from epochal.data.objects import Building, Unit
from epochal.data.schema import GameRules, Research

ROLES = {
    "town": "Citizens deliver resources here.",
    "house": "Raises morale near a town centre or capitol.",
    "granary": "Collects food from up to eight farms next to it.",
    "farm": "Grows food. Click beside a granary for one, or on the granary for all.",
    "tower": "Shoots at enemies in range.",
    "wall": "Drag to build a line of wall.",
    "gate": "Replaces a straight run of your wall. A longer run gives a wider gate.",
    "dock": "Goes on a shore.",
}
WORKERS = {"citizen": "Gathers, builds and repairs.", "fisher": "Catches fish, and takes them to a dock."}
TARGETS = {
    "anti_air": "Shoots only at aircraft.",
    "fighter": "Shoots at aircraft.",
    "torpedo": "Attacks only at sea.",
    "depth_charge": "Hunts submarines.",
}
"""By attack type, for those whose use the figures do not show."""
CRAFT = {"sea": "ships", "underwater": "submarines", "air": "aircraft"}
HEALING = {"dock": "Repairs ships nearby.", "other": "Heals friendly units nearby."}
AURAS = {
    "morale": "Gives morale nearby.",
    "no_calamities": "Stops calamities nearby.",
    "no_conversion": "Stops conversions nearby.",
}
GAINS = {
    "converts_priests": "priests can convert priests",
    "converts_buildings": "priests can convert buildings",
    "sees_buildings": "shows all enemy buildings",
    "regeneration": "all whom a Hospital treats heal by themselves",
    "conversion_radius": "a conversion also wins those who stand by",
}
"""For the stats whose figure says little."""
STATS = {
    "armor": "armour",
    "hp": "health",
    "gather_time": "gathering time",
    "gather_rate": "gathering rate",
    "aura_amount": "strength",
    "aura_radius": "range",
}
"""The words for those stats whose names are not plain."""
NAMES_MAX = 2


def describe_option(rules: GameRules, option: ProductionOption) -> str:
    if option.verb in ("build", "train"):
        text = describe_type(rules, option.name)
    elif option.verb == "research":
        text = capitalise(", ".join(_gains(rules.researches[option.name])) or "unlocks later research") + "."
    else:
        text = "Advance to this epoch."
    is_worker = getattr(rules.units.get(option.name), "role", None) in WORKERS
    figures = profile_lines(rules, option.profile) if option.profile and not is_worker else []
    return "\n".join([f"{text} Takes {option.time_s:.0f} s.".strip(), *figures])


def describe_type(rules: GameRules, name: str) -> str:
    """Returns what a type is for, where its figures do not show that."""
    kind = rules.types[name]
    if isinstance(kind, Building):
        return _building(rules, name, kind)
    if isinstance(kind, Unit):
        return _unit(kind)
    return "Right-click it with gatherers selected." if kind.amount else ""


def _unit(unit: Unit) -> str:
    uses = [
        WORKERS.get(unit.role),
        TARGETS.get(unit.attack_type or ""),
        f"Has {unit.carries.places} places." if unit.carries else "",
        "Heals the wounded." if unit.heal_hp_per_s else "",
        "Enemies see it only from close by." if unit.cloak_radius_tiles else "",
        *_aura_uses(unit),
        f"Casts {', '.join(unit.abilities)}." if unit.abilities else "",
    ]
    return " ".join(filter(None, uses))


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
        *_aura_uses(building),
        f"Shows the water within {building.water_sight_tiles} tiles." if building.water_sight_tiles else "",
        capitalise(", ".join(map(_gain, building.effects.values()))) + "." if building.effects else "",
        "Counts towards the next epoch." if building.qualifies else "",
    ]
    return " ".join(filter(None, uses))


def _aura_uses(kind: Unit | Building) -> list[str]:
    return list(dict.fromkeys(AURAS[each.effect] for each in kind.auras.values() if each.effect in AURAS))


def _gains(research: Research) -> Iterator[str]:
    yield from (f"upgrades {old} to {new}" for old, new in list(research.upgrades.items())[:1])
    yield from map(_gain, research.effects.values())


def _gain(effect: Effect) -> str:
    if effect.stat in GAINS:
        return GAINS[effect.stat]
    whose = " and ".join(effect.applies_to[:NAMES_MAX]).replace("_", " ").removeprefix("early ").removeprefix("late ")
    stat = STATS.get(effect.stat, effect.stat.replace("_", " "))
    change = {"set": "{:g}", "add": "{:+g}", "add_percent": "{:+g}%"}[effect.operation].format(effect.value)
    change += "%" * (effect.stat == "tribute_fee" and effect.operation != "add_percent")
    return " ".join(filter(None, ("enemies'" * (effect.players == "enemies"), effect.job or whose, stat, change)))
