"""Check digits, as in card numbers, bar codes and IBANs. A program refuses a record whose check digit is wrong."""

import re
from collections.abc import Callable, Sequence

DIGITS_MIN = 8
"""A shorter number is more likely an amount."""
_NUMBER, _IBAN = re.compile(rf"[0-9]{{{DIGITS_MIN},}}"), re.compile(r"[A-Z]{2}[0-9]{2}[0-9A-Z]{11,30}")


def keep_check_digits(text: str, samples: Sequence[str]) -> str:
    """The text with the check digits of the first scheme that all the samples follow, if there is one."""
    for form, correct in _SCHEMES:
        if form.fullmatch(text) and all(form.fullmatch(each) and correct(each, each) == each for each in samples):
            return correct(text, samples[0])
    return text


def _luhn(number: str, _sample: str) -> str:
    total = sum(sum(divmod(int(digit) * (2 - at % 2), 10)) for at, digit in enumerate(reversed(number[:-1])))
    return f"{number[:-1]}{-total % 10}"


def _gtin(number: str, _sample: str) -> str:
    total = sum(int(digit) * (1 if at % 2 else 3) for at, digit in enumerate(reversed(number[:-1])))
    return f"{number[:-1]}{-total % 10}"


def _iban(account: str, sample: str) -> str:
    """The country stays that of the sample, since it decides the length."""
    country, rest = sample[:2], account[4:]
    digits = "".join(str(int(character, 36)) for character in f"{rest}{country}00")
    return f"{country}{98 - int(digits) % 97:02}{rest}"


_SCHEMES: tuple[tuple[re.Pattern[str], Callable[[str, str], str]], ...] = (
    (_NUMBER, _luhn),
    (_NUMBER, _gtin),
    (_IBAN, _iban),
)
