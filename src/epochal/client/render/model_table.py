"""Gives each model an integer id on first use, so that entities can be sorted and budgeted with array operations."""

import numpy as np
from numpy.typing import NDArray

from epochal.client.art.model import ArtSource, Mesh, Model
from epochal.client.world.gates import LINKS_END
from epochal.client.world.scene import BEAM_SHARE, EntityAction
from epochal.sim.state import Columns

ModelIds = NDArray[np.int16]

LEVELS = 3
EPOCHS, VARIANTS = 32, LINKS_END
IMPOSTOR = np.dtype([("color", np.uint8, 4), ("size", np.float32), ("height", np.float32)])
"""A model reduced to a point: its mean colour, as in `Mesh.colors`, and the side of a square of equal area."""
HULL = np.dtype([("hull", np.float32, 3)])
"""A model at the waterline: the x of its stern and of its bow, and half its beam."""
USUAL_HEIGHT = 0.7
WATERLINE_HEIGHT = 0.06
SPARSE_SHARE = 0.7


class ModelTable:
    """The models in use. Its lists and arrays are indexed by model id, except for `height_by_type`."""

    def __init__(self, art: ArtSource, type_names: list[str]) -> None:
        self._art, self._type_names = art, type_names
        self.models: list[Model] = []
        self.triangles = np.zeros((0, LEVELS), np.int64)
        self.impostors = np.zeros(0, IMPOSTOR)
        self.hulls = np.zeros(0, HULL)
        self.is_animated = np.zeros(0, bool)
        self.height_by_type = np.full(len(type_names), USUAL_HEIGHT, np.float32)
        self._ids: dict[Model, int] = {}
        self._by_key = np.full(len(type_names) * EPOCHS * VARIANTS, -1, np.int16)
        # An entity's variant follows from its type and the last byte of its id.
        counts = [min(art.variants(name), 256) if name else 1 for name in type_names]
        shuffled = np.random.default_rng(0).permutation(256)
        self._variants = np.array([shuffled % count for count in counts], np.uint8)
        self._is_varied = np.array(counts) > 1

    def model_ids(self, entities: Columns) -> ModelIds:
        types = entities["type"].astype(np.intp)
        keys = (types * EPOCHS + entities["epoch"]) * VARIANTS + entities["links"]
        varied = np.flatnonzero(self._is_varied.take(types))
        keys[varied] += self._variants[types[varied], entities["id"][varied] & 255]
        model_ids: ModelIds = self._by_key.take(keys)
        if model_ids.min(initial=0) < 0:
            for key in np.unique(keys[model_ids < 0]).tolist():
                type_and_epoch, variant = divmod(key, VARIANTS)
                self._by_key[key] = self._load_model(type_and_epoch // EPOCHS, type_and_epoch % EPOCHS, variant)
            model_ids = self._by_key.take(keys)
        return model_ids

    def register(self, model: Model) -> int:
        if model not in self._ids:
            self._ids[model] = len(self.models)
            self.models.append(model)
            counts = [len(mesh_of(model, level).triangles) for level in range(LEVELS)]
            self.triangles = np.vstack([self.triangles, counts])
            self.impostors = np.append(self.impostors, _impostor(model))
            self.hulls = np.append(self.hulls, _hull(model))
            self.is_animated = np.append(self.is_animated, len(model.levels[0].frames) > 1)
        return self._ids[model]

    def _load_model(self, type_number: int, epoch: int, variant: int) -> int:
        model = self._art.model(self._type_names[type_number], epoch, variant)
        self.height_by_type[type_number] = model.height
        return self.register(model)


def mesh_of(model: Model, level: int) -> Mesh:
    return model.levels[min(level, len(model.levels) - 1)]


def _hull(model: Model) -> Columns:
    """The beam is taken from the plainer mesh, which has no oars."""
    positions = mesh_of(model, 1).frames[0]
    x, y, _ = positions[positions[:, 2] <= positions[:, 2].min().clip(0) + WATERLINE_HEIGHT].T
    half_beam = min(np.abs(y).max(), BEAM_SHARE * np.ptp(x) / 2)
    return np.array([((x.min() - 0.01, x.max() + 0.01, half_beam),)], HULL)


def _impostor(model: Model) -> Columns:
    """Returns a model's `IMPOSTOR`. Each face is weighted by how much of it shows from above and from the side."""
    mesh = model.levels[0]
    positions = mesh.frames[mesh.clips[EntityAction.IDLE].first]
    corners = positions[mesh.triangles]
    facing = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    showing = 0.7 * np.maximum(facing[:, 2], 0) + 0.2 * np.hypot(facing[:, 0], facing[:, 1]) + 1e-9
    colors = mesh.colors[mesh.triangles].mean(axis=1)
    if mesh.texture is not None and mesh.uvs is not None:
        middles = mesh.uvs[mesh.triangles].mean(axis=1) % 1
        columns, rows = (middles * (np.array(mesh.texture.shape[1::-1]) - 1)).astype(int).T
        colors[:, :3] *= mesh.texture[rows, columns, :3] / 255
    # Faces that hide one another would make it seem larger than the box round it.
    length, width, _ = np.ptp(positions, axis=0)
    size = np.sqrt(min(showing.sum() / 2, length * width + (length + width) * model.height / 2))
    # A sparse model, such as a shoal, needs detail for the ground that it covers.
    size = max(size, SPARSE_SHARE * min(length, width))
    return np.array([(np.average(colors, axis=0, weights=showing), size, model.height)], IMPOSTOR)
