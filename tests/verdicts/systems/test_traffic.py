"""Scenarios from a HAR file, an access log and an OpenAPI document."""

import json
import shutil
from pathlib import Path
from random import Random

import pytest

from lastro.compare.generated_cases import PlainPair
from lastro.core.workspace import find_workspace
from lastro.explore.observer import Observer
from lastro.explore.setup import RunSetup, SearchSetup, Subject
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.run_limits import RunLimits

SHOP = Path(__file__).parents[3] / "examples/shop"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJTRUNSRVQifQ.c2lnbmF0dXJl"


def entry(method, path, headers=None, body=None, kind="application/json", answer=None, sets=None):
    request = {"method": method, "url": f"https://ann:SECRET-url@shop.invalid{path}"}
    request["headers"] = [{"name": name, "value": value} for name, value in (headers or {}).items()]
    if body is not None:
        request["postData"] = {"mimeType": kind, "text": body if isinstance(body, str) else json.dumps(body)}
    content = {"text": answer if isinstance(answer, str) else json.dumps(answer)}
    return {
        "request": request,
        "response": {"headers": [{"name": "Set-Cookie", "value": sets}] * bool(sets), "content": content},
    }


def scenario_of(pair, *entries):
    pair.write("a.har", json.dumps({"log": {"entries": entries}}))
    found = pair.json("lab", "scenarios", "a.har")
    return json.loads(Path(found["scenarios"][0]).read_text())["commands"], found


def test_no_credential_of_a_har_file_reaches_the_scenario(pair):
    form, parts = (
        "application/x-www-form-urlencoded",
        'Content-Disposition: form-data; name="password"\r\n\r\nSECRET-part\r\n',
    )
    commands, found = scenario_of(
        pair,
        entry(
            "GET", "/early?x=SECRET-later&api_key=SECRET-query", {"Referer": "https://a.invalid/?token=SECRET-referer"}
        ),
        entry("GET", "/a;jsessionid=SECRET-path", {"Authorization": "Basic SECRET-basic", "X-Api-Key": "SECRET-later"}),
        entry(
            "GET", f"/b/{JWT}?s=SECRET-cookie", {"cookie": "sid=SECRET-cookie", "X-Custom": "SECRET-0123456789abcdefgh"}
        ),
        entry(
            "POST", "/c", body={"user": {"name": "ann", "newPassword": "SECRET"}, "credentials": [{"v": "SECRET-deep"}]}
        ),
        entry("POST", "/d", body="user=ann&pwd=SECRET%21form", kind=form),
        entry("POST", "/e", body=parts, kind="multipart/form-data; boundary=x"),
        entry("POST", "/f", body="<a><wsse:Password Type='t'>SECRET xml</wsse:Password></a>", kind="text/xml"),
        entry("POST", "/g", body='{"password": "SECRET-text", "db": "postgres://a:SECRET-db@b/c"', kind="text/plain"),
        entry("POST", "/cb?code=SECRET0123456789", body=[{"name": "password", "value": "SECRET-pair"}]),
        entry("GET", "/h?next=%2Fi%3Faccess_token%3DSECRET-nested"),
    )
    assert "SECRET" not in json.dumps([commands, found]) and JWT not in json.dumps(commands)
    assert commands[1]["headers"]["Authorization"] == "Basic ${LASTRO_AUTHORIZATION}"
    assert commands[3]["json"]["user"]["name"] == "ann" and "LASTRO_NEWPASSWORD" in found["variables"]


def test_a_har_files_later_requests_use_what_the_new_run_is_given(pair):
    commands, found = scenario_of(
        pair,
        entry("GET", "/login", answer='<input name="csrf_token" value="SECRET-csrf">', sets="sid=SECRET-sid; Path=/"),
        entry(
            "POST",
            "/login",
            {"Cookie": "sid=SECRET-sid"},
            {"csrf_token": "SECRET-csrf"},
            answer={"token": "SECRET-token"},
        ),
        entry(
            "POST", "/orders", {"Authorization": "Bearer SECRET-token"}, {"n": 7, "note": "${HOME}"}, answer={"id": 7}
        ),
        entry("POST", "/orders/7/lines/7", body={"order_id": 7, "n": 7}),
    )
    assert commands[1]["json"] == {"csrf_token": "${request1.csrf_token}"} and "Cookie" not in commands[1]["headers"]
    assert commands[2]["headers"]["Authorization"] == "Bearer ${request2.json.token}"
    assert commands[2]["json"] == {"n": 7, "note": "$${HOME}"}
    assert commands[3]["path"] == "/orders/${request3.json.id}/lines/7"
    assert commands[3]["json"] == {"order_id": "${request3.json.id}", "n": 7} and not found["variables"]


