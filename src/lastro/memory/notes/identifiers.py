"""Ids, topics and citations of notes. Every query imports this module, so it imports little."""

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
_GENERATED_ID = re.compile(rf"[FQ]-[0-9][{_LETTERS}]{{7}}")
_MARKS = re.compile("[\u0300-\u036f]")
_UNACCENTED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "\N{LATIN SMALL LETTER DOTLESS I}": "i"}
)


def normalise_text(text: str) -> str:
    """The text in lower case and without accents."""
    if text.isascii():
        return text.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_UNACCENTED)


def slug(text: str) -> str:
    """The normalised spelling of a topic, which is also safe in a file name."""
    whole = "-".join(re.findall(r"[^\W_]+[+#]*", normalise_text(text)))
    return whole if len(whole) <= SLUG_CHARACTERS_MAX else whole[:SLUG_CHARACTERS_MAX].rsplit("-", 1)[0]


def make_id(prefix: str, origin: str | None = None) -> str:
    """A random id, one of 340 billion, so that branches need no shared counter. The same `origin` gives the same id."""
    entropy = os.urandom(9) if origin is None else hashlib.sha256(origin.encode(errors="replace")).digest()
    # The digit in front keeps an id from spelling a word.
    return f"{prefix}-{int.from_bytes(entropy[7:9]) % 10}" + "".join(_LETTERS[byte % 32] for byte in entropy[:7])


def citations(text: str) -> Iterator[tuple[int, str]]:
    """The offset and id of each citation. An id that is ~~struck through~~ is a mention, and not a citation."""
    return ((found.start(), found[1].upper()) for found in _CITATION.finditer(text) if found[1])


def is_generated_id(cited: str) -> bool:
    """Whether it has exactly the form that `make_id` gives, so that it cannot be anything but an id."""
    return bool(_GENERATED_ID.fullmatch(cited)) and not cited[2:].isdigit()


def is_abbreviation(start: str, id_: str) -> bool:
    """Whether `start` abbreviates the id. Ids from a counter have no abbreviations: F-021 is not F-0212."""
    return len(start) >= len("F-1234") and id_.startswith(start) and not id_[2:].isdigit()


def looks_like_an_id(cited: str) -> bool:
    """Whether it is more likely an id than a word, or an aircraft such as F-117."""
    return len(cited) > len("F-117") and cited[2].isdigit()
