"""Which parts each unit and animal is made of, as listed in `looks.toml`."""

import tomllib
from functools import cache
from importlib.resources import files

from pydantic import Field

from epochal.data.fields import StrictModel
from epochal.data.objects import Animal, Unit
from epochal.data.schema import GameRules


class UnitLook(StrictModel):
    """An entry of `looks.toml`: the parts that a unit or animal is assembled from."""

    body: str = Field(default="foot", description="One of `units.BODIES`")
    outfit: str = Field(default="tunic", description="One of `clothes.OUTFITS`")
    hat: str = Field(default="hair", description="One of `clothes.HATS`")
    shield: str = Field(default="none", description="One of `clothes.SHIELDS`")
    gear: tuple[str, ...] = Field(default=(), strict=False, description="Any of `clothes.GEAR`")
    weapon: str = Field(default="none", description="One of `weapons.WEAPONS`")
    paint: str = Field(default="chestnut", description="Of a mount, a machine or a hull: one of `palette.PAINTS`")
    size: float = Field(default=1, gt=0)
    from_epoch: int = Field(default=0, description="In a list of looks, the owner's epoch in which this one takes over")


@cache
def listed_looks() -> dict[str, list[UnitLook]]:
    table = tomllib.loads(files(__package__).joinpath("looks.toml").read_text("utf-8"))
    return {
        name: [UnitLook(**look) for look in (looks if isinstance(looks, list) else [looks])]
        for name, looks in table.items()
    }


def look_of(rules: GameRules, type_name: str, epoch: int) -> UnitLook:
    listed = listed_looks()
    looks = listed.get(type_name) or listed[_most_similar(rules, type_name)]
    return [look for look in looks if look.from_epoch <= epoch][-1]


def _most_similar(rules: GameRules, type_name: str) -> str:
    """Returns the listed type whose look an unlisted type uses."""
    if type_name in rules.animals:
        animal = rules.animals[type_name]
        known_animals = [name for name in rules.animals if name in listed_looks()]
        return min(known_animals, key=lambda name: _animal_gap(animal, rules.animals[name]), default="Deer")
    known = [name for name in rules.units if name in listed_looks()]
    return min(known, key=lambda name: _unit_gap(rules.units[type_name], rules.units[name]), default="Clubman")


def _unit_gap(one: Unit, other: Unit) -> tuple[int, ...]:
    differences = (one.role != other.role, one.family != other.family, one.attack_type != other.attack_type)
    return *differences, abs(one.first_epoch - other.first_epoch)


def _animal_gap(one: Animal, other: Animal) -> tuple[float, ...]:
    return bool(one.attack_hp) != bool(other.attack_hp), abs(one.amount - other.amount)
