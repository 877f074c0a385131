"""Links the sample objects to the sample models."""

from collections.abc import Mapping

from lastro.originals.empire_earth.art.epoch_graphics import SET_GRAPHIC
from lastro.originals.empire_earth.models.sample_shapes import SAMPLE_MODELS
from lastro.originals.empire_earth.rules.counterparts import TYPE_SECTIONS, counterparts
from lastro.originals.empire_earth.rules.linked_samples import ART_ROW
from lastro.originals.empire_earth.tables.container import read_table
from lastro.originals.empire_earth.tables.samples import as_files, fill
from lastro.originals.empire_earth.tables.table import DataTable

MODEL_USERS = {
    "men_monk": ("citizen",),
    "men_swordsman": ("human_sword",),
    "men_spearman": ("human_spear",),
    "tnk_tank": ("tank", "tank_strong"),
    "veh_cart": ("ram",),
    "bld_house": ("House", "Granary"),
    "bld_tower": ("towers",),
    "amb_tree": ("Tree",),
    "amb_sheep": ("Goat",),
}
"""The types and families that use each model."""
CHANGING_TYPE, CHANGE_EPOCH, CHANGED_MODEL = "Granary", 5, "bld_windmill"
EVENT = EFFECT = ART_ROW


def linked_tables(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Returns new versions of the tables among `files` that link objects to graphics."""
    names = "dbobjects", "dbtechtree", "dbevents", "dbeffects"
    tables: list[DataTable] = [read_table(name, files[f"db/{name}.dat"]).value for name in names]
    objects, tree, events, effects = tables
    graphics = {sample.name: position for position, sample in enumerate(SAMPLE_MODELS)}
    graphic_by_name = {user: graphics[model] for model, users in MODEL_USERS.items() for user in users}
    for each in counterparts(*TYPE_SECTIONS):
        fill(objects, each.place, graphic=graphic_by_name.get(each.name, graphic_by_name.get(each.family, -1)))
        if each.name == CHANGING_TYPE:
            fill(effects, EFFECT, kind=SET_GRAPHIC, object=each.place, graphic=graphics[CHANGED_MODEL])
    events.lists[EVENT] = [EFFECT]
    fill(tree, sum(tree.epoch_rows[:CHANGE_EPOCH]), on_researched=EVENT)
    return as_files(tables)
