"""Converts rules of format 1, in saves and in the paths of tuning files. They had fields for each kind of effect."""

from copy import deepcopy
from typing import Any

from epochal.data.fields import JOBS
from epochal.data.overrides import Tree

_RESEARCH_FIELDS = {
    "citizen_attack_hp": ("citizen_attack", "citizens", "attack", "add"),
    "citizen_hp_percent": ("citizen_hp", "citizens", "hp", "add_percent"),
    "citizen_speed_percent": ("citizen_speed", "citizens", "speed", "add_percent"),
    "building_hp_percent": ("building_hp", "unfortified", "hp", "add_percent"),
    "building_sight_tiles": ("building_sight", "buildings", "sight", "add"),
    "hospital_hp_per_s": ("aura_amount", "healers", "aura_amount", "add"),
    "hospital_range_tiles": ("aura_radius", "healers", "aura_radius", "add"),
    "population": ("unit_limit", "nobody", "unit_limit", "add"),
}
"""For each field: the name of the effect that replaces it, whom it applies to, its stat and its operation."""
_HEALING_FIELDS = {"heal_hp_per_s": "amount", "heal_range_tiles": "radius_tiles"}
_FIELDS = {
    "researches": [*_RESEARCH_FIELDS, "gather_percent"],
    "buildings": [*_HEALING_FIELDS, "morale_max_points"],
    "animals": [*_HEALING_FIELDS],
}
_COMBAT_FIELDS = ("morale_radius_tiles", "tower_morale_points")


def has_old_field(path: str) -> bool:
    """Whether a path in the rules may name a field that only format 1 has."""
    fields = [*_COMBAT_FIELDS, *(field for each in _FIELDS.values() for field in each)]
    return any(field in path.casefold() for field in fields)


def add_old_fields(tree: Tree) -> None:
    """Add those fields with no value, so that paths can set them. `convert_fields` takes them out again."""
    for section, fields in _FIELDS.items():
        for entry in tree[section].values():
            entry |= {field: dict.fromkeys(JOBS) if field == "gather_percent" else None for field in fields}
    tree["combat"] |= dict.fromkeys(_COMBAT_FIELDS)


def convert_saved_rules(tree: Tree, present: Tree) -> None:
    """Convert a whole set of rules. What it lacks is taken from the `present` ones."""
    tree["groups"] = {}
    del tree["not_yet"]
    tree |= {section: deepcopy(present[section]) for section in ("flight", "wildlife", "diplomacy", "purchasing")}
    for section, values in present["ai"].items() if tree.get("ai") else ():
        tree["ai"][section] = deepcopy(values) | tree["ai"].get(section, {})
    tree["jobs"]["fish"] = deepcopy(present["jobs"]["fish"])
    tree["combat"]["alarm_radius_tiles"] = present["combat"]["alarm_radius_tiles"]
    tree["formations"]["ship_spacing_percent"] = present["formations"]["ship_spacing_percent"]
    siege = present["formations"]["siege_families"]
    tree["formations"]["siege_families"] = [family for family in siege if family in tree["families"]]
    # A save has every field, and most are 0.
    for entry in (entry for section in _FIELDS for entry in tree[section].values()):
        for field in (field for fields in _FIELDS.values() for field in fields if entry.get(field) == 0):
            entry[field] = None
    convert_fields(tree)


def convert_fields(tree: Tree) -> None:
    """Replace each old field that has a value by an effect or an aura."""
    radius, tower_points = (tree["combat"].pop(field) for field in _COMBAT_FIELDS)
    for animal in tree["animals"].values():
        for field in _HEALING_FIELDS:
            del animal[field]
    units, towers = list(tree["units"]), _of_role(tree["buildings"], "tower")
    for building in tree["buildings"].values():
        auras = building.setdefault("auras", {})
        for field, key in _HEALING_FIELDS.items():
            if (value := building.pop(field)) is not None:
                auras.setdefault("healing", _aura("healing", units))[key] = value
        if (points := building.pop("morale_max_points")) is not None:
            auras.setdefault("morale", _aura("morale", units, radius_tiles=10, per_house=True))["amount"] = points
            auras.setdefault("tower_morale", _aura("morale", towers, amount=5, radius_tiles=10, players="owner"))
        for name in auras.keys() & {"morale", "tower_morale"} if radius is not None else ():
            auras[name]["radius_tiles"] = radius
        if "tower_morale" in auras and tower_points is not None:
            auras["tower_morale"]["amount"] = tower_points
    _convert_researches(tree)


def _convert_researches(tree: Tree) -> None:
    buildings = tree["buildings"]
    fortified = _of_role(buildings, "tower", "wall", "gate")
    audiences = {
        "citizens": _of_role(tree["units"], "citizen"),
        "buildings": list(buildings),
        "unfortified": [name for name in buildings if name not in fortified],
        "healers": [name for name, each in buildings.items() if "healing" in each["auras"]],
        "nobody": [],
    }
    for research in tree["researches"].values():
        effects = research.setdefault("effects", {})
        for field, (name, whom, stat, operation) in _RESEARCH_FIELDS.items():
            if (value := research.pop(field)) is not None:
                effects[name] = {"applies_to": audiences[whom], "stat": stat, "operation": operation, "value": value}
        gathering = {"applies_to": audiences["citizens"], "stat": "gather_rate", "operation": "add_percent"}
        for job, percent in research.pop("gather_percent").items():
            effects |= {job: gathering | {"job": job, "value": percent}} if percent is not None else {}


def _aura(effect: str, applies_to: list[str], **fields: Any) -> Tree:
    return {"effect": effect, "amount": 0, "radius_tiles": 0, "applies_to": applies_to, **fields}


def _of_role(section: Tree, *roles: str) -> list[str]:
    return [name for name, each in section.items() if each["role"] in roles]
