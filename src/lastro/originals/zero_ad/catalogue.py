"""The names that a scenario may use, and the game's for each."""

from pathlib import Path
from typing import Literal

from lastro.core.documents import Document, Model


class ThingType(Model):
    kind: Literal["unit", "building", "site"]
    template: str
    grid_tiles: int = 1


class Catalogue(Document):
    civilisation: str
    resources: dict[str, str]
    stances: dict[str, str]
    types: dict[str, ThingType]


CATALOGUE = Catalogue.read(Path(__file__).with_name("catalogue.toml"))
