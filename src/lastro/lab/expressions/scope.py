"""The names that an expression can use, their types, and the result of checking an expression."""

import ast
import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from lastro.core.errors import BadInputError
from lastro.core.names import match_name, quote
from lastro.lab.engine import Field, GaugeValue
from lastro.lab.expressions.aggregates import Aggregate

TIME_SLOT = "t"


@dataclass(frozen=True)
class ValueType:
    """The type of an expression's value."""

    kind: Literal["number", "text", "condition", "null"]
    vocabulary: str | None = None

    @classmethod
    def of(cls, declared: Field) -> "ValueType":
        return cls("number" if declared.kind in ("number", "decimal") else "text", declared.vocabulary)

    def __str__(self) -> str:
        return f"a {self.kind}" if self.kind in ("number", "condition") else self.kind


NUMBER, TEXT, CONDITION, NULL = ValueType("number"), ValueType("text"), ValueType("condition"), ValueType("null")


@dataclass
class ExpressionInputs:
    """The gauges, aggregates and measures that a value depends on, directly or through measures, by slot."""

    gauges: dict[str, str] = field(default_factory=dict)
    aggregates: dict[str, Aggregate] = field(default_factory=dict)
    measures: dict[str, ast.expr] = field(default_factory=dict)
    """Each comes after the measures that it uses."""

    def include(self, other: "ExpressionInputs") -> None:
        self.gauges.update(other.gauges)
        self.aggregates.update(other.aggregates)
        self.measures.update(other.measures)


@dataclass(frozen=True)
class CheckedExpression:
    """An expression that has been checked, and is ready to evaluate."""

    text: str
    tree: ast.expr
    type: ValueType
    needs: ExpressionInputs
    shown: Mapping[str, str]
    """The slots that the text mentions, by the name under which a report shows their values."""

    @property
    def digest(self) -> str:
        """Equal for expressions that differ only in spacing, letter case or the names of measures."""
        return hashlib.sha256(ast.unparse(self.tree).casefold().encode()).hexdigest()


def gauge_slot(name: str) -> str:
    return f"gauge:{name}"


@dataclass(frozen=True)
class ExpressionScope:
    """The events, gauges, vocabularies and measures that an expression can refer to."""

    events: Mapping[str, Mapping[str, Field]]
    gauges: Mapping[str, Field]
    vocabularies: Mapping[str, Sequence[str]]
    measure_names: Collection[str]
    measures: dict[str, CheckedExpression] = field(default_factory=dict)
    """Those defined so far."""

    def fields(self, kind: str) -> dict[str, ValueType]:
        return {**{name: ValueType.of(each) for name, each in self.events[kind].items()}, "t": NUMBER, "tick": NUMBER}

    def normalise_constant(self, value: GaugeValue, expected: ValueType, subject: str) -> GaugeValue:
        """Checks a constant that is compared with `subject`, and returns it in the engine's spelling."""
        if value is None:
            return None
        if isinstance(value, str) != (expected.kind == "text"):
            raise BadInputError(f"{subject} is {expected}, so it can never be {quote(value)}; compare like with like")
        if isinstance(value, str) and expected.vocabulary is not None:
            # A trace does not list its vocabularies. Without an engine to ask, both sides are case-folded.
            names = self.vocabularies.get(expected.vocabulary)
            return value.casefold() if names is None else match_name(subject, value, names)
        return value
