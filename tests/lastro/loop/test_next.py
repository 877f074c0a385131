"""`lastro next`, and the hooks."""

import json

import psutil
import pytest
from shop_support import HALVES, PROGRAM, WHOLE, claim

from lastro.core.processes.tree import is_alive
from lastro.core.workspace import read_workspace
from lastro.loop.checks import status_cache
from lastro.loop.checks.run_checks import Surveyor
from lastro.loop.goals import progress
from lastro.loop.hooks import handlers
from lastro.loop.ranking import rank


def items(shop, *options):
    return shop.json("next", *options)["items"]


def test_the_ranking(shop):
    shop.write("scenarios/aside.json", '{"tuning": "production", "setup": {"input": ["E 50", "F 50", "G 50"]}}')
    shop.json("lab", "record")
    shop.edit(WHOLE, **{"assert": ["sum == 1"]})
    first, _ = (shop.add_finding(f"It is {value}", *claim(value)[:6]) for value in (1, 2))
    question = shop.json("canon", "ask", "Is tax due on tax?", "--topic", "rounding")["id"]
    shop.replace("lastro.toml", "[[goals]]", '[[goals]]\ntitle = "Fast"\npriority = 2\n[[goals]]')
    for number in range(5):
        command = f"cd /data && TOKEN=secret xxd -l {number} part{number}.DAT | head; curl -u me:secret x"
        shop.call("hook", "log", event={"tool_input": {"command": command if number else command.partition(";")[0]}})
    ranked = items(shop)
    kinds = ["regression", "comparison", "contradiction", "comparison", "goal", "question", "pipeline"]
    assert [each["kind"] for each in ranked] == kinds
    assert [ranked[1]["id"], ranked[5]["id"]] == [f"comparison:{HALVES}", f"question:{question}"]
    assert first in ranked[2]["details"][0] and "`xxd -l ... *.dat`" in ranked[6]["title"]
    assert "secret" not in (shop.root / ".lastro/commands.log").read_text()
    assert ".lastro" not in shop.git("status", "--porcelain")
    for item in ranked[:4]:
        assert shop.call(*item["command"].split()[1:])[0] == 1


def test_priorities_decide_between_gaps(shop):
    shop.write("new.sh", PROGRAM.format(150))
    shop.replace(
        "lastro.toml", "[[goals]]", f'[[goals]]\ntitle = "Whole"\npriority = 2\nscenarios = "{WHOLE}"\n[[goals]]'
    )
    assert items(shop)[0]["goal"] == "Totals match"
    shop.replace("lastro.toml", 'topic = "rounding"', "priority = 3")
    assert items(shop)[0]["goal"] == "Whole"


def test_an_item_brings_its_canon_and_its_rejected_fixes_within_the_budget(shop):
    finding = shop.add_finding("Halves go up")
    shop.write("knowledge/canon/rounding.md", "".join(f"Line {number} [{finding}].\n\n" for number in range(400)))
    shop.write("new.sh", PROGRAM.format(-100))
    options = "--measure", "sum", "--want", "higher", "--seeds", "1", "--title", "Round down", "--topic", "other"
    fix = shop.json("fix", HALVES, *options, status=1)["id"]
    item = next(each for each in items(shop) if each["id"] == f"comparison:{HALVES}")
    assert [each["id"] for each in item["rejected_fixes"]] == [fix]
    assert item["canon"][0]["text"].startswith("Line 0") and item["canon"][0]["lines_omitted"] > 0
    for tokens in (100, 200, 400, 2000):
        answer = shop.json("next", "--budget", tokens)
        assert len(json.dumps(answer, indent=2)) <= 4 * tokens
        assert len(shop.call("next", "--budget", tokens)[1]) <= 4 * tokens
        assert len(answer["items"]) + answer["omitted"] == 3


def test_a_slow_measurement_is_kept_until_a_file_changes(shop, monkeypatch):
    monkeypatch.setattr(status_cache, "SLOW_S", 0)
    assert [bool(shop.json("next", *options)["note"]) for options in ([], [], ["--again"])] == [False, True, False]
    shop.mend()
    assert items(shop) == []


