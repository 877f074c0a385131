"""Epochal against the original's game screen, through its mapping. `test_ui_epochal.py` runs every screen."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from epochal.lab import EpochalEngine
from lastro.lab import EngineError
from lastro.lab.run.experiment import RunOptions
from lastro.ui.linting.lint import lint
from lastro.ui.screens import ScreenNavigator

SMALL = [(800, 600)]


@pytest.fixture
def epochal():
    return ScreenNavigator(RunOptions(None, EpochalEngine()))


def changed(original_hud, change):
    document = json.loads((original_hud / "db/interface.json").read_text())
    [screen] = [each for each in document["forms"] if each["id"] == 11]
    change(screen, {each["label"]: each for each in screen["controls"]})
    Path("interface.json").write_text(json.dumps(document))
    return Path("interface.json")


def test_a_difference_that_is_not_deliberate_fails(epochal, original_hud):
    def change(_, controls):
        controls["minimap"]["edges"] = controls["menu_button"]["edges"]
        controls["epoch_name"] |= {"kind": "slider", "text": "Their words"}

    report = lint(epochal, ["town"], reference=changed(original_hud, change), sizes=[(1280, 720)], press=False)
    assert {(each.control, each.kind) for each in report.problems} == {
        ("map/minimap", "misplaced"),
        ("top/epoch", "kind"),
    }
    assert "(control 265, 'minimap')" in report.problems[-1].detail
    assert ("top/epoch", "text") in {(each.control, each.kind) for each in report.mapping.accepted}


def test_no_pass_without_evidence(epochal, original_hud):
    reference = changed(original_hud, lambda screen, controls: screen["controls"].remove(controls["minimap"]))
    report = lint(epochal, ["menu"], reference=reference, sizes=SMALL, press=False)
    assert report.verdict == "inconclusive" and "control 265" in report.doubts[0] and "no screen" in report.doubts[1]


def test_another_reference_is_still_matched_by_label(epochal):
    Path("interface.json").write_text(json.dumps({"forms": [{"label": "menu", "id": "first"}]}))
    report = lint(epochal, ["menu"], reference=Path(), sizes=SMALL, press=False)
    assert report.mapping is None and {each.kind for each in report.problems} == {"extra"}


def test_a_loosening_needs_a_reason(epochal, original_hud):
    tables = epochal.interface.tables
    mapping = tables["mapping"] | {"accept": {"kind": "own_word"}}
    epochal.interface = replace(epochal.interface, tables=tables | {"mapping": mapping})
    with pytest.raises(EngineError, match=r"the mapping of epochal is malformed: .*unknown reason 'own_word'"):
        lint(epochal, reference=original_hud)
