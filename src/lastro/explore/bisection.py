"""Finds edges: two neighbouring values of a field between which the programs' behaviour changes.

The behaviour is the code that runs and the words that are printed. Where neither changes, a number in the output may
still jump, as it does when a compiler has turned a condition into arithmetic.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from random import Random
from typing import NamedTuple

from lastro.explore.features import Feature, Features
from lastro.explore.observer import Observation, Observer
from lastro.lab.cases.case import ARGUMENTS, Case
from lastro.lab.cases.mutation import is_safe_argument, shift_dates
from lastro.lab.generators.fields import EXACT, Field, Value
from lastro.lab.generators.unusual import TEXT_LENGTH_MAX

JUMPS_MAX = 6
"""In one column. A checksum jumps everywhere."""
ROUNDING_UNITS = 3
"""How far, in its last digit, a number may be off a straight line because of rounding alone."""
_BEHAVIOUR = ("code", "comparison", "word", "run", "difference")
_FAILED = frozenset([Feature("run", "failed")])


class Edge(NamedTuple):
    """The cases on the two sides of an edge. One is missing if the original fails there."""

    sides: Sequence[Observation]
    features: Sequence[Feature]
    """One for each thing that changes there."""


@dataclass(frozen=True)
class Axis:
    """The cases that differ in one field, each at a position: a number's units, a date's day, or a text's length."""

    case: Case
    source: str
    record: int
    part: int
    moves_all_dates: bool = False

    @property
    def field(self) -> Field:
        field = self.case.sources[self.source][self.record].parts[self.part]
        assert isinstance(field, Field)
        return field

    @property
    def start(self) -> int:
        value = self.field.value
        if isinstance(value, Decimal):
            return self.position_of(value)
        return value.toordinal() if isinstance(value, date) else len(value)

    def position_of(self, number: Decimal) -> int:
        return int(EXACT.divide(number, self.field.style.unit))

    def at(self, position: int) -> Case | None:
        """None if that value does not fit."""
        field, record = self.field, self.case.sources[self.source][self.record]
        if isinstance(field.value, Decimal):
            return self.with_value(EXACT.multiply(Decimal(position), field.style.unit))
        if isinstance(field.value, str):
            text = (field.value.strip() or "a") * position if 0 < position <= TEXT_LENGTH_MAX else None
            return self.with_value(text[:position]) if text else None
        if self.moves_all_dates:
            moved = shift_dates(record, position - self.start)
            return moved and self.case.with_record(self.source, self.record, moved)
        return self.with_value(date.fromordinal(position)) if 0 < position <= date.max.toordinal() else None

    def with_value(self, value: Value) -> Case | None:
        record, changed = self.case.sources[self.source][self.record], self.field.with_value(value)
        if changed and self.source == ARGUMENTS and not is_safe_argument(record.with_part(self.part, changed), changed):
            return None
        return changed and self.case.with_record(self.source, self.record, record.with_part(self.part, changed))

    def draw_end(self, random: Random) -> int:
        """Another position that fits, at any distance. The start itself, if there is none."""
        bits = {Decimal: 34, date: 15, str: 10}[type(self.field.value)]
        step = random.choice([-1, 1, 1]) * random.randint(1, 2 ** random.randint(2, bits))
        if step < 0 < self.start and random.random() < 0.8:
            step = max(step, -self.start)
        while step and not self.at(self.start + step):
            step = int(step / 2)
        return self.start + step


