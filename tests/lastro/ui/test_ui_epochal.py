"""Faults planted in Epochal's real widgets. The reference tables stay as they are shipped."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from epochal.client.app import App
from epochal.client.hud import hud, widgets
from epochal.client.hud.tables import load_forms
from epochal.lab import EpochalEngine
from epochal.lab.ui_screens import interface
from lastro.lab import BadInputError, run_scenario
from lastro.lab.run.experiment import RunOptions
from lastro.ui.clicking import click
from lastro.ui.linting.lint import lint
from lastro.ui.screens import ScreenNavigator
from lastro.ui.screenshots.diff import diff
from lastro.ui.screenshots.pictures import save_baseline

WITHOUT_OPENGL = "import sys; sys.modules['moderngl'] = None; from lastro.cli import main; main()"


@pytest.fixture(scope="module")
def epochal():
    return ScreenNavigator(RunOptions(None, EpochalEngine()))


@pytest.fixture
def plant(monkeypatch):
    """Changes one control as the widgets get it. With `to`, it goes to that form, or with None to no form."""

    def change(path, to=..., is_copy=False, **changes):
        forms, (form, name) = load_forms(), path.split("/")
        controls = {key: list(each.controls) for key, each in forms.items()}
        [old] = [each for each in controls[form] if each.name == name]
        if not is_copy:
            controls[form].remove(old)
        if to:
            controls[form if to is ... else to].append(old.model_validate(old.model_dump() | changes))
        faulty = {key: each.model_copy(update={"controls": tuple(controls[key])}) for key, each in forms.items()}
        monkeypatch.setattr(hud, "load_forms", lambda: faulty)

    return change


def found(report):
    return {(each.control, each.kind) for each in report.problems}


def test_every_screen_passes_outside_a_workspace_and_without_opengl(original_hud):
    """Through the mapping, one run checks both the shipped tables and the original's."""
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_OPENGL, "ui", "lint", "--json", "--reference", original_hud],
        capture_output=True,
        text=True,
    )
    report = json.loads(done.stdout)
    assert (done.returncode, report["verdict"], report["problems"], report["doubts"]) == (0, "pass", [], [])
    assert report["presses"] > 100
    # The later cells of a grid, what only the first compile shows, and what a player's own row lacks.
    unseen = {path for path in report["unseen"] if not re.search(r"_(?!1$)\d+$", path)}
    unseen.remove("selection/others_1")  # It takes a selection of eleven types, one of them with a queue.
    unseen.remove("end/totals_note")  # Only a game from an older save has it.
    compiling = {"loading/bar", "loading/note", "menu/bar"}
    assert unseen == {*compiling, *(f"diplomacy/{name}_1" for name in ("theirs", "yours", "give"))}
    mapping, shipped = report["mapping"], interface().tables["mapping"]
    entries = [each for key in ("forms", "backgrounds", "controls") for each in shipped[key].values()]
    assert mapping["compared"] == sum("ours" in each for each in entries) > 80 and mapping["unmapped"] == ["a menu"]
    assert len(mapping["accepted"]) == sum(len(each.get("accept", ())) for each in entries), "one is not needed"


@pytest.mark.parametrize(
    ("path", "changes", "control", "kinds"),
    [
        ("clock/faster", {"to": None}, "clock/faster", {"missing"}),
        ("menu/motto", {"is_copy": True, "name": "more", "edges": [14, 464, 300, 22]}, "menu/more", {"extra"}),
        ("clock/options", {"kind": "tab"}, "clock/options", {"kind"}),
        ("clock/faster", {"to": "selection", "edges": [190, 120, 26, 26]}, "selection/faster", {"parent"}),
        ("map/army", {"text": "Navy"}, "map/army", {"text"}),
        ("menu/load", {"hotkey": "O"}, "menu/load", {"hotkey"}),
        ("menu/quit", {"edges": [174, 424, 130, 44]}, "menu/quit", {"misplaced"}),
        ("clock/slower", {"edges": [90, 5, 26, 26]}, "clock/slower", {"misplaced", "overlap"}),
        ("clock/options", {"edges": [232, 5, 62, 26]}, "clock/options", {"misplaced", "off_screen"}),
        ("menu/motto", {"font": "banner"}, "menu/motto", {"clipped"}),
        ("help/name", {"font": "banner"}, "help/name", {"clipped"}),
    ],
)
def test_a_fault_names_its_control_and_no_other(epochal, plant, path, changes, control, kinds):
    plant(path, **changes)
    assert found(lint(epochal, ["menu", "gate"], press=False)) == {(control, kind) for kind in kinds}


def test_the_text_is_read_from_what_the_widget_painted(epochal, monkeypatch):
    def careless(pen, control, look):
        button(pen, control, replace(look, text="Exit") if control.name == "quit" else look)

    button = widgets.PAINTERS["button"]
    monkeypatch.setitem(widgets.PAINTERS, "button", careless)
    assert found(lint(epochal, ["menu"], press=False)) == {("menu/quit", "text")}


def test_a_button_without_its_event_is_dead(epochal, plant):
    plant("map/whole", events={})
    assert found(lint(epochal, ["gate"])) == {("map/whole", "dead"), ("map/whole", "dead_hotkey")}


def test_no_press_seems_alive_when_none_is(epochal, monkeypatch):
    """A running game, a tooltip and a lit button must not pass for an effect."""
    monkeypatch.setattr(App, "_press", lambda *_: None)
    report = lint(epochal, ["menu", "gate"])
    assert len(report.problems) == report.presses > 20


def test_a_click_reaches_the_trace(epochal):
    assertions = ["count('died', type='Gate - Copper') == 1"]
    clicked = click(epochal, ["commands/Delete"] * 2, screen="gate", out=Path("out"), assertions=assertions)
    assert clicked.verdict == "pass"
    assert "1 'died' event instead of 0" in clicked.effects


@pytest.mark.parametrize(
    ("path", "changes"),
    [("map/army", {"text": "Navy"}), ("clock/faster", {"to": None}), ("clock/slower", {"edges": [90, 5, 26, 26]})],
)
def test_a_changed_picture_names_its_control_and_no_other(epochal, plant, path, changes):
    save_baseline(epochal, ["gate"], Path("kept"), size=(800, 600))
    plant(path, **changes)
    assert [each.control for each in diff(epochal, Path("kept")).screens[0].problems] == [path]


def test_a_whole_picture_has_the_world_behind_the_forms(epochal):
    [file] = save_baseline(epochal, ["gate"], Path("kept"), size=(800, 600), whole=True)
    with Image.open(file) as picture:
        assert len(picture.crop((200, 100, 600, 300)).getcolors(100_000)) > 100
    assert diff(epochal, file).verdict == "pass"


def test_an_unknown_key_is_bad_input():
    Path("case.json").write_text(json.dumps({"tuning": "scenario", "steps": [{"do": "key", "key": "entre"}]}))
    with pytest.raises(BadInputError, match=r"case.json: steps\[0\]: there is no key 'entre'"):
        run_scenario("case.json", out="out", engine="epochal")
