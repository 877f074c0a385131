"""Ids, topics and citations as text. Every query imports this, so it imports little."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator

FINDING, QUESTION, FIX = "F", "Q", "X"
ID = re.compile(r"[FQX]-[0-9A-Z]{1,20}")
SLUG_CHARACTERS_MAX = 60
_LETTERS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_CITATION = re.compile(
    r"~~(?=\S)[^~\n]{1,200}(?<=\S)~~|(?<![0-9A-Za-z])([FQX]-[0-9A-Za-z]{1,20}|[fq]-[0-9][0-9a-z]{7})(?![0-9A-Za-z])"
)
_MADE_HERE = re.compile(rf"[FQ]-[0-9][{_LETTERS}]{{7}}")
_MARKS = re.compile("[\u0300-\u036f]")
_UNACCENTED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "\N{LATIN SMALL LETTER DOTLESS I}": "i"}
)


def fold(text: str) -> str:
    """Without letter case or accents."""
    if text.isascii():
        return text.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_UNACCENTED)


def slug(text: str) -> str:
    """A topic's one spelling, which is also fit for a file's name."""
    whole = "-".join(re.findall(r"[^\W_]+[+#]*", fold(text)))
    return whole if len(whole) <= SLUG_CHARACTERS_MAX else whole[:SLUG_CHARACTERS_MAX].rsplit("-", 1)[0]


def make_id(prefix: str, origin: str | None = None) -> str:
    """One of 340 billion, so that branches need not agree on a counter. The same `origin` gives the same id."""
    entropy = os.urandom(9) if origin is None else hashlib.sha256(origin.encode(errors="replace")).digest()
    # The digit in front keeps an id from spelling a word.
    return f"{prefix}-{int.from_bytes(entropy[7:9]) % 10}" + "".join(_LETTERS[byte % 32] for byte in entropy[:7])


def citations(text: str) -> Iterator[tuple[int, str]]:
    """Each id with its offset. One that is ~~struck through~~ is only mentioned."""
    return ((found.start(), found[1].upper()) for found in _CITATION.finditer(text) if found[1])


def is_made_here(cited: str) -> bool:
    """Whether it can only be an id, wherever it stands."""
    return bool(_MADE_HERE.fullmatch(cited)) and not cited[2:].isdigit()


def shortens(start: str, id_: str) -> bool:
    """An id of digits alone is a counter's, and F-021 is no short form of F-0212."""
    return len(start) >= len("F-1234") and id_.startswith(start) and not id_[2:].isdigit()


def looks_like_an_id(cited: str) -> bool:
    """As opposed to the name of an aircraft, or a word."""
    return len(cited) > len("F-117") and cited[2].isdigit()