def test_lastro_notes_its_own_reading_of_an_original(shop):
    for name in "abcde":
        shop.process("binary", "strings", f"{name}.exe")
    assert "lastro binary strings *.exe" in items(shop)[-1]["title"]


def hook(shop, moment, **event):
    return shop.call("hook", moment, event={"session_id": "one", **event})


def test_a_stop_is_refused_for_what_this_session_broke(shop):
    status, brief, _ = hook(shop, "start")
    assert status == 0 and f"lastro compare {HALVES}" in brief
    assert hook(shop, "stop")[:2] == (0, "")
    shop.write("new.sh", f"# The old gap stays.\n{PROGRAM.format(0)}")
    assert hook(shop, "stop")[0] == 0
    shop.write("new.sh", PROGRAM.format(150))
    shop.edit(HALVES, tolerance={"sum": 100})
    shop.commit()
    status, _, said = hook(shop, "stop")
    assert status == 2 and "sum == 1190" in said and "loosened from 1 to 100" in said
    assert hook(shop, "stop", stop_hook_active=True)[0] == 0


def test_a_stop_runs_only_what_is_affected_and_never_the_original(shop):
    ran = shop.root.parent / "ran"
    shop.write("new.sh", f"tee -a '{ran}' | {PROGRAM.format(50)}")
    shop.write("old.sh", f"tee -a '{ran}-original' | {PROGRAM.format(50)}")
    shop.json("lab", "record")
    ran.with_name("ran-original").unlink()
    shop.replace(
        "lastro.toml", "[[comparisons]]", '[[comparisons]]\nscenarios = "live.json"\noriginal = "old"\n[[comparisons]]'
    )
    shop.write("live.json", '{"tuning": "production"}')
    shop.commit()
    shop.write("README.md", "Prose")
    shop.edit(WHOLE, name="renamed")
    assert hook(shop, "stop")[0] == 0
    assert set((shop.root.parent / "ran").read_text().splitlines()) == {"D 1000"}
    shop.write("library.sh", "")
    assert hook(shop, "stop")[0] == 0
    assert set((shop.root.parent / "ran").read_text().splitlines()) == {"D 1000", "A 250", "B 50", "C 100"}
    assert not ran.with_name("ran-original").exists()


def test_a_stop_ends_a_remake_that_hangs_and_says_so(shop, monkeypatch):
    monkeypatch.setattr(handlers, "STOP_S", 4)
    shop.write("new.sh", f"echo $$ > '{shop.root.parent}/pid'; exec sleep 600")
    status, _, said = hook(shop, "stop")
    assert status == 2 and "ran out of time" in said
    monkeypatch.setattr(handlers, "run_checks", None)
    for event in ({"stop_hook_active": True}, {}):
        status, printed, _ = hook(shop, "stop", **event)
        assert status == 0 and "ran out of time" in json.loads(printed)["systemMessage"]
    for file in shop.root.parent.glob("pid"):
        pid = int(file.read_text())
        assert not (psutil.pid_exists(pid) and is_alive(psutil.Process(pid)))


@pytest.mark.parametrize("moment, status", [("start", 0), ("stop", 2), ("log", 0)])
def test_a_broken_workspace_holds_back_only_a_stop(shop, moment, status):
    shop.write("lastro.toml", "remake = ")
    assert shop.process("hook", moment, input="not JSON").returncode == status


def test_a_stop_is_refused_if_the_workspace_has_been_removed(shop):
    (shop.root / "lastro.toml").rename(shop.root / "aside")
    assert hook(shop, "stop")[0] == 0
    (shop.root / "aside").rename(shop.root / "lastro.toml")
    hook(shop, "start")
    (shop.root / "lastro.toml").unlink()
    status, _, said = hook(shop, "stop")
    assert status == 2 and "lastro.toml is gone" in said


@pytest.mark.parametrize("sorts", [[], ["regression"], ["comparison"]])
def test_a_goal_that_was_measured_in_part_is_neither_met_nor_in_need_of_a_scenario(shop, sorts):
    shop.mend()
    shop.edit(HALVES, **{"assert": ["sum > 0"]})
    workspace = read_workspace(shop.root)
    checks = list(Surveyor(workspace).survey(sorts))
    assert ([each.status for each in progress(workspace, checks)], rank(workspace, checks)) == (["unmeasured"], [])
