"""Input as records of typed fields. A field knows how it is written, so it can take another value in the same form."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import ROUND_DOWN, Context, Decimal
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from urllib.parse import quote

from lastro.lab.generators.dates import read_date
from lastro.lab.json_schema import input_validator

if TYPE_CHECKING:
    from lastro.records.field_formats import FieldFormat

Value = Decimal | date | str
Kind = Literal["number", "date", "text"]
COLUMN_VALUES_MAX = 200
DEFAULT_STEP = 0.01
"""For a declared number that states no `multipleOf`."""
EXACT = Context(prec=200, rounding=ROUND_DOWN)
"""For arithmetic on fields, which may have more digits than the default context keeps."""
_REACHES_OUTSIDE = re.compile(r"(?:^|[\s,;|=\"':])(?:[/\\]\w|~(?:/|$)|\.\.(?:[/\\]|$))|://|`|\$\(")


def may_reach_outside(text: str) -> bool:
    """Whether a program could take the text for a path outside its folder, a URL, or a command."""
    return bool(_REACHES_OUTSIDE.search(text))


class Style(NamedTuple):
    """How a field's value is written."""

    kind: Kind
    width: int = 0
    """In fixed columns, the exact width. Text is padded on the right, and a number on the left."""
    digits: int = 1
    """The least number of digits before the point, which leading zeros make up."""
    places: int = 0
    notation: str = ""
    """For a date, its `strftime` format. For a number, its decimal sign and any thousands separator."""
    quoting: str = ""
    """`json`, `url`, or else the delimiter of a CSV cell, followed by `"` if the cell is always quoted."""
    schema: str = ""
    """The JSON of the declared schema that bounds it. The field's text is then JSON too."""
    stored_as: "FieldFormat | None" = None
    """In a record file, the format that a value must fit."""
    choices: tuple[str, ...] = ()
    """Values that the field is known to take."""
    is_deciding: bool = False
    """Whether it decides which other fields its record has, so that an ordinary case keeps it."""

    @property
    def unit(self) -> Decimal:
        return Decimal(1).scaleb(-self.places)

    def write(self, value: Value) -> str | None:
        """None if the value does not fit."""
        if isinstance(value, Decimal):
            text = self._write_number(value).rjust(self.width)
        elif isinstance(value, date):
            text = value.strftime(
                (self.notation if self.kind == "date" else "%Y-%m-%d").replace("%Y", f"{value.year:04}")
            )
        else:
            text = value
        if self.stored_as and self.stored_as.encode(text) is None:
            return None
        if self.width:
            return text.ljust(self.width) if len(text) <= self.width else None
        if self.quoting == "url":
            return quote(text, safe="", errors="replace")
        if self.quoting == "json":
            return json.dumps(text, ensure_ascii=False)
        needs_quotes = self.quoting.endswith('"') or (self.quoting and {*self.quoting, *'"\r\n'} & {*text})
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text

    def _write_number(self, value: Decimal) -> str:
        point, separator = (self.notation[:1], self.notation[1:]) if self.kind == "number" else ("", "")
        places = max(self.places, -int(value.as_tuple().exponent))
        whole, _, fraction = f"{value.copy_abs():{',' * bool(separator)}.{places}f}".partition(".")
        # In fixed columns, a minus takes the place of a leading zero.
        whole = whole.replace(",", separator).zfill(self.digits - (value < 0 and self.width > 0))
        return "-" * (value < 0) + whole + (point or ".") * bool(fraction) + fraction


@cache
def _validator(schema: str) -> Any:
    return input_validator(json.loads(schema))


class Field(NamedTuple):
    """One value of a record."""

    column: str
    """A name that the same field has in the other records."""
    text: str
    value: Value
    style: Style

    def with_value(self, value: Value) -> "Field | None":
        """None if the value does not fit, or could lead a program outside its folder."""
        if isinstance(value, str) and may_reach_outside(value):
            return None
        if not self.style.schema:
            text = self.style.write(value)
            return None if text is None else self._replace(text=text, value=value)
        if isinstance(value, Decimal) and self.style.kind == "number":
            return self.with_data(int(value) if value == value.to_integral_value() else float(value))
        return self.with_data(str(value))

    def with_data(self, data: Any) -> "Field | None":
        """For a declared field, with this JSON value. None if its schema does not allow it."""
        if not _validator(self.style.schema).is_valid(data) or re.search(r"[\r\n]", str(data)):
            return None
        return declared_field(self.column, data, self.style.schema)


def declared_field(name: str, data: Any, schema_json: str) -> Field:
    """A field of a command, with this JSON value."""
    text, schema = json.dumps(data, ensure_ascii=False), json.loads(schema_json)
    if type(data) in (int, float):
        steps = [] if schema.get("type") == "integer" else [schema.get("multipleOf", DEFAULT_STEP), data]
        places = max([0, *(-int(Decimal(repr(step)).normalize().as_tuple().exponent) for step in steps)])
        return Field(name, text, Decimal(repr(data)), Style("number", places=places, schema=schema_json))
    if schema.get("format") == "date" and (day := read_date(data)):
        return Field(name, text, day, Style("date", schema=schema_json))
    return Field(name, text, data if isinstance(data, str) else text, Style("text", schema=schema_json))


class Total(NamedTuple):
    """A control total. It is no field, since it follows from the other records."""

    text: str
    column: str
    """The column that it sums, or empty if it counts the records."""
    style: Style
    offset: int = 0
    """For a count, the headings and trailers that it includes."""


class Record(NamedTuple):
    """A line of input, an argument, a JSON document, or one of a scenario's commands."""

    parts: tuple[str | Field | Total, ...]
    """Its fields, and the text between them."""
    is_command: bool = False
    is_fixed: bool = False
    """Whether it is a heading or a trailer, which must stay in its place."""
    is_bounded: bool = False
    """Whether only its fields may change, and not its form. Its text is then a line of JSON."""
    is_request: bool = False

    @property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)

    @property
    def command(self) -> dict[str, Any]:
        return {field.column: json.loads(field.text) for _, field in self.fields()}

    def fields(self) -> Iterator[tuple[int, Field]]:
        """Each with its index among the parts."""
        return ((index, part) for index, part in enumerate(self.parts) if isinstance(part, Field))

    def with_part(self, index: int, part: str | Field | Total) -> "Record":
        return self._replace(parts=(*self.parts[:index], part, *self.parts[index + 1 :]))


Columns = Mapping[str, Sequence[Value]]
"""The values that each column has in the sample input."""


def collect_columns(records: Iterable[Record]) -> Columns:
    columns: dict[str, list[Value]] = defaultdict(list)
    for _, field in (each for record in records for each in record.fields()):
        if len(columns[field.column]) < COLUMN_VALUES_MAX:
            columns[field.column].append(field.value)
    return dict(columns)
