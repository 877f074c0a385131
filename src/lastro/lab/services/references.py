"""Fills a request with the values of variables and of earlier responses."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote as percent_encode

from lastro.lab.program_output import Response
from lastro.lab.services.requests import REFERENCE, ServiceRequest


class MissingValueError(Exception):
    """An earlier response lacks the value that a request needs. The message is the reference."""


class References:
    """The values that one side's requests can use."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._variables = variables
        self._responses: dict[str, dict[str, Any]] = {}
        self.used_variables: dict[str, str] = {}

    def add(self, request: ServiceRequest, response: Response, cookies: Mapping[str, str]) -> None:
        if not request.name:
            return
        text = response.body.decode(errors="replace")
        parts: dict[str, Any] = {"status": response.status, "headers": dict(response.headers), "body": text}
        parts["cookies"] = dict(cookies)
        with suppress(ValueError, RecursionError):
            parts["json"] = json.loads(text)
        for name, pattern in request.capture.items():
            parts |= {name: found[found.lastindex or 0]} if (found := re.search(pattern, text)) else {}
        self._responses[request.name] = parts

    def fill(self, value: Any) -> Any:
        """In JSON, text that is only a reference takes the type of its value."""
        if isinstance(value, dict):
            return {key: self.fill(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(self.fill, value))
        if isinstance(value, str) and (found := REFERENCE.fullmatch(value)):
            return self._value(found)
        return self.fill_text(value) if isinstance(value, str) else value

    def fill_text(self, text: str, escape: Callable[[str], str] = str) -> str:
        def written(found: re.Match[str]) -> str:
            value = self._value(found)
            return escape(value if isinstance(value, str) else json.dumps(value))

        return REFERENCE.sub(written, text)

    def fill_path(self, path: str) -> str:
        """A value is one segment, unless it starts the path, as a `Location` header does."""
        first = REFERENCE.match(path)
        start = self.fill_text(first[0]) if first else ""
        rest = self.fill_text(path[first.end() if first else 0 :], lambda text: percent_encode(text, safe=""))
        return percent_encode(start + rest, safe="%/:=&?~+!$,;'@()*[]", errors="replace")

    def _value(self, found: re.Match[str]) -> Any:
        name = found["name"]
        if not name:
            return "${"
        if not found["path"]:
            self.used_variables[name] = self._variables.get(name, "")
            return self.used_variables[name]
        value: Any = self._responses.get(name, {})
        steps = re.findall(r"[^.\[\]]+", found["path"])
        try:
            for step in map(str.lower, steps) if steps[0] == "headers" else steps:
                value = value[int(step)] if isinstance(value, list) else value[step]
        except (LookupError, TypeError, ValueError):
            raise MissingValueError(found[0]) from None
        return value
