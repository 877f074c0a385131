"""Where each of Epochal's names lies in the game's tables, from `counterparts.csv`.

Places and labels are those of the expansion's database as published in byrdie/empire_earth. The columns after `label`
repeat what Epochal ships, because an engine tells only the numbers in its rules.
"""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

TYPE_SECTIONS = ("units", "buildings", "animals", "sites")
WEAPONS = ("shock", "arrow", "pierce", "gun", "laser", "missile")
"""In the order of `dbweapontohit`."""
COUNTERS = {"shock": "pierce", "arrow": "shock", "pierce": "arrow"}
"""For a target's weapon class, the class that has a bonus against it."""
RESOURCES = ("food", "wood", "stone", "gold", "iron")
JOBS = ("hunt", "forage", "farm", "wood", "stone", "gold", "iron")
STOCKS = ("tournament_low", "tournament_defensive", "standard_low", "standard_high", "deathmatch")
VARIANTS = ("scenario", "tournament", "standard")
"""Epochal has a tuning of each name."""


@dataclass(frozen=True)
class Counterpart:
    section: str
    name: str
    place: int
    """A row's position, a research's id, an epoch's number, or an attack type's column in `dbfamily`.

    It is -1 where none is published.
    """
    label: str
    """Empty where none is published. For a civilisation, the name of its file."""
    family: str
    weapon: str
    attack_type: str
    made_at: tuple[str, ...]
    requires: str
    parts: tuple[str, ...]
    """The optional keys that a type or an ability has, or the bonuses of a category or a civilisation."""
    improves: tuple[str, ...]
    """The attributes that a type can improve."""

    @property
    def path(self) -> str:
        return f"{self.section}.{self.name}"


def counterparts(*sections: str) -> list[Counterpart]:
    return [each for each in _read() if each.section in sections]


@cache
def _read() -> list[Counterpart]:
    _, *lines = csv.reader(Path(__file__).with_suffix(".csv").read_text(encoding="utf-8").splitlines())
    return [
        Counterpart(
            section, name, int(place), label, family, weapon, attack, _split(made_at), needs, *map(_split, rest)
        )
        for section, name, place, label, family, weapon, attack, made_at, needs, *rest in lines
    ]


def _split(cell: str) -> tuple[str, ...]:
    return (*filter(None, cell.split("|")),)
