"""The shape of each line that an engine may print, other than an event."""

from typing import Annotated, Any

import pydantic

from lastro.core.documents import Model
from lastro.lab.engine import Advice, Field, Frame, Subjects, Timeline, Tuning

PROTOCOL_FORMAT = 1

JsonSchema = dict[str, Any]
_Field = Annotated[Field, pydantic.BeforeValidator(lambda given: {"kind": given} if isinstance(given, str) else given)]


class Answer(Model):
    """The line that ends an engine's turn. This one says nothing more."""


class Refusal(Model):
    refused: str
    place: list[str | int] = []


class Failure(Model):
    error: str


class Progress(Model):
    progress: str
    done: int = 0
    total: int = 0


# Not strict, because pydantic would then refuse to make the interface's own dataclasses out of objects.
class Names(Answer, strict=False, allow_inf_nan=False):
    """What may be declared once for all scenarios, or in the plan of each."""

    gauges: dict[str, _Field] = {}
    vocabularies: dict[str, list[str]] = {}


class InputSchemas(Model):
    setup: JsonSchema = {}
    command: JsonSchema = {}
    overrides: JsonSchema | None = None
    """None for an engine with nothing to tune."""


class Described(Names):
    format: int = pydantic.Field(ge=1)
    name: str = ""
    version: str = ""
    frame: Frame = Frame(tick_s=None)
    tunings: list[Tuning] = []
    events: dict[str, dict[str, _Field]] = {}
    ends_by_itself: bool | None = None
    schemas: InputSchemas = InputSchemas()
    checks_input: bool = False
    """Whether `plan` checks everything, so that the schemas are only published."""
    subjects: Subjects | None = None
    timelines: dict[str, Timeline] = {}
    records: dict[str, tuple[str, ...]] = {}
    build_hash: str | None = None


class Canonical(Model):
    seed: int | None = None
    tuning: str | None = None
    setup: dict[str, Any] | None = None
    commands: list[dict[str, Any]] | None = None
    overrides: dict[str, Any] | None = None


class Planned(Names):
    canonical: Canonical = Canonical()
    values: dict[str, pydantic.StrictInt | pydantic.StrictFloat | None] | None = None


class Advised(Answer):
    command: JsonSchema | None = None
    invariants: list[str] = []
    states: list[str] = []
    settled: str | None = None
    commands_max: int = pydantic.Field(Advice.commands_max, ge=1)
    stream_s: float | None = pydantic.Field(None, ge=0)
    calm_s: float | None = pydantic.Field(None, ge=0)
    setup: dict[str, Any] | None = None
    takes_seed: bool = True


class Invented(Answer):
    tuning: str = ""
    setup: dict[str, Any] | None = None
    commands: list[dict[str, Any]] = []
    overrides: dict[str, Any] = {}


class Stepped(Answer):
    finished: bool | None = None


class Readings(Answer):
    gauges: dict[str, Any] = {}


class Hashed(Answer):
    state_hash: str | None = None
