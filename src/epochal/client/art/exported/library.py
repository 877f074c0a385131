"""The models and textures that were exported from a user's own copy of the game, with Epochal's own for the rest."""

import logging
from pathlib import Path

import numpy as np

from epochal.client.art.exported.art_list import Look, find_list, read_list
from epochal.client.art.exported.fitting import fit
from epochal.client.art.exported.gltf import DAMAGE
from epochal.client.art.exported.mesh import read_mesh
from epochal.client.art.model import Art, Missile, Model
from epochal.data.errors import GameError
from epochal.data.schema import Rules

JOINING_ROLES = "wall", "gate"
"""These are shaped to meet their neighbours, and no source says how the original's pieces do that."""

_log = logging.getLogger(__name__)


class ExportedArt:
    """A bad folder or list raises `GameError` at once. A bad model is met in play, so it is logged and left out."""

    def __init__(self, folder: Path, own: Art, rules: Rules) -> None:
        self._folder, self._own, self._rules = folder, own, rules
        self._list = find_list(folder)
        joining = {name for name, each in rules.buildings.items() if each.role in JOINING_ROLES}
        listed = read_list(self._list, folder, rules)
        self._looks = {name: looks for name, looks in listed.items() if looks and name not in joining}
        self._models: dict[tuple[str, int], Model | None] = {}
        """By type, and the epoch from which the look holds."""
        self._shared: dict[tuple[str, Model], Model | None] = {}
        """By look, and what it was fitted to."""
        self._complaints: set[str] = set()

    @property
    def summary(self) -> str:
        return f"{len(self._looks)} of {len(self._rules.types)} types have exported models, listed in {self._list}"

    def model(self, type_name: str, epoch: int, variant: int = 0) -> Model:
        look = next((each for each in reversed(self._looks.get(type_name, [])) if each.epoch <= epoch), None)
        if look and (type_name, look.epoch) not in self._models:
            self._models[type_name, look.epoch] = self._wear(type_name, look)
        return (look and self._models[type_name, look.epoch]) or self._own.model(type_name, epoch, variant)

    def variants(self, type_name: str) -> int:
        """An exported model stands for all of them, and they come back if it is bad."""
        return self._own.variants(type_name)

    def missile(self, type_name: str) -> Missile:
        return self._own.missile(type_name)

    def _wear(self, type_name: str, look: Look) -> Model | None:
        own = self._own.model(type_name, look.epoch)
        key = look.model_dump_json(exclude={"epoch"}), own
        if key not in self._shared:
            building = self._rules.buildings.get(type_name)
            self._shared[key] = self._read(look, own, building.footprint_tiles if building else None)
        return self._shared[key]

    def _read(self, look: Look, own: Model, footprint_tiles: int | None) -> Model | None:
        try:
            with np.errstate(all="ignore"):  # What comes of bad numbers is refused by `fit`.
                return fit(read_mesh(self._folder, look), own, footprint_tiles, look.scale)
        except GameError as error:
            problem = error.problem if error.place == (look.model,) else str(error)
        except DAMAGE as error:
            problem = f"it is damaged ({type(error).__name__}: {error!s:.100})"
        if (complaint := f"{self._folder / look.model}: {problem}") not in self._complaints:
            self._complaints.add(complaint)
            _log.warning("%s; Epochal's own model is drawn instead", complaint)
        return None
