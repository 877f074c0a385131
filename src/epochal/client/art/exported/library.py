"""Serves the models exported from a user's own copy of the game, and Epochal's own for the other types."""

import logging
from pathlib import Path

import numpy as np

from epochal.client.art.exported.art_list import ExportedLook, find_list, read_list
from epochal.client.art.exported.fitting import fit
from epochal.client.art.exported.gltf import MALFORMED_ERRORS
from epochal.client.art.exported.mesh import read_mesh
from epochal.client.art.model import ArtSource, Missile, Model
from epochal.data.errors import GameError
from epochal.data.schema import GameRules

JOINING_ROLES = "wall", "gate"
"""These must join their neighbours, and how the original's pieces do that is unknown, so they stay procedural."""

_log = logging.getLogger(__name__)


class ExportedArt:
    """The `ArtSource` of exported models.

    A bad folder or list raises `GameError` at once. A bad model is found only during play, so it is logged and replaced
    by Epochal's own.
    """

    def __init__(self, folder: Path, own: ArtSource, rules: GameRules) -> None:
        self._folder, self._own, self._rules = folder, own, rules
        self._list = find_list(folder)
        joining = {name for name, each in rules.buildings.items() if each.role in JOINING_ROLES}
        listed = read_list(self._list, folder, rules)
        self._looks = {name: looks for name, looks in listed.items() if looks and name not in joining}
        self._models: dict[tuple[str, int], Model | None] = {}
        """By type name, and the look's first epoch."""
        self._shared: dict[tuple[str, Model], Model | None] = {}
        """By look, and the procedural model that it was fitted to."""
        self._logged_warnings: set[str] = set()

    @property
    def summary(self) -> str:
        return f"{len(self._looks)} of {len(self._rules.types)} types have exported models, listed in {self._list}"

    def model(self, type_name: str, epoch: int, variant: int = 0) -> Model:
        look = next((each for each in reversed(self._looks.get(type_name, [])) if each.epoch <= epoch), None)
        if look and (type_name, look.epoch) not in self._models:
            self._models[type_name, look.epoch] = self._model_for(type_name, look)
        return (look and self._models[type_name, look.epoch]) or self._own.model(type_name, epoch, variant)

    def variants(self, type_name: str) -> int:
        """Returns the procedural count.

        One exported model replaces all variants, which are used if it fails to load.
        """
        return self._own.variants(type_name)

    def missile(self, type_name: str) -> Missile:
        return self._own.missile(type_name)

    def _model_for(self, type_name: str, look: ExportedLook) -> Model | None:
        own = self._own.model(type_name, look.epoch)
        key = look.model_dump_json(exclude={"epoch"}), own
        if key not in self._shared:
            building = self._rules.buildings.get(type_name)
            self._shared[key] = self._read(look, own, building.footprint_tiles if building else None)
        return self._shared[key]

    def _read(self, look: ExportedLook, own: Model, footprint_tiles: int | None) -> Model | None:
        try:
            with np.errstate(all="ignore"):  # `fit` rejects any NaN or infinity that results.
                return fit(read_mesh(self._folder, look), own, footprint_tiles, look.scale)
        except GameError as error:
            problem = error.problem if error.location == (look.model,) else str(error)
        except MALFORMED_ERRORS as error:
            problem = f"it is damaged ({type(error).__name__}: {error!s:.100})"
        if (warning := f"{self._folder / look.model}: {problem}") not in self._logged_warnings:
            self._logged_warnings.add(warning)
            _log.warning("%s; Epochal's own model is drawn instead", warning)
        return None
