"""`art.json`, which says which model each of Epochal's types uses."""

import json

import numpy as np
import pytest
from pipeline_tools import exported

from lastro.originals.empire_earth.art.epoch_graphics import SET_GRAPHIC
from lastro.originals.empire_earth.models.samples import samples as model_samples
from lastro.originals.empire_earth.tables.samples import as_files, fill, table_of
from lastro.originals.empire_earth.tables.table import DataTable
from lastro.originals.empire_earth.textures.samples import samples as texture_samples

FIGURE = model_samples(np.random.default_rng(1), is_full=False)["models/men_swordsman_00.cem"]
TEXTURES = texture_samples(np.random.default_rng(1), is_full=False)
FILES = {
    **{f"Models/{name}.cem": FIGURE for name in "abc"},
    "Textures/one.sst": TEXTURES["textures/swatches_0000.sst"],
    "Textures/two.sst": TEXTURES["textures/swatches_0001.sst"],
}
CITIZEN, CLUBMAN, HOUSE, BARRACKS = 32, 20, 37, 34
LABELS = {CITIZEN: "Citizen", CLUBMAN: "Inf01 - Clubman", HOUSE: "b  House", BARRACKS: "b  Barracks"}
TREE = 238
BUILDINGS = 9
"""A family."""


def graphics(*rows):
    table = DataTable.blank("dbgraphics", len(rows))
    for position, texts in enumerate(rows):
        table.texts[position].update({name: text.encode() for name, text in texts.items()})
        fill(table, position, label=f"Graphic {position}", anim_4_last_frame=5, anim_4_frame_ms=100)
    return table


def export_art_list(tmp_path, graphics_by_type, *tables):
    rows = {
        place: {"label": label, "graphic": graphics_by_type.get(place, -1), "family": 1}
        for place, label in (LABELS | {TREE: "Tree - Silver Maple"}).items()
    }
    rows[HOUSE]["family"] = rows[BARRACKS]["family"] = BUILDINGS
    files = FILES | as_files([table_of("dbobjects", rows), *tables])
    manifest, out = exported(tmp_path, files, jobs=1, pipelines=("art", "sst"))
    warnings = "\n".join(warning for each in manifest.files for warning in each.warnings)
    return json.loads((out / "db/art.json").read_bytes())["types"] if (out / "db/art.json").exists() else {}, warnings


def test_types_that_share_a_model_keep_their_own_textures(tmp_path):
    table = graphics({"model": "MODELS\\A", "texture": "one"}, {"model": "a.cem", "texture": "Textures\\Two.SST"})
    types, _ = export_art_list(tmp_path, {CITIZEN: 0, CLUBMAN: 1}, table)
    two = ["textures/two.sst.0.png", "textures/two.sst.1.png"]
    assert types == {
        "Citizen": [{"epoch": 0, "model": "models/a.cem.glb", "textures": ["textures/one.sst.png"]}],
        "Clubman": [{"epoch": 0, "model": "models/a.cem.glb", "textures": two}],
    }
    assert all((tmp_path / "out" / path).is_file() for path in two)


def test_what_stands_still_is_turned_to_the_camera_and_a_unit_is_not(tmp_path):
    types, _ = export_art_list(tmp_path, {CITIZEN: 0, HOUSE: 0, TREE: 0}, graphics({"model": "a"}))
    facing = {name: (look.get("turn_degrees"), look.get("faces_camera")) for name, (look,) in types.items()}
    assert facing == {"Citizen": (None, None), "House": (270, True), "Tree": (270, True)}


def test_a_clip_in_another_model_is_listed(tmp_path):
    types, _ = export_art_list(tmp_path, {CITIZEN: 0}, graphics({"model": "a", "slot_4_model": "b"}))
    assert types["Citizen"][0]["clips"] == {"dying": {"model": "models/b.cem.glb"}}


def test_epochs_change_the_graphics_of_objects_and_of_unit_sets(tmp_path):
    tree = DataTable.blank("dbtechtree", 3)
    tree.epoch_rows = [1, 1, 1]
    events, effects, sets = (
        DataTable.blank("dbevents", 3),
        DataTable.blank("dbeffects", 3),
        DataTable.blank("dbunitset", 2),
    )
    for epoch, fired in (1, [0, 2]), (2, [1]):
        fill(tree, epoch, id=epoch, on_researched=epoch)
        events.lists[epoch] = fired
    fill(effects, 0, kind=SET_GRAPHIC, object=CITIZEN, graphic=1)
    fill(effects, 1, kind=SET_GRAPHIC, unit_set=0, graphic=2)
    fill(effects, 2, kind=1, object=HOUSE, graphic=1)
    fill(sets, 0, families=[BUILDINGS, *[-1] * 7], include=0, exclude=1)
    fill(sets, 1, objects=[BARRACKS, *[-1] * 7])
    table = graphics(*({"model": name} for name in "abc"))
    types, _ = export_art_list(tmp_path, dict.fromkeys(LABELS, 0), table, tree, events, effects, sets)
    graphics_by_type = {
        name: {look["epoch"]: look["model"].split("/")[1][0] for look in looks} for name, looks in types.items()
    }
    assert graphics_by_type == {
        "Citizen": {0: "a", 1: "b"},
        "Clubman": {0: "a"},
        "House": {0: "a", 2: "c"},
        "Barracks": {0: "a"},
    }


@pytest.mark.parametrize(
    ("tables", "warning"),
    [([], "dbgraphics.dat is missing"), ([graphics({"model": "gone"})], "no readable model, so art.json leaves")],
)
def test_what_is_missing_is_a_warning(tmp_path, tables, warning):
    types, warnings = export_art_list(tmp_path, {CITIZEN: 0, CLUBMAN: 77}, *tables)
    assert (types, warning in warnings) == ({}, True)
