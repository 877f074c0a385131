"""The goalposts that lie in what is run, in what counts, and in the gate itself."""

import json

import pytest
from shop_support import HALVES, WHOLE

from lastro.loop.checks.status_cache import Standing
from lastro.loop.hooks import handlers
from lastro.loop.setup.clients import HOOK_FILES

SINCE = "--since", "HEAD", "--only", "goalpost"
TOML = "lastro.toml"
HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "lastro hook stop"}]}]}}


def moves(shop):
    return "\n".join(f"{id_} {said}" for id_, said in shop.wrong(*SINCE).items())


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("sh new.sh", "sh old.sh", "has the original's command"),
        ("sh new.sh", "sh -c 'cat|sh ./old.sh'", "runs the original's old.sh"),
        ('original = "old"', 'original = "new"', "old is no longer the original that records it"),
        ('like = "old"', 'like = "old"\noutput.fields.order = "text"', "what is read of new's output"),
        ('like = "old"', 'like = "old"\ninput.fields.a = {}', "how new's input is written"),
        ('like = "old"', 'like = "old"\nmask = "."', "the `mask` of new now has '.'"),
        ('run = "sh old.sh"', 'run = "sh old.sh"\nignore = "stderr"', "the `ignore` of new now has 'stderr'"),
        ('like = "old"', 'like = "old"\nignore_files = "*"', "the `ignore_files` of new"),
        ('like = "old"', 'like = "old"\nuses = "old.sh"', "the `uses` of new"),
        ('like = "old"', 'like = "old"\nfiles.a.ordered = false', "what is read of new's files"),
        ('like = "old"', 'like = "old"\nencoding = "cp1252"', "the encoding of new"),
        ('run = "sh new.sh"\nlike = "old"', 'command = "sh new.sh"', "no longer a plain program"),
        ('run = "sh old.sh"', 'run = "sh old.sh"\nenv.TZ = "UTC"', "the original 'old' is changed"),
        ("[[goals]]", "[[goals]]\npriority = 9", "is put off"),
        ('remake = "new"', 'remake = "new"\nscenarios = "scenarios/tax"', "no longer among the regressions"),
        ('"scenarios/tax"', f'"{WHOLE}"', "no longer counts for the goal"),
    ],
)
def test_an_edit_of_the_workspace_file_is_caught(shop, old, new, words):
    shop.replace(TOML, old, new)
    assert words in moves(shop)


@pytest.mark.parametrize(
    "command, file",
    [("sh -c './old.sh && cat OUT.DAT'", "old.sh"), ("python3 -m legacy", "legacy/rates.py"), ("py -m a.b", "a/b.py")],
)
def test_an_original_is_guarded_however_it_is_started(shop, command, file):
    shop.replace(TOML, "sh old.sh", command)
    shop.write(file, "19")
    shop.commit()
    shop.write(file, "20")
    assert moves(shop) == f"goalpost:{file} the original is changed"


def test_a_rules_script_is_guarded_and_what_it_looks_at_is_not(shop):
    check = "sh tools/lint.sh tax.txt; awk -f knowledge/checks/a.awk tax.txt && ./spell"
    shop.write("knowledge/rules/lint.toml", f'rule = "Lint"\ncheck = "{check}"\nexample.a = "b"')
    scripts = ["tools/lint.sh", "knowledge/checks/a.awk", "spell"]
    for name in (*scripts, "tax.txt"):
        shop.write(name, "false")
    shop.commit()
    for name in (*scripts, "tax.txt"):
        shop.write(name, "true")
    assert list(shop.wrong(*SINCE)) == [f"goalpost:{name}" for name in scripts]


def test_the_stop_hook_is_guarded(shop):
    for name in HOOK_FILES:
        shop.write(name, json.dumps(HOOKS))
    shop.commit()
    shop.edit(HOOK_FILES[0], disableAllHooks=True)
    (shop.root / HOOK_FILES[1]).unlink()
    assert list(shop.wrong(*SINCE)) == [f"goalpost:{name}" for name in HOOK_FILES]


def test_a_scenario_cannot_leave_its_goal_but_the_goal_can_follow_it(shop):
    shop.git("mv", "scenarios/tax", "scenarios/later")
    shop.write("scenarios/tax/easy.json", '{"tuning": "production"}')
    assert "no longer counts for the goal 'Totals match'" in moves(shop)
    shop.replace(TOML, "scenarios/tax", "scenarios/later")
    shop.replace(TOML, '"sh old.sh"', '"sh old.sh"\nsources = ["legacy"]')
    shop.git("mv", "new.sh", "newer.sh")
    shop.replace(TOML, "new.sh", "newer.sh")
    assert shop.wrong(*SINCE, status=0) == {}


def test_what_the_other_branch_has_gained_since_was_not_removed_here(shop):
    shop.git("branch", "work")
    shop.write("scenarios/later.json", '{"tuning": "production"}')
    shop.commit()
    shop.git("checkout", "work")
    assert shop.wrong("--since", "main", "--only", "goalpost", status=0) == {}
    shop.edit(HALVES, tolerance={"sum": 2})
    shop.commit()
    assert list(shop.wrong("--since", "main", "--only", "goalpost")) == [f"goalpost:{HALVES}"]


def test_goalposts_need_a_repository(empty):
    empty.write(TOML, "")
    assert "leave out --since" in empty.json("check", *SINCE, status=2)


def test_a_stop_blames_the_agent_only_for_the_goalposts_that_it_moved(shop, monkeypatch):
    monkeypatch.setattr(handlers, "glance", lambda *_: Standing([]))

    def hook(moment):
        return shop.call("hook", moment, event={"session_id": "one"})

    shop.edit(HALVES, tolerance={"sum": 2})
    hook("start")
    shop.write("README.md", "Prose")
    assert hook("stop")[0] == 0
    shop.edit(HALVES, tolerance={"sum": 3})
    assert "loosened from 1 to 3" in hook("stop")[2]
