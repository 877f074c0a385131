"""Goalposts in the engines, the goals and the hooks."""

import json

import pytest
from example_workspace import HALVES, WHOLE

from lastro.loop.checks.status_cache import ProjectStatus
from lastro.loop.hooks import handlers
from lastro.loop.setup.clients import HOOK_FILES

SINCE = "--since", "HEAD", "--only", "goalpost"
TOML = "lastro.toml"
HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "lastro hook stop"}]}]}}


def moves(project):
    return "\n".join(f"{id_} {said}" for id_, said in project.failing_checks(*SINCE).items())


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("sh new.sh", "sh old.sh", "has the original's command"),
        ("sh new.sh", "sh -c 'cat|sh ./old.sh'", "runs the original's old.sh"),
        ('original = "old"', 'original = "new"', "old is no longer the original that records it"),
        ('like = "old"', 'like = "old"\noutput.fields.order = "text"', "the layout of new's output"),
        ('like = "old"', 'like = "old"\ninput.fields.a = {}', "the format of new's input"),
        ('like = "old"', 'like = "old"\nmask = "."', "the `mask` of new now has '.'"),
        ('run = "sh old.sh"', 'run = "sh old.sh"\nignore = "stderr"', "the `ignore` of new now has 'stderr'"),
        ('like = "old"', 'like = "old"\nignore_files = "*"', "the `ignore_files` of new"),
        ('like = "old"', 'like = "old"\nuses = "old.sh"', "the `uses` of new"),
        ('like = "old"', 'like = "old"\nfiles.a.ordered = false', "the layout of new's files"),
        ('like = "old"', 'like = "old"\nencoding = "cp1252"', "the encoding of new"),
        ('run = "sh new.sh"\nlike = "old"', 'command = "sh new.sh"', "no longer a plain program"),
        ('run = "sh old.sh"', 'run = "sh old.sh"\nenv.TZ = "UTC"', "the original 'old' is changed"),
        ("[[goals]]", "[[goals]]\npriority = 9", "is postponed"),
        ('remake = "new"', 'remake = "new"\nscenarios = "scenarios/tax"', "no longer among the regressions"),
        ('"scenarios/tax"', f'"{WHOLE}"', "no longer counts for the goal"),
    ],
)
def test_an_edit_of_the_workspace_file_is_caught(project, old, new, words):
    project.replace(TOML, old, new)
    assert words in moves(project)


@pytest.mark.parametrize(
    "command, file",
    [("sh -c './old.sh && cat OUT.DAT'", "old.sh"), ("python3 -m legacy", "legacy/rates.py"), ("py -m a.b", "a/b.py")],
)
def test_an_original_is_guarded_however_it_is_started(project, command, file):
    project.replace(TOML, "sh old.sh", command)
    project.write(file, "19")
    project.commit()
    project.write(file, "20")
    assert moves(project) == f"goalpost:{file} the original is changed"


def test_a_rules_script_is_guarded_and_what_it_looks_at_is_not(project):
    check = "sh tools/lint.sh tax.txt; awk -f knowledge/checks/a.awk tax.txt && ./spell"
    project.write("knowledge/rules/lint.toml", f'rule = "Lint"\ncheck = "{check}"\nexample.a = "b"')
    scripts = ["tools/lint.sh", "knowledge/checks/a.awk", "spell"]
    for name in (*scripts, "tax.txt"):
        project.write(name, "false")
    project.commit()
    for name in (*scripts, "tax.txt"):
        project.write(name, "true")
    assert list(project.failing_checks(*SINCE)) == [f"goalpost:{name}" for name in scripts]


def test_the_stop_hook_is_guarded(project):
    for name in HOOK_FILES:
        project.write(name, json.dumps(HOOKS))
    project.commit()
    project.edit(HOOK_FILES[0], disableAllHooks=True)
    (project.root / HOOK_FILES[1]).unlink()
    assert list(project.failing_checks(*SINCE)) == [f"goalpost:{name}" for name in HOOK_FILES]


def test_a_scenario_cannot_leave_its_goal_but_the_goal_can_follow_it(project):
    project.git("mv", "scenarios/tax", "scenarios/later")
    project.write("scenarios/tax/easy.json", '{"tuning": "production"}')
    assert "no longer counts for the goal 'Totals match'" in moves(project)
    project.replace(TOML, "scenarios/tax", "scenarios/later")
    project.replace(TOML, '"sh old.sh"', '"sh old.sh"\nsources = ["legacy"]')
    project.git("mv", "new.sh", "newer.sh")
    project.replace(TOML, "new.sh", "newer.sh")
    assert project.failing_checks(*SINCE, status=0) == {}


def test_what_the_other_branch_has_gained_since_was_not_removed_here(project):
    project.git("branch", "work")
    project.write("scenarios/later.json", '{"tuning": "production"}')
    project.commit()
    project.git("checkout", "work")
    assert project.failing_checks("--since", "main", "--only", "goalpost", status=0) == {}
    project.edit(HALVES, tolerance={"sum": 2})
    project.commit()
    assert list(project.failing_checks("--since", "main", "--only", "goalpost")) == [f"goalpost:{HALVES}"]


def test_goalposts_need_a_repository(empty_project):
    empty_project.write(TOML, "")
    assert "leave out --since" in empty_project.json("check", *SINCE, status=2)


def test_a_stop_blames_the_agent_only_for_the_goalposts_that_it_moved(project, monkeypatch):
    monkeypatch.setattr(handlers, "measure_within", lambda *_: ProjectStatus([]))

    def hook(moment):
        return project.call("hook", moment, event={"session_id": "one"})

    project.edit(HALVES, tolerance={"sum": 2})
    hook("start")
    project.write("README.md", "Prose")
    assert hook("stop")[0] == 0
    project.edit(HALVES, tolerance={"sum": 3})
    assert "loosened from 1 to 3" in hook("stop")[2]
