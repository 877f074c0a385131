"""Aggregate functions over events, such as `count` and `mean`. Each keeps a running summary, never the events."""

import decimal
import functools
import math
import operator
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from lastro.lab.decimal_arithmetic import Number, to_fraction, to_number
from lastro.lab.engine import GaugeValue
from lastro.lab.expressions.evaluator import UNKNOWN, Value
from lastro.lab.trace.events import Events

_SUMS = decimal.Context(prec=60)


@dataclass(frozen=True)
class Aggregate:
    """One call, such as `mean('reading.level', site='north')`, with its names resolved."""

    function: str
    kind: str
    field: str | None
    filters: tuple[tuple[str, tuple[GaugeValue, ...]], ...] = ()
    percent: Number | None = None

    def rows(self, events: Events) -> Sequence[int]:
        """The indices of the events that pass the filters."""
        rows: Sequence[int] = range(events.count)
        for key, values in self.filters:
            tested, allowed = events.column(key), frozenset(values)
            rows = [row for row in rows if tested[row] in allowed]
        return rows

    def __str__(self) -> str:
        arguments = [repr(f"{self.kind}.{self.field}" if self.field else self.kind)]
        if self.percent is not None:
            arguments.append(repr(self.percent))
        arguments += [f"{key}={values[0] if len(values) == 1 else list(values)!r}" for key, values in self.filters]
        return f"{self.function}({', '.join(arguments)})"


class Accumulator:
    """The running value of an aggregate. It does not depend on how the events were split into batches."""

    keeps_nulls = False

    def __init__(self, aggregate: Aggregate) -> None:
        self.aggregate = aggregate
        self.count = 0

    def add(self, events: Events) -> None:
        column = events.column(self.aggregate.field or "t")
        values = [column[row] for row in self.aggregate.rows(events)] if self.aggregate.filters else column
        if not self.keeps_nulls and None in values:
            values = [value for value in values if value is not None]
        if values:
            self._accumulate(values)
            self.count += len(values)

    def value(self, t: float) -> Value:
        """The value so far, `t` seconds into the run."""
        return self._summarise() if self.count else UNKNOWN

    def _accumulate(self, values: list[Any]) -> None:
        """Adds values to the summary. `count` does not include them yet."""

    def _summarise(self) -> Value:
        return self.count


class _Count(Accumulator):
    def value(self, t: float) -> Value:
        return self.count


class _Total(Accumulator):
    _sum = Decimal(0)

    def _accumulate(self, values: list[Any]) -> None:
        if self.aggregate.field is None:
            self._sum = _SUMS.add(self._sum, len(values))
            return
        # Values repeat a great deal, and making a decimal is the slow part.
        times = Counter(values)
        decimals = map(Decimal, map(repr, map(operator.pos, times)))
        with decimal.localcontext(_SUMS):
            self._sum = sum(map(operator.mul, decimals, times.values()), self._sum)

    def value(self, t: float) -> Value:
        return _quotient(self._sum, 1)


class _Mean(_Total):
    def value(self, t: float) -> Value:
        return _quotient(self._sum, self.count)


class _Rate(_Total):
    def value(self, t: float) -> Value:
        return _quotient(self._sum, t) if self.count else 0


@functools.lru_cache(maxsize=64)  # `stop_when` asks on every tick, and most ticks change nothing.
def _quotient(dividend: Decimal, divisor: Number) -> Value:
    try:
        return to_number(to_fraction(dividend) / to_fraction(divisor))
    except ArithmeticError:
        return UNKNOWN


class _MinOrMax(Accumulator):
    _best: Number

    def _accumulate(self, values: list[Any]) -> None:
        choose = min if self.aggregate.function == "min" else max
        self._best = choose(self._best, *values) if self.count else choose(values)

    def _summarise(self) -> Value:
        return self._best


class _FirstOrLast(Accumulator):
    keeps_nulls = True
    _first: Any
    _last: Any

    def _accumulate(self, values: list[Any]) -> None:
        if not self.count:
            self._first = values[0]
        self._last = values[-1]

    def _summarise(self) -> Value:
        end: Value = self._first if self.aggregate.function == "first" else self._last
        return end


class _Interval(_FirstOrLast):
    def _summarise(self) -> Value:
        return (
            to_number((to_fraction(self._last) - to_fraction(self._first)) / (self.count - 1))
            if self.count > 1
            else UNKNOWN
        )


class _Percentile(Accumulator):
    """Exact nearest rank, from a count for each distinct value."""

    def __init__(self, aggregate: Aggregate) -> None:
        super().__init__(aggregate)
        self._times: Counter[Number] = Counter()
        self._answer: Number | None = None

    def _accumulate(self, values: list[Any]) -> None:
        self._times.update(values)
        self._answer = None

    def _summarise(self) -> Value:
        if self._answer is None:
            rank = math.ceil(to_fraction(self.aggregate.percent or 0) * Fraction(self.count, 100))
            for value in sorted(self._times):
                self._answer = value
                rank -= self._times[value]
                if rank <= 0:
                    break
        return self._answer


ACCUMULATORS: dict[str, Callable[[Aggregate], Accumulator]] = {
    "count": _Count,
    "total": _Total,
    "mean": _Mean,
    "min": _MinOrMax,
    "max": _MinOrMax,
    "first": _FirstOrLast,
    "last": _FirstOrLast,
    "percentile": _Percentile,
    "interval": _Interval,
    "rate": _Rate,
}
