"""Each fault is planted in the kiosk's widgets, and the report must name that control and no other."""

import json
from pathlib import Path

import mock_kiosk_engine as kiosk
import pytest
from pipeline_tools import exported

from lastro.lab import BadInputError, EngineError, Interface
from lastro.originals.empire_earth.interface.codes import CONTROL_KINDS
from lastro.originals.empire_earth.language.samples import library_bytes
from lastro.originals.empire_earth.tables.samples import as_files, table_of
from lastro.ui.linting.lint import lint
from lastro.ui.rectangles import MODES

FAULTS = {
    "missing": ("sale/return", {"missing"}),
    "extra": ("sale/advert", {"extra", "overlap"}),
    "extra form": ("banner", {"extra"}),
    "wrong kind": ("sale/return", {"kind"}),
    "wrong parent": ("help/total", {"parent"}),
    "wrong text": ("sale/pay", {"text"}),
    "wrong hotkey": ("sale/pay", {"hotkey"}),
    "misplaced": ("sale/pay", {"misplaced"}),
    "overlap": ("sale/single", {"misplaced", "overlap"}),
    "covered": ("sale/clear", {"misplaced", "overlap"}),
    "clipped": ("help/advice", {"clipped"}),
    "fixed place": ("sale/help", {"misplaced", "off_screen"}),
    "misplaced form": ("help", {"misplaced", "off_screen"}),
    "dead pay": ("sale/pay", {"dead"}),
    "dead return": ("sale/return", {"dead"}),
    "dead help": ("sale/help", {"dead"}),
    "dead keys": ("sale/add", {"dead_hotkey"}),
}


def found(report):
    return {(each.control, each.kind) for each in report.problems}


def test_a_correct_interface_passes(navigator):
    report = lint(navigator())
    assert (report.verdict, report.controls, report.presses, report.unseen) == ("pass", 9, 9, ["sale/change"])


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_names_its_control_and_no_other(navigator, fault):
    control, kinds = FAULTS[fault]
    report = lint(navigator(fault))
    assert report.verdict == "fail"
    assert found(report) == {(control, kind) for kind in kinds}


def test_a_fault_is_reported_once_with_where_it_shows(navigator):
    problem = lint(navigator("fixed place")).problems[0]
    assert (problem.screens, problem.sizes) == (["idle", "basket", "help"], ["400x300"])
    assert problem.detail == "is at [550, 450, 80, 20], not [310, 270, 80, 20]"
    assert lint(navigator("fixed place"), sizes=[(640, 480)]).verdict == "pass"
    assert lint(navigator("misplaced"), tolerance_pixels=5).verdict == "pass"


def test_a_button_is_dead_only_if_no_screen_gives_it_work(navigator):
    assert found(lint(navigator(), ["idle"])) == {("sale/clear", "dead")}
    assert lint(navigator(), ["idle"], press=False).verdict == "pass"


@pytest.mark.parametrize(
    ("fault", "doubt"),
    [
        ("nondeterministic", "two visits to the screen 'idle' differ"),
        ("crashing return", "on 'sale/return' failed: the"),
    ],
)
def test_what_proves_nothing_is_inconclusive(navigator, fault, doubt):
    report = lint(navigator(fault))
    assert (report.verdict, report.problems) == ("inconclusive", [])
    assert doubt in report.doubts[0]


def test_without_tables_the_layout_is_still_checked(navigator):
    bare = navigator("overlap")
    bare.interface = Interface(screens=kiosk.SCREENS)
    [problem] = lint(bare).problems
    assert (problem.kind, problem.control, problem.detail) == ("overlap", "sale/return", "overlaps 'sale/single'")


def test_malformed_tables_are_the_engines_fault(navigator):
    broken = navigator()
    broken.interface = Interface({"forms": [{"name": "sale"}]}, kiosk.SCREENS)
    with pytest.raises(EngineError, match=r"the tables of kiosk are malformed: forms\[0\]"):
        lint(broken)


@pytest.fixture
def export(tmp_path):
    """The kiosk's tables, written as the original's binary files and then exported by the pipeline."""
    codes, strings = {kind: code for code, kind in CONTROL_KINDS.items()}, {}

    def stored(row, **fields):
        modes = {f"{edge}_mode": MODES.index(each["mode"]) for edge, each in row["edges"].items()}
        return {
            "label": row["label"].title(),
            **{edge: each["value"] for edge, each in row["edges"].items()},
            **modes,
            **fields,
        }

    def write(forms):
        controls = []
        for number, form in enumerate(forms):
            for slot, each in enumerate(form["controls"]):
                string = strings.setdefault(each["text"], 100 + len(strings)) if each.get("text") else 0
                fields = {"kind": codes[each["kind"]], "visible": int(each.get("visible", 1)), "first_string": string}
                controls.append(stored(each, form=number, slot_in_form=slot, **fields))
        tables = {"dbuiforms": map(stored, forms), "dbuicontrols": controls}
        files = as_files(table_of(name, dict(enumerate(rows))) for name, rows in tables.items())
        library = library_bytes({9: {number: text for text, number in strings.items()}})
        return exported(tmp_path, files | {"language.dll": library}, jobs=1)[1]

    return write


def test_exported_tables_serve_as_the_reference(navigator, export):
    folder = export(kiosk.TABLES["forms"])
    assert lint(navigator(), reference=folder).verdict == "pass"
    for fault in ("missing", "extra", "wrong kind", "wrong parent", "wrong text", "misplaced", "fixed place"):
        control, kinds = FAULTS[fault]
        report = lint(navigator(fault), reference=folder / "db/interface.json", press=False)
        assert {(path.casefold(), kind) for path, kind in found(report)} == {(control, kind) for kind in kinds}


def test_the_originals_labels_can_be_renamed_and_may_repeat(navigator, export):
    sale, help_ = kiosk.TABLES["forms"]
    dialog = help_ | {"label": "dialog", "controls": [each | {"label": "item"} for each in help_["controls"]]}
    folder = export([sale, dialog])
    assert found(lint(navigator(), reference=folder, press=False)) == {("help", "extra"), ("Dialog", "missing")}
    renames = ["dialog=help", "dialog/item=advice", "dialog/item#2=close"]
    assert lint(navigator(), reference=folder, renames=renames, press=False).verdict == "pass"
    with pytest.raises(BadInputError, match="--rename: unknown form or control 'dialogue'; did you mean 'Dialog'"):
        lint(navigator(), reference=folder, renames=["dialogue=help"])


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (None, "contains no interface.json"),
        ({"format": 2}, "format: 2 is newer"),
        ({"forms": []}, "forms: .* at least 1 item"),
        ({"forms": [kiosk.row("a", *[("from_top", 0)] * 4)]}, r"forms\[0\].edges.left.mode: unknown mode 'from_top'"),
    ],
)
def test_a_bad_reference_gets_one_message(navigator, document, message):
    if document:
        Path("interface.json").write_text(json.dumps(document))
    with pytest.raises(BadInputError, match=message):
        lint(navigator(), reference=Path())
