"""The tuning values that a fit may move, each on a scale from 0 to 1."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.lab.decimal_arithmetic import Number, plain
from lastro.lab.engine import Plan, TuningReader
from lastro.lab.registry import engine_guard

VARY_OPTION = "--vary"
KNOBS_MAX = 200
DEFAULT_FACTOR = 10
DIGITS = 6


@dataclass(frozen=True)
class Knob:
    path: str
    low: float
    high: float
    before: Number | None
    """None if the engine does not tell."""
    is_whole: bool = False

    @property
    def start(self) -> Number:
        return self.value_at(0.5) if self.before is None else plain(min(max(self.before, self.low), self.high))

    def value_at(self, position: float) -> Number:
        """A range above zero is walked in ratios, so that halving is as long a step as doubling."""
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
        return plain(min(max(float(f"{value:.{digits}g}"), self.low), self.high))


def read_knobs(written: Sequence[str], plan_with: Callable[[dict[str, Number]], Plan]) -> list[Knob]:
    """From `PATH` or `PATH=LOW:HIGH`. `plan_with` raises `BadInputError` for values that the engine refuses."""
    if len(written) > KNOBS_MAX:
        raise BadInputError(f"more than {KNOBS_MAX} values; fit them in parts", file=VARY_OPTION)
    knobs: dict[str, Knob] = {}
    plan = plan_with({})
    for text in written:
        path, _, span = (part.strip() for part in text.partition("="))
        try:
            if path.casefold() in knobs:
                raise BadInputError("it is given twice; keep one")
            knobs[path.casefold()] = _tried(_read_knob(path, span, plan), plan_with)
        except BadInputError as error:
            raise BadInputError(error.problem, (path,), VARY_OPTION) from None
    return list(knobs.values())


def _read_knob(path: str, span: str, plan: Plan) -> Knob:
    with engine_guard():
        before = plan.read_tuning([path])[0] if isinstance(plan, TuningReader) else None
    if span:
        return Knob(path, *_read_span(span), before)
    if not before:
        reason = "it is 0 now" if before == 0 else "the engine does not give it as one number"
        raise BadInputError(f"{reason}, so there is no telling where to look; write {path}=LOW:HIGH")
    low, high = sorted((before / DEFAULT_FACTOR, before * DEFAULT_FACTOR))
    return Knob(path, low, high, before)


def _read_span(span: str) -> tuple[float, float]:
    try:
        low, high = map(float, span.split(":"))
    except ValueError:
        low = high = math.nan
    if not -1e18 < low < high < 1e18:
        raise BadInputError(f"{quote(span)} is not a range; write LOW:HIGH with the lower first, such as 0.5:2")
    return low, high


def _tried(knob: Knob, plan_with: Callable[[dict[str, Number]], Plan]) -> Knob:
    """Learns from the engine whether the value must be whole."""
    try:
        plan_with({knob.path: knob.start if knob.start % 1 else knob.start + 0.5})
    except BadInputError:
        pass
    else:
        return knob
    try:
        # A value at the top of what the engine allows has room only below.
        plan_with({knob.path: math.floor(knob.start) - 0.5})
    except BadInputError:
        knob = replace(knob, is_whole=True)
    plan_with({knob.path: knob.start})
    return knob
