"""Two web services are started, sent the same requests, and compared."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from program_pair import FIRST, RECORDED

from lastro.explore.observer import Observation
from lastro.lab.generators.unusual import Constants
from lastro.lab.services import client

GET = [{"path": "/a"}]
CREATE = {"method": "POST", "path": "/items", "json": {"n": 1}}
TWO_ITEMS = [
    {"name": "a", **CREATE},
    {"name": "b", **CREATE},
    {"path": "/items/${a.json.id}"},
    {"path": "${b.headers.Location}"},
]
UUIDS = "new_id = str(uuid.uuid4())"
SESSION = (
    "headers.update({} if body['cookie'] else {'Set-Cookie': f'sid={uuid.uuid4().hex}; Secure; Domain=shop.invalid'})"
)


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("", "status = 202", "response[1 GET /a].status is 200 in the original and 202"),
        ("headers['X-Total'] = '3'", "", "headers.x-total is '3' in the original and absent"),
        ("body = {'a': [1]}", "body = {'a': ['1']}", "json.a[0] is 1 in the original"),
        ("headers, body = {}, 'a\\nb\\n'", "headers, body = {}, 'a\\nb'", "body[1]"),
        ("headers['Set-Cookie'] = 'a=1; HttpOnly'", "headers['Set-Cookie'] = 'a=1'", "cookie attributes.a"),
        ("status, headers['Location'] = 302, '/b'", "status, headers['Location'] = 302, '/c'", "headers.location"),
        ("", "raise ValueError", "status is 200 in the original and 'no answer'"),
        ("open('log', 'w').write('a')", "open('log', 'w').write('b')", "log:line[1]"),
    ],
)
def test_a_difference_in_any_part_of_a_response_fails(services, old, new, words):
    assert words in services(old, new, GET).diagnosis("fail")


def test_the_port_the_date_the_log_and_the_spaces_of_json_make_no_difference(services):
    expires = "headers['Expires'] = self.date_time_string(time.time() + 3600); "
    new = (
        expires
        + "print('log'); self.server_version = 'new'; body = body if method == 'POST' else json.dumps(body, indent=2)"
    )
    services(
        expires, new, [CREATE, *GET], comparison=RECORDED, **{"assert": ["count('response', status=201) == 1"]}
    ).record()
    services(expires, new, [CREATE, *GET], comparison=RECORDED).compare("pass")


def test_generated_ids_are_matched_by_their_role(services):
    services("", UUIDS, TWO_ITEMS).compare("fail")
    services("", UUIDS, TWO_ITEMS, 'generated = ["id"]').compare("pass")


@pytest.mark.parametrize(
    "new",
    [
        "new_id = 2",
        f"{UUIDS}\nif method == 'GET': items[path[7:]] = [*items.values()][0]",
        f"{UUIDS}\nif method == 'GET': items[path[7:]]['id'] = new_id",
        "new_id = None",
        "new_id = 'undefined' if items else 7",
    ],
)
def test_a_generated_id_in_the_wrong_role_fails(services, new):
    services("", new, TWO_ITEMS, 'generated = ["id"]').compare("fail")


@pytest.mark.parametrize(
    "old, new",
    [
        ("{'id': 1001, 'self': '/a/1001'}", "{'id': 7, 'self': '/a/1001'}"),
        ("{'id': 1, 'text': 'You owe 1 EUR'}", "{'id': 5, 'text': 'You owe 5 EUR'}"),
        ("{'user': {'id': 2}}", "{'user': {'id': 1}}"),
    ],
)
def test_a_generated_id_excuses_no_dead_link_amount_or_seeded_id(services, old, new):
    settings = 'generated = ["id"]' + '\ndatabase = "sqlite:///a.db"\nseed = "seed.sql"' * ("user" in old)
    pair = services(f"body = {old}", f"body = {new}", [{"method": "POST", "path": "/a"}], settings)
    pair.write("seed.sql", "CREATE TABLE users (id INTEGER PRIMARY KEY); INSERT INTO users VALUES (1), (2);")
    pair.compare("fail")


def test_a_token_in_a_page_may_be_generated_and_no_issued_token_is_recorded(services):
    script = """t = 'SECRET' + uuid.uuid4().hex
