"""What is read from the tables: values for paths of Epochal's rules, and the things that only one side has."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from lastro.originals.empire_earth.tables.rows import TableRow

RuleData = int | float | str | tuple[str, ...]

MS_PER_S = 1000
PERCENT = 100
DIGITS = 6
VALUE_LIMIT = 2**31
AS_FRACTION = "the field is taken for a fraction"


@dataclass(frozen=True)
class FileSource:
    """A file that is not a table, as the source of a value."""

    name: str


@dataclass(frozen=True)
class RuleValue:
    """A value for one path of Epochal's rules, and the row and field that it came from."""

    path: str
    value: RuleData
    row: TableRow | FileSource
    field: str
    shipped: RuleData | None = None
    """Epochal's own value, if it is a name. Numbers are read from the engine later."""
    problem: str = ""
    """Why Epochal cannot accept the value, if that is known without asking the engine."""
    unset: float | None = None
    """The number that stands for Epochal's own value where that is left out."""
    assumption: str = ""
    """What the reading rests on that no source states."""

    def assuming(self, assumption: str) -> Self:
        return replace(self, assumption=assumption)


@dataclass(frozen=True)
class Unmatched:
    """A part of the rules with no row in a table, or, if `row` is given, something in that row that Epochal lacks."""

    table: str
    name: str
    row: int | None = None

    @classmethod
    def in_row(cls, row: TableRow, name: str) -> Self:
        return cls(row.table.name, name, row.position)


Reading = RuleValue | Unmatched


def copied(prefix: str, row: TableRow, fields: Mapping[str, str]) -> Iterator[RuleValue]:
    return (number(prefix + key, row[field], row, field) for key, field in fields.items())


def scaled(path: str, row: TableRow, field: str, factor: float, *, is_signed: bool = False) -> RuleValue:
    return number(path, rounded(factor * row[field]), row, field, is_signed=is_signed)


def number(path: str, value: float, row: TableRow, field: str, *, is_signed: bool = False) -> RuleValue:
    is_valid = (-VALUE_LIMIT if is_signed else 0) <= value < VALUE_LIMIT
    problem = "" if is_valid else f"it is {'' if is_signed else 'negative, '}huge or not a number"
    return RuleValue(path, int(value) if is_valid and value == int(value) else value, row, field, problem=problem)


def named(path: str, row: TableRow, field: str, names: Mapping[int, str], shipped: str) -> RuleValue:
    problem = "" if row[field] in names else f"Epochal has no equivalent of {field} {row[field]}"
    return RuleValue(path, names.get(row[field], row[field]), row, field, shipped, problem)


def agreed(values: Sequence[RuleValue]) -> Sequence[RuleValue]:
    """The one value that several rows give for a path. If they disagree, each is marked as unusable."""
    if len({each.value for each in values}) <= 1:
        return values[:1]
    return [replace(each, problem="Epochal has one value for several rows, and they disagree") for each in values]


def rounded(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")
