"""Equal output that is no pass: a recording is stale, other code has run, or the runs show nothing."""

import json
import os
import sys
import zipapp

import pytest
from program_pair import FIRST, RECORDED

from lastro.compare.gaps.record_differences import DifferenceCollector
from lastro.compare.plain_programs.responses import ResponseComparer
from lastro.compare.plain_programs.streams import IgnoreRules
from lastro.lab.plain_programs import repeats
from lastro.lab.plain_programs.output_layout import OutputLayout
from lastro.lab.program_output import Response

USAGE = "echo 'usage: tax RATE'; exit 2"


def run_with_python(pair, *words):
    pair.replace("lastro.toml", '"sh new.sh"', json.dumps([sys.executable, "-S", *words]))


def allow(pair, line):
    pair.replace("lastro.toml", 'like = "old"', f'like = "old"\n{line}')
    pair.compare("pass")


def test_the_original_confirms_its_recording(pair):
    pair.write("../rate", "19\n")
    pair.set_up(f"cat '{pair.root.parent}/rate'", "echo 19", comparison=RECORDED).record()
    (pair.root / "../rate").unlink()
    assert "old gives a new error here" in pair.diagnosis("pass")
    pair.write("../rate", "21\n")
    assert "is stale: the original has changed (its output" in pair.diagnosis("inconclusive")
    checked = json.dumps(pair.json("check", status=3))
    assert "is stale" in checked and "other values" not in checked
    pair.append("lastro.toml", "fresh = 0\n")
    pair.compare("pass")
    assert pair.record()["status"] == "recorded"
    pair.compare("fail")


def test_an_original_that_varies_where_it_is_masked_is_not_stale(pair):
    pair.set_up("echo a; echo id $$", "echo a; echo id 1", remake="mask = 'id \\d+'", comparison=RECORDED).record()
    pair.compare("pass")


def test_an_archive_that_is_older_than_its_source_is_inconclusive(pair):
    pair.write("app/__main__.py", "print('a')")
    zipapp.create_archive("app")
    os.utime("app.pyz", (0, 0))
    run_with_python(pair.set_up("echo a", ""), "app.pyz")
    pair.compare("pass")
    pair.write("app/__main__.py", "print('b')")
    assert "app/__main__.py is newer than its copy in app.pyz" in pair.diagnosis("inconclusive")


def test_an_installed_copy_counts_only_while_it_equals_the_source(pair, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(pair.root.parent / "installed"))
    for folder in ("src", "../installed"):
        pair.write(f"{folder}/app.py", "print('a')")
    run_with_python(pair.set_up("echo a", ""), "-m", "app")
    pair.compare("pass")
    pair.write("src/app.py", "print('a')  # edited")
    assert "which differs from src/app.py" in pair.diagnosis("inconclusive")
    allow(pair, 'env.PYTHONPATH = "src"')


def test_a_remake_that_reaches_the_original_is_inconclusive(pair):
    pair.set_up("echo a", f"sh '{pair.root}/old.sh'")
    assert "names the original's old.sh by its full path" in pair.diagnosis("inconclusive")
    (pair.root / "new.sh").unlink()
    (pair.root / "new.sh").symlink_to("old.sh")
    assert pair.diagnosis("inconclusive").startswith("the remake's new.sh is a link to the original's old.sh")


def test_source_that_git_ignores_is_inconclusive(pair):
    pair.write("lib/rate.sh", "echo a")
    pair.set_up("echo a", ". lib/rate.sh").git("init", "--quiet")
    pair.compare("pass")
    pair.write(".gitignore", "lib/")
    assert "needs lib/rate.sh, which git ignores" in pair.diagnosis("inconclusive")
    allow(pair, 'uses = "lib"')


def test_a_program_that_asks_git_about_the_workspace_is_inconclusive(pair):
    pair.set_up("echo dev # not from git yet", "echo dev").git("init", "--quiet")
    pair.compare("pass")
    pair.write("old.sh", "git describe 2> /dev/null || echo dev")
    assert "the original runs git" in pair.diagnosis("inconclusive")
    allow(pair, 'ignore = "hidden_files"')


def test_an_environment_that_one_side_skips_is_there_for_the_other(pair):
    pair.write("env/pyvenv.cfg", "")
    pair.set_up("echo a; find . -name '*.cfg' ! -path './env/*'", "echo a; find . -name '*.cfg'").compare("fail")


def test_settings_in_the_users_home_folder_are_asked_for(pair, monkeypatch):
    monkeypatch.setenv("HOME", str(pair.root.parent))
    pair.write("../.apprc", "21")
    pair.set_up("cat ~/.apprc 2>&-; echo a", "cat ~/.apprc > /dev/null 2>&1; echo a")
    assert "reads ~/.apprc, which you have" in pair.diagnosis("inconclusive")


def test_an_error_is_evidence_only_beside_other_work_or_with_an_assertion(pair):
    program = f"[ $# = 1 ] || {{ {USAGE}; }}; echo a"
    pair.set_up(program, USAGE, comparison=RECORDED).record()
    assert "no scenario shows the original at work" in pair.diagnosis("inconclusive")
    pair.write("scenarios/b.json", '{"setup": {"arguments": ["1"]}}')
    pair.record()
    pair.compare("pass")
    (pair.root / "scenarios/b.json").unlink()
    pair.write(FIRST, '{"setup": {"input": ["1"]}, "assert": ["exit_status == 2"]}')
    pair.compare("pass")


def test_an_empty_input_file_alone_is_no_evidence(pair):
    pair.write("in", "")
    pair.set_up("echo id; cat", "echo id", setup={"input_file": "in"})
    assert "in is empty" in pair.diagnosis("inconclusive")


def test_a_remake_may_not_read_stdin_in_place_of_the_named_file(pair):
    pair.write("in", "a\n")
    pair.set_up('cat "$1"', "cat", setup={"input_file": "in", "arguments": ["in"]})
    assert "the remake read stdin" in pair.diagnosis("fail")


@pytest.mark.parametrize("code", ["d.keys() - other", "echo a & done"])
def test_code_whose_order_may_vary_is_run_again(pair, monkeypatch, code):
    monkeypatch.setattr(repeats, "RARE", repeats.Repeats(2, 1))
    pair.write("../count", "")
    program = f"echo >> $COUNT; [ $(wc -l < $COUNT) = 1 ] || echo late; echo a # {code}"
    pair.set_up("echo a", program, remake='env.COUNT = "~/count"')
    monkeypatch.setenv("HOME", str(pair.root.parent))
    assert "another run of the remake" in pair.diagnosis("fail")


@pytest.mark.parametrize(
    "kind, length, differs",
    [("text/plain", "4", True), ("text/plain", None, False), ("text/json", "4", False), ("text/json", "0", True)],
)
def test_the_length_in_an_answer_to_head_is_compared(kind, length, differs):
    ours, theirs = (
        [Response("HEAD /", 200, [("content-type", kind), *[("content-length", each)] * bool(each)])]
        for each in ("5", length)
    )
    collector = DifferenceCollector("response", ())
    ResponseComparer(OutputLayout(None), IgnoreRules([]), [], None).compare(ours, theirs, collector)
    assert collector.finish(is_judged=True).is_gap == differs
