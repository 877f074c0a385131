"""Wrong remakes that one run in a private folder would not show, each beside a right one that is written otherwise."""

import json
import os
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from program_pair import RECORDED

from lastro.compare.generated_cases import PlainPair
from lastro.core.workspace import read_workspace
from lastro.lab.databases.sqlite_schema import describe_schema
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.plain_programs.reruns import run_program
from lastro.lab.plain_programs.runner import ProgramInput
from lastro.lab.program_output import ProgramOutput

linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs GNU tools or Linux's terminals")
zones = pytest.mark.skipif(not Path("/usr/share/zoneinfo/America").is_dir(), reason="it needs the time zones")
root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
CAPPED = "echo a >> log; tail -n 50 log > t; cat t > log; rm t"
KINDS = [
    ("terminal", "echo a", "[ -t 1 ] && printf '\\033[1m'; echo a", "on a terminal"),
    pytest.param("terminal", "echo a; { echo b > /dev/tty; } 2>&-; true", "echo a", "on a terminal", marks=linux),
    pytest.param("time_zone", "date -d @0 +%H", "date -u -d @0 +%H", "time zone", marks=[linux, zones]),
    pytest.param("terminal", "echo a | grep --color=auto a", "echo a", "on a terminal", marks=linux),
    ("links", "find . -name link -type f; echo a", "find -L . -name link -type f; echo a", "links out of"),
    ("hidden_files", "[ -d .git/hooks ] && echo a > .git/hooks/a; echo a", "echo a", "such as .git"),
    ("xdg_folders", "echo a > ${XDG_DATA_HOME:-~/.local/share}/a", "echo a > ~/.local/share/a", "XDG variables"),
    ("hidden_files", "find . -name '*.txt' ! -path './.git/*'", "find . -name '*.txt'", "such as .git"),
    ("hidden_files", "rm -rf pkg/__pycache__; echo a", "echo a", "such as .git"),
    ("optional_files", "cat ~/.apprc 2>&-; echo a", "echo a", "only the original reads ~/.apprc"),
    ("optional_files", "cat ${XDG_CONFIG_HOME:-$HOME/.config}/a/rc 2>&-; echo a", "echo a", "reads ~/.config/a/rc"),
    ("optional_files", "cat ./app.conf 2>&-; echo a", "echo a", "reads app.conf"),
    ("umask", "echo a > o", "echo a > o; chmod 644 o", "under the umask 077"),
    ("permissions", "mkdir -p d; chmod 700 d; echo a > d/o", "mkdir -p d; echo a > d/o", "its new folders"),
    ("times", "mkdir -p d; touch -t 202001010000 d", "mkdir -p d", "time of its new folders"),
    ("times", "echo a | cmp -s - o || echo a > o", "echo a > o", "'left alone'"),
    ("existing_files", CAPPED, "echo a >> log", "cut to 50 lines"),
    ("existing_files", "echo b > twin", "echo b > t; mv t twin", "'replaced'"),
    ("existing_files", "echo b > link", "echo b > t; mv t link", "'replaced'"),
    pytest.param("owners", "echo a > o; chown 12:34 o", "echo a > o", "12:34", marks=root),
]