def test_an_access_log_gives_each_request_without_a_body_once(pair):
    lines = ["GET /a?token=SECRET1", "GET /a?token=SECRET2", "POST /b", "GET http://shop.invalid/caf\\xC3\\xA9"]
    pair.write(
        "access.log",
        "".join(f'192.0.2.1 - ann [01/Mar/2024:10:00:00 +0000] "{each} HTTP/1.1" 200 5\n' for each in lines),
    )
    assert "1 request left out" in pair.json("lab", "scenarios", "access.log")["notes"][0]
    commands = json.loads(Path("scenarios/access.json").read_text())["commands"]
    assert [each["path"] for each in commands] == ["/a?token=${LASTRO_TOKEN}", "/caf%C3%A9"]
    pair.write("scenarios/access.json", "{}")
    assert "nothing is overwritten" in pair.json("lab", "scenarios", "access.log", status=2)


@pytest.mark.parametrize(
    "name, text, words",
    [
        ("a.har", '{"log": {"entries": [{"requ', "cut short"),
        ("a.har", '{"log": {"entries": [{"request": {"url": "SECRET"}}]}}', "log.entries[0].request.method"),
        ("a.yaml", "openapi: 3.0.0\npaths: {/a: {$ref: 'other.yaml#/a'}}", "leads outside the document"),
        ("a.yaml", "openapi: 3.0.0\npaths: &a {/a: *a}", "is not valid OpenAPI"),
        ("a.txt", "hello", "is not a HAR file"),
    ],
)
def test_a_bad_file_gets_its_cause(pair, name, text, words):
    pair.write(name, text)
    assert words in (said := pair.json("lab", "scenarios", name, status=2)) and "SECRET" not in said


def test_openapi_is_read_as_yaml_1_2_and_a_schema_may_refer_to_itself(pair):
    body = "{content: {application/json: {schema: {$ref: '#/P'}}}}"
    schema = "{required: [c, p], properties: {c: {enum: [NO]}, p: {nullable: true, allOf: [{$ref: '#/P'}]}}}"
    pair.write("a.yaml", f"openapi: 3.0.0\nP: {schema}\npaths: {{/a: {{post: {{requestBody: {body}}}}}}}")
    pair.json("lab", "scenarios", "a.yaml")
    assert json.loads(Path("scenarios/a.json").read_text())["commands"][0]["json"] == {
        "c": "NO",
        "p": {"c": "NO", "p": None},
    }


@pytest.fixture
def shop(pair):
    """The example, with only the scenario for its products."""
    shutil.copytree(
        SHOP, pair.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("recordings", "scenarios", "runs")
    )
    pair.write("scenarios/a.json", '{"commands": [{"path": "/products"}]}')
    pair.replace("lastro.toml", "python3", "python3 -S")
    pair.replace("lastro.toml", 'recordings = "recordings"', "")
    return pair


def test_an_openapi_document_gives_a_scenario_that_uses_what_it_creates(shop):
    shop.json("lab", "scenarios", "openapi.yaml")
    commands = json.loads(Path("scenarios/orders.json").read_text())["commands"]
    assert [(each["method"], each["path"]) for each in commands][1:] == [
        (each, "/orders/${created.json.id}") for each in ("GET", "DELETE")
    ]
    assert "].stock is" in str(shop.json("compare", "scenarios/orders.json", status=1))


def test_an_openapi_document_leads_the_fuzzer_to_an_operation_that_no_scenario_has(shop):
    shop.replace("rewrite/app.py", "* quantity", "* quantity + 1")
    assert "json.cents" in str(shop.json("lab", "fuzz", "--original", "legacy", "--runs", 2, status=1)["failures"])


def test_an_openapi_document_leads_explore_there_too(shop):
    shop.replace("rewrite/app.py", "cents // 10", "cents // 9")
    workspace = find_workspace()
    subject = Subject(PlainPair(*(PlainProgramEngine(name, workspace) for name in ("legacy", "rewrite"))))
    programs = (RunSetup(0, RunLimits(60, 2**20), None),) * 2
    with Observer(subject, SearchSetup(None, None, programs, (), frozenset(), 0)) as observer:
        case = subject.with_documented_requests(subject.cases["scenarios/a.json"], Random(0))
        assert observer.observe(case).differs
