"""Matches the ids and tokens that each side generates for itself, by where they appear and not by their text."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lastro.compare.plain_programs.values import Leaf, Tree
from lastro.lab.services.credentials import HTML_FIELD

ATTRIBUTES = "cookie attributes"
LONG_CHARACTERS = 16
"""A value of this length is no serial number, so it may be new in any response."""
_NO_VALUE = re.compile(r"(?i)|undefined|null|none|nil|nan|\[object .*|<.*>")
_WORD = re.compile(r"([\w-]+)")


class Place(NamedTuple):
    """Where a value stands. In one place, each of the original's values goes with exactly one of the remake's."""

    owner: str
    """A table, or the first segment of a request's path."""
    path: tuple[str, ...]

    def below(self, key: str) -> "Place":
        return Place(self.owner, (*self.path, key))


class GeneratedValues:
    """The pairs of values found so far in one scenario. `names` are keys, headers, cookies and columns."""

    def __init__(self, names: Sequence[str]) -> None:
        self.existing: tuple[set[str], set[str]] = (set(), set())
        """Each side's values that its database had from the start, which no response can generate."""
        self._names = {name.casefold() for name in names}
        self.pairs: set[tuple[str, str]] = set()
        self._known: tuple[dict[str, str], dict[str, str]] = ({}, {})
        """Each side's values that differ from their partner, with that partner."""
        self._equal: set[str] = set()
        """The values that both sides have generated alike."""
        self._by_place: dict[Place, tuple[dict[str, str], dict[str, str]]] = defaultdict(lambda: ({}, {}))

    def is_declared(self, place: Place) -> bool:
        last = place.path[-1].casefold() if place.path else ""
        return ATTRIBUTES not in place.path[:1] and not self._names.isdisjoint(
            (last, f"{place.owner.casefold()}.{last}")
        )

    def original_of(self, value: str) -> str | None:
        return self._known[1].get(value)

    def match(self, ours: str, theirs: str, place: Place, *, may_be_new: bool, is_identity: bool = False) -> bool:
        """Whether the two play the same role. Two kinds of thing may both number their `is_identity` from 1."""
        forward, backward = self._by_place[place]
        if ours in forward or theirs in backward:
            return forward.get(ours) == theirs
        known = ours in self._known[0], theirs in self._known[1]
        is_taken = not self._equal.isdisjoint((ours, theirs))
        if ours == theirs:
            self._equal.update([ours] * may_be_new)
            is_match = (ours, theirs) in self.pairs or is_identity or not all(known)
        else:
            is_match = (ours, theirs) in self.pairs or (may_be_new and (is_identity or not (any(known) or is_taken)))
        if is_match:
            forward[ours], backward[theirs] = theirs, ours
        if is_match and ours != theirs:
            self.pairs.add((ours, theirs))
            self._known[0][ours], self._known[1][theirs] = theirs, ours
        return is_match

    def align(self, ours: Tree | None, theirs: Tree, place: Place, *, creates: bool, sent: str) -> Tree:
        """The remake's tree, with the original's value wherever a declared one matches.

        A short value is new only in the answer to a request that `creates`, and none is new if the request `sent` it.
        """
        if isinstance(ours, dict) and isinstance(theirs, dict):
            return {
                key: self.align(ours.get(key), each, place.below(key), creates=creates, sent=sent)
                for key, each in theirs.items()
            }
        if isinstance(ours, list) and isinstance(theirs, list):
            paired = (self.align(*each, place, creates=creates, sent=sent) for each in zip(ours, theirs, strict=False))
            return [*paired, *theirs[len(ours) :]]
        if not (is_value(ours) and is_value(theirs) and self.is_declared(place)):
            return theirs
        assert isinstance(ours, Leaf) and isinstance(theirs, Leaf)
        one, other = _differing_word(str(ours.shown), str(theirs.shown), is_link=place.path[-1] == "location")
        is_own = place.path[0] != "json" or max(len(one), len(other)) >= LONG_CHARACTERS
        may_be_new = (creates or is_own) and not {one, other} & {*_WORD.findall(sent)}
        is_identity = creates and (place.path[1:] == ("id",) or place.path[-1] == "location")
        may_be_new &= not (all if is_identity else any)((one in self.existing[0], other in self.existing[1]))
        may_be_new &= place.path[-1] != "location" or bool(
            re.fullmatch(r"[\w-]*\d[\w-]* [\w-]*\d[\w-]*", f"{one} {other}")
        )
        if self.match(one, other, place, may_be_new=may_be_new, is_identity=is_identity):
            return ours
        return self.mismatched(theirs) if one == other else theirs

    def mismatched(self, theirs: Leaf) -> Leaf:
        """For a value whose text is equal on both sides, but whose role is not."""
        shown = f"{theirs.shown}, generated for another role"
        return Leaf(shown, theirs.type_name, shown, shown)

    def align_text(self, ours: Tree | None, theirs: Tree) -> Tree:
        """As `align`, for text that differs only in matched values, such as a link."""
        if isinstance(ours, dict) and isinstance(theirs, dict):
            return {key: self.align_text(ours.get(key), each) for key, each in theirs.items()}
        if isinstance(ours, list) and isinstance(theirs, list):
            return [*(self.align_text(*each) for each in zip(ours, theirs, strict=False)), *theirs[len(ours) :]]
        if not (isinstance(ours, Leaf) and isinstance(theirs, Leaf)):
            return theirs
        one, other = ours.compared, theirs.compared
        if not (isinstance(one, str) and isinstance(other, str) and "number" not in (ours.type_name, theirs.type_name)):
            return theirs
        if one == other:
            return self.mismatched(theirs) if self._has_stale_link(one) else theirs
        for (name, value), (_, partner) in zip(HTML_FIELD.findall(one), HTML_FIELD.findall(other), strict=False):
            if self.is_declared(place := Place("", (name,))):
                self.match(value, partner, place, may_be_new=min(len(value), len(partner)) >= LONG_CHARACTERS)
        words = _WORD.split(one), _WORD.split(self.translate_long(other))
        if len(words[0]) != len(words[1]):
            return theirs
        # A small number in a sentence may be an amount that only happens to equal an id.
        is_alike = all(
            a == b or ((a, b) in self.pairs and (max(len(a), len(b)) > 3 or words[0][at - 1].endswith(("/", "=", "#"))))
            for at, (a, b) in enumerate(zip(*words, strict=True))
        )
        return ours if is_alike else theirs

    def translate_long(self, text: str) -> str:
        """The remake's text, with the original's value in place of each long one that has a partner."""
        for value, partner in self._known[1].items():
            text = text.replace(value, partner) if len(value) >= LONG_CHARACTERS else text
        return text

    def _has_stale_link(self, text: str) -> bool:
        """Whether the text links to something by the original's id, where the remake has given it another."""
        for owner, value in re.findall(r"(?=/([\w-]+)/([\w-]+))", text):
            if self._by_place.get(Place(owner, ("json", "id")), ({}, {}))[0].get(value, value) != value:
                return True
        return False


def is_value(tree: Tree | None) -> bool:
    """Null, true, false, empty text and what a language prints for a missing value are never generated."""
    return isinstance(tree, Leaf) and tree.type_name != "word" and not _NO_VALUE.fullmatch(str(tree.shown))


def _differing_word(one: str, other: str, *, is_link: bool) -> tuple[str, str]:
    """Of two links, only the last segment is generated."""
    parts = one.rstrip("/").rpartition("/"), other.rstrip("/").rpartition("/")
    if not is_link:
        return one, other
    return (parts[0][2], parts[1][2]) if parts[0][0] == parts[1][0] else (one, other)
