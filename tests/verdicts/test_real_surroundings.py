"""Wrong remakes that agree with the original only in a private folder, by chance, or with stale evidence."""

import json
import os
import sys
import time

import pytest
from program_pair import RECORDED

from lastro.core.workspace import read_workspace
from lastro.lab.plain_programs import reruns
from lastro.lab.plain_programs.runner import ProgramInput, ProgramRunner
from lastro.loop.project_states import Checkout, ProjectState

linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs access times on links, or GNU tools")


@pytest.fixture
def pair(pair, monkeypatch):
    pair.write("../home/.keep", "")
    monkeypatch.setenv("HOME", str(pair.root.parent / "home"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return pair


@linux
@pytest.mark.parametrize(
    "file, lookup, shown",
    [
        ("../home/.config/bill/rate", "cd; a=bill; cat .config/$a/rate", "~/.config/bill/rate"),
        ("../home/bin/calc", '"$HOME/bin/calc"', "~/bin/calc"),
        ("../shared/rate", "a=shared; [ -e ../$a/rate ] && echo 5", "../shared/rate"),
        ("../shared/rate", "find ../shared -type f", "../shared"),
        ("../shared/rate", "a=shared; [ -d ../$a ] && echo 5", "../shared"),
        (".git/HEAD", "cat .git/HEAD", ".git/HEAD"),
    ],
)
def test_a_file_that_only_the_user_has_keeps_agreement_from_passing(pair, file, lookup, shown):
    program = f"{{ {lookup}; }} 2> /dev/null; echo a"
    pair.write(file, "5\n")
    assert f"the original reads {shown}, which you have" in pair.set_up(program, program).diagnosis("inconclusive")
    assert (pair.root / file).read_text() == "5\n"


@linux
def test_each_remedy_for_a_missing_file_works(pair):
    pair.write("../shared/rate", "5\n")
    old, new = "a=shared; cat ../$a/rate 2>&-; echo a", "a=shared; head -c 0 ../$a/rate 2>&-; echo a"
    assert "the remake reads ../shared/rate" in pair.set_up("echo a", new).diagnosis("inconclusive")
    given = 'sources = "../shared"', 'uses = "../shared"'
    pair.set_up(old, new, *given).compare("fail")
    pair.set_up(old, f"{old} # right", *given).compare("pass")
    assert pair.set_up(old, new, remake='ignore = "optional_files"').compare("pass")["loosenings"]


@pytest.mark.parametrize(
    "program", ["cat ../out/absent 2>&-; echo a", "mkdir -p ../out; echo a > ../out/report", "mkdir -p ~/out; echo a"]
)
def test_a_folder_that_the_user_has_is_no_obstacle_if_nothing_in_it_is_read(pair, program):
    for name in ("../out/report", "../home/out/report"):
        pair.write(name, "mine\n")
    pair.set_up(program, f"{program} # right").compare("pass")
    assert (pair.root / "../out/report").read_text() == "mine\n"


@linux
def test_a_recording_is_stale_once_the_user_has_a_file_that_the_original_looks_for(pair):
    pair.set_up("a=rate; cat ../$a 2>&-; echo a", "echo a", comparison=RECORDED).record()
    pair.compare("pass")
    pair.write("../rate", "5\n")
    assert "is stale" in pair.diagnosis("inconclusive")
    assert pair.record()["status"] == "recorded"
    assert "reads ../rate" in pair.diagnosis("inconclusive")


@pytest.mark.parametrize(
    "file, old, new",
    [
        ("a.sample", "find . -name '.?*' -prune -o -name '*.sample' -print", "find . -name '*.sample'"),
        (
            "p/env/pyvenv.cfg",
            "for d in p/*/; do [ -e $d/pyvenv.cfg ] || ls $d; done 2>&-; echo a",
            "ls p/*/ 2>&-; echo a",
        ),
    ],
)
def test_a_listing_meets_the_folders_that_the_copy_lacks(pair, file, old, new):
    pair.write(file, "")
    pair.set_up(old, new, remake='ignore = "terminal"', comparison=RECORDED).record()
    assert "such as .git" in pair.diagnosis("fail")
    pair.write("new.sh", f"{old} # right\n")
    pair.start_history()
    pair.compare("pass")


def test_a_link_out_of_the_workspace_is_a_link_without_any_listing(pair):
    pair.write("../outside", "a\n")
    (pair.root / "data").symlink_to("../outside")
    assert "links out of" in pair.set_up("[ -L data ] || cat data", "cat data").diagnosis("fail")


@linux
def test_times_of_change_have_their_real_order(pair):
    pair.write("drop/b", "new\n")
    time.sleep(0.02)
    pair.write("drop/a", "old\n")
    os.utime("drop/a", (0, 0))
    pair.write("newest.sh", "cd drop; ls -tc | head -n 1")
    pair.set_up("cd drop; ls -t | head -n 1", ". ./newest.sh")
    assert "'b' in the original and 'a' in the remake" in pair.diagnosis("fail")


def test_the_folder_has_its_real_name_in_runs_and_in_copies_of_the_project(pair, tmp_path):
    pair.set_up('basename "$PWD"; dirname "$PWD"', "echo a")
    with ProgramRunner(read_workspace(pair.root), "old") as runner:
        assert runner.run(ProgramInput()).output.stdout == b"the workspace\n/lastro/work\n"
    assert Checkout(pair.root, ProjectState(), tmp_path / "before").root.name == "the workspace"


def test_the_input_file_needs_no_quotes_in_a_folder_with_a_space(pair):
    pair.write("in", "a\n")
    pair.set_up("echo a", "", setup={"input_file": "in"})
    pair.replace("lastro.toml", '"sh new.sh"', '["sh", "-c", "cat {input}"]')
    pair.compare("pass")


@pytest.mark.parametrize("old, setup", [("cat", {"input_file": "in"}), ("cat data", {"files": {"data": "in"}})])
def test_a_remake_may_not_open_the_file_that_the_input_comes_from(pair, old, setup):
    pair.write("in", "a\n")
    assert "the remake opened in by its name" in pair.set_up(old, "cat in", setup=setup).diagnosis("fail")
    pair.set_up(f"{old} in", f"{old} ./in", setup=setup).compare("pass")


def test_code_that_calls_hash_is_run_many_times(pair):
    pair.write("../home/count", "")
    program = "echo >> $COUNT; [ $(wc -l < $COUNT) = 20 ] && echo late; echo a # hash(key) % 2"
    pair.set_up("echo a", program, remake='env.COUNT = "~/count"')
    assert "another run of the remake" in pair.diagnosis("fail")


@pytest.mark.parametrize("quick_s, now", [(5, "echo over limit >&2; exit 4"), (0, "echo b")])
def test_a_slow_original_and_a_new_refusal_make_a_recording_stale(pair, monkeypatch, quick_s, now):
    monkeypatch.setattr(reruns, "QUICK_S", quick_s)
    pair.write("../library", "echo a")
    pair.set_up(f". '{pair.root.parent}/library'", "echo a", comparison=RECORDED).record()
    pair.compare("pass")
    pair.write("../library", now)
    assert "is stale" in pair.diagnosis("inconclusive")


def test_a_remake_that_is_older_than_a_file_that_its_source_includes_is_inconclusive(pair):
    files = {"src/main.c": "#include <a.h>", "inc/a.h": '#include "rates.def"', "inc/rates.def": "", "inc/other.h": ""}
    for name, text in {**files, "bin/bill.so": "\0"}.items():
        pair.write(name, text)
        os.utime(name, (0, 0))
    pair.set_up("echo a", "echo a").replace("lastro.toml", '"sh new.sh"', json.dumps(["sh", "new.sh", "bin/bill.so"]))
    os.utime("inc/other.h")
    pair.compare("pass")
    os.utime("inc/rates.def")
    assert "inc/rates.def is newer than the remake" in pair.diagnosis("inconclusive")
