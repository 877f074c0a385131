"""Prices water meter readings. Reads one card a line on stdin, and prints the billing register."""

import re
import sys
from dataclasses import dataclass
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from typing import NamedTuple

CENT = Decimal("0.01")
TAX_RATE = Decimal("0.055")  # F-4ZEDRD42
MONTH_DAYS = 30  # F-8WR10HZG
PERIOD_DAYS_MAX = 720
METER_WRAPS_AT = 100_000  # F-5AYJ7KYY
LAST_YEAR = 2049  # F-7978NVZV
HEADING = "ACCOUNT T READ ON    DAYS  USAGE STANDING      WATER       TAX      TOTAL"
REJECTED_STATUS = 4


@dataclass(frozen=True)
class Tariff:
    """For one month."""

    standing: Decimal
    tier_sizes_m3: tuple[int, int]
    rates: tuple[Decimal, Decimal, Decimal]


TARIFFS = {
    "D": Tariff(Decimal("8.50"), (10, 15), (Decimal("1.1250"), Decimal("1.6875"), Decimal("2.4150"))),
    "T": Tariff(Decimal("24.00"), (100, 400), (Decimal("1.4950"), Decimal("1.3125"), Decimal("1.1875"))),
}


class Date(NamedTuple):
    """Not a `datetime.date`, since the old program takes any two digits for a month or a day."""

    year: int
    month: int
    day: int


class CardError(Exception):
    """With the reason as the register words it."""


def read_date(yymmdd: str) -> Date:
    year = LAST_YEAR - (LAST_YEAR - int(yymmdd[:2])) % 100
    return Date(year, int(yymmdd[2:4]), int(yymmdd[4:]))


def days_between(start: Date, end: Date) -> int:
    months = (end.year - start.year) * 12 + end.month - start.month
    return months * MONTH_DAYS + min(end.day, MONTH_DAYS) - min(start.day, MONTH_DAYS)


def standing_charge(tariff: Tariff, days: int) -> Decimal:
    """Cut, not rounded (F-8SJ5V33B)."""
    return (tariff.standing * days / MONTH_DAYS).quantize(CENT, ROUND_DOWN)


def water_charge(tariff: Tariff, days: int, usage_m3: int) -> Decimal:
    """Tiers grow with the period in whole cubic metres, and each is rounded alone (F-1SX44AGX)."""
    first, second = (size * days // MONTH_DAYS for size in tariff.tier_sizes_m3)
    charge, left = Decimal(0), usage_m3
    for size, rate in zip((first, second, usage_m3), tariff.rates, strict=True):
        charge += (min(left, size) * rate).quantize(CENT, ROUND_HALF_UP)
        left -= min(left, size)
    return charge


def tax_on(net: Decimal) -> Decimal:
    return (net * TAX_RATE).quantize(CENT, ROUND_HALF_UP)


def bill(card: str) -> str:
    """The card's line in the register. Its columns are in legacy/RDGREC.cpy."""
    account, code = card[:6], card[6:7]
    if not (figures := re.match(r"(\d{6})(\d{6})(\d{5})(\d{5})", card[7:], re.ASCII)):
        raise CardError("NOT NUMERIC")
    if code not in TARIFFS:
        raise CardError("UNKNOWN TARIFF")
    start, end = read_date(figures[1]), read_date(figures[2])
    days = days_between(start, end)
    if not 1 <= days <= PERIOD_DAYS_MAX:
        raise CardError("BAD PERIOD")
    usage_m3 = (int(figures[4]) - int(figures[3])) % METER_WRAPS_AT
    standing, water = standing_charge(TARIFFS[code], days), water_charge(TARIFFS[code], days, usage_m3)
    tax = tax_on(standing + water)
    amounts = f"{standing:9.2f}{water:11,.2f}{tax:10,.2f}{standing + water + tax:11,.2f}"
    return f"{account}  {code} {end.year}-{end.month:02}-{end.day:02}{days:5}{usage_m3:7}{amounts}"


def main() -> int:
    billed = rejected = 0
    print(HEADING)
    for card in sys.stdin:
        try:
            print(bill(card))
            billed += 1
        except CardError as reason:
            print(f"{card.rstrip()[:6]:6}  *** {reason!s:16} ***")
            rejected += 1
    print(f"BILLED{billed:7}  REJECTED{rejected:7}")
    return REJECTED_STATUS if rejected else 0


if __name__ == "__main__":
    sys.exit(main())
