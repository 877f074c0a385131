"""The scaffolding round a building under construction."""

from functools import cache
from itertools import product

import numpy as np

from epochal.client.art.model import AnimationClip, Mesh, Model
from epochal.client.render.model_table import ModelIds, ModelTable
from epochal.client.world.scene import EntityAction
from epochal.sim.state import Columns

POLE_COLOR, PLANK_COLOR, PENNANT_COLOR = (125, 92, 56, 0), (196, 160, 106, 0), (255, 255, 255, 255)
POLE_HALF, PLANK_HALF = 0.022, 0.014
INSET = 0.06
BAY_TILES = 0.9
STOREY = 0.42
_CORNERS = np.array(list(product((-1, 1), repeat=3)), np.float32)
_SIDES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [1, 5, 7, 3]])
"""A box's faces, without the underside, which is never seen."""

Beam = tuple[tuple[float, float, float], tuple[float, float, float], tuple[int, int, int, int]]
"""A box's centre, half extents and colour."""


def scaffold_model_ids(model_table: ModelTable, buildings: Columns) -> ModelIds:
    storeys = np.clip(model_table.impostors["height"][model_table.model_ids(buildings)] * 0.6 // STOREY, 0, 3).astype(
        int
    )
    sizes = zip(buildings["radius"].tolist(), storeys.tolist(), strict=True)
    return np.array([model_table.register(_scaffold(radius, count)) for radius, count in sizes], np.int16)


@cache
def _scaffold(radius: float, storeys: int) -> Model:
    edge, height = radius - INSET, (storeys + 0.5) * STOREY
    along = np.linspace(-edge, edge, max(round(2 * edge / BAY_TILES), 1) + 1).tolist()
    feet = [(x, y) for x, y in product(along, along) if edge in (abs(x), abs(y))]
    beams: list[Beam] = [((x, y, height / 2), (POLE_HALF, POLE_HALF, height / 2), POLE_COLOR) for x, y in feet]
    beams += [((x, y, height), (0.035, 0.035, 0.04), PENNANT_COLOR) for x, y in product((-edge, edge), repeat=2)]
    for z, side in product([0.1, *(STOREY * (storey + 1) for storey in range(storeys))], (-edge, edge)):
        beams.append(((0, side, z), (radius, 3 * PLANK_HALF, PLANK_HALF), PLANK_COLOR))
        beams.append(((side, 0, z + 2 * PLANK_HALF), (3 * PLANK_HALF, radius, PLANK_HALF), PLANK_COLOR))
    return Model((_mesh(beams),), height)


def _mesh(beams: list[Beam]) -> Mesh:
    middles, halves, colors = (np.array(column, np.float32)[:, None] for column in zip(*beams, strict=True))
    triangles = _SIDES[:, [0, 1, 2, 0, 2, 3]] + len(_CORNERS) * np.arange(len(beams))[:, None, None]
    return Mesh(
        frames=(middles + halves * _CORNERS).reshape(1, -1, 3),
        triangles=triangles.reshape(-1, 3).astype(np.int32),
        colors=colors.repeat(len(_CORNERS), axis=1).reshape(-1, 4).astype(np.uint8),
        clips={EntityAction.IDLE: AnimationClip(0, 1, 1)},
    )