class EdgeFinder:
    """Searches one axis. It adds what it finds to what the observer knows, so that no edge is searched for twice."""

    def __init__(self, observer: Observer, axis: Axis, *, is_slow: bool = False) -> None:
        self._observer, self._axis, self._is_slow = observer, axis, is_slow
        self._column = axis.field.column + ", with the other dates" * axis.moves_all_dates

    def bisect(self, low: int, high: int) -> Iterator[Edge]:
        """Every edge between the two whose change of behaviour is not known for this field, and shows at the ends."""
        observer = self._observer
        if not (self._axis.at(low) and self._axis.at(high)):
            return
        sides = self._observe(low), self._observe(high)
        first, second = map(_behaviour, sides)
        changes = [
            Feature("edge", self._column, f"{'+' if each in second else '-'}{each.place} {each.detail}")
            for each in sorted({*first} ^ {*second} if all(sides) or not any(sides) else _FAILED)
        ]
        if observer.is_spent or observer.known.issuperset(changes):
            return
        if high - low == 1:
            new = [each for each in changes if each not in observer.known]
            observer.known.update(changes)
            yield Edge([each for each in sides if each], new)
        else:
            yield from self.bisect(low, (low + high) // 2)
            yield from self.bisect((low + high) // 2, high)

    def find_jump(self, low: int, high: int) -> Iterator[Edge]:
        """Narrows the range to where the output's numbers are furthest from a straight line, while they are off one."""
        while high - low > 2 and self._may_jump():
            points = [low + (high - low) * quarter // 4 for quarter in range(5)]
            bend, low, high = max((self._bend(*points[at : at + 3]), points[at], points[at + 2]) for at in range(3))
            if bend <= ROUNDING_UNITS:
                return
        yield from self.test_position(low + 1) if self._may_jump() else ()

    def test_position(self, position: int) -> Iterator[Edge]:
        """Finds a rule for this one value, or an edge next to it."""
        below, at, above = around = [self._observe(position + step) for step in (-1, 0, 1)]
        if not (below and at and above):
            return
        is_special = _behaviour(below) == _behaviour(above) and _is_rule(below, at)
        if is_special or (self._may_jump() and self._bend(position - 1, position, position + 1) > ROUNDING_UNITS):
            yield from self._report(f"{'rule' if is_special else 'jump'} at {position}", at, around)
        else:
            yield from self.bisect(position - 1, position)
            yield from self.bisect(position, position + 1)

    def test_text(self, text: str) -> Iterator[Edge]:
        """Finds a rule for this one text: the programs treat it unlike two texts that are nearly the same."""
        others = [text[:-1] + last for last in "qzj" if last != text[-1].lower()][:2]
        at, near = self._observe_text(text), self._observe_text(others[0])
        if not (at and near) or (at[1] == near[1] and not _is_rule(near[0], at[0])):
            return
        if (other := self._observe_text(others[1])) and other[1] == near[1] and not _is_rule(near[0], other[0]):
            yield from self._report(f"rule at {text!r}", at[0], [at[0], near[0]])

    def _report(self, detail: str, at: Observation, around: Sequence[Observation | None]) -> Iterator[Edge]:
        feature, sides = Feature("edge", self._column, detail), list(filter(None, around))
        if feature not in self._observer.known:
            self._observer.known.add(feature)
            # It is a difference of its own, even if another one has the same fields.
            if at.differs and sum(each.differs for each in sides) == 1:
                own = replace(at, features=at.features | {feature._replace(kind="difference")})
                sides = [own if each is at else each for each in sides]
            yield Edge(sides, [feature])

    def _may_jump(self) -> bool:
        known = self._observer.known
        return sum(each[:2] == ("edge", self._column) and each.detail.startswith("jump") for each in known) < JUMPS_MAX

    def _observe_text(self, text: str) -> tuple[Observation, str] | None:
        """Also gives the original's output without that text, which it may only have repeated."""
        case = self._axis.with_value(text)
        observed = self._observer.observe(case, is_slow=self._is_slow) if case else None
        return (observed, observed.text.lower().replace(text.lower(), "")) if observed else None

    def _bend(self, low: int, middle: int, high: int) -> float:
        rows = [self._numbers(position) for position in (low, middle, high)]
        if len({len(row) for row in rows}) > 1:
            return 0
        offsets = ((b - a) * (high - low) - (c - a) * (middle - low) for a, b, c in zip(*rows, strict=True))
        return max(map(abs, offsets), default=0) // (high - low)

    def _numbers(self, position: int) -> list[int]:
        """The numbers that the original writes, each in units of its last digit."""
        observed = self._observe(position)
        found = re.findall(r"(?<![\w.])-?\d{1,30}(?:,\d{3}(?!\d))*(?:\.\d{1,30})?", observed.text) if observed else []
        return [int(re.sub("[,.]", "", each)) for each in found]

    def _observe(self, position: int) -> Observation | None:
        case = self._axis.at(position)
        return self._observer.observe(case, is_slow=self._is_slow) if case else None


def _behaviour(observed: Observation | None) -> Features:
    return frozenset(each for each in observed.features if each.kind in _BEHAVIOUR) if observed else _FAILED


def _is_rule(usual: Observation, special: Observation) -> bool:
    """Whether one takes another path than the other. Operands that are equal do not show that."""
    changes = _behaviour(usual) ^ _behaviour(special)
    return any(each.kind not in ("comparison", "word") for each in changes)
