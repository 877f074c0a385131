"""Values at which programs often go wrong, and those that a program itself contains, each with its neighbours."""

import string
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from random import Random
from typing import NamedTuple

from lastro.lab.generators.dates import days_after, draw_edge_date
from lastro.lab.generators.fields import EXACT, Field, Style, Value

TEXT_LENGTH_MAX = 5_000
_POWERS_OF_TWO = (7, 8, 15, 16, 24, 31, 32, 53, 63, 64)
_LENGTHS = (1, 2, 8, 9, 16, 17, 31, 33, 65, 81, 129, 256, 257, 1025, 4097)
_NOT_ASCII = ("é", "Zoë Müller", "ß", "İ", "日本語", "\N{GRINNING FACE}", "e\N{COMBINING ACUTE ACCENT}", "\xa0")
_CHARACTERS = (*" \t\b\r\f\x1b\"'\\,;:.-+*%&=<>()[]{}|^$#?!_0aZ", *_NOT_ASCII)
_ODD_NUMBERS = (
    "",
    " ",
    "x",
    "-",
    "+{}",
    "0{}",
    "{}.",
    "{}.5",
    "{}.005",
    " {}",
    "{} ",
    "{}x",
    "{}-",
    "1e3",
    "0x10",
    "-0",
)


class Constants(NamedTuple):
    """Strings and numbers that a program contains or compares against."""

    strings: Sequence[str] = ()
    numbers: Sequence[Decimal] = ()

    def __bool__(self) -> bool:
        return bool(self.strings or self.numbers)


def _known_edges(style: Style) -> list[Value]:
    """The values that a field is known to take, and those that fill it."""
    return [*style.choices, *(style.stored_as.extremes if style.stored_as else ())]


class UnusualValues:
    """Draws values for a field. They may not fit it."""

    def __init__(self, random: Random) -> None:
        self._random = random

    def edge_case(self, field: Field) -> Value:
        value, random = field.value, self._random
        if (known := _known_edges(field.style)) and random.random() < 0.4:
            return random.choice(known)
        if isinstance(value, str):
            return self.text(value)
        if random.random() < 0.1:
            return random.choice(_ODD_NUMBERS).format(field.text.strip(' "'))
        if isinstance(value, date):
            return self._impossible_date(value, field.style) if random.random() < 0.1 else draw_edge_date(random, value)
        return self.number(value, field.style.unit)

    def number(self, value: Decimal, unit: Decimal) -> Decimal:
        """Zero, a negative number, one that overflows, a round one, or one of any size."""
        random = self._random
        size = random.randint(1, random.choice([3, 6, 12, 21]))
        choices: list[Decimal | int] = [
            0,
            value,
            2 ** random.choice(_POWERS_OF_TWO),
            10**size,
            *[random.randrange(10**size)] * 3,
        ]
        number = EXACT.multiply(Decimal(random.choice(choices)), random.choice([Decimal(1), unit]))
        number = EXACT.quantize(number, unit)
        return self._neighbour(number.copy_negate() if random.random() < 0.15 else number, unit)

    def text(self, value: str) -> str:
        """Empty, long or not ASCII, or the text with a small change."""
        random, at = self._random, self._random.randint(0, len(value))
        edited = (
            value[:at]
            + random.choice(_CHARACTERS) * random.choice([1, 1, 1, 2, 9])
            + value[at + random.randint(0, 1) :]
        )
        return random.choice(
            [
                "",
                self._of_length(value, random.choice(_LENGTHS)),
                self._of_length(value, random.randint(1, 100)),
                random.choice(_NOT_ASCII),
                random.choice([value.upper(), value.lower(), f" {value}", f"{value} ", value[:at]]),
                str(self.number(Decimal(1), Decimal(1))),
                *[edited] * 4,
            ]
        )

    def from_constants(self, field: Field, constants: Constants) -> Value:
        value, random = field.value, self._random
        wants_text = random.random() < (0.7 if isinstance(value, str) else 0.15)
        if constants.strings and (wants_text or not constants.numbers):
            return self._with_string(value if isinstance(value, str) else field.text, random.choice(constants.strings))
        constant = random.choice(constants.numbers)
        if isinstance(value, Decimal):
            return self._with_number(value, field.style, constant)
        whole = int(constant) + random.choice([-1, 0, 0, 1])
        if isinstance(value, date):
            return self._date_with(value, whole)
        return self._of_length(value, whole) if 0 <= whole <= TEXT_LENGTH_MAX and random.random() < 0.8 else str(whole)

    def _neighbour(self, number: Decimal, unit: Decimal) -> Decimal:
        return EXACT.fma(Decimal(self._random.choice([-1, 0, 0, 1])), unit, number)

    def _of_length(self, value: str, length: int) -> str:
        return (value + (value.strip() or self._random.choice(string.ascii_letters)) * length)[:length]

    def _with_string(self, value: str, constant: str) -> str:
        random = self._random
        at = random.randint(0, len(value))
        if random.random() < 0.5:
            return constant
        near = [constant.swapcase(), constant[:-1], constant + "x"]
        # A program may compare a prefix, a suffix, or one character at a time.
        inside = [constant + value, value + constant, value[:at] + constant + value[at + len(constant) :]]
        return random.choice([*near, *inside, value[:at] + constant + value[at:], inside[-1]])

    def _with_number(self, value: Decimal, style: Style, constant: Decimal) -> Decimal:
        """A program may count in cents where the input has a point, or the reverse, or compare a sum."""
        scaled = EXACT.multiply(constant, style.unit) if style.places else constant
        if not style.places and constant != constant.to_integral_value():
            scaled = EXACT.multiply(constant, Decimal(100))
        moved = self._random.choice([EXACT.add, EXACT.subtract])(value, scaled)
        number = self._random.choice([constant, constant, scaled, scaled, moved])
        return self._neighbour(EXACT.quantize(number, style.unit), style.unit)

    def _date_with(self, day: date, number: int) -> date:
        """The number as a whole date, as a part of this one, or as days after it."""
        choices = [days_after(day, number), days_after(day, -number)]
        parts = [(number // 10_000, number // 100 % 100, number % 100), (number, day.month, day.day), (number, 1, 1)]
        parts += [(number, 12, 31), (2000 + number, day.month, day.day), (day.year, number, day.day)]
        for year, month, day_of_month in [*parts, (day.year, day.month, number)]:
            with suppress(ValueError, OverflowError):
                choices += [date(year, month, day_of_month)] * (1500 < year < 2500)
        return self._random.choice(choices)

    def _impossible_date(self, day: date, style: Style) -> str:
        month, day_of_month = self._random.choice([(2, 29), (2, 30), (4, 31), (13, 1), (0, 1), (1, 0), (1, 32)])
        return day.strftime(style.notation.replace("%m", f"{month:02}").replace("%d", f"{day_of_month:02}"))
