"""`lastro ui` as a user runs it, on a class and over the protocol."""

import json
import re
from pathlib import Path
from typing import get_args

import pytest
from PIL import Image

from lastro.core.workspace import find_workspace
from lastro.lab import run_scenario
from lastro.lab.run.experiment import RunOptions
from lastro.ui.linting.lint import lint
from lastro.ui.linting.problems import ProblemKind
from lastro.ui.screens import ScreenNavigator
from lastro.ui.screenshots.diff import diff
from lastro.ui.screenshots.pictures import save_baseline

pytestmark = pytest.mark.usefixtures("workspace")
DOCS = Path(__file__).parents[3] / "docs"


def test_lint_has_the_four_exit_statuses(lastro):
    status, report = lastro("ui", "lint", "--json")
    assert (status, report["verdict"], report["problems"]) == (0, "pass", [])
    status, printed = lastro("ui", "lint", KIOSK_FAULT="wrong text")
    assert status == 1
    assert "sale/pay  reads 'Play', not 'Pay'" in printed
    status, report = lastro("ui", "lint", "--json", "--size", "big")
    assert (status, report["verdict"]) == (2, "bad_input")
    assert lastro("ui", "lint", "--json", KIOSK_FAULT="nondeterministic")[0] == 3


def test_the_other_commands(lastro):
    assert "help/close" in lastro("ui", "tree", "help")[1]
    status, printed = lastro("ui", "click", "sale/help", "--assert", "ui.form == 'help'")
    assert status == 0
    assert "help opens" in printed
    assert lastro("ui", "screenshot", "idle", "--out", "kept", "--json") == (0, {"files": [str(Path("kept/idle.png"))]})
    status, printed = lastro("ui", "diff", "kept", KIOSK_FAULT="wrong colour")
    assert status == 1
    assert "sale/clear" in printed
    assert "sale/clear" in Path("runs/ui-diff.html").read_text()


def test_a_program_gives_the_same_answers_as_a_class(navigator, monkeypatch):
    monkeypatch.setenv("KIOSK_FAULT", "dead pay")
    served = ScreenNavigator(RunOptions(find_workspace(), "served"))
    assert lint(served).problems == lint(navigator()).problems != []
    save_baseline(navigator("wrong colour"), ["basket"], Path("kept"))
    assert [each.control for each in diff(served, Path("kept")).screens[0].problems] == ["sale/clear"]
    steps = [{"do": "click", "at": [2, 5]}, {"do": "key", "key": "ctrl+p"}]
    Path("case.json").write_text(json.dumps({"tuning": "plain", "steps": steps, "assert": ["count('sold') == 1"]}))
    assert run_scenario("case.json", out="out", engine="served").verdict == "pass"


@pytest.mark.parametrize(("switched", "problems"), [("on=true", []), ("on=false", [("dead", "lid/boil")])])
def test_the_manuals_engine_in_sh(switched, problems):
    script = re.findall(
        "```sh\n(.*?)```", (DOCS / "lastro/reference/protocol.md").read_text(encoding="utf-8"), re.DOTALL
    )[-1]
    Path("kettle.sh").write_text(script.replace("on=true", switched))
    Path("lastro.toml").write_text('[engines.kettle]\ncommand = "sh kettle.sh"\ntuning = "mains"')
    report = lint(ScreenNavigator(RunOptions(find_workspace())))
    assert ([(each.kind, each.control) for each in report.problems], report.doubts) == (problems, [])


def test_the_manual_lists_every_problem():
    page = (DOCS / "lastro/how-to/ui.md").read_text(encoding="utf-8")
    for name in get_args(ProblemKind):
        assert f"`{name}" in page


def test_a_baseline_is_renewed_but_a_picture_of_the_original_is_kept(lastro):
    words = "ui", "screenshot", "idle", "--out", "kept", "--json"
    assert (lastro(*words)[0], lastro(*words)[0]) == (0, 0)
    Image.new("RGB", (8, 8)).save("kept/idle.png")
    status, answer = lastro(*words)
    assert (status, Image.open("kept/idle.png").size) == (2, (8, 8))
    assert "is not a screenshot that Lastro took" in answer["error"]["message"]


def test_a_click_keeps_a_recording(lastro):
    Path("old").mkdir()
    Path("old/events.jsonl").write_text(header := '{"event": "header", "engine": "legacy"}\n')
    assert lastro("ui", "click", "sale/help", "--out", "old")[0] == 2
    assert Path("old/events.jsonl").read_text() == header
