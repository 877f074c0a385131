"""A service's request as a record, whose fields are the values in its path, its query and its body."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any
from urllib.parse import unquote

from lastro.lab.generators.fields import Field, Record, Style, collect_columns
from lastro.lab.generators.ordinary import OrdinaryValues
from lastro.lab.generators.parsing import parse_json, parse_value
from lastro.lab.generators.unusual import UnusualValues

_VALUE = re.compile(r"(?<=.)/(?P<segment>[^/?#]+)(?=[^?]*(?:\?|$))|[?&](?P<key>[^=&]+)=(?P<value>[^&#]*)")


def parse_request(request: Mapping[str, Any]) -> Record:
    """The method, the headers, the path's first segment and whatever is a reference stay as they are."""
    fixed = {key: value for key, value in request.items() if key not in ("path", "json", "form")}
    parts: list[str | Field] = [json.dumps(fixed)[:-1] + ", " * bool(fixed) + '"path": "', *_path(request["path"]), '"']
    for key in (key for key in ("json", "form") if key in request):
        parts += [f', "{key}": ', *_body(request[key])]
    return Record((*parts, "}\n"), is_bounded=True, is_request=True)


def request_of(record: Record) -> dict[str, Any] | None:
    """None if a number in its body has become text without quotes."""
    try:
        return dict(json.loads(record.text))
    except ValueError:
        return None


def imitate_request(requests: Sequence[Mapping[str, Any]], random: Random) -> dict[str, Any] | None:
    """For the fuzzer: one of these requests, with another value or two."""
    records = list(map(parse_request, requests))
    record, values = random.choice(records), OrdinaryValues(random, collect_columns(records))
    fields = list(record.fields())
    for index, field in random.sample(fields, min(len(fields), random.choice([0, 1, 1, 2]))):
        unusual = field.with_value(UnusualValues(random).edge_case(field)) if random.random() < 0.25 else None
        record = record.with_part(index, unusual or values.vary(field))
    return request_of(record)


def with_headers_of(examples: Sequence[Mapping[str, Any]], request: Mapping[str, Any]) -> dict[str, Any]:
    """The request with the credentials that the last of these to have any has sent."""
    sent = [{name: value for name, value in each.get("headers", {}).items() if "${" in str(value)} for each in examples]
    headers = {**request.get("headers", {}), **next(filter(None, reversed(sent)), {})}
    return {**request, "headers": headers} if headers else dict(request)


def _body(value: Any) -> Iterator[str | Field]:
    for part in parse_json("body", json.dumps(value, ensure_ascii=False)).parts:
        yield part if isinstance(part, str) or (isinstance(part, Field) and "${" not in part.text) else part.text


def _path(path: str) -> Iterator[str | Field]:
    at, resource, query = 0, re.split(r"[/?]", path + "/")[1], (path + "?").index("?")
    for number, found in enumerate(_VALUE.finditer(path)):
        group = "segment" if found["segment"] else "value"
        if "${" in found[group] or (group == "segment" and found.start() > query):
            continue
        column = f"path {resource} {found['key'] or number}"
        if field := parse_value(column, _escaped(found[group]), unquote(found[group]), Style("text", quoting="url")):
            yield from (_escaped(path[at : found.start(group)]), field)
            at = found.end(group)
    yield _escaped(path[at:])


def _escaped(text: str) -> str:
    return json.dumps(text)[1:-1]
