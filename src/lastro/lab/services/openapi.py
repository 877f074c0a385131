"""Reads an OpenAPI 2 or 3 document, and draws requests for its operations."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count, cycle, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode, urlsplit

import yaml

from lastro.core.documents import SIZE_BYTES_MAX
from lastro.core.errors import BadInputError, EngineError, in_file
from lastro.core.file_reading import read_utf8
from lastro.core.names import field_name
from lastro.lab.generators.command_shapes import NESTING_MAX, Schema, SchemaAlternatives
from lastro.lab.generators.hints import Hints
from lastro.lab.generators.schema_sampling import Sampler
from lastro.lab.services.credentials import is_credential_name, variable_for

METHODS = ("post", "get", "head", "options", "put", "patch", "delete")
"""In the order in which a scenario tries them."""
VALUES_MAX = 2_000_000
"""In the document, once YAML's aliases are written out."""
_FORMAT_EXAMPLES = {
    "date-time": ["2024-02-29T12:30:00Z", "1999-12-31T23:59:59+01:00"],
    "email": ["ann@example.invalid"],
    "uuid": ["3f2504e0-4f89-41d3-9a0c-0305e82c3301"],
    "uri": ["http://example.invalid/"],
}
_FORM = "application/x-www-form-urlencoded"


class _Yaml12Loader(yaml.SafeLoader):
    """OpenAPI uses YAML 1.2, in which `NO` and `on` are text, and so is a date."""

    yaml_implicit_resolvers = {
        first: [each for each in resolvers if not each[0].endswith(("timestamp", "bool")) or first in "tTfF"]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


class Operation(NamedTuple):
    """One method on one path."""

    method: str
    path: str
    """With its parameters in braces."""
    parameters: Sequence[Mapping[str, Any]]
    definition: Mapping[str, Any]


class OpenApi:
    """A document. It may refer only to its own parts, so nothing is fetched."""

    def __init__(self, document: Any, path: Path) -> None:
        self._path = path
        with self._reading():
            if not (isinstance(document, dict) and document.keys() & {"openapi", "swagger"} and document.get("paths")):
                raise BadInputError("is not an OpenAPI document; it needs the keys `openapi` and `paths`")
            self._document = _normalise(document, count())
            self._forms = SchemaAlternatives(self._document)
            self.operations = list(self._find_operations())

    @classmethod
    def read(cls, path: Path) -> "OpenApi":
        with in_file(path):
            text = read_utf8(path, SIZE_BYTES_MAX)
            try:
                return cls(json.loads(text) if text.lstrip().startswith("{") else yaml.load(text, _Yaml12Loader), path)
            except (ValueError, yaml.YAMLError, RecursionError) as error:
                raise BadInputError(f"is neither JSON nor YAML: {' '.join(str(error).split())[:200]}") from None

    def draw_requests(self, random: Random, wanted: int) -> list[dict[str, Any]]:
        """Of each operation in turn, and more often of one that has a body, since that has more cases."""
        turns = [*self.operations, *[each for each in self.operations if each.method in ("POST", "PUT", "PATCH")] * 2]
        return [self.draw(each, random) for each in islice(cycle(turns), wanted)]

    def draw(self, operation: Operation, random: Random, known: Mapping[str, str] | None = None) -> dict[str, Any]:
        """With `known` parameters of the path, it is a typical request: it has the examples and nothing optional."""
        with self._reading():
            path, groups = operation.path, dict[str, dict[str, Any]](query={}, header={}, formData={}, body={})
            for parameter in operation.parameters:
                name, where = parameter["name"], parameter["in"]
                if where == "path":
                    drawn = quote(_as_text(self._value(parameter, random, is_typical=known is not None)), safe="")
                    path = path.replace(f"{{{name}}}", (known or {}).get(name) or drawn or "1")
                elif where in groups and (parameter.get("required") or (known is None and random.random() < 0.5)):
                    value = self._value(parameter, random, is_typical=known is not None)
                    groups[where][name] = variable_for(name) if is_credential_name(name) else value
            query = urlencode({name: _as_texts(each) for name, each in groups["query"].items()}, True, safe="${}")
            request: dict[str, Any] = {"method": operation.method, "path": path + "?" * bool(query) + query}
            parts = {"headers": {name: _as_text(each) for name, each in groups["header"].items()}}
            parts["form"] = {name: _as_text(each) for name, each in groups["formData"].items()}
            request |= {key: each for key, each in parts.items() if each}
            request |= {"json": next(iter(groups["body"].values()))} if groups["body"] else {}
            return request | self._body(operation, random, is_typical=known is not None)

    def with_credentials(self, operation: Operation, request: Mapping[str, Any]) -> dict[str, Any]:
        """The request with a variable for each scheme of the operation's first security requirement."""
        with self._reading():
            document, headers, path = self._document, dict(request.get("headers", {})), request["path"]
            schemes = document.get("components", {}).get("securitySchemes") or document.get("securityDefinitions", {})
            for name in next(iter(operation.definition.get("security", document.get("security")) or [{}])):
                scheme = self._resolve(schemes[name])
                if scheme["type"] != "apiKey":
                    kind = scheme.get("scheme", "basic" if scheme["type"] == "basic" else "bearer")
                    headers["Authorization"] = f"{kind.title()} {variable_for(name)}"
                elif scheme["in"] == "query":
                    path += f"{'&' if '?' in path else '?'}{scheme['name']}={variable_for(name)}"
                elif scheme["in"] == "header":
                    headers[scheme["name"]] = variable_for(name)
                else:
                    headers["Cookie"] = f"{scheme['name']}={variable_for(name)}"
            return {**request, "path": path, **({"headers": headers} if headers else {})}

    def answered_keys(self, operation: Operation) -> set[str]:
        """The keys of the object that a successful response has."""
        with self._reading():
            responses = operation.definition.get("responses", {})
            found = [self._resolve(each) for status, each in responses.items() if status.startswith("2")]
            media = [each for response in found for each in (response, *response.get("content", {}).values())]
            forms = [form for each in media for form in self._forms.of(each.get("schema", {}))]
            return {key for form in forms for key in form.get("properties", ())}

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with in_file(self._path):
            try:
                yield
            except EngineError:
                raise BadInputError("a $ref leads outside the document; bundle it into one file") from None
            except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
                raise BadInputError(f"is not valid OpenAPI ({type(error).__name__}: {error}); validate it") from None

    def _resolve(self, part: Schema) -> Schema:
        return self._forms.of(part)[0] if "$ref" in part else part

    def _find_operations(self) -> Iterator[Operation]:
        server = (self._document.get("servers") or [{}])[0]
        base = re.sub(r"\{(\w+)\}", lambda name: str(server["variables"][name[1]]["default"]), server.get("url", ""))
        base = (self._document.get("basePath") or urlsplit(base).path).strip("/")
        for path, item in self._document["paths"].items():
            item = self._resolve(item) if path.startswith("/") else {}
            for method in (each for each in METHODS if each in item):
                listed = map(self._resolve, [*item.get("parameters", ()), *item[method].get("parameters", ())])
                parameters = {(each["in"], each["name"]): each for each in listed}
                yield Operation(method.upper(), "/" * bool(base) + base + path, [*parameters.values()], item[method])

    def _body(self, operation: Operation, random: Random, *, is_typical: bool) -> dict[str, Any]:
        content = self._resolve(operation.definition.get("requestBody", {})).get("content", {})
        for kind in sorted(content, key=lambda each: ("json" not in each, each != _FORM)):
            value = self._value(content[kind] or {}, random, is_typical=is_typical)
            if "json" in kind:
                return {"json": value}
            if kind == _FORM and isinstance(value, dict):
                return {"form": {name: _as_texts(each) for name, each in value.items()}}
        return {}

    def _value(self, part: Schema, random: Random, *, is_typical: bool, depth: int = 0) -> Any:
        """`part` is a parameter or a media type. In OpenAPI 2, a parameter is its own schema."""
        schema = part.get("schema", {key: each for key, each in part.items() if key != "required"})
        if depth > NESTING_MAX or (depth > 1 and schema.get("nullable")):
            return None
        forms = self._forms.of(schema)
        examples = [*part.get("examples", ()), *(each for form in forms for each in form.get("examples", ()))]
        if examples and (is_typical or random.random() < 0.3):
            return examples[0] if is_typical else random.choice(examples)
        if is_typical and forms and (properties := forms[0].get("properties")):
            wanted = {name: self._forms.of(each) for name, each in properties.items()}
            names = [name for name, each in wanted.items() if each and not each[0].get("readOnly")]
            names = [name for name in names if name in forms[0].get("required", ()) or "examples" in wanted[name][0]]
            return {
                name: self._value({"schema": properties[name]}, random, is_typical=True, depth=depth + 1)
                for name in names
            }
        return Sampler(self._forms, Hints(), random).draw(forms, field_name(part.get("name", "")))


def _normalise(value: Any, counter: Iterator[int], *, are_names: bool = False) -> Any:
    """The document as JSON Schema has its keywords. Numbers as keys become text."""
    if next(counter) > VALUES_MAX:
        raise BadInputError(f"has more than {VALUES_MAX:,} values; split it")
    if isinstance(value, list):
        return [_normalise(each, counter) for each in value]
    if not isinstance(value, dict):
        return value if value is None or isinstance(value, str | int | float) else str(value)
    found = {
        str(key): _normalise(each, counter, are_names=are_names != (key == "properties") or key == "example")
        for key, each in value.items()
    }
    return found if are_names else _with_keywords(found)


def _with_keywords(part: dict[str, Any]) -> dict[str, Any]:
    if isinstance(named := part.get("examples"), dict) and ("schema" in part or "in" in part):
        part["examples"] = [each["value"] for each in named.values() if isinstance(each, dict) and "value" in each]
    if "example" in part:
        part["examples"] = [part.pop("example")]
    if isinstance(part.get("format"), str) and part["format"] in _FORMAT_EXAMPLES:
        part.setdefault("examples", _FORMAT_EXAMPLES[part["format"]])
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(part.get(exclusive), bool) and part.pop(exclusive) and bound in part:
            part[exclusive] = part.pop(bound)
    return part


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _as_texts(value: Any) -> str | list[str]:
    return list(map(_as_text, value)) if isinstance(value, list) else _as_text(value)
