"""Checks across the rules that no single field's schema can make."""

from collections import Counter
from collections.abc import Iterable, Iterator

from epochal.data.abilities import ABILITIES_MAX, Ability
from epochal.data.effects import Effect
from epochal.data.errors import GameError, inside
from epochal.data.fields import AIR_BASES, JOBS, LAST_EPOCH
from epochal.data.maps import DEFAULT_RESOURCES
from epochal.data.names import NameLookup, fold_name
from epochal.data.objects import Building, Fighter, ObjectType, Purchase, Unit
from epochal.data.schema import GameRules

TYPES_MAX = 1023
FAMILIES_MAX = 63
ATTACK_TYPES_MAX = 63
AUDIENCES_MAX = 63
SHORTEST_RELOAD_S = 0.05

Reference = tuple[tuple[str, ...], str, Iterable[str], Iterable[str | None]]
"""A reference by name: its location, the noun for what it names, the names that exist, and the names used."""


def lint(rules: GameRules) -> None:
    """Raise a `GameError` for the first problem, with its location in the rules."""
    _check_sizes(rules)
    for location, noun, known, names in (
        *_references_of_types(rules),
        *_references_of_effects(rules),
        *_other_references(rules),
    ):
        for name in names:
            if name is not None and name not in known:
                with inside(*location):
                    raise GameError(f"write {name!r} as {NameLookup(noun, known).normalise(name)!r}")
    for section in ("units", "buildings", "animals", "researches"):
        for name, entry in getattr(rules, section).items():
            with inside(section, name):
                _check_entry(rules, entry)
    for name, ability in rules.abilities.items():
        with inside("abilities", name):
            _check_ability(ability)
    _check_upgrades(rules)


def _check_sizes(rules: GameRules) -> None:
    names = [*rules.units, *rules.buildings, *rules.animals, *rules.sites]
    counts = Counter(map(fold_name, names))
    if repeated := next((name for name in names if counts[fold_name(name)] > 1), None):
        raise GameError(f"two types are named {repeated!r}, as letter case does not count; rename one")
    for noun, count, most in (
        ("types", len(names), TYPES_MAX),
        ("families", len(rules.families), FAMILIES_MAX),
        ("attack types", len(rules.attack_types), ATTACK_TYPES_MAX),
        ("abilities", len(rules.abilities), ABILITIES_MAX),
        ("different lists of types that auras, healers and abilities act on", len(rules.audiences), AUDIENCES_MAX),
    ):
        if count > most:
            raise GameError(f"there are {count} {noun}; the most is {most}")
    if clash := next((name for name in rules.groups if name in rules.types), None):
        raise GameError("a type has this name too; rename one", ("groups", clash))
    if len(rules.epochs) != LAST_EPOCH + 1:
        raise GameError(f"there must be {LAST_EPOCH + 1} epochs", ("epochs",))
    if set(rules.jobs) != set(JOBS):
        raise GameError(f"the jobs must be {', '.join(JOBS)}", ("jobs",))
    if rules.maps and DEFAULT_RESOURCES not in rules.maps.resources:
        raise GameError(f"there must be a level named {DEFAULT_RESOURCES!r}", ("maps", "resources"))


def _references_of_types(rules: GameRules) -> Iterator[Reference]:
    for section in ("units", "buildings", "animals"):
        for name, fighter in getattr(rules, section).items():
            yield (section, name, "family"), "family", rules.families, [fighter.family]
            yield (section, name, "attack_type"), "attack type", rules.attack_types, [fighter.attack_type]
            for key, aura in fighter.auras.items():
                yield (section, name, "auras", key, "applies_to"), "type or group", rules.members, aura.applies_to
    producers = {*rules.buildings, *(name for name, unit in rules.units.items() if _is_air_base(unit))}
    for name, unit in rules.units.items():
        yield ("units", name, "trained_at"), "building", producers if unit.flight else rules.buildings, unit.trained_at
        yield ("units", name, "patients"), "type or group", rules.members, unit.patients
        yield ("units", name, "abilities"), "ability", rules.abilities, unit.abilities
    for name, building in rules.buildings.items():
        yield ("buildings", name, "populates_into"), "building", rules.buildings, [building.populates_into]
    upgradable = rules.units.keys() | rules.buildings
    for name, research in rules.researches.items():
        upgraded = [*research.upgrades, *research.upgrades.values()]
        yield ("researches", name, "researched_at"), "building", producers, research.researched_at
        yield ("researches", name, "requires"), "research", rules.researches, [research.requires]
        yield ("researches", name, "upgrades"), "unit or building", upgradable, upgraded


def _references_of_effects(rules: GameRules) -> Iterator[Reference]:
    sources: dict[tuple[str, ...], dict[str, Effect]] = {(): rules.effects}
    for section in ("researches", "buildings", "bonuses"):
        sources |= {(section, name): entry.effects for name, entry in getattr(rules, section).items()}
    for location, effects in sources.items():
        for key, effect in effects.items():
            yield (*location, "effects", key, "applies_to"), "type or group", rules.members, effect.applies_to
    for name, bonus in rules.bonuses.items():
        yield ("bonuses", name, "category"), "category", rules.bonus_categories, [bonus.category]
    for name, civilisation in rules.civilisations.items():
        yield ("civilisations", name, "bonuses"), "bonus", rules.bonuses, civilisation.bonuses
    for name, ability in rules.abilities.items():
        yield ("abilities", name, "applies_to"), "type or group", rules.members, ability.applies_to
        yield ("abilities", name, "attack_type"), "attack type", rules.attack_types, [ability.attack_type]
    yield ("improvements",), "unit or building", rules.units.keys() | rules.buildings, rules.improvements


