"""Gives fields other values of the same form, such as a program meets every day."""

import json
import re
import string
from collections.abc import Collection
from datetime import date
from decimal import Decimal
from random import Random

from lastro.lab.generators.check_digits import DIGITS_MIN, keep_check_digits
from lastro.lab.generators.dates import compact_date_formats, days_after
from lastro.lab.generators.fields import EXACT, Columns, Field, Record, Value

ATTEMPTS, DATE_ATTEMPTS = 8, 300
SHIFT_DAYS, JITTER_DAYS = 400, 10
CODE_SAMPLES_MIN = 6
"""A column with this many values, of which most are repeats, is taken to contain codes, such as a record's type."""
_ALPHABETS = (string.ascii_lowercase, string.ascii_uppercase, string.digits)


class OrdinaryValues:
    """Varies the records of one case. Equal values stay equal, so a key still matches between two files.

    `keywords` are the lower-case words that the program knows. They change only into others of their column.
    """

    def __init__(self, random: Random, columns: Columns, keywords: Collection[str] = ()) -> None:
        self._random, self._columns, self._keywords = random, columns, keywords
        self._chosen: dict[Value, Value] = {}
        self._shift_days = random.randint(-SHIFT_DAYS, SHIFT_DAYS)

    def vary_record(self, record: Record, columns: Collection[str] | None = None) -> Record:
        """Changes the fields of these columns, or all. If it has none of them, another field is changed.

        That is not so for a request, as one unknown id would have the whole case refused.
        """
        fields = [each for each in record.fields() if not each[1].style.is_deciding]
        wanted = [each for each in fields if columns is None or each[1].column in columns]
        for index, field in wanted or self._random.sample(fields, min(len(fields), not record.is_request)):
            record = record.with_part(index, self.vary(field))
        return record

    def vary(self, field: Field) -> Field:
        """The field itself, if no other value fits."""
        if field.style.is_deciding:
            return field
        if field.value in self._chosen and (known := field.with_value(self._chosen[field.value])):
            return known
        if field.style.schema and (field.style.kind == "text" or '"enum"' in field.style.schema):
            varied = draw_from_schema(field, self._random)
        else:
            values = (self._with_check_digits(self._value(field), field) for _ in range(ATTEMPTS))
            fitting = (field.with_value(value) for value in values if value != field.value)
            varied = next(
                (new for new in fitting if new and _is_still_a_date(field.text.strip(' "'), new.text.strip(' "'))),
                field,
            )
        # Small numbers and codes are equal by chance, or by their meaning.
        if not (self._is_code(field) or (isinstance(field.value, Decimal) and abs(field.value) < 100)):
            self._chosen[field.value] = varied.value
        return varied

    def _is_code(self, field: Field) -> bool:
        column, value = self._columns.get(field.column, ()), field.value
        if isinstance(value, date) or (isinstance(value, Decimal) and (field.style.places or abs(value) >= 100)):
            return False
        is_repeated = len(column) >= CODE_SAMPLES_MIN and 2 * len({*column}) <= len(column)
        return is_repeated or (isinstance(value, str) and value.lower() in self._keywords)

    def _with_check_digits(self, value: Value, field: Field) -> Value:
        def written(each: Value) -> str:
            return str(each).zfill(field.style.digits)

        if isinstance(value, date) or len(written(value)) < DIGITS_MIN:
            return value
        samples = [written(each) for each in (field.value, *self._columns.get(field.column, ())) if each]
        kept = keep_check_digits(written(value), samples) if samples else written(value)
        return value if kept == written(value) else type(value)(kept)

    def _value(self, field: Field) -> Value:
        value, random = field.value, self._random
        column = [each for each in self._columns.get(field.column, ()) if type(each) is type(value)] or [value]
        if field.text.strip('"') in field.style.choices and len(field.style.choices) > 1:
            return random.choice(field.style.choices)
        if self._is_code(field):
            return random.choice(column)
        if isinstance(value, date):
            return days_after(value, self._shift_days + random.randint(-JITTER_DAYS, JITTER_DAYS))
        if isinstance(value, str):
            return re.sub(r"(?P<time>\d\d(?::\d\d)+)|[A-Za-z]+|[0-9]+", self._word, value)
        model = random.choice(column) if random.random() < 0.25 or not value else value
        assert isinstance(model, Decimal)
        units = abs(int(EXACT.divide(model, field.style.unit)))
        if random.random() < 0.5:
            reach = max(units // 5, 3)
            units = random.randint(max(units - reach, 1), units + reach)
        else:
            units = random.randrange(10 ** (len(str(units)) - 1), 10 ** len(str(units)))
        return EXACT.multiply(Decimal(units), field.style.unit).copy_sign(value)

    def _word(self, found: re.Match[str]) -> str:
        pick = self._random.choice
        if found["time"]:
            return ":".join(f"{pick(range(60 if index else 24)):02}" for index in range(found[0].count(":") + 1))
        if found[0].lower() in self._keywords and not found[0].isdigit():
            return found[0]
        alphabets = [next(each for each in _ALPHABETS if character in each) for character in found[0]]
        drawn = ("".join(map(pick, alphabets)) for _ in range(DATE_ATTEMPTS))
        return next((each for each in drawn if _is_still_a_date(found[0], each)), found[0])


def _is_still_a_date(old: str, new: str) -> bool:
    """Digits such as 150324 may be a date in several formats, and only the program knows which."""
    return {*compact_date_formats(old)} <= {*compact_date_formats(new)}


def words_in(text: str, shortest: int = 2) -> set[str]:
    """Its runs of letters, in lower case."""
    return set(re.findall(rf"[^\W\d_]{{{shortest},}}", text.lower()))


def draw_from_schema(field: Field, random: Random) -> Field:
    """The field with another value that its declared schema allows. The field itself, if none is found."""
    # Most programs declare no schema, and these modules are slow to import.
    from lastro.lab.generators.command_shapes import SchemaAlternatives
    from lastro.lab.generators.hints import Hints
    from lastro.lab.generators.schema_sampling import Sampler

    forms = SchemaAlternatives(json.loads(field.style.schema))
    sampler = Sampler(forms, Hints(), random)
    for _ in range(ATTEMPTS):
        drawn = field.with_data(sampler.draw(forms.top, field.column))
        if drawn and (drawn.text != field.text or '"enum"' in field.style.schema):
            return drawn
    return field
