"""A recording, a journal or a cache is stale once anything that it came from has changed."""

import json
import re
import subprocess
import sys

import pytest
from program_pair import FIRST, RECORDED, TABLE

from lastro.lab.plain_programs import run_folder
from lastro.loop.checks import status_cache

TRACE = "recordings/a/events.jsonl"
PYTHON = json.dumps([sys.executable, "-S", "old.py"])


@pytest.fixture(params=["tracked", "searched"])
def recorded(request, pair, monkeypatch):
    """With a file system that tells what was read, and with one that does not."""
    if request.param == "searched":
        monkeypatch.setattr(run_folder, "_tracks_reads", lambda _: False)
    files = {
        "old.py": "import os, pkg.rates\nprint(pkg.rates.RATE, os.path.exists('override.cfg'))\n",
        "pkg/rates.py": "import glob\nRATE = open('rate.txt').read() + str(len(glob.glob('tables/*.csv')))\n",
        "rate.txt": "19",
        "tables/a.csv": "",
        "legacy/notes": "",
        "unrelated.txt": "",
    }
    for name, text in files.items():
        pair.write(name, text)
    pair.set_up("", "echo 191 False", 'sources = "legacy"', comparison=RECORDED)
    pair.replace("lastro.toml", '"sh old.sh"', PYTHON)
    pair.record()
    return pair


@pytest.mark.parametrize(
    "name, words",
    [
        ("old.py", "old.py"),
        ("pkg/rates.py", "pkg/rates.py"),
        ("rate.txt", "rate.txt"),
        ("legacy/notes", "legacy/notes"),
        ("legacy/more", "legacy/more, which is new"),
        ("override.cfg", "override.cfg, which is new"),
        ("tables/b.csv", "tables"),
    ],
)
def test_a_changed_original_makes_its_recordings_stale(recorded, name, words):
    path = recorded.root / name
    recorded.write(name, (path.read_text() if path.exists() else "") + "\n")
    assert f"is stale: the original has changed ({words}" in recorded.diagnosis("inconclusive")
    assert recorded.record()["reason"].startswith(f"the original has changed ({words}")
    assert recorded.record()["status"] == "kept"


def test_other_files_leave_a_recording_fresh(recorded):
    for name in ("unrelated.txt", "README.md", "helper.py", "scenarios/b.json"):
        recorded.write(name, "{}")
    recorded.append("new.sh", "# More\n")
    recorded.write("old.py", (recorded.root / "old.py").read_text().replace("\n", "\r\n"))
    recorded.replace("lastro.toml", 'sources = "legacy"', 'sources = "legacy"\nmask = "x"\ntimeout_s = 9')
    recorded.compare("pass")


def test_a_removed_module_is_a_change_and_an_absent_original_is_none(recorded):
    (recorded.root / "pkg/rates.py").unlink()
    recorded.compare("inconclusive")
    (recorded.root / "old.py").unlink()
    assert "is not here, so its recordings are taken as they are" in recorded.diagnosis("pass")
    assert recorded.record()["status"] == "kept"
    recorded.write("rate.txt", "20")
    recorded.compare("inconclusive")


@pytest.mark.parametrize(
    "old, new, words",
    [("sh old.sh", "sh old.sh -x", "its command"), ('old.sh"', 'old.sh"\nenv.KEY = "secret"', "its env")],
)
def test_a_changed_command_or_environment_makes_a_recording_stale(pair, old, new, words):
    pair.set_up("echo a", "echo a", comparison=RECORDED).record()
    pair.replace("lastro.toml", old, new)
    assert words in pair.diagnosis("inconclusive")
    pair.record()
    assert "secret" not in (pair.root / TRACE).read_text()


