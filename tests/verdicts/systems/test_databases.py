"""Each run has its own copy of a database, whose tables are compared afterwards."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from program_pair import RECORDED

from lastro.core.processes.child import Child
from lastro.lab.databases import interface

SEED = "CREATE TABLE a (id INTEGER PRIMARY KEY, total NUMERIC, note TEXT, at TIMESTAMP);"
SEED += "INSERT INTO a VALUES (1, 5, 'x', NULL);"
SQLITE = 'database = "sqlite:///shop.db"\nseed = "seed.sql"\n'
CHILD = "CREATE TABLE b (id INTEGER PRIMARY KEY, a_id INTEGER, what TEXT);"


def on_sqlite(pair, old, new, settings=SQLITE, seed=SEED, **options):
    script = "import sqlite3, sys; sqlite3.connect('shop.db').executescript(open(sys.argv[1]).read())"
    pair.write("seed.sql", seed)
    pair.write("run.py", script)
    pair.set_up(old, new, settings, setup={}, **options).replace("lastro.toml", '"sh ', f'"{sys.executable} -S run.py ')
    return pair


@pytest.mark.parametrize(
    "old, new, words",
    [
        (
            "UPDATE a SET total = 0.3",
            "UPDATE a SET total = 0.1 + 0.2",
            "table a[1].total is 0.3 in the original and 0.30",
        ),
        ("UPDATE a SET note = NULL", "UPDATE a SET note = ''", "table a[1].note is null"),
        ("UPDATE a SET note = '1'", "UPDATE a SET note = x'31'", "table a[1].note"),
        ("DELETE FROM a", "UPDATE a SET note = note", "1 extra in the remake: table a[1]"),
        ("UPDATE a SET total = 1", "UPDATE a SET total = 1; CREATE TABLE b (c)", "extra in the remake: table[b]"),
        (
            "CREATE TABLE b (c); INSERT INTO b VALUES (1), (1)",
            "CREATE TABLE b (c); INSERT INTO b VALUES (1)",
            "table b[1]",
        ),
        ("CREATE TABLE b (c)", "CREATE TABLE b (d)", "table[b].columns"),
        ("CREATE TABLE b (c PRIMARY KEY)", "CREATE TABLE b (c)", "table[b].primary key"),
    ],
)
def test_a_difference_in_any_row_fails(pair, old, new, words):
    assert words in on_sqlite(pair, old, new).diagnosis("fail")


def test_the_bytes_of_the_file_do_not_count_and_the_users_file_is_not_touched(pair):
    with closing(sqlite3.connect("shop.db")) as db:
        db.executescript(f"PRAGMA journal_mode = WAL; {SEED}")
    both = "INSERT INTO a (id) VALUES ({}); INSERT INTO a (id) VALUES ({});"
    on_sqlite(pair, both.format(2, 3), both.format(3, 2) + "VACUUM", 'database = "sqlite:///shop.db"')
    before = pair.tree()
    pair.compare("pass")
    assert pair.tree() == before


def test_fresh_cases_do_not_vary_a_database_that_the_command_names(pair, in_this_process):
    with closing(sqlite3.connect("shop.db")) as db:
        db.executescript(SEED)
    on_sqlite(
        pair,
        "UPDATE a SET total = 1",
        "UPDATE a SET total = 1;",
        'database = "sqlite:///shop.db"',
        comparison="fresh = 2",
    )
    pair.edit("scenarios/a.json", setup={"arguments": ["shop.db", "1250"]})
    assert pair.json("check")["fresh"][0]["agreed"] == 2


def test_a_seed_that_neither_side_changes_is_no_evidence(pair):
    on_sqlite(pair, "SELECT 1", "SELECT 2").compare("inconclusive")


def test_a_changed_seed_makes_a_recording_stale(pair):
    on_sqlite(pair, "DELETE FROM a", "DELETE FROM a;", comparison=RECORDED).record()
    pair.replace("seed.sql", "'x'", "'y'")
    assert "stale" in pair.diagnosis("inconclusive")


def test_a_query_on_each_side_maps_another_schema(pair):
    old = SQLITE + 'tables.totals = { query = "SELECT id, total * 100 AS cents FROM a", key = ["id"] }'
    new = 'seed = "new.sql"\ntables.totals.query = "SELECT number AS id, cents FROM invoices"'
    pair.write("new.sql", "CREATE TABLE invoices (number, cents); INSERT INTO invoices VALUES (1, 500)")
    on_sqlite(pair, "UPDATE a SET total = 7", "UPDATE invoices SET cents = 700", old, remake=new).compare("pass")
    pair.write("new.sh", "UPDATE invoices SET cents = 701")
    assert "table totals[1].cents is 700 in the original and 701" in pair.diagnosis("fail")


@pytest.mark.parametrize(
    "rows, verdict",
    [
        ("(70, 21, 'p'), (71, 20, 'q')", "pass"),
        ("(70, 20, 'p'), (71, 21, 'q')", "fail"),
        ("(70, 1, 'p'), (71, 20, 'q')", "fail"),
    ],
)
def test_generated_keys_are_matched_through_the_rows_that_refer_to_them(pair, rows, verdict):
    script = "INSERT INTO a (id, note) VALUES {}; INSERT INTO b VALUES {}"
    old, new = (
        script.format("(2, 'm'), (3, 'n')", "(1, 2, 'p'), (2, 3, 'q')"),
        script.format("(21, 'm'), (20, 'n')", rows),
    )
    on_sqlite(pair, old, new, SQLITE + 'generated = ["id", "a_id"]', SEED + CHILD).compare(verdict)


def test_a_column_of_any_name_may_not_refer_to_another_row(pair):
    script = "INSERT INTO a (id) VALUES (2); CREATE TABLE b (ref); INSERT INTO b VALUES ({})"
    on_sqlite(pair, script.format(2), script.format(1), SQLITE + 'generated = ["id", "ref"]').compare("fail")


def test_a_table_over_the_limit_is_refused(pair, monkeypatch):
    monkeypatch.setattr(interface, "TABLE_ROWS_MAX", 1)
    script = "INSERT INTO a (id) VALUES (2)"
    assert "the table a has over 1 rows" in on_sqlite(pair, script, script).diagnosis("inconclusive")


@pytest.fixture(scope="module")
def server():
    """The URL of a PostgreSQL server of these tests' own, on loopback."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
    if not programs:
        pytest.skip("PostgreSQL is not installed")
    programs, user = Path(programs).parent, "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    with TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as probe:
        Path(folder).chmod(0o777)
        data, port = f"{folder}/data", probe.getsockname()[1]
        probe.close()
        options = ["--no-sync", "--auth=trust", "--username=lastro", "--encoding=UTF8", "--locale=C"]
        subprocess.run([programs / "initdb", *options, data], user=user, cwd=folder, check=True, capture_output=True)
        words = [programs / "postgres", "-D", data, "-F", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with Child(words, user=user, cwd=Path(folder)) as child:
            while "ready to accept" not in child.tail():
                assert child.wait(0.02) is None, child.tail()
            url = f"postgresql://lastro@127.0.0.1:{port}"
            psql(f"{url}/postgres", "CREATE DATABASE shop")
            psql(f"{url}/shop", SEED)
            yield url
            child.terminate()
            child.wait(10)


def psql(url, query):
    return subprocess.run(["psql", "-Atc", query, url], check=True, capture_output=True, text=True).stdout.split()


def on_postgres(pair, url, old, new, more=""):
    scripts = (f'psql -qc "{each}"' for each in (old, new))
    return pair.set_up(*scripts, f'database = "{url}/shop"\n{more}', setup={})


@pytest.mark.parametrize(
    "old, new",
    [
        ("total = 12345678901234567890.01", "total = 12345678901234567890.02"),
        ("at = '2024-02-29 12:00:00.000001'", "at = '2024-02-29 12:00:00'"),
        ("note = NULL", "note = 'null'"),
    ],
)
def test_postgres_is_compared_exactly_and_its_own_databases_are_left_alone(pair, server, old, new):
    on_postgres(pair, server, f"UPDATE a SET {old}", f"UPDATE a SET {new}")
    assert f"table a[1].{old.partition(' ')[0]} is" in pair.diagnosis("fail")
    assert psql(f"{server}/shop", "SELECT * FROM a") == ["1|5|x|"]
    assert psql(f"{server}/shop", "SELECT datname FROM pg_database WHERE NOT datistemplate ORDER BY 1") == [
        "postgres",
        "shop",
    ]


def test_postgres_takes_a_seed_script_and_the_declared_url_leads_to_the_copy(pair, server):
    pair.write("seed.sql", SEED.replace("a (", "b (").replace("INTO a", "INTO b"))
    more = f'seed = "seed.sql"\nenv.URL = "{server}/shop"\ntables.b.fields.total = "decimal"'
    on_postgres(pair, server, "UPDATE b SET total = 2.50", "", more)
    pair.write("new.sh", 'psql -qc "UPDATE b SET total = 2.5" $URL')
    pair.compare("pass")
    pair.append("seed.sql", "\nALTER DATABASE shop SET timezone = 'Asia/Tokyo';")
    assert "would act outside" in str(pair.compare("bad_input"))


def test_a_program_that_never_uses_its_copy_proves_nothing(pair, server):
    pair.set_up("echo done", "echo done", f'database = "{server}/shop"')
    assert "never connected to its copy" in pair.diagnosis("inconclusive")


def test_a_password_is_not_shown_or_recorded(pair, server):
    url = server.replace("lastro@", "lastro:hunter22@")
    on_postgres(pair, url, "DELETE FROM a", "DELETE FROM a").append("lastro.toml", RECORDED)
    pair.record()
    pair.replace("lastro.toml", "/shop", "/absent")
    said = str(pair.json("lab", "record", status=3))
    assert '"absent" does not exist' in said and "hunter22" not in said + Path("recordings/a/events.jsonl").read_text()
