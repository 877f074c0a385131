"""The user-interface part of the protocol: the models of its answers, and the lab's side of its asks."""

import base64
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from lastro.lab.protocol.connection import Meaning
from lastro.lab.protocol.lines import Line, read_nothing
from lastro.lab.protocol.messages import Answer
from lastro.lab.ui_model import Form, Input, Interface, Point, Size, View


# Not strict, because pydantic would then refuse to make the interface's own dataclasses and tuples.
class Presented(Answer, strict=False):
    """The answer to `interface`."""

    tables: dict[str, Any] = {}
    screens: dict[str, dict[str, Any]] = {}
    sizes: Sequence[Size] = Interface.sizes


class Looked(Answer, strict=False, allow_inf_nan=False):
    """The answer to `look`."""

    size: Size
    forms: list[Form] = []
    scale: float = 1


class Located(Answer, strict=False, allow_inf_nan=False):
    """The answer to `locate`."""

    points: list[Point] | None = None


class Fingerprinted(Answer):
    """The answer to `fingerprint`."""

    fingerprint: str | None = None


class Pictured(Answer):
    """The answer to `screenshot`."""

    png: str | None = None


class Asker(Protocol):
    """A function that sends an ask and parses its answer."""

    def __call__(self, ask: str, details: Mapping[str, Any], read: Callable[[Line], Meaning]) -> Meaning: ...


def read_interface(line: Line) -> Interface | None:
    return Interface(**dict(line.read_as(Presented))) if line.content else None


class ProgramWindow:
    """The `Window` of a run in a separate program."""

    def __init__(self, ask: Asker, size: Size) -> None:
        self._ask = ask
        self.resize(size)

    def look(self) -> View:
        return View(**dict(self._ask("look", {}, lambda line: line.read_as(Looked))))

    def send(self, inputs: Sequence[Input]) -> None:
        stated = [{key: value for key, value in vars(each).items() if value is not None} for each in inputs]
        self._ask("input", {"inputs": stated}, read_nothing)

    def resize(self, size: Size) -> None:
        self._ask("window", {"size": size}, read_nothing)

    def locate(self, places: Sequence[Sequence[float]]) -> Sequence[Point] | None:
        return self._ask("locate", {"places": places}, lambda line: line.read_as(Located).points)

    def fingerprint(self) -> str | None:
        return self._ask("fingerprint", {}, lambda line: line.read_as(Fingerprinted).fingerprint)

    def screenshot(self, *, whole: bool) -> bytes | None:
        return self._ask("screenshot", {"whole": whole}, _read_picture)


def _read_picture(line: Line) -> bytes | None:
    text = line.read_as(Pictured).png
    try:
        return None if text is None else base64.b64decode(text, validate=True)
    except ValueError:
        raise line.error("'png' is not base64; encode the file's bytes, on one line") from None
