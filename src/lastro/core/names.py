"""Formats names and values for messages, matches names in any letter case, and suggests one for a misspelling."""

import difflib
import json
import re
from collections.abc import Collection, Iterable, Sequence

from lastro.core.errors import BadInputError, KeyPath
from lastro.core.long_decimals import LongDecimal

LISTED_NAMES_MAX = 12
QUOTED_CHARACTERS_MAX = 80


def quote(value: object) -> str:
    """A user's value as a message shows it: on one line, and cut short."""
    text = repr(value) if isinstance(value, str | LongDecimal) else json.dumps(value, default=str)
    return text if len(text) <= QUOTED_CHARACTERS_MAX else text[: QUOTED_CHARACTERS_MAX - 3] + "..."


def as_toml(text: str) -> str:
    """A TOML string literal for the whole text."""
    return f"'{text}'" if text.isprintable() and "'" not in text else json.dumps(text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('x') else 's'}"


def abridge(names: Sequence[object], total: int | None = None, shown: int = 3) -> str:
    """The first few names and a count of the rest, as in `a, b, c and 4 more`."""
    more = (len(names) if total is None else total) - len(names[:shown])
    return ", ".join(map(str, names[:shown])) + (f" and {more:,} more" if more > 0 else "")


def printable(text: str) -> str:
    """Text with its control characters escaped, so that it can neither control a terminal nor break XML."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def field_name(heading: str) -> str:
    """Normalises a heading to a name that an expression can use: `Invoice No.` becomes `invoice_no`."""
    return re.sub(r"\W+", "_", heading.strip().casefold()).strip("_")


def nearest(name: str, choices: Iterable[str]) -> str | None:
    """The choice most like `name`, or None when none is much like it."""
    by_folded = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def suggest(name: str, choices: Collection[str]) -> str:
    """The remedy for a name that is not among the choices."""
    if match := nearest(name, choices):
        return f"did you mean {match!r}?"
    if not choices:
        return "there is none to choose from"
    return f"choose from {abridge(list(map(repr, choices)), shown=LISTED_NAMES_MAX)}"


def unknown(what: str, name: str, choices: Collection[str]) -> str:
    """The message for a name that is not among the choices, with a suggestion."""
    return f"unknown {what} {quote(name)}; {suggest(name, choices)}"


def find_name(name: str, choices: Collection[str]) -> str | None:
    """The choice that `name` spells in some letter case, or None."""
    if name in choices:
        return name
    folded = name.casefold()
    return next((choice for choice in choices if choice.casefold() == folded), None)


def match_name(what: str, name: str, choices: Collection[str], place: KeyPath = ()) -> str:
    """As `find_name`, but raises `BadInputError` if nothing matches."""
    match = find_name(name, choices)
    if match is None:
        raise BadInputError(unknown(what, name, choices), place)
    return match
