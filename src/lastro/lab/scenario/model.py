"""The scenario file, as far as it belongs to the lab. `setup` and the commands' other fields belong to the engine."""

import math
import re
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, PlainValidator, WithJsonSchema

from lastro.core.documents import Document, StrictModel, WholeNumber
from lastro.core.names import quote
from lastro.lab.decimal_arithmetic import to_fraction
from lastro.lab.scenario.ui_steps import STEPS_MAX, Step, WindowSize

LIMIT_S_DEFAULT = 3_600
LIMIT_S_MAX = 86_400
SEED_MAX = 2**63 - 1
EXPRESSIONS_MAX = 1_000
_PERCENTAGE = r"^[0-9]{1,9}(\.[0-9]+)? ?%$"


@dataclass(frozen=True)
class Tolerance:
    """How far a remake's measure may be from the original's."""

    amount: float
    is_percentage: bool

    @property
    def is_any(self) -> bool:
        """Whether the difference is shown, but not judged."""
        return math.isinf(self.amount)

    def as_written(self) -> float | str:
        if self.is_percentage:
            return f"{self.amount:.9f}".rstrip("0").rstrip(".") + "%"
        return "any" if self.is_any else self.amount

    def allowed(self, original: float) -> float:
        return float(to_fraction(self.amount) * abs(to_fraction(original)) / 100) if self.is_percentage else self.amount


def _read_tolerance(value: Any) -> Tolerance:
    if isinstance(value, str) and re.match(_PERCENTAGE, value):
        return Tolerance(float(value.partition("%")[0]), is_percentage=True)
    if type(value) in (int, float) and value >= 0:
        return Tolerance(value, is_percentage=False)
    if isinstance(value, str) and value.casefold() == "any":
        return Tolerance(math.inf, is_percentage=False)
    raise ValueError(
        f'{quote(value)} is not a tolerance; write a number from 0 up, a percentage such as "1%", or "any"'
    )


_ToleranceField = Annotated[
    Tolerance,
    PlainValidator(_read_tolerance),
    WithJsonSchema(
        {"anyOf": [{"type": "number", "minimum": 0}, {"type": "string", "pattern": _PERCENTAGE}, {"const": "any"}]}
    ),
]


class ScenarioCommand(StrictModel, extra="allow"):
    """One command of a scenario. Its fields other than `t` belong to the engine."""

    t: float = Field(0, ge=0, description="In seconds. It applies before the first tick that starts then or later.")


class Scenario(Document):
    """A run of an engine, with what to measure and what must hold."""

    schema_address: str = Field("", alias="$schema", description="For editors. Lastro does not read it.")
    name: str = Field("", description="Shown in reports. By default, the file's name.")
    description: str = Field("", description="What the scenario shows, for its readers.")
    seed: WholeNumber = Field(0, ge=0, le=SEED_MAX, description="Decides every random draw.")
    tuning: str = Field("", description="A tuning's name or file. It may be left out if the engine has only one.")
    overrides: dict[str, Any] = Field({}, alias="set", description="Values laid over the tuning, by dotted path.")
    setup: dict[str, Any] = Field({})
    commands: list[ScenarioCommand] = Field([], description="Those due before the same tick apply in file order.")
    steps: list[Step] = Field([], max_length=STEPS_MAX, description="What a user does at the engine's window.")
    window: WindowSize | None = Field(None, description="The window's width and height at the start, in pixels.")
    record: list[str] = Field([], description="Kinds of event to keep, besides those that the expressions need.")
    stop_when: str | None = Field(None, description="A condition, tested after each tick, that ends the run.")
    limit_s: float = Field(
        LIMIT_S_DEFAULT,
        gt=0,
        le=LIMIT_S_MAX,
        description="The engine's time at which an unfinished run is inconclusive.",
    )
    measures: dict[str, str] = Field(
        {}, alias="measure", max_length=EXPRESSIONS_MAX, description="Expressions by name. Each may use earlier ones."
    )
    assertions: list[str] = Field(
        [], alias="assert", max_length=EXPRESSIONS_MAX, description="Conditions that must hold at the end."
    )
    tolerance: dict[str, _ToleranceField] = Field(
        {},
        description="By measure, `timeline.NAME` or `event.KIND.FIELD`: a difference, a percentage, or `any`.",
    )

    @property
    def input_files(self) -> list[str]:
        """The workspace's files that the setup of a plain program names."""
        files = self.setup.get("files")
        names = [self.setup.get("input_file"), *(files.values() if isinstance(files, dict) else ())]
        return [name for name in names if isinstance(name, str)]

    @property
    def opens_window(self) -> bool:
        return bool(self.steps or self.window)
