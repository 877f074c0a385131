"""What `lastro init` must tell a newcomer, and what it must guard for them."""

import json
import os
import re
import shutil
import sysconfig
import tomllib

import pytest

from lastro.loop.setup import clients


def init(folder, original, remake, *more, status=0):
    return folder.json("init", "--original", original, "--remake", remake, *more, status=status)


def settings(folder):
    return tomllib.loads((folder.root / "lastro.toml").read_text("utf-8"))


@pytest.fixture
def folder(empty_project, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    empty_project.write("in.txt", "Nº;Betrag\n007;1.50\n008;2.50\n")
    return empty_project


@pytest.mark.parametrize("more", [(), ("--input", "in.txt")])
def test_two_misspelt_scripts_do_not_match_each_other(folder, more):
    said = init(folder, "sh odl.sh", "sh nwe.sh", *more, status=2)
    assert "printed nothing and ended with status" in said and "odl.sh" in said
    assert not (folder.root / "lastro.toml").exists()


def test_an_original_that_reports_rejects_still_gets_its_columns(folder):
    assert init(folder, """sh -c 'cat; exit 4' "\\"é" """, "cat", "--input", "in.txt")["warnings"] == []
    assert list(settings(folder)["engines"]["original"]["output"]["fields"].values()) == ["text", "text"]
    assert list(settings(folder))[:2] == ["format", "remake"]


def test_a_made_up_input_gets_a_warning(folder):
    assert "only the lines 3, 1, 2" in init(folder, "cat", "cat")["warnings"][0]


@pytest.mark.parametrize(
    "original, remake, sources",
    [
        ("old/a.sh", "new/a.sh", ["old"]),
        ("bin/a.sh", "bin/b.sh", None),
        ("a.sh", "new/a.sh", None),
        ("old/a.sh", "-c make", None),
    ],
)
def test_the_originals_folder_is_guarded_if_it_is_its_own(folder, original, remake, sources):
    for name in ("old/a.sh", "new/a.sh", "bin/a.sh", "bin/b.sh", "a.sh"):
        folder.write(name, "cat")
    init(folder, f"sh {original}", f"sh {remake}")
    assert settings(folder)["engines"]["original"].get("sources") == sources


def test_the_comments_on_columns_work_as_they_are_written(folder):
    init(folder, "echo 'A17          12.50'", "echo 'A17          12.51'")
    folder.write("lastro.toml", re.sub("# output", "output", (folder.root / "lastro.toml").read_text()))
    assert "row[A17].total is '12.50'" in folder.json("compare", status=1)["diagnosis"][1]


def test_a_compiled_remake_is_asked_for_its_build(folder):
    shutil.copy(shutil.which("true"), "remake")
    assert "give it a `build`" in init(folder, "cat", "./remake", "--input", "in.txt")["warnings"][0]


def test_git_must_see_what_a_comparison_needs_and_the_projects_own_runs(folder, need):
    need("git"), folder.git("init", "--quiet")
    folder.write(".gitignore", "*.jsonl\n*.txt\n")
    folder.write("src/runs/monthly.py", "")
    (warning,) = init(folder, "cat", "cat", "--input", "in.txt")["warnings"]
    assert "in.txt" in warning and "recordings/first/events.jsonl" in warning
    folder.write("runs/report.html", "")
    assert re.findall(".*runs.*", folder.git("status", "-uall", "--porcelain")) == ["?? src/runs/monthly.py"]


def test_a_merged_file_keeps_its_indentation(folder):
    folder.write(".mcp.json", json.dumps({"mcpServers": {"other": {"command": "x"}}}, indent="\t"))
    folder.json("init")
    assert '\n\t\t"other": {\n\t\t\t"command": "x"\n' in (folder.root / ".mcp.json").read_text()


def test_a_missing_extra_is_named(folder, monkeypatch):
    monkeypatch.setattr(clients, "find_spec", lambda _: None)
    assert "pip install -e '.[mcp]'" in folder.json("init")["warnings"][0]