headers = {'X-Auth-Token': 'SECRET' * 3, 'Location': '/#token=' + 'SECRETS' * 3}
body = f'<input name="csrf" value="{t}"> http%3A%2F%2F127.0.0.1%3A{sys.argv[2]}'"""
    pair = services(script, script, GET, 'generated = ["csrf"]', comparison=RECORDED)
    pair.record()
    assert "SECRET" not in Path("recordings/a/events.jsonl").read_text()
    pair.compare("pass")


def test_the_attributes_of_a_generated_cookie_are_compared(services):
    pair = services(SESSION, SESSION.replace("Secure", "HttpOnly"), GET, 'generated = ["sid"]')
    assert "cookie attributes.sid" in pair.diagnosis("fail")


@pytest.mark.parametrize(
    "body", ["'a=1&access_token=' + t", "f'<a><token>{t}</token></a>'", "{'token': {'value': t}}", "{'tokens': [t]}"]
)
def test_an_issued_token_is_not_recorded_in_any_format(services, body):
    services(f"t = 'SECRET' * 3; body = {body}", "", GET, comparison=RECORDED).record()
    assert "SECRET" not in Path("recordings/a/events.jsonl").read_text()


def test_a_gzipped_body_is_compared_unpacked(services):
    script = "self.wfile.write(b'HTTP/1.0 200 OK\\nContent-Encoding: gzip\\n\\n' + "
    script += "__import__('gzip').compress(b'{}', {})); 1 / 0"
    services(script.format("a", 1), script.format("a", 9), GET).compare("pass")
    assert "body[0]" in services(script.format("a", 1), script.format("b", 1), GET).diagnosis("fail")


def test_a_secret_of_digits_leaves_json_valid(services, monkeypatch):
    monkeypatch.setenv("PIN", "4711")
    old, new = "body = {'n': 4711, 'a': 1}", "body = {'a': 1, 'n': 4711}"
    services(old, new, [{"path": "/a?pin=${PIN}"}], comparison=RECORDED).record()
    assert ": 4711," not in Path("recordings/a/events.jsonl").read_text()
    services(old, new, [{"path": "/a?pin=${PIN}"}], comparison=RECORDED).compare("pass")


def test_early_hints_are_not_the_answer(services):
    hints = "self.wfile.write(b'HTTP/1.1 103 Early Hints\\r\\n\\r\\n')"
    assert "status is 200 in the original and 404" in services(hints, f"{hints}; status = 404", GET).diagnosis("fail")


def test_explore_does_not_take_a_secret_for_one_of_the_programs_constants():
    run = SimpleNamespace(compared=lambda _: Constants(["hunter22", "Bearer hunter22", "open"], []))
    assert Observation.compared(SimpleNamespace(runs=[run]), (), ["hunter22"]).strings == ["open"]


def test_an_id_that_was_there_before_is_not_generated(services):
    services("body = {'id': 7}", "body = {'id': 8}", GET, 'generated = ["id"]').compare("fail")


def test_each_side_keeps_its_own_cookies_and_none_is_recorded(services):
    pair = services(SESSION, SESSION, GET * 2, 'generated = ["sid"]', comparison=RECORDED)
    pair.record()
    assert 'cookie\\": \\"sid=concealed-' in Path("recordings/a/events.jsonl").read_text()
    pair.compare("pass")


def test_a_variables_value_is_sent_and_never_recorded(services, monkeypatch):
    commands = [{"method": "POST", "path": "/a?k=${KEY}", "headers": {"X-Key": "${KEY}"}, "form": {"k": "${KEY}"}}]
    script = "import html; open('log', 'w').write(sent + html.escape(body['key'])); "
    script += "print(body['key']); status = 200 if body['key'][2:6] == 'cr t' else 401"
    pair = services(script, script + "; os._exit(1)", commands, comparison=RECORDED)
    assert "needs the environment variable KEY" in str(pair.json("lab", "record", status=3))
    monkeypatch.setenv("KEY", 'secr t/"value')
    assert "status 200" in pair.record()["output"]
    assert "secr" not in Path("recordings/a/events.jsonl").read_text() + pair.diagnosis("inconclusive")


@pytest.mark.parametrize(
    "script, words",
    [
        ("print('out of memory'); os._exit(3)", "exit status 3\nThe end of its output:\nout of memory"),
        ("print('waiting'); time.sleep(60)", "had not answered GET /a after 1 s; raise its timeout_s\nThe end"),
        ("body = 'x' * 2000", "larger than the limit"),
    ],
)
def test_a_service_that_dies_or_hangs_is_inconclusive(services, monkeypatch, script, words):
    monkeypatch.setattr(client, "BODY_BYTES_MAX", 1_000)
    assert words in services("", script, GET, remake="timeout_s = 1").diagnosis("inconclusive")


def test_a_service_that_does_not_start_is_inconclusive(services):
    pair = services("", "", GET)
    pair.replace("service.py", "items = {}", "items = open('old.sh')")
    assert "list it in the remake's `uses`" in pair.diagnosis("inconclusive")
    pair.write("service.py", "import no_such_module")
    assert (
        "did not start: it ended with exit status 1" in (said := pair.diagnosis("inconclusive")) and "no_such" in said
    )


@pytest.mark.parametrize("script, commands", [("status = 500", GET), ("raise ValueError", GET), ("", [])])
def test_two_failures_are_no_pass(services, script, commands):
    services(script, script, commands).compare("inconclusive")


def test_a_service_ends_with_all_that_it_started(services, tmp_path):
    child = "__import__('subprocess').Popen(['sleep', '60'], start_new_session=True)"
    script = f"open({str(tmp_path / 'pid')!r}, 'w').write(str({child}.pid))"
    services("", script, GET).compare("pass")
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    "command, words",
    [
        ({"path": "http://elsewhere.invalid/"}, "commands[0].path"),
        ({"path": "/", "headers": {"A": "1\r\nB: 2"}}, "line break"),
        ({"path": "/${a.json.id}"}, "needs an earlier request"),
        ({"path": "/", "json": 1, "body": "1"}, "one body"),
    ],
)
def test_a_bad_request_is_refused(services, command, words):
    assert words in str(services("", "", [command]).compare("bad_input"))


@pytest.fixture
def running():
    """A service of this test's own, and the requests that it has got."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.command, self.path))
            self.send_response(200)
            self.send_header("Location", "http://elsewhere.invalid/b?c")
            self.end_headers()

        do_POST = do_GET  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", seen
        server.shutdown()


