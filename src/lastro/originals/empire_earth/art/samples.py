"""Links the made-up objects to the made-up models."""

from collections.abc import Mapping

from lastro.originals.empire_earth.art.epochs import SET_GRAPHIC
from lastro.originals.empire_earth.models.sample_shapes import THINGS
from lastro.originals.empire_earth.rules.counterparts import TYPE_SECTIONS, counterparts
from lastro.originals.empire_earth.tables.container import read_table
from lastro.originals.empire_earth.tables.samples import as_files, fill
from lastro.originals.empire_earth.tables.table import Table

WORN_BY = {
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
"""The types and families that wear each model."""
RESTYLED_TYPE, RESTYLED_EPOCH, RESTYLED_MODEL = "Granary", 5, "bld_windmill"
EVENT = EFFECT = 1


def linked_tables(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The tables among `files` that change."""
    names = "dbobjects", "dbtechtree", "dbevents", "dbeffects"
    tables: list[Table] = [read_table(name, files[f"db/{name}.dat"]).value for name in names]
    objects, tree, events, effects = tables
    graphics = {thing.name: position for position, thing in enumerate(THINGS)}
    worn = {wearer: graphics[model] for model, wearers in WORN_BY.items() for wearer in wearers}
    for each in counterparts(*TYPE_SECTIONS):
        fill(objects, each.place, graphic=worn.get(each.name, worn.get(each.family, -1)))
        if each.name == RESTYLED_TYPE:
            fill(effects, EFFECT, kind=SET_GRAPHIC, object=each.place, graphic=graphics[RESTYLED_MODEL])
    events.lists[EVENT] = [EFFECT]
    fill(tree, sum(tree.epoch_rows[:RESTYLED_EPOCH]), on_researched=EVENT)
    return as_files(tables)
