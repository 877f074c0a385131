"""The tuning values that a fit may vary, read from `--vary`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.lab.decimal_arithmetic import Number, to_number
from lastro.lab.engine import Plan, TuningReader
from lastro.lab.registry import engine_guard

VARY_OPTION = "--vary"
PARAMETERS_MAX = 200
DEFAULT_FACTOR = 10
DIGITS = 6


@dataclass(frozen=True)
class FitParameter:
    """A tuning value to vary, and its range. The search sees the range as positions from 0 to 1."""

    path: str
    low: float
    high: float
    before: Number | None
    """Its value before the fit. None if the engine does not report it."""
    is_whole: bool = False

    @property
    def start(self) -> Number:
        return self.value_at(0.5) if self.before is None else to_number(min(max(self.before, self.low), self.high))

    def value_at(self, position: float) -> Number:
        """The scale is logarithmic if the range is above zero, so that halving is as long a step as doubling."""
        position = min(max(position, 0), 1)
        if self.low > 0:
            return self.rounded(self.low * (self.high / self.low) ** position)
        return self.rounded(self.low + (self.high - self.low) * position)

    def position_of(self, value: float) -> float:
        if self.low > 0:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def rounded(self, value: float, digits: int = DIGITS) -> Number:
        if self.is_whole:
            return min(max(round(value), math.ceil(self.low)), math.floor(self.high))
        return to_number(min(max(float(f"{value:.{digits}g}"), self.low), self.high))


def read_parameters(written: Sequence[str], plan_with: Callable[[dict[str, Number]], Plan]) -> list[FitParameter]:
    """Parse each `PATH` or `PATH=LOW:HIGH`. `plan_with` raises `BadInputError` for values that the engine refuses."""
    if len(written) > PARAMETERS_MAX:
        raise BadInputError(f"more than {PARAMETERS_MAX} values; fit them in parts", file=VARY_OPTION)
    parameters: dict[str, FitParameter] = {}
    plan = plan_with({})
    for text in written:
        path, _, span = (part.strip() for part in text.partition("="))
        try:
            if path.casefold() in parameters:
                raise BadInputError("it is given twice; keep one")
            parameters[path.casefold()] = _detect_whole(_read_parameter(path, span, plan), plan_with)
        except BadInputError as error:
            raise BadInputError(error.problem, (path,), VARY_OPTION) from None
    return list(parameters.values())


def _read_parameter(path: str, span: str, plan: Plan) -> FitParameter:
    with engine_guard():
        before = plan.read_tuning([path])[0] if isinstance(plan, TuningReader) else None
    if span:
        return FitParameter(path, *_read_span(span), before)
    if not before:
        reason = "it is 0 now" if before == 0 else "the engine does not give it as one number"
        raise BadInputError(f"{reason}, so it has no default range; write {path}=LOW:HIGH")
    low, high = sorted((before / DEFAULT_FACTOR, before * DEFAULT_FACTOR))
    return FitParameter(path, low, high, before)


def _read_span(span: str) -> tuple[float, float]:
    try:
        low, high = map(float, span.split(":"))
    except ValueError:
        low = high = math.nan
    if not -1e18 < low < high < 1e18:
        raise BadInputError(f"{quote(span)} is not a range; write LOW:HIGH with the lower first, such as 0.5:2")
    return low, high


def _detect_whole(parameter: FitParameter, plan_with: Callable[[dict[str, Number]], Plan]) -> FitParameter:
    """Offer the engine a fraction, to learn whether the value must be a whole number."""
    try:
        plan_with({parameter.path: parameter.start if parameter.start % 1 else parameter.start + 0.5})
    except BadInputError:
        pass
    else:
        return parameter
    try:
        # The first try also fails for a value at the engine's upper limit, so try one below.
        plan_with({parameter.path: math.floor(parameter.start) - 0.5})
    except BadInputError:
        parameter = replace(parameter, is_whole=True)
    plan_with({parameter.path: parameter.start})
    return parameter
