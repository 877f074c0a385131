"""A service's command, which is one HTTP request. A run is given its requests as lines of JSON."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Self

import pydantic

from lastro.core.documents import StrictModel
from lastro.core.names import quote
from lastro.core.validation import explain

REQUESTS_MAX = 10_000
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
REFERENCE = re.compile(r"\$\$\{|\$\{(?P<name>\w+)(?:\.(?P<path>[^{}]+)|(?P<optional>:-))?\}")
"""`${NAME}` is a variable, `${order.json.id}` a value of an earlier response, and `$${` stands for `${`."""
_TOKEN = r"^[-\w!#$%&'*+.^`|~]+$"
_OWN_HEADERS = ("content-length", "transfer-encoding", "connection")


def _number_as_text(value: object) -> object:
    return str(value) if type(value) in (int, float) else value


Text = Annotated[str, pydantic.BeforeValidator(_number_as_text)]


class ServiceRequest(StrictModel):
    """One request of a scenario."""

    name: str | None = pydantic.Field(None, pattern=r"^\w+$", description="By which later requests use its response.")
    method: Annotated[str, pydantic.AfterValidator(str.upper)] = pydantic.Field("GET", pattern=r"^[A-Za-z-]+$")
    path: str = pydantic.Field(pattern=r"^(/|\$\{)", description="With any query, such as /orders?page=2.")
    headers: dict[Annotated[str, pydantic.Field(pattern=_TOKEN)], Text] = {}
    json_: Any = pydantic.Field(None, alias="json", description="A body of JSON.")
    form: dict[str, Text | list[Text]] | None = pydantic.Field(None, description="A body of form fields.")
    body: str | None = pydantic.Field(None, description="A body of text.")
    capture: dict[str, str] = pydantic.Field({}, description="Regular expressions that take a value from the response.")

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.model_fields_set & {"json_", "form", "body"}) > 1:
            raise ValueError("a request has one body; keep one of 'json', 'form' and 'body'")
        for name, value in self.headers.items():
            if name.lower() in _OWN_HEADERS:
                raise ValueError(f"the header {name} is set for you; remove it")
            if not name.isascii() or re.search(r"[\0\r\n]", value):
                raise ValueError(f"the header {quote(name)} is not ASCII, or its value has a line break; remove that")
        for pattern in self.capture.values():
            try:
                re.compile(pattern)
            except (re.error, RecursionError, OverflowError) as error:
                raise ValueError(f"{quote(pattern)} is not a regular expression ({error})") from None
        return self

    @property
    def has_json(self) -> bool:
        return "json_" in self.model_fields_set

    @property
    def is_safe(self) -> bool:
        """Whether HTTP promises that it changes no data. Some frameworks let a header or a query change the method."""
        is_overridden = re.search(
            r"(?i)method-override|x-http-method|[?&]_method=", " ".join([*self.headers, self.path])
        )
        return self.method in SAFE_METHODS and not is_overridden


def read_request(command: Mapping[str, Any]) -> ServiceRequest:
    try:
        return ServiceRequest.model_validate(command)
    except pydantic.ValidationError as error:
        raise explain(error, ServiceRequest) from None


def references_in(command: Mapping[str, Any]) -> Iterator[re.Match[str]]:
    return (found for found in REFERENCE.finditer(json.dumps(command, ensure_ascii=False)) if found["name"])


def without_dangling(commands: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The requests, less those that use a response that no longer comes before them."""
    kept, names = [], set()
    for command in commands:
        if all(found["name"] in names for found in references_in(command) if found["path"]):
            kept.append(command)
            names.add(command.get("name"))
    return kept