def test_a_running_service_gets_a_change_only_if_that_is_allowed(pair, running):
    url, seen = running
    pair.write("lastro.toml", f'[engines.old]\nurl = "{url}"\n')
    for change in (CREATE, {"path": "/a", "headers": {"X-HTTP-Method-Override": "DELETE"}}):
        pair.write(FIRST, json.dumps({"commands": [*GET, change]}))
        assert "allow_changes" in str(pair.json("lab", "run", FIRST, status=2)) and not seen
    pair.append("lastro.toml", "allow_changes = true\n")
    pair.edit(FIRST, commands=[{"name": "a", **CREATE}, {"path": "${a.headers.location}"}])
    pair.json("lab", "run", FIRST)
    assert seen == [("POST", "/items"), ("GET", "/b?c")]


def test_no_measurement_of_a_running_service_is_cached(pair, running):
    url, seen = running
    pair.write("lastro.toml", f'[engines.old]\nurl = "{url}"\n')
    pair.write(FIRST, json.dumps({"commands": GET, "assert": ["count('response') == 1"]}))
    pair.json("next"), pair.json("next")
    assert len(seen) == 2


def test_init_recognises_a_port_and_suggests_what_is_generated(services):
    pair = services(script := "body = {'id': str(uuid.uuid4()), 'at': time.time()}", script, [])
    Path("lastro.toml").unlink(), Path(FIRST).unlink()
    old, new = (f"{sys.executable} -S service.py {side}.sh {{port}}" for side in ("old", "new"))
    lines = pair.json("init", "--original", old, "--remake", new)["suggestions"]
    assert lines == ["generated = ['id']", "output.ignore = ['at']"]
    pair.json("compare", status=1)
    pair.replace("lastro.toml", "[engines.remake]", "\n".join([*lines, "[engines.remake]"]))
    pair.json("compare")


def test_fresh_cases_catch_a_service_that_knows_only_the_recorded_request(services, in_this_process):
    commands = [{"method": "POST", "path": "/a", "json": {"amount": 1250}}]
    pair = services("", """body['sent'] = '{"amount": 1250}'""", commands, comparison="fresh = 3")
    pair.compare("pass")
    assert "json.sent" in str(pair.failing_checks())
