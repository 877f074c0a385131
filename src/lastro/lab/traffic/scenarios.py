"""Turns a file of traffic, or a description of a service, into scenario files."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError, in_file
from lastro.core.file_reading import read_utf8
from lastro.core.names import field_name
from lastro.lab.scenario.formatting import format_scenario
from lastro.lab.services.openapi import METHODS, OpenApi, Operation
from lastro.lab.services.requests import REQUESTS_MAX, read_request, references_in
from lastro.lab.traffic.access_log import read_access_log
from lastro.lab.traffic.har import read_har

TRAFFIC_BYTES_MAX = 256 * 2**20
LOGGED_REQUESTS_EACH = 200
Requests = list[dict[str, Any]]


@dataclass(frozen=True)
class TrafficScenarios:
    """The scenarios made from one file."""

    description: str
    requests: Mapping[str, Requests]
    """By the scenario's name."""
    notes: Sequence[str] = ()
    is_openapi: bool = False

    @property
    def variables(self) -> list[str]:
        """The environment variables that stand for credentials."""
        commands = (command for each in self.requests.values() for command in each)
        return sorted({found["name"] for each in commands for found in references_in(each) if not found["path"]})

    def contents(self) -> dict[str, bytes]:
        return {name: format_scenario(self.description, {}, each) for name, each in self.requests.items()}

    def write(self, folder: Path) -> list[Path]:
        """It overwrites no file that has other content."""
        contents = {folder / f"{name}.json": content for name, content in self.contents().items()}
        for path in (path for path, content in contents.items() if path.exists() and path.read_bytes() != content):
            raise BadInputError("is already there, and nothing is overwritten; choose another --out", file=path)
        for path, content in contents.items():
            with atomic_write(path) as file:
                file.write(content)
        return list(contents)


def read_traffic(path: Path, host: str | None = None) -> TrafficScenarios:
    """The kind of file is told by its content."""
    with in_file(path):
        text, stem = read_utf8(path, TRAFFIC_BYTES_MAX), field_name(path.stem).replace("_", "-") or "traffic"
        if path.suffix.lower() == ".har" or re.match(r'\s*\{\s*"log"\s*:', text):
            requests, notes = read_har(_parse(text), host)
            found = TrafficScenarios("Captured requests, without their credentials.", {stem: requests}, notes)
        elif path.suffix.lower() in (".json", ".yaml", ".yml") or re.search(r'(?m)^\W*(openapi|swagger)"?\s*:', text):
            documented = dict(_documented(OpenApi.read(path)))
            found = TrafficScenarios("One request for each documented operation.", documented, is_openapi=True)
        else:
            requests, notes = read_access_log(text)
            found = TrafficScenarios("Logged requests, without their credentials.", _in_parts(stem, requests), notes)
        _check(found)
    return found


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"is not valid JSON ({error}), and may be cut short; save the HAR file again") from None


def _in_parts(stem: str, requests: Requests) -> dict[str, Requests]:
    if len(requests) > REQUESTS_MAX:
        raise BadInputError(f"has more than {REQUESTS_MAX:,} different requests; use a part of it")
    parts = [requests[at : at + LOGGED_REQUESTS_EACH] for at in range(0, len(requests), LOGGED_REQUESTS_EACH)]
    return {f"{stem}-{number:02}" if parts[1:] else stem: part for number, part in enumerate(parts, 1)}


def _check(found: TrafficScenarios) -> None:
    if not found.requests:
        raise BadInputError("; ".join(["has no request that can be sent again", *found.notes]))
    for requests in found.requests.values():
        if len(requests) > REQUESTS_MAX:
            raise BadInputError(f"has more than {REQUESTS_MAX:,} requests; save a shorter part of the traffic")
        for index, request in enumerate(requests):
            with in_file(None, ("requests", index)):
                read_request(request)


def _documented(document: OpenApi) -> Iterator[tuple[str, Requests]]:
    """A scenario for each collection. It creates an item, then reads and changes it, and deletes it last."""
    groups: dict[str, list[Operation]] = defaultdict(list)
    for operation in document.operations:
        groups[field_name(operation.path.partition("{")[0]).replace("_", "-") or "root"].append(operation)
    for name, operations in groups.items():
        requests, known, random = list[dict[str, Any]](), dict[str, str](), Random(name)
        for operation in sorted(operations, key=_turn):
            request = document.with_credentials(operation, document.draw(operation, random, known))
            if not requests and operation.method == "POST" and "{" not in operation.path:
                keys = document.answered_keys(operation)
                firsts = {found[1] for each in operations if (found := re.search(r"\{(.*?)\}", each.path))}
                known = {
                    each: f"${{created.json.{each if each in keys else 'id'}}}"
                    for each in firsts
                    if keys & {each, "id"}
                }
                request = {"name": "created", **request} if known else request
            requests.append(request)
        yield name, requests


def _turn(operation: Operation) -> tuple[bool, int, int]:
    is_delete, depth = operation.method == "DELETE", operation.path.count("/") + operation.path.count("{")
    return is_delete, -depth if is_delete else depth, METHODS.index(operation.method.lower())
