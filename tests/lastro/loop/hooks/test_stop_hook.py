"""The start and stop hooks."""

import json

import psutil
import pytest
from example_workspace import HALVES, PROGRAM, WHOLE

from lastro.core.processes.tree import is_alive
from lastro.loop.hooks import handlers


def hook(project, moment, **event):
    return project.call("hook", moment, event={"session_id": "one", **event})


def test_a_stop_is_refused_for_what_this_session_broke(project):
    status, brief, _ = hook(project, "start")
    assert status == 0 and f"lastro compare {HALVES}" in brief
    assert hook(project, "stop")[:2] == (0, "")
    project.write("new.sh", f"# The old gap stays.\n{PROGRAM.format(0)}")
    assert hook(project, "stop")[0] == 0
    project.write("new.sh", PROGRAM.format(150))
    project.edit(HALVES, tolerance={"sum": 100})
    project.commit()
    status, _, said = hook(project, "stop")
    assert status == 2 and "sum == 1190" in said and "loosened from 1 to 100" in said
    assert hook(project, "stop", stop_hook_active=True)[0] == 0


def test_a_stop_runs_only_what_is_affected_and_never_the_original(project):
    ran = project.root.parent / "ran"
    project.replace("lastro.toml", 'like = "old"', f"like = 'old'\nignore_files = '{ran}*'")
    project.write("new.sh", f"tee -a '{ran}' | {PROGRAM.format(50)}")
    project.write("old.sh", f"tee -a '{ran}-original' | {PROGRAM.format(50)}")
    project.json("lab", "record")
    ran.with_name("ran-original").unlink()
    project.replace(
        "lastro.toml", "[[comparisons]]", '[[comparisons]]\nscenarios = "live.json"\noriginal = "old"\n[[comparisons]]'
    )
    project.write("live.json", '{"tuning": "production"}')
    project.commit()
    project.write("README.md", "Prose")
    project.edit(WHOLE, name="renamed")
    assert hook(project, "stop")[0] == 0
    assert set((project.root.parent / "ran").read_text().splitlines()) == {"D 1000"}
    project.write("library.sh", "")
    assert hook(project, "stop")[0] == 0
    assert set((project.root.parent / "ran").read_text().splitlines()) == {"D 1000", "A 250", "B 50", "C 100"}
    assert not ran.with_name("ran-original").exists()


def test_a_stop_ends_a_remake_that_hangs_and_says_so(project, monkeypatch):
    monkeypatch.setattr(handlers, "STOP_S", 4)
    project.write("new.sh", f"echo $$ > '{project.root.parent}/pid'; exec sleep 600")
    status, _, said = hook(project, "stop")
    assert status == 2 and "ran out of time" in said
    monkeypatch.setattr(handlers, "run_checks", None)
    for event in ({"stop_hook_active": True}, {}):
        status, printed, _ = hook(project, "stop", **event)
        assert status == 0 and "ran out of time" in json.loads(printed)["systemMessage"]
    for file in project.root.parent.glob("pid"):
        pid = int(file.read_text())
        assert not (psutil.pid_exists(pid) and is_alive(psutil.Process(pid)))


@pytest.mark.parametrize("moment, status", [("start", 0), ("stop", 2), ("log", 0)])
def test_a_broken_workspace_holds_back_only_a_stop(project, moment, status):
    project.write("lastro.toml", "remake = ")
    assert project.process("hook", moment, input="not JSON").returncode == status


def test_a_stop_is_refused_if_the_workspace_has_been_removed(project):
    (project.root / "lastro.toml").rename(project.root / "aside")
    assert hook(project, "stop")[0] == 0
    (project.root / "aside").rename(project.root / "lastro.toml")
    hook(project, "start")
    (project.root / "lastro.toml").unlink()
    status, _, said = hook(project, "stop")
    assert status == 2 and "lastro.toml is gone" in said
