"""The place and the key of each production button. They follow from the rules alone, so they last a whole game.

A button stands for a line: a type with its upgrades, or a chain of researches. Two lines share a place or a key only
if no epoch shows both, as with the Archery Range and the anti-aircraft gun.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from string import ascii_uppercase

from epochal.data.objects import Purchase
from epochal.data.schema import GameRules

COLUMNS = 8


@dataclass
class Line:
    """The options that take turns on one button, and where that button is."""

    names: list[str] = field(default_factory=list)
    epochs: set[int] = field(default_factory=set)
    """Those in which it may be shown."""
    wanted_key: str | None = None
    page: int = -1
    slot: int = -1
    key: str | None = None


class OptionLayout:
    """The buttons of some selected types, in the `slots` and with the keys that their commands leave free."""

    def __init__(
        self,
        rules: GameRules,
        makers: Collection[str],
        slots: Sequence[int],
        taken_keys: Collection[str | None],
        bound_keys: Mapping[str, str | None],
    ) -> None:
        """`bound_keys` has the player's keys for `advance` and `make_gate`."""
        self._rules = rules
        lines = list(self._lines(makers, bound_keys))
        self.lines = {name: line for line in lines for name in line.names}
        """By the name of an option."""
        self._place(lines, slots)
        self.turner_slot = slots[-1]
        """That of the button which turns the page. It is free if there are several pages."""
        if any(line.page for line in lines):
            self._place(lines, slots[:-1])
        first = [line for line in lines if not line.page]
        _give_keys(first, taken_keys)
        self.turner_key = free_letter("More", {*taken_keys, *(line.key for line in first)})
        for page in {line.page for line in lines} - {0}:
            _give_keys([line for line in lines if line.page == page], {*taken_keys, self.turner_key})

    def _lines(self, makers: Collection[str], bound_keys: Mapping[str, str | None]) -> Iterator[Line]:
        rules = self._rules
        roles = {getattr(rules.types[each], "role", None) for each in makers}
        if "citizen" in roles:
            built = {name: kind for name, kind in rules.buildings.items() if kind.built != "never"}
            yield from sorted(_grouped(built, rules.line_of), key=lambda line: self._is_unique(line, "town"))
            return
        trained = {name: kind for name, kind in rules.units.items() if set(makers).intersection(kind.trained_at)}
        yield from _grouped(trained, rules.line_of)
        if any(getattr(rules.types[each], "advances", False) for each in makers):
            yield Line(list(rules.epochs), set(range(len(rules.epochs))), bound_keys["advance"])
        if "wall" in roles:
            gates = {name: kind for name, kind in rules.buildings.items() if kind.role == "gate"}
            yield from (
                Line(each.names, each.epochs, bound_keys["make_gate"]) for each in _grouped(gates, rules.line_of)
            )
        known = {name: kind for name, kind in rules.researches.items() if set(makers).intersection(kind.researched_at)}
        chains = _grouped(known, _chain_starts(rules))
        yield from sorted(chains, key=lambda line: not known[line.names[0]].upgrades)

    def _is_unique(self, line: Line, role: str | None = None) -> bool:
        """Whether it is a building of which a player has one at most. Those are never on the first page."""
        kind = self._rules.buildings.get(line.names[0])
        return kind is not None and kind.built == "when_none" and role in (None, kind.role)

    def _place(self, lines: list[Line], slots: Sequence[int]) -> None:
        """An upgrade goes under its unit if there is room, and any other line in the first free place."""
        busy: dict[tuple[int, int], set[int]] = {}
        for line in lines:
            research = self._rules.researches.get(line.names[0])
            units = (self.lines[each] for each in (research.upgrades if research else ()) if each in self.lines)
            under = [(each.page, each.slot + COLUMNS) for each in units if each.slot + COLUMNS in slots]
            anywhere = ((page, slot) for page in count(int(self._is_unique(line))) for slot in slots)
            places = (place for choices in (under, anywhere) for place in choices)
            line.page, line.slot = place = next(each for each in places if line.epochs.isdisjoint(busy.get(each, ())))
            busy.setdefault(place, set()).update(line.epochs)


def free_letter(name: str, taken: Collection[str | None]) -> str | None:
    """Returns a letter that is not taken, from the name if possible."""
    return next(
        (each for each in name.upper() + ascii_uppercase if each in ascii_uppercase and each not in taken), None
    )


def _grouped(kinds: Mapping[str, Purchase], line_of: Mapping[str, str]) -> list[Line]:
    """Returns their lines, earliest first. An option is shown from the epoch before its first."""
    lines: dict[str, Line] = {}
    for name, kind in sorted(kinds.items(), key=lambda each: each[1].first_epoch):
        line = lines.setdefault(line_of[name], Line())
        line.names.append(name)
        line.epochs.update(range(kind.first_epoch - 1, kind.last_epoch + 1))
        line.wanted_key = line.wanted_key or kind.hotkey
    return list(lines.values())


def _chain_starts(rules: GameRules) -> dict[str, str]:
    """Returns the first of each research's chain. Where a chain forks, each later branch starts one of its own."""
    following = {kind.requires: name for name, kind in reversed(rules.researches.items())}
    starts = {}
    for name in rules.researches:
        start = name
        while (before := rules.researches[start].requires) and following[before] == start:
            start = before
        starts[name] = start
    return starts


def _give_keys(lines: list[Line], taken: Collection[str | None]) -> None:
    """Gives the original's keys first, and then free letters to the lines that are left."""

    def in_use(line: Line) -> set[str | None]:
        return {*taken, *(each.key for each in lines if each.epochs & line.epochs)}

    for line in lines:
        line.key = None if line.wanted_key in in_use(line) else line.wanted_key
    for line in lines:
        line.key = line.key or free_letter(line.names[0].removeprefix("Upgrade to "), in_use(line))