@pytest.fixture
def pair(pair, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    for name in ("a.txt", "../outside", "../other"):
        pair.write(name, "a\n")
    (pair.root / "twin").hardlink_to(pair.root / "../other")
    (pair.root / "link").symlink_to("../outside")
    return pair


@pytest.mark.parametrize("loosening, old, new, words", KINDS)
def test_a_difference_is_found_in_a_recording_and_one_line_allows_it(pair, loosening, old, new, words):
    pair.set_up(old, new, comparison=RECORDED).record()
    assert words in pair.diagnosis("fail")
    assert pair.set_up(old, new, remake=f'ignore = ["{loosening}"]', comparison=RECORDED).compare("pass")["loosenings"]
    assert (pair.root / "link").read_text() == (pair.root / "twin").read_text() == "a\n"


@pytest.mark.parametrize(
    "old, new",
    [
        ("echo a; echo b >&2", "[ -t 1 ] && :; echo b >&2; echo a"),
        ("echo a", "{ read answer < /dev/tty; } 2>&-; echo a"),
        ("cat $HOME/.config/app/rc 2>&-; echo a", "cd; cat .config/app/rc 2>&-; echo a"),
        ("mkdir -p d; echo a > d/o", "mkdir -p d; echo a > d/t; mv d/t d/o"),
        ("mkdir -p d; chmod 700 d; echo a > d/o", "mkdir -p -m 700 d; echo a > d/o"),
        ("date -d @0 +%H 2>&-; echo a", "date +%H -d @0 2>&-; echo a"),
        ("find . -name '*.txt' ! -path './.git/*'", "find . -name .git -prune -o -name '*.txt' -print"),
        (CAPPED, "echo a >> log; tail -n 50 log > t; mv t log"),
        ("echo a >> log", "{ cat log 2>&-; echo a; } > t; mv t log"),
    ],
)
def test_a_right_remake_passes(pair, old, new):
    pair.set_up(old, new).compare("pass")


def test_a_scenario_can_give_a_file_in_the_home_folder(pair):
    pair.set_up("cat ~/.rc", "cat ~/.rc > /dev/null; echo b", setup={"files": {"~/.rc": "a.txt"}})
    assert "'a' in the original" in pair.diagnosis("fail")


def test_a_recording_from_before_these_runs_is_compared_on_what_it_holds(pair):
    workspace = read_workspace(pair.set_up("echo a", "[ -t 1 ] && echo b; echo a").root)
    old, new = (run_program(workspace, name, ProgramInput()).output for name in ("old", "new"))
    stored = replace(old, conditions=None).to_json()
    earlier = ProgramOutput.from_json(
        {key: stored[key] for key in stored.keys() - {"optional_reads", "written_outside"}}
    )
    compare = PlainPair(*(PlainProgramEngine(name, workspace) for name in ("old", "new"))).compare
    assert [compare(each, new, "scenarios/a.json").verdict for each in (old, earlier)] == ["fail", "pass"]


def test_a_write_to_the_users_own_files_is_no_pass(pair):
    pair.set_up("echo a", f"echo a; echo b >> '{pair.root}/a.txt'")
    assert "the remake changed your own a.txt" in pair.diagnosis("inconclusive")
    pair.write("../tool", "#!/bin/sh\n")
    (pair.root / "../tool").chmod(0o755)
    (pair.root / "tool").symlink_to("../tool")
    assert "changed your own tool" in pair.set_up("echo a", "echo a; echo b >> tool").diagnosis("inconclusive")


def test_a_write_by_a_full_path_elsewhere_is_inconclusive(pair):
    pair.set_up("echo a", f"echo a | tee {pair.root.parent}/debug.log")
    assert "debug.log, which is outside its copy" in pair.diagnosis("inconclusive")
    pair.replace("lastro.toml", 'like = "old"', f'like = "old"\nignore_files = "{pair.root.parent}/debug.log"')
    pair.compare("pass")


TABLES = "CREATE TABLE p (id INTEGER PRIMARY KEY); CREATE TABLE t (a INT NOT NULL, b TEXT UNIQUE, c REFERENCES p, d DEFAULT 0 CHECK (d != 1));"  # noqa: E501
SCHEMA = f"{TABLES} CREATE INDEX i ON t (a); CREATE VIEW v AS SELECT a FROM t; CREATE TRIGGER g AFTER DELETE ON t BEGIN DELETE FROM p; END"  # noqa: E501


def schema_of(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return describe_schema(lambda query: connection.execute(query).fetchall(), ["p", "t"])


@pytest.mark.parametrize(
    "part, other",
    [
        ("a INT", "a REAL"),
        ("id INTEGER", "id INT"),
        ("PRIMARY KEY", "PRIMARY KEY AUTOINCREMENT"),
        (" NOT NULL", ""),
        (" UNIQUE", ""),
        ("TEXT", "TEXT COLLATE NOCASE"),
        ("REFERENCES p", "REFERENCES p ON DELETE CASCADE"),
        ("DEFAULT 0", "DEFAULT 2"),
        ("!= 1", "> 1"),
        ("ON t (a)", "ON t (a) WHERE d"),
        ("SELECT a", "SELECT b"),
        ("AFTER DELETE", "AFTER INSERT"),
    ],
)
def test_each_part_of_a_schema_counts(part, other):
    assert schema_of(SCHEMA) != schema_of(SCHEMA.replace(part, other))


def test_the_spelling_of_a_schema_does_not_count():
    assert schema_of(SCHEMA) == schema_of(
        """
        create table if not exists "p" (id integer not null, primary key (id));
        create table t ( -- a comment
            a bigint not null, b varchar(9), c, d default 0,
            constraint named check ("d"<>1), foreign key (c) references p (id)
        );
        create unique index by_b on t (b); create index by_a on t (a); create view v as select a from t;
        create trigger other after delete on t for each row begin delete from p; end
        """
    )


@pytest.mark.parametrize(
    "loosening, new, words",
    [
        ("schema", "CREATE TABLE IF NOT EXISTS t (a)", "schema[t].unique constraints"),
        ("used_database", "DROP TABLE IF EXISTS t; CREATE TABLE t (a UNIQUE)", "the database that the first left"),
    ],
)
def test_a_database_is_compared_in_its_schema_and_after_a_second_run(pair, loosening, new, words):
    def program(script):
        code = "import sqlite3, sys; sqlite3.connect('s.db').executescript(sys.argv[1])"
        return f"'{sys.executable}' -ISc {json.dumps(code)} '{script}; INSERT INTO t SELECT count(*) FROM t'"

    programs = program("CREATE TABLE IF NOT EXISTS t (a UNIQUE)"), program(new)
    pair.set_up(*programs, 'database = "sqlite:///s.db"', comparison=RECORDED).record()
    assert words in pair.diagnosis("fail")
    pair.replace("lastro.toml", 'like = "old"', f'like = "old"\nignore = ["{loosening}"]')
    pair.compare("pass")
