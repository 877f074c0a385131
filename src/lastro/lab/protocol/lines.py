"""Parses one line of an engine's output."""

import json
from typing import Any, NamedTuple, TypeVar

import pydantic

from lastro.core import fast_json
from lastro.core.documents import StrictModel
from lastro.core.names import QUOTED_CHARACTERS_MAX, quote
from lastro.core.validation import explain
from lastro.lab.protocol.messages import ProtocolAnswer

Shape = TypeVar("Shape", bound=StrictModel)
_DIGITS = json.JSONDecoder(parse_float=str, parse_int=str)


class ProtocolError(Exception):
    """The engine broke the protocol. The connection ends it, and makes this an `EngineError`."""


class ProtocolLine(NamedTuple):
    """One line of an engine's output, with its number and its parsed JSON object."""

    number: int
    text: bytes
    content: dict[str, Any]

    @classmethod
    def parse(cls, number: int, text: bytes) -> "ProtocolLine":
        try:
            content = fast_json.loads(text)
        except fast_json.DECODE_ERRORS as error:
            problem = f"is not valid JSON ({str(error).removeprefix('JSON is malformed: ')})"
        else:
            if isinstance(content, dict):
                return cls(number, text, content)
            problem = "is not an object"
        remedy = "print one JSON object a line on stdout, in UTF-8, and all else on stderr"
        raise ProtocolError(f"line {number:,} of its output, {excerpt(text)}, {problem}; {remedy}")

    def with_digits(self) -> Any:
        """The content with each number as the text that was printed, which no float has rounded."""
        return _DIGITS.decode(self.text.decode())

    def read_as(self, shape: type[Shape]) -> Shape:
        try:
            return shape.model_validate(self.content)
        except pydantic.ValidationError as error:
            raise self.error(explain(error, shape)) from None

    def error(self, problem: object) -> ProtocolError:
        return ProtocolError(f"line {self.number:,} of its output, {excerpt(self.text)}: {problem}")


def read_empty_answer(line: ProtocolLine) -> None:
    line.read_as(ProtocolAnswer)


def excerpt(text: bytes) -> str:
    return quote(text[:QUOTED_CHARACTERS_MAX].decode(errors="replace"))
