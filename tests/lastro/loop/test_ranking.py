"""`lastro next`."""

import json

import pytest
from example_workspace import HALVES, PROGRAM, WHOLE, claim

from lastro.core.workspace import read_workspace
from lastro.loop.checks import status_cache
from lastro.loop.checks.run_checks import CheckRunner
from lastro.loop.command_log import log_own_command
from lastro.loop.goals import goal_progress
from lastro.loop.ranking import rank_work


def items(project, *options):
    return project.json("next", *options)["items"]


def test_the_ranking(project):
    project.write("scenarios/aside.json", '{"tuning": "production", "setup": {"input": ["E 50", "F 50", "G 50"]}}')
    project.json("lab", "record")
    project.edit(WHOLE, **{"assert": ["sum == 1"]})
    first, _ = (project.add_finding(f"It is {value}", *claim(value)[:6]) for value in (1, 2))
    question = project.json("canon", "ask", "Is tax due on tax?", "--topic", "rounding")["id"]
    project.replace("lastro.toml", "[[goals]]", '[[goals]]\ntitle = "Fast"\npriority = 2\n[[goals]]')
    for number in range(5):
        command = f"cd /data && TOKEN=secret xxd -l {number} part{number}.DAT | head; curl -u me:secret x"
        project.call("hook", "log", event={"tool_input": {"command": command if number else command.partition(";")[0]}})
    ranked = items(project)
    kinds = ["regression", "comparison", "contradiction", "comparison", "goal", "question", "pipeline"]
    assert [each["kind"] for each in ranked] == kinds
    assert [ranked[1]["id"], ranked[5]["id"]] == [f"comparison:{HALVES}", f"question:{question}"]
    assert first in ranked[2]["details"][0] and "`xxd -l ... *.dat`" in ranked[6]["title"]
    assert "secret" not in (project.root / ".lastro/commands.log").read_text()
    assert ".lastro" not in project.git("status", "--porcelain")
    for item in ranked[:4]:
        assert project.call(*item["command"].split()[1:])[0] == 1


def test_priorities_decide_between_gaps(project):
    project.write("new.sh", PROGRAM.format(150))
    project.replace(
        "lastro.toml", "[[goals]]", f'[[goals]]\ntitle = "Whole"\npriority = 2\nscenarios = "{WHOLE}"\n[[goals]]'
    )
    assert items(project)[0]["goal"] == "Totals match"
    project.replace("lastro.toml", 'topic = "rounding"', "priority = 3")
    assert items(project)[0]["goal"] == "Whole"


def test_an_item_brings_its_canon_and_its_rejected_fixes_within_the_budget(project):
    finding = project.add_finding("Halves go up")
    project.write("knowledge/canon/rounding.md", "".join(f"Line {number} [{finding}].\n\n" for number in range(400)))
    project.write("new.sh", PROGRAM.format(-100))
    options = "--measure", "sum", "--want", "higher", "--seeds", "1", "--title", "Round down", "--topic", "other"
    fix = project.json("fix", HALVES, *options, status=1)["id"]
    item = next(each for each in items(project) if each["id"] == f"comparison:{HALVES}")
    assert [each["id"] for each in item["rejected_fixes"]] == [fix]
    assert item["canon"][0]["text"].startswith("Line 0") and item["canon"][0]["lines_omitted"] > 0
    for tokens in (100, 200, 400, 2000):
        answer = project.json("next", "--budget", tokens)
        assert len(json.dumps(answer, indent=2)) <= 4 * tokens
        assert len(project.call("next", "--budget", tokens)[1]) <= 4 * tokens
        assert len(answer["items"]) + answer["omitted"] == 3


def test_a_slow_measurement_is_kept_until_a_file_changes(project, monkeypatch):
    monkeypatch.setattr(status_cache, "SLOW_S", 0)
    assert [bool(project.json("next", *options)["note"]) for options in ([], [], ["--again"])] == [False, True, False]
    project.fix_remake()
    assert items(project) == []


def test_lastro_notes_its_own_reading_of_an_original(project):
    for name in "abcde":
        project.process("binary", "strings", f"{name}.exe")
    assert "lastro binary strings *.exe" in items(project)[-1]["title"]


def test_repeated_commands_take_one_place(project):
    commands = [["live", "scan", "x", f"--option-{number}"] for number in range(6)]
    for words in [*commands, commands[2], ["binary", "disasm", "a.exe"], *[["live", "key", "Left"]] * 3] * 5:
        log_own_command(project.root, words)
    (item,) = [each for each in items(project) if each["kind"] == "pipeline"]
    assert item["title"] == "Make a pipeline of `lastro live scan ... --option-2`"
    assert item["details"] == ["it has been run 10 times", "also repeated: `lastro binary disasm *.exe`"]


@pytest.mark.parametrize("sorts", [[], ["regression"], ["comparison"]])
def test_a_goal_that_was_measured_in_part_is_neither_met_nor_in_need_of_a_scenario(project, sorts):
    project.fix_remake()
    project.edit(HALVES, **{"assert": ["sum > 0"]})
    workspace = read_workspace(project.root)
    checks = list(CheckRunner(workspace).run(sorts))
    assert ([each.status for each in goal_progress(workspace, checks)], rank_work(workspace, checks)) == (
        ["unmeasured"],
        [],
    )
