"""Maps the names that a scenario may use to 0 A.D.'s own, from `catalogue.toml`."""

from pathlib import Path
from typing import Literal

from lastro.core.documents import Document, StrictModel


class EntityType(StrictModel):
    """One type of unit, building or resource site, and the 0 A.D. template for it."""

    kind: Literal["unit", "building", "site"]
    template: str
    grid_tiles: int = 1


class TemplateCatalogue(Document):
    """The schema of `catalogue.toml`."""

    civilisation: str
    resources: dict[str, str]
    stances: dict[str, str]
    types: dict[str, EntityType]


CATALOGUE = TemplateCatalogue.read(Path(__file__).with_name("catalogue.toml"))