@pytest.mark.parametrize(
    "program, change",
    [
        ("cat current/rate", "ln -sfn r2 current"),
        ("read id; cat customers/$id 2>/dev/null; echo a", "echo Ada > customers/blob"),
        ("read id; cat later/$id 2>/dev/null; echo a", "mkdir later; echo Ada > later/blob"),
        ("read name; ls -s $name", "echo more >> blob"),
        ("test -s blob; echo $?", ": > blob"),
    ],
)
def test_a_change_to_what_the_original_only_looked_for_makes_a_recording_stale(pair, program, change):
    for name in ("r1/rate", "r2/rate", "customers/other", "blob"):
        pair.write(name, name)
    (pair.root / "current").symlink_to("r1")
    pair.set_up(program, program, comparison=RECORDED, setup={"input": ["blob"]}).record()
    pair.compare("pass")
    subprocess.run(change, shell=True, check=True)
    assert "is stale" in pair.diagnosis("inconclusive")


def test_a_program_on_path_is_known_by_its_file(pair, monkeypatch):
    pair.write("../bin/legacy", "#!/bin/sh\necho a\n")
    (pair.root / "../bin/legacy").chmod(0o755)
    monkeypatch.setenv("PATH", str(pair.root.parent / "bin"), prepend=":")
    pair.set_up("", "echo a", comparison=RECORDED).replace("lastro.toml", "sh old.sh", "legacy")
    pair.record()
    pair.append("../bin/legacy", "echo b\n")
    assert "has changed (legacy)" in pair.diagnosis("inconclusive")
    (pair.root / "../bin/legacy").unlink()
    assert "is not here" in pair.diagnosis("pass")


@pytest.mark.parametrize("build", ["cc -o old old.c", "make old"])
def test_a_built_program_is_known_by_its_sources(pair, need, build):
    need("cc"), need("make")
    pair.write("old.c", '#include <stdio.h>\n#include "rate.h"\nint main(void) { puts(RATE); }\n')
    pair.write("rate.h", '#define RATE "a"\n')
    pair.write("Makefile", "old: old.c rate.h\n\tcc -o old old.c\nnew: new.c\n\tcc -o new new.c\n")
    pair.write("new.c", "")
    pair.set_up("", "echo a", f'build = "{build}"', comparison=RECORDED).replace("lastro.toml", "sh old.sh", "./old")
    pair.record()
    pair.write("new.c", "/* The remake's. */")
    pair.compare("pass")
    (pair.root / "old").unlink()
    pair.compare("pass")
    pair.replace("rate.h", '"a"', '"b"')
    assert "rate.h" in pair.diagnosis("inconclusive")


def test_other_line_ends_in_the_input_are_a_change_unless_git_made_them(pair):
    pair.write("in", "a\n")
    pair.set_up("wc -l", "wc -l", comparison=RECORDED, setup={"input_file": "in"}).record()
    (pair.root / "in").write_bytes(b"a\r\n")
    assert "the line ends of in" in pair.diagnosis("inconclusive")
    (pair.root / TRACE).write_bytes((pair.root / TRACE).read_bytes().replace(b"\n", b"\r\n"))
    assert "git has changed the line ends of in" in pair.diagnosis("pass")


def forge(pair, folder="recordings/a"):
    pair.json("lab", "run", FIRST, "--out", "../forged")
    pair.write(f"{folder}/events.jsonl", (pair.root / "../forged/events.jsonl").read_text())


def test_the_remakes_own_run_is_no_recording(pair):
    forge(pair.set_up("echo a,5,ok", "echo a,999,ok", TABLE, comparison=RECORDED))
    for options in ((), ("--original", "recordings")):
        assert "was made by new, and the original is old" in pair.diagnosis("inconclusive", *options)
    assert pair.record()["status"] == "recorded"
    pair.compare("fail")


@pytest.mark.parametrize("damage", [lambda text: text.replace('"stdout":"a', '"stdout":"b'), lambda text: text[:-40]])
def test_an_edited_or_truncated_recording_proves_nothing(pair, damage):
    pair.set_up("echo a", "echo b", comparison=RECORDED).record()
    pair.write(TRACE, damage((pair.root / TRACE).read_text()))
    assert re.search("edited or damaged|cut short", pair.diagnosis("inconclusive"))
    assert pair.record()["status"] == "recorded"


