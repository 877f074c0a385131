"""The models of the lines that an engine may print, other than events."""

from typing import Annotated, Any

import pydantic

from lastro.core.documents import StrictModel
from lastro.lab.engine import Advice, Field, Frame, Subjects, Timeline, Tuning

PROTOCOL_FORMAT = 1

JsonSchema = dict[str, Any]
_Field = Annotated[Field, pydantic.BeforeValidator(lambda given: {"kind": given} if isinstance(given, str) else given)]


class ProtocolAnswer(StrictModel):
    """The base of the answers to asks. By itself it is the empty answer, `{}`."""


class RefusalAnswer(StrictModel):
    """An engine's rejection of bad input, with the path of the mistake in the request."""

    refused: str
    place: list[str | int] = []


class ErrorAnswer(StrictModel):
    """An engine's report that it has failed."""

    error: str


class ProgressLine(StrictModel):
    """A progress report, which may come before the answer to `prepare`."""

    progress: str
    done: int = 0
    total: int = 0


# Not strict, because pydantic would then refuse to make the interface's own dataclasses out of objects.
class DeclaredNames(ProtocolAnswer, strict=False, allow_inf_nan=False):
    """The gauges and vocabularies, which may be declared once for all scenarios or in the plan of each."""

    gauges: dict[str, _Field] = {}
    vocabularies: dict[str, list[str]] = {}


class InputSchemas(StrictModel):
    """The JSON Schemas that an engine declares for its input."""

    setup: JsonSchema = {}
    command: JsonSchema = {}
    overrides: JsonSchema | None = None
    """None for an engine with nothing to tune."""


class DescribeAnswer(DeclaredNames):
    """The answer to `describe`."""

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


class CanonicalRequest(StrictModel):
    """The parts of a request that the engine has normalised to its own spelling."""

    seed: int | None = None
    tuning: str | None = None
    setup: dict[str, Any] | None = None
    commands: list[dict[str, Any]] | None = None
    overrides: dict[str, Any] | None = None


class PlanAnswer(DeclaredNames):
    """The answer to `plan`."""

    canonical: CanonicalRequest = CanonicalRequest()
    values: dict[str, pydantic.StrictInt | pydantic.StrictFloat | None] | None = None


class AdviseAnswer(ProtocolAnswer):
    """The answer to `advise`."""

    command: JsonSchema | None = None
    invariants: list[str] = []
    states: list[str] = []
    settled: str | None = None
    commands_max: int = pydantic.Field(Advice.commands_max, ge=1)
    stream_s: float | None = pydantic.Field(None, ge=0)
    calm_s: float | None = pydantic.Field(None, ge=0)
    setup: dict[str, Any] | None = None
    takes_seed: bool = True


class InventAnswer(ProtocolAnswer):
    """The answer to `invent`."""

    tuning: str = ""
    setup: dict[str, Any] | None = None
    commands: list[dict[str, Any]] = []
    overrides: dict[str, Any] = {}


class StepAnswer(ProtocolAnswer):
    """The answer to `step`."""

    finished: bool | None = None


class GaugesAnswer(ProtocolAnswer):
    """The answer to `gauges`."""

    gauges: dict[str, Any] = {}


class HashAnswer(ProtocolAnswer):
    """The answer to `hash`."""

    state_hash: str | None = None
