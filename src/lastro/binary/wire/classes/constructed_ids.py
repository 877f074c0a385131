"""Finds the type ids that messages are given where they are built, in a member or through an imported constructor.

A message that is about to be read from the wire is often built with a placeholder. So a number that several classes
get in the same place is ignored.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from lastro.binary.wire.classes.constructors import ConstructorAnalysis, NumberPlace
from lastro.binary.wire.classes.subclasses import MessageClass

_AGREEING_SHARE_MIN = 0.75


class ConstructedIds(NamedTuple):
    """The ids by class name, and the member that holds them, as an offset in the base class."""

    ids: dict[str, int]
    member: int | None


def find_constructed_ids(
    family: Sequence[MessageClass], constructors: ConstructorAnalysis, known: Mapping[str, int], members: Container[int]
) -> ConstructedIds:
    """Uses the places that agree with the `known` ids, or without any, those that tell the most classes apart.

    Only arguments, and the offsets in `members`, are considered.
    """
    places = {
        place: ids
        for place, ids in _own_numbers(family, constructors).items()
        if (place.function or place.position in members) and len(ids) > 1
    }
    found: dict[str, int] = {}
    member = None
    for place in sorted(places, key=lambda place: (-len(places[place]), not place.is_whole_store)):
        ids = places[place]
        if _agrees(ids, known) if known else _fits(ids, found, is_first_member=member is None or bool(place.function)):
            found = ids | found
            member = place.position if member is None and not place.function else member
    return ConstructedIds(found, member)


def _own_numbers(
    family: Sequence[MessageClass], constructors: ConstructorAnalysis
) -> dict[NumberPlace, dict[str, int]]:
    """For each place, the number of each class that has exactly one there which no other class has."""
    seen: dict[NumberPlace, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for each in family:
        for construction in constructors.constructions(each.vtables[0][1]):
            for place, number in construction.numbers.items():
                in_base = place if place.function else place._replace(position=place.position - each.vtable.offset)
                seen[in_base][each.name].add(number)
    found = {}
    for place, by_class in seen.items():
        counts = Counter(number for numbers in by_class.values() for number in numbers)
        own = {name: [number for number in numbers if counts[number] == 1] for name, numbers in by_class.items()}
        found[place] = {name: numbers[0] for name, numbers in own.items() if len(numbers) == 1}
    return found


def _agrees(ids: Mapping[str, int], known: Mapping[str, int]) -> bool:
    same = [number == known[name] for name, number in ids.items() if name in known]
    return sum(same) >= max(2, _AGREEING_SHARE_MIN * len(same))


def _fits(ids: Mapping[str, int], found: Mapping[str, int], *, is_first_member: bool) -> bool:
    """Whether a place can be added to those found: no class gets two numbers, and no number two classes."""
    merged = {*ids.items(), *found.items()}
    return is_first_member and len(merged) == len(dict(merged)) == len({number for _, number in merged})
