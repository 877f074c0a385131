"""Reads the requests of a HAR file, which browsers and proxies save."""

import base64
import html
import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import pydantic

from lastro.core.errors import BadInputError
from lastro.core.names import abridge, counted, match_name
from lastro.lab.services.credentials import HTML_FIELD, is_credential_name
from lastro.lab.services.requests import SAFE_METHODS, references_in
from lastro.lab.traffic.sanitising import Sanitiser


class _Named(pydantic.BaseModel):
    name: str
    value: str | None = ""


class _Content(pydantic.BaseModel):
    mime_type: str | None = pydantic.Field("", alias="mimeType")
    text: str | None = None
    encoding: str | None = None
    params: list[_Named] | None = None


class _Request(pydantic.BaseModel):
    method: str
    url: str
    headers: list[_Named] = []
    cookies: list[_Named] = []
    body: _Content | None = pydantic.Field(None, alias="postData")


class _Response(pydantic.BaseModel):
    headers: list[_Named] = []
    content: _Content | None = None


class _Entry(pydantic.BaseModel):
    request: _Request
    response: _Response | None = None


class _Log(pydantic.BaseModel):
    entries: list[_Entry]


class _Har(pydantic.BaseModel):
    log: _Log


def read_har(document: Any, host: str | None) -> tuple[list[dict[str, Any]], list[str]]:
    """The requests to one host, by default the one that got the most, and notes on what is left out."""
    try:
        entries = _Har.model_validate(document).log.entries
        hosts = [
            urlsplit(each.request.url).netloc.rpartition("@")[2] * each.request.url.startswith("http")
            for each in entries
        ]
    except pydantic.ValidationError as error:
        # The value that is wrong may be a secret, so only its place is named.
        raise BadInputError(f"{error.errors()[0]['msg']}; save the HAR file again", error.errors()[0]["loc"]) from None
    except ValueError:
        raise BadInputError("a request's URL is not valid; save the HAR file again") from None
    if not (counts := Counter(filter(None, hosts))):
        raise BadInputError("has no HTTP request; record some traffic, and save it again")
    chosen = match_name("host", host, counts) if host else counts.most_common(1)[0][0]
    sanitiser, own = Sanitiser(), [entry for entry, each in zip(entries, hosts, strict=True) if each == chosen]
    _convert(own, sanitiser)
    sanitiser.forget_responses()
    others = [each for each in counts if each != chosen]
    note = f"{counted(counts.total() - len(own), 'request')} to {abridge(others)} left out; --host chooses another host"
    return _convert(own, sanitiser), [note] * bool(others)


def _convert(entries: Sequence[_Entry], sanitiser: Sanitiser) -> list[dict[str, Any]]:
    commands: list[dict[str, Any]] = []
    for number, entry in enumerate(entries, 1):
        request, url = entry.request, urlsplit(entry.request.url)
        path = (url.path or "/") + "?" * bool(url.query) + url.query
        headers = [(each.name, each.value or "") for each in request.headers]
        headers += [("cookie", f"{each.name}={each.value}") for each in request.cookies]
        command: dict[str, Any] = {
            "name": f"request{number}",
            "method": request.method.upper(),
            "path": sanitiser.path(path),
        }
        commands.append(command | _headers_and_body(sanitiser.headers(headers), request.body, sanitiser))
        if entry.response:
            _learn(commands[-1], path, entry.response, sanitiser)
    used = {found[0] for command in commands for found in references_in(command)}
    names = {each[2:].partition(".")[0] for each in used}
    for command in commands:
        captures = {
            key: each
            for key, each in dict(command.pop("capture", {})).items()
            if f"${{{command['name']}.{key}}}" in used
        }
        command |= {"capture": captures} if captures else {}
        if command["name"] not in names:
            del command["name"]
    return commands


def _headers_and_body(headers: dict[str, str], body: _Content | None, sanitiser: Sanitiser) -> dict[str, Any]:
    kind, text, parts = (body and body.mime_type) or "", body and body.text, dict[str, Any]()
    if body and "x-www-form-urlencoded" in kind:
        pairs = parse_qsl(text, True) if text else [(each.name, each.value or "") for each in body.params or ()]
        form: dict[str, list[Any]] = {}
        for name, value in pairs:
            form.setdefault(name, []).append(sanitiser.named(name, value))
        parts["form"] = {name: values if values[1:] else values[0] for name, values in form.items()}
    elif text:
        parsed = _parse_json(text) if "json" in kind else None
        parts = {"body": sanitiser.text(text)} if parsed is None else {"json": sanitiser.named("", parsed)}
    if parts and kind and "content-type" not in map(str.lower, headers):
        headers["Content-Type"] = kind
    return ({"headers": headers} if headers else {}) | parts


def _parse_json(text: str) -> Any:
    """None if it is not JSON, or has a number that would not be sent as it was written."""

    def exact(written: str) -> float:
        if repr(float(written)) != written and len(written) > 15:
            raise ValueError
        return float(written)

    with suppress(ValueError, RecursionError):
        return json.loads(text, parse_float=exact)
    return None


def _learn(command: dict[str, Any], path: str, response: _Response, sanitiser: Sanitiser) -> None:
    text = (response.content and response.content.text) or ""
    if response.content and response.content.encoding == "base64":
        with suppress(ValueError):
            text = base64.b64decode(text).decode()
    set_cookies = (
        line for each in response.headers if each.name.lower() == "set-cookie" for line in str(each.value).split("\n")
    )
    cookies = {
        name.strip(): value for name, _, value in (each.partition(";")[0].partition("=") for each in set_cookies)
    }
    creates = command["method"] not in SAFE_METHODS
    sanitiser.add_response(command["name"], path, _parse_json(text), cookies, creates=creates)
    for found in HTML_FIELD.finditer(text):
        if is_credential_name(found[1]):
            key = found[1].replace("-", "_")
            pattern = rf"""name=["']{found[1]}["'][^<>]*?(?:value|content)=["']([^"']+)"""
            command.setdefault("capture", {})[key] = pattern
            sanitiser.add_issued(html.unescape(found[2]), f"${{{command['name']}.{key}}}")