def _other_references(rules: GameRules) -> Iterator[Reference]:
    for name, group in rules.groups.items():
        yield ("groups", name, "families"), "family", rules.families, group.families
        yield ("groups", name, "excluded_families"), "family", rules.families, group.excluded_families
        yield ("groups", name, "types"), "type", rules.types, group.types
    yield ("formations", "siege_families"), "family", rules.families, rules.formations.siege_families
    for name, attack_type in rules.attack_types.items():
        yield ("attack_types", name, "damage_percent"), "family", rules.families, attack_type.damage_percent
    if rules.ai:
        yield ("ai", "recruiting", "siege_families"), "family", rules.families, rules.ai.recruiting.siege_families
    if maps := rules.maps:
        yield ("maps", "starts", "building"), "building", rules.buildings, [maps.starts.building]
        yield ("maps", "starts", "unit"), "unit", rules.units, [maps.starts.unit]
        yield ("maps", "starts", "tree"), "site", rules.sites, [maps.starts.tree]
        for section in ("home", "outlying"):
            yield ("maps", section), "site or animal", [*rules.sites, *rules.animals], getattr(maps, section)


def _check_entry(rules: GameRules, entry: Fighter | Purchase) -> None:
    if isinstance(entry, Purchase) and entry.first_epoch > entry.last_epoch:
        raise GameError(f"first_epoch {entry.first_epoch} is after last_epoch {entry.last_epoch}")
    if not isinstance(entry, Fighter):
        return
    if isinstance(entry, Unit):
        _check_unit(rules, entry)
    if isinstance(entry, Building) and entry.effects and entry.role != "wonder":
        raise GameError("it has effects, so its role must be wonder")
    if not isinstance(entry, Building) and not rules.width_of(entry):
        raise GameError(f"it moves, so its family {entry.family!r} needs a width_tiles")
    if entry.attack_hp and not (entry.weapon and entry.attack_type and entry.reload_s >= SHORTEST_RELOAD_S):
        raise GameError(
            f"it attacks, so it needs a weapon, an attack_type and a reload_s of {SHORTEST_RELOAD_S} or more"
        )
    if entry.min_range_tiles and entry.min_range_tiles >= entry.range_tiles:
        raise GameError(f"min_range_tiles {entry.min_range_tiles} must be less than range_tiles {entry.range_tiles}")


def _check_unit(rules: GameRules, unit: Unit) -> None:
    if unit.carries and unit.boards:
        raise GameError("it carries others, so it cannot board anything")
    if unit.flight and unit.domain != "air":
        raise GameError("it has a `flight`, so its domain must be air")
    if any((kind in AIR_BASES) != bool(unit.flight) for kind in unit.boards):
        raise GameError(f"planes board only {' or '.join(AIR_BASES)}, and nothing else does")
    if unit.boards and unit.domain in ("sea", "underwater"):
        raise GameError("a ship cannot board anything")
    for name in unit.trained_at if unit.flight else ():
        carries = getattr(rules.types[name], "carries", None)
        if not (carries and carries.kind in unit.boards):
            raise GameError(f"it is trained at {name}, so it must be able to land there")


def _check_ability(ability: Ability) -> None:
    if (ability.kind == "status") != bool(ability.status):
        raise GameError("an ability has a `status` if that is its kind, and only then")
    if bool(ability.weapon) != bool(ability.attack_type):
        raise GameError("give both `weapon` and `attack_type`, or neither")
    if ability.kind == "volcano" and not (
        ability.speed_tiles_per_s and ability.min_radius_tiles < ability.radius_tiles
    ):
        raise GameError("a volcano needs a speed_tiles_per_s, and a radius_tiles beyond its min_radius_tiles")


def _is_air_base(kind: Fighter) -> bool:
    return bool(kind.carries and kind.carries.kind in AIR_BASES)


def _fixed_fields(kind: ObjectType) -> dict[str, object]:
    """What must stay the same when an entity changes type."""
    found = {field: getattr(kind, field, None) for field in ("role", "footprint_tiles", "domain")}
    carries = getattr(kind, "carries", None)
    return found | {"flight": bool(getattr(kind, "flight", None)), "carries": carries and carries.kind}


def _check_upgrades(rules: GameRules) -> None:
    """An upgraded entity changes type where it stands, so the new type must have the same role and way of moving."""
    changes = [
        (("researches", name, "upgrades"), old, new)
        for name, research in rules.researches.items()
        for old, new in research.upgrades.items()
    ]
    changes += [
        (("buildings", name, "populates_into"), name, building.populates_into)
        for name, building in rules.buildings.items()
        if building.populates_into
    ]
    for location, old, new in changes:
        after = _fixed_fields(rules.types[new])
        for field, value in _fixed_fields(rules.types[old]).items():
            if value != after[field]:
                raise GameError(f"{old} becomes {new}, so they must have the same {field}", location)
