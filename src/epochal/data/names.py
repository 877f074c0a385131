"""Looks up names as people type them: in any letter case, and sometimes misspelt."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache
from unicodedata import normalize

from epochal.data.errors import GameError

LISTED_MAX = 12


@lru_cache(maxsize=4096)
def fold_name(name: str) -> str:
    """The form in which two spellings of one name are equal."""
    return " ".join(normalize("NFC", name).casefold().split())


class NameLookup:
    """A case-insensitive set of names of one kind, such as the types or a scenario's tags."""

    def __init__(self, noun: str, names: Iterable[str] = ()) -> None:
        self._noun = noun
        self._spellings = {fold_name(name): name for name in names}

    def __contains__(self, name: str) -> bool:
        return fold_name(name) in self._spellings

    def names(self) -> list[str]:
        return list(dict.fromkeys(self._spellings.values()))

    def add(self, name: str, *, meaning: str | None = None) -> str:
        """Add a name, or an alias of `meaning`.

        Returns the normalised name, which is the first spelling that was added.
        """
        return self._spellings.setdefault(fold_name(name), meaning or name)

    def normalise(self, name: str) -> str:
        """The normalised spelling of `name`. Raises a `GameError` that says what to write instead if it is unknown."""
        folded = fold_name(name)
        if folded in self._spellings:
            return self._spellings[folded]
        raise GameError(f"unknown {self._noun} {name[:80]!r}; {self._suggestion(folded[:80])}")

    def _suggestion(self, folded: str) -> str:
        longer = [known for known in self._spellings if known.startswith((f"{folded} ", f"{folded}_"))]
        if nearest := longer or get_close_matches(folded, self._spellings, n=1):
            return f"did you mean {self._spellings[nearest[0]]!r}?"
        known = self.names()
        if not known:
            return "there are none"
        return f"choose from {', '.join(known[:LISTED_MAX])}{', ...' if len(known) > LISTED_MAX else ''}"