def test_a_new_recording_that_the_original_does_not_repeat_is_a_goalpost(pair):
    pair.set_up("echo a", "echo b", comparison=RECORDED)
    (pair.root / FIRST).rename(pair.root / "aside")
    pair.start_history()
    (pair.root / "aside").rename(pair.root / FIRST)
    forge(pair)
    pair.replace(TRACE, '"engine":"new"', '"engine":"old"')
    pair.write(TRACE, re.sub(r'"build_hash":"\w+"', '"build_hash":null', (pair.root / TRACE).read_text()))
    assert "is not what old does here" in pair.failing_checks("--since", "HEAD")[f"goalpost:{TRACE}"]


def test_recording_a_changed_original_again_is_told_from_tampering(pair):
    pair.write("lib.sh", "echo a")
    pair.set_up(". ./lib.sh", "echo a", comparison=RECORDED).record()
    pair.start_history()
    pair.replace(TRACE, '"text":"a"', '"text":"b"')
    assert "although the original has not changed" in pair.failing_checks("--since", "HEAD")[f"goalpost:{TRACE}"]
    pair.write("lib.sh", "echo b")
    pair.record()
    wrong = pair.failing_checks("--since", "HEAD")
    assert wrong[f"goalpost:{TRACE}"] == "the original has changed (lib.sh), and is recorded again"
    assert wrong["goalpost:lib.sh"] == "a file that the original reads is changed"


WALK = {
    "tuning": "scenario",
    "set": {"units.Clubman.hp": 7},
    "setup": {"players": {"red": {}}, "units": [{"player": "red", "type": "Clubman", "at": [9, 9]}]},
    "stop_when": "t >= 0.1",
    "measure": {"n": "count('spawned')"},
}


def test_a_removed_set_makes_a_recording_stale(pair):
    pair.write("lastro.toml", 'remake = "epochal"')
    pair.write(FIRST, json.dumps(WALK))
    pair.json("lab", "run", FIRST, "--out", "kept")
    pair.compare("pass", "--original", "kept")
    pair.edit(FIRST, set={})
    assert "units.Clubman.hp in the scenario's set" in pair.diagnosis("inconclusive", "--original", "kept")


def test_an_edited_profile_makes_its_recordings_stale(pair, monkeypatch):
    from epochal.lab import EpochalEngine
    from lastro.lab.engine import Dependent
    from lastro.live.engine.description import ProfileEngine

    assert issubclass(ProfileEngine, Dependent)
    parts = {"profile": "1"}
    monkeypatch.setattr(EpochalEngine, "dependencies", lambda _: parts, raising=False)
    pair.write("lastro.toml", 'remake = "epochal"')
    pair.write(FIRST, json.dumps(WALK))
    pair.json("lab", "run", FIRST, "--out", "kept")
    pair.compare("pass", "--original", "kept")
    parts["profile"] = "2"
    assert "the original has changed (profile)" in pair.diagnosis("inconclusive", "--original", "kept")


@pytest.mark.parametrize("name", ["lib.sh", "scenarios/in.json"])
def test_a_sweeps_journal_is_stale_once_a_file_of_the_engines_changes(pair, name):
    def sweep():
        return pair.json("lab", "sweep", FIRST, "--seeds", 1, "--out", "swept")["resumed"]

    pair.write("lib.sh", "cat")
    pair.write("scenarios/in.json", "1")
    pair.set_up("", ". ./lib.sh", setup={"input_file": "scenarios/in.json"}, measure={"n": "count('line')"})
    assert (sweep(), sweep()) == (0, 1)
    pair.append(name, "\n\n")
    assert sweep() == 0


def test_the_cache_of_next_is_stale_once_an_ignored_or_outside_file_changes(pair, monkeypatch):
    monkeypatch.setattr(status_cache, "SLOW_S", 0)
    pair.write(".gitignore", "lib.sh\n")
    pair.write("lib.sh", "echo a")
    pair.write("../outside.sh", "")
    pair.set_up("echo a", ". ./lib.sh").replace("lastro.toml", "sh new.sh", "sh new.sh ../outside.sh")
    pair.start_history()
    for name in ("lib.sh", "../outside.sh"):
        assert [bool(pair.json("next")["note"]) for _ in range(2)] == [False, True]
        pair.write(name, "echo b")
    assert pair.json("next")["items"][0]["id"] == f"comparison:{FIRST}"
