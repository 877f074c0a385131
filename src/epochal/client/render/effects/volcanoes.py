"""The mountains of volcanoes, which are drawn as buildings that rise out of the ground."""

import numpy as np

from epochal.client.art.volcano import volcano_model
from epochal.client.render.model_table import ModelIds, ModelTable
from epochal.client.world.effects import EffectKind
from epochal.client.world.scene import SCENE_ENTITY
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.state import Columns


def volcano_entities(effects: Columns) -> Columns:
    volcanoes = effects[(effects["kind"] == EffectKind.UPHEAVAL) | (effects["kind"] == EffectKind.ERUPTION)]
    entities = np.zeros(len(volcanoes), SCENE_ENTITY)
    for field in ("id", "x", "y", "from_x", "from_y", "radius", "progress"):
        entities[field] = volcanoes[field]
    entities["kind"] = EntityKind.BUILDING
    return entities


def volcano_model_ids(model_table: ModelTable, volcanoes: Columns) -> ModelIds:
    return np.array(
        [model_table.register(volcano_model(round(2 * each))) for each in volcanoes["radius"].tolist()], np.int16
    )
