"""Generates and shrinks dates. Bugs cluster at the ends of months, and a record's dates are seldom far apart."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from random import Random

ORIGIN = date(2000, 1, 1)
SPAN_DAYS = 40 * 365
NEAR_SHARE = 0.8
NEAR_DAYS = (-10, 120)
EDGE_SHARE = 0.4
_EDGE_MONTHS = (1, 3, 3)
"""The months whose beginnings are tried most: the turn of the year, and the end of February."""
_COMPACT_FORMATS = {6: ("%y%m%d", "%d%m%y", "%m%d%y"), 8: ("%Y%m%d", "%d%m%Y", "%m%d%Y")}
_EDGE_YEARS = (1900, 1950, 1970, 2000, 2038, 2050, 2069, 2100)
"""Years that are or are not leap years by exception, and common limits of two-digit years and of Unix time."""


def read_date(value: object) -> date | None:
    """Parses a date in JSON Schema's `date` format. None for any other value."""
    with suppress(ValueError):
        if isinstance(value, str) and str(found := date.fromisoformat(value)) == value:
            return found
    return None


def compact_date_formats(digits: str) -> list[str]:
    """The `strftime` formats in which six or eight digits are a date of recent or coming years."""
    formats = []
    for notation in _COMPACT_FORMATS.get(len(digits), ()) if digits.isascii() and digits.isdigit() else ():
        with suppress(ValueError):
            formats += [notation] * (1900 <= datetime.strptime(digits, notation).year < 2100)
    return formats


def draw_date(random: Random, near: date | None) -> date:
    """`near` is the date before it in the same record, if there is one."""
    if near and random.random() < NEAR_SHARE:
        day = days_after(near, random.randint(*NEAR_DAYS))
        months: Sequence[int] = [day.month]
    else:
        day = days_after(ORIGIN, random.randrange(SPAN_DAYS))
        months = [day.month, *_EDGE_MONTHS]
    if random.random() < EDGE_SHARE:
        return days_after(date(day.year, random.choice(months), 1), random.choice([-2, -1, -1, 0]))
    return day


def draw_edge_date(random: Random, near: date) -> date:
    """The end or the start of a month, most often of February, and now and then in a year where rules change."""
    year = random.choice([near.year, near.year, near.year + random.randint(-4, 4), random.choice(_EDGE_YEARS)])
    month = random.choice([near.month, near.month % 12 + 1, random.randint(1, 12), *_EDGE_MONTHS])
    return days_after(date(min(max(year, 1), date.max.year), month, 1), random.choice([-3, -2, -1, -1, 0]))


def simpler_dates(day: date, others: Sequence[date]) -> list[date]:
    """Earlier ones, the plainest first: the origin, the day after another date, and the start of a year or month."""
    plain = [ORIGIN, *(days_after(other, 1) for other in others), day.replace(month=1, day=1), day.replace(day=1)]
    return [each for each in plain if ORIGIN <= each < day]


def in_earlier_years(days: Sequence[date]) -> list[list[date]]:
    """The dates, all moved by the same number of years, to begin in the origin's leap year or the year after."""
    moved = []
    for years in (min(days).year - ORIGIN.year - later for later in (0, 1)):
        with suppress(ValueError):  # The 29th of February may not exist in that year.
            moved += [[day.replace(year=day.year - years) for day in days]] * (years > 0)
    return moved


def days_after(day: date, days: int) -> date:
    """Stops at the ends of the calendar."""
    return date.fromordinal(min(max(day.toordinal() + days, 1), date.max.toordinal()))
