"""The user-interface part of the protocol: the models of its answers, and the lab's side of its asks."""

import base64
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from lastro.lab.protocol.connection import Parsed
from lastro.lab.protocol.lines import ProtocolLine, read_empty_answer
from lastro.lab.protocol.messages import ProtocolAnswer
from lastro.lab.ui_model import Form, Input, Interface, Point, Size, View


# Not strict, because pydantic would then refuse to make the interface's own dataclasses and tuples.
class InterfaceAnswer(ProtocolAnswer, strict=False):
    """The answer to `interface`."""

    tables: dict[str, Any] = {}
    screens: dict[str, dict[str, Any]] = {}
    sizes: Sequence[Size] = Interface.sizes


class LookAnswer(ProtocolAnswer, strict=False, allow_inf_nan=False):
    """The answer to `look`."""

    size: Size
    forms: list[Form] = []
    scale: float = 1


class LocateAnswer(ProtocolAnswer, strict=False, allow_inf_nan=False):
    """The answer to `locate`."""

    points: list[Point] | None = None


class FingerprintAnswer(ProtocolAnswer):
    """The answer to `fingerprint`."""

    fingerprint: str | None = None


class ScreenshotAnswer(ProtocolAnswer):
    """The answer to `screenshot`."""

    png: str | None = None


class SendAsk(Protocol):
    """A function that sends an ask and parses its answer."""

    def __call__(self, ask: str, details: Mapping[str, Any], read: Callable[[ProtocolLine], Parsed]) -> Parsed: ...


def read_interface(line: ProtocolLine) -> Interface | None:
    return Interface(**dict(line.read_as(InterfaceAnswer))) if line.content else None


class ProgramWindow:
    """The `Window` of a run in a separate program."""

    def __init__(self, ask: SendAsk, size: Size) -> None:
        self._ask = ask
        self.resize(size)

    def look(self) -> View:
        return View(**dict(self._ask("look", {}, lambda line: line.read_as(LookAnswer))))

    def send(self, inputs: Sequence[Input]) -> None:
        stated = [{key: value for key, value in vars(each).items() if value is not None} for each in inputs]
        self._ask("input", {"inputs": stated}, read_empty_answer)

    def resize(self, size: Size) -> None:
        self._ask("window", {"size": size}, read_empty_answer)

    def locate(self, places: Sequence[Sequence[float]]) -> Sequence[Point] | None:
        return self._ask("locate", {"places": places}, lambda line: line.read_as(LocateAnswer).points)

    def fingerprint(self) -> str | None:
        return self._ask("fingerprint", {}, lambda line: line.read_as(FingerprintAnswer).fingerprint)

    def screenshot(self, *, whole: bool) -> bytes | None:
        return self._ask("screenshot", {"whole": whole}, _read_picture)


def _read_picture(line: ProtocolLine) -> bytes | None:
    text = line.read_as(ScreenshotAnswer).png
    try:
        return None if text is None else base64.b64decode(text, validate=True)
    except ValueError:
        raise line.error("'png' is not base64; encode the file's bytes, on one line") from None
