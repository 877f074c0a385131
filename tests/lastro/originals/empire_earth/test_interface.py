"""The export of the interface tables."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from pipeline_tools import exported

from lastro.originals.empire_earth.interface.samples import samples
from lastro.originals.empire_earth.language.samples import library_bytes
from lastro.originals.empire_earth.tables.container import read_table
from lastro.originals.empire_earth.tables.samples import as_files, table_of
from lastro.ui.rectangles import resolve

STRINGS = {1: "Arial", 100: "Go <on> & win\x01", 110: "Easy", 111: "Hard", 120: "Unrelated"}


def row_with_edges(label, left=(0, 0), top=(0, 0), right=(3, 0), bottom=(3, 0), **fields):
    edges = {"left": left, "top": top, "right": right, "bottom": bottom}
    modes = {f"{edge}_mode": mode for edge, (mode, _) in edges.items()}
    return {"label": label, **modes, **{edge: value for edge, (_, value) in edges.items()}, **fields}


@pytest.fixture
def rows():
    return {
        "dbuiforms": {1: row_with_edges("Dialog", (2, 200), (4, 0.25), (1, 200), (3, 50), music="calm")},
        "dbuicontrols": {
            2: row_with_edges(
                "Go", (3, 110), (3, 40), (5, 100), (5, 30), form=1, slot_in_form=1, kind=1, font=1, visible=1
            )
            | {"first_string": 100, "last_string": 999999},
            4: row_with_edges(
                "Level", (0, 10), (2, 12), (4, 0.5), (1, 12), form=1, kind=3, first_string=110, last_string=111
            ),
        },
        "dbuiback": {0: row_with_edges("Paper", form=1, kind=2, texture="paper")},
        "dbuifonts": {1: {"label": "Big", "face_string": 1, "size": 18, "bold": 1}},
        "dbuicontrolevents": {3: {"label": "Start", "control": 2, "trigger": 1008}},
        "dbuiformevents": {0: {"label": "Shut", "form": 1, "trigger": 1}},
        "dbuihotkey": {2: {"label": "Café", "key": 46, "modifiers": [0, 1, 0]}},
    }


def files_of(rows):
    return as_files(table_of(name, each) for name, each in rows.items()) | {"language.dll": library_bytes({9: STRINGS})}


def export(tmp_path, files):
    """The tree, the warnings, and the texts in the wireframe."""
    manifest, out = exported(tmp_path, files, jobs=1)
    [report] = [each for each in manifest.files if each.path.endswith("dbuiforms.dat")]
    assert report.ok, report.error
    texts = [each.text for each in ElementTree.parse(out / "db/interface.svg").findall(".//{*}text")]
    return json.loads((out / "db/interface.json").read_bytes()), "\n".join(report.warnings), texts


def test_rectangles_follow_the_six_edge_modes(tmp_path, rows):
    [form] = export(tmp_path, files_of(rows))[0]["forms"]
    level, go = form["controls"]
    assert form["rectangles"] == {
        "800x600": [200, 150, 400, 400],
        "1024x768": [312, 192, 400, 526],
        "1600x1200": [600, 300, 400, 850],
    }
    assert go["rectangles"] == {
        "800x600": [490, 510, 100, 30],
        "1024x768": [602, 678, 100, 30],
        "1600x1200": [890, 1110, 100, 30],
    }
    assert level["rectangles"]["800x600"] == [210, 338, 190, 24]
    assert form["backgrounds"][0]["rectangles"] == form["rectangles"]
    assert go["edges"]["left"] == {"mode": "from_end", "mode_code": 3, "value": 110}
    assert resolve(go["edges"], resolve(form["edges"], (0, 0, 1920, 1080))) == (1050, 990, 100, 30)


def test_the_tree_joins_texts_fonts_events_and_hotkeys(tmp_path, rows):
    tree, warnings, drawn = export(tmp_path, files_of(rows))
    [form] = tree["forms"]
    level, go = form["controls"]
    assert (tree["format"], warnings) == (1, "")
    assert (form["id"], form["label"], form["music"], form["events"][0]["trigger"]) == (1, "Dialog", "calm", "close")
    assert (go["id"], go["kind"], go["visible"], go["font"], go["texts"]) == (2, "button", True, 1, [STRINGS[100]])
    assert go["events"] == [{"id": 3, "label": "Start", "trigger": "click", "trigger_code": 1008}]
    assert (level["kind"], level["text"], level["texts"], level["font"]) == (
        "combo_box",
        "Easy",
        ["Easy", "Hard"],
        None,
    )
    assert [(each["kind"], each["texture"]) for each in form["backgrounds"]] == [("full_screen", "paper")]
    assert [(each["id"], each["face"], each["size"], each["bold"]) for each in tree["fonts"]] == [
        (1, "Arial", 18, True)
    ]
    assert tree["hotkeys"] == [{"id": 2, "label": "Café", "key": 46, "modifiers": [0, 1, 0]}]
    assert drawn == ["1: Dialog", "Easy", "Go <on> & wi"]


def test_dangling_links_and_bad_edges_are_warnings(tmp_path, rows):
    rows["dbuicontrols"] |= {
        5: row_with_edges("Lost", form=0),
        6: row_with_edges("Own parent", left=(5, 3), form=1, slot_in_form=2, kind=1200),
        7: row_with_edges("No number", top=(0, np.nan), form=1, slot_in_form=3, kind=23, font=40),
        8: row_with_edges("Odd mode", right=(9, 1), form=1, slot_in_form=4, first_string=100, last_string=2**31 - 1),
    }
    rows["dbuicontrolevents"][4] = {"label": "Unheard", "control": 3}
    tree, warnings, _ = export(tmp_path, files_of(rows))
    bad = tree["forms"][0]["controls"][2:]
    assert [set(each["rectangles"].values()) for each in bad] == [{None}] * 3
    assert [each["kind"] for each in bad] == ["game_widget", "unknown", "picture"]
    assert [resolve(each["edges"], (0, 0, 9, 9)) for each in bad] == [None] * 3
    assert [each["label"] for found in tree["orphans"].values() for each in found] == ["Lost", "Unheard"]
    for name in ("Lost", "Unheard", "Own parent", "Odd mode", "font that is not there: dbuicontrols row 7 (No number)"):
        assert name in warnings


def test_filler_with_an_index_of_zero_is_no_form(tmp_path, rows):
    forms = table_of("dbuiforms", rows["dbuiforms"])
    forms.rows["index"][0] = 0
    tree, warnings, _ = export(tmp_path, as_files([forms]))
    assert [(form["label"], form["controls"]) for form in tree["forms"]] == [("Dialog", [])]
    assert "dbuicontrols.dat is missing" in warnings
    assert "Language.dll is missing" in warnings


@pytest.mark.parametrize("seed", range(5))
def test_scrambled_tables_lose_no_control(tmp_path, seed):
    generator = np.random.default_rng(seed)
    tables = {name: read_table(name[3:-4], data).value for name, data in samples(generator, is_full=False).items()}
    for table in tables.values():
        data = table.rows.view("u1")
        data[generator.integers(len(data), size=len(data) // 20)] = generator.integers(256, size=len(data) // 20)
    tree, _, _ = export(tmp_path, as_files(tables.values()))
    controls = [*tree["orphans"]["controls"], *(each for form in tree["forms"] for each in form["controls"])]
    assert sorted(each["id"] for each in controls) == np.flatnonzero(tables["db/dbuicontrols.dat"].live()).tolist()


def test_the_full_sample_has_the_counts_of_a_retail_copy_and_fits_the_smallest_screen(tmp_path):
    files = samples(np.random.default_rng(1), is_full=True)
    tree, _, _ = export(tmp_path, files)
    boxes = [each["rectangles"]["800x600"] for form in tree["forms"] for each in form["controls"]]
    rows = read_table("dbuicontrols", files["db/dbuicontrols.dat"]).value.rows
    assert (len(tree["forms"]), len(boxes), len(rows)) == (40, 1372, 3401)
    assert all(0 <= x < x + width <= 800 and 0 <= y < y + height <= 600 for x, y, width, height in boxes)
