"""`lastro init`."""

import json
import tomllib

import pytest
from example_workspace import PROGRAM

PROGRAMS = "--original", "sh old.sh", "--remake", "sh new.sh"


def files(project):
    paths = (path for path in project.root.rglob("*") if path.is_file() and ".lastro" not in path.parts)
    return {path: path.read_bytes() for path in paths}


@pytest.fixture
def programs(empty_project):
    empty_project.write("old.sh", PROGRAM.format(50))
    empty_project.write("new.sh", PROGRAM.format(0))
    empty_project.write("orders.txt", "A 250\nB 100\n")
    return empty_project


def test_a_new_workspace_runs_and_a_second_init_changes_nothing(empty_project, monkeypatch):
    empty_project.json("init", "new/place")
    monkeypatch.chdir("new/place")
    assert empty_project.json("check")["checks"][0]["id"] == "regression:scenarios/first.json"
    before = files(empty_project)
    assert set(empty_project.json("init")["files"].values()) == {"kept"}
    assert files(empty_project) == before


@pytest.mark.parametrize("is_begun", [False, True])
def test_two_programs_are_compared_field_by_field(programs, is_begun):
    if is_begun:
        programs.json("init")
    programs.json("init", *PROGRAMS, "--input", "orders.txt")
    before = files(programs)
    programs.json("init", *PROGRAMS)
    assert "nothing is overwritten" in programs.json("init", "--original", "cat", "--remake", "cat", status=2)
    assert files(programs) == before
    (programs.root / "old.sh").unlink()
    assert (
        "row[A].cents is '298' in the original and '297' in the remake"
        in programs.json("compare", status=1)["diagnosis"]
    )


@pytest.mark.parametrize(
    "original, remake, words",
    [
        ("sort", "sort -r", "line[1].text is '1'"),
        ("cat {input}", "head -n 2", "missing from the remake: line[3]"),
        (
            """echo '{"id": "007", "due": "2024-02-29"}'""",
            """echo '{"due": "2024-03-01", "id": "007"}'""",
            "row[007].due",
        ),
        ("sh -c 'read a && exit 1; echo a'", "echo b", "line[1].text is 'a'"),
        ("echo a", "sh -c 'echo a; exit 3'", "failure[3]"),
    ],
)
def test_programs_of_any_sort_need_no_input(empty_project, original, remake, words):
    empty_project.json("init", "--original", original, "--remake", remake)
    assert words in "\n".join(empty_project.json("compare", status=1)["diagnosis"])


def test_an_original_that_prints_nothing_proves_nothing(empty_project):
    assert "printed nothing" in empty_project.json("init", "--original", "true", "--remake", "true")["warnings"][0]
    empty_project.json("check", status=3)


def test_it_merges_with_what_is_there(programs):
    own = {"AGENTS.md": b"\xef\xbb\xbf# Ours\r\nBe kind.", "CLAUDE.md": b"Mine\n", ".gitignore": b"/runs\nbuild"}
    own |= {"lastro.toml": b'# Ours\nscenarios = "cases"\n', ".codex/config.toml": b'model = "x"\n'}
    theirs = {"hooks": [{"type": "command", "command": "make lint"}]}
    programs.write(".claude/settings.json", json.dumps({"model": "é", "hooks": {"Stop": [theirs]}}))
    programs.write(".mcp.json", '{"mcpServers": {"other": {"command": "x"}}}')
    for folder in (".codex", ".cursor"):
        (programs.root / folder).mkdir()
    for name, content in own.items():
        (programs.root / name).write_bytes(content)
    (programs.root / ".mcp.json").chmod(0o600)
    programs.json("init", *PROGRAMS)
    before = files(programs)
    assert all(content in before[programs.root / name] for name, content in own.items())
    assert b"\n" not in before[programs.root / "AGENTS.md"].replace(b"\r\n", b"")
    settings = json.loads(before[programs.root / ".claude/settings.json"])
    assert (settings["model"], settings["hooks"]["Stop"][0], len(settings["hooks"]["Stop"])) == ("é", theirs, 2)
    assert list(json.loads(before[programs.root / ".mcp.json"])["mcpServers"]) == ["other", "lastro"]
    assert (programs.root / ".mcp.json").stat().st_mode & 0o777 == 0o600
    assert (
        tomllib.loads(before[programs.root / ".codex/config.toml"].decode())["mcp_servers"]["lastro"]["args"][-1]
        == "mcp"
    )
    assert {programs.root / "cases/first.json", programs.root / ".cursor/mcp.json"} <= before.keys()
    programs.json("init", *PROGRAMS)
    assert files(programs) == before


@pytest.mark.parametrize(
    "name, text, options, words",
    [
        (".mcp.json", "{", (), "not valid JSON"),
        (".claude/settings.json", '{"hooks": []}', (), "does not have the structure"),
        ("lastro.toml", "remak = 1", (), "did you mean 'remake'"),
        ("notes", "", ("--original", "./absent", "--remake", "cat"), "--original: './absent' cannot be started"),
        ("notes", "", ("--original", "cat", "--remake", "absent"), "--remake: 'absent' cannot be started"),
    ],
)
def test_bad_input_writes_nothing(empty_project, name, text, options, words):
    empty_project.write(name, text)
    assert words in empty_project.json("init", *options, status=2)
    assert list(files(empty_project)) == [empty_project.root / name]


def test_only_the_rules_section_is_written_again(empty_project):
    empty_project.json("init")
    empty_project.replace("AGENTS.md", "Take the top item", "Take any item")
    empty_project.write("bad.txt", "float")
    empty_project.json(
        "rules", "add", r"Money is never a \1 float", "--check", "! grep -r float src", "--example", "src/a=bad.txt"
    )
    text = (empty_project.root / "AGENTS.md").read_text()
    assert r"- Money is never a \1 float" in text and "Take any item" in text and "no rule yet" not in text
    assert empty_project.json("init")["files"]["AGENTS.md"] == "kept"
