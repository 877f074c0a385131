"""Tries a tool's options, alone and in pairs, on one text that has every kind of character.

A shrunk case shows that an option is accepted, or that a tab is handled, but seldom what the option does to a tab.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random

from lastro.explore.observer import Observer
from lastro.explore.setup import EXPLORED_FOLDER
from lastro.lab.cases.case import ARGUMENTS, STDIN, Case
from lastro.lab.generators.fields import Record
from lastro.lab.generators.parsing import parse_text

TRIED_MAX, KEPT_MAX = 60, 12
FILE_NAME = "explored.txt"
_LINE_WORDS = (0, 1, 3, 8, 8, 15, 15, 30, 60)
_SEPARATORS = (*" " * 8, "  ", "\t", "\t", " \t", "\b", "\r", ", ", "-")
_WORDS = ("a", "of", "Mixed", "UPPER", "letters", "42", "3.50", "Zoë", "日本語", "extraordinarily", "x" * 45)


def find_combinations(observer: Observer, options: Sequence[Record]) -> list[Case]:
    """The cases that the original accepts, and for which it writes something that it writes for no other."""
    cases = observer.subject.cases
    own = {name: each for name, each in cases.items() if f"/{EXPLORED_FOLDER}/" not in name} or cases
    first = min(own.values(), key=lambda each: (not each.sources[STDIN], each.size))
    if not (first.sources[STDIN] and (options or first.sources[ARGUMENTS])):
        return []
    mixed = first.with_source(STDIN, parse_text("input", _mixed_text()))
    is_free_text = not any(each.is_command or each.is_bounded for each in first.sources[STDIN])
    observed = observer.observe(mixed) if is_free_text else None
    base, found = mixed if observed and not observed.is_refused else first, dict[tuple[str, bool], Case]()
    for case, _ in zip(_variants(base, options), range(TRIED_MAX), strict=False):
        if (observed := observer.observe(case)) and not observed.is_refused and observed.text.strip():
            found.setdefault((observed.text, observed.differs), case)
    return [case for case in found.values() if case.texts != first.texts][:KEPT_MAX]


def _variants(case: Case, options: Sequence[Record]) -> Iterator[Case]:
    own = case.sources[ARGUMENTS]
    yield from (case, case.with_source(ARGUMENTS, []))
    if not options:
        return
    # The input twice, once from a file and once from stdin.
    yield case.with_source(FILE_NAME, case.sources[STDIN]).with_source(
        ARGUMENTS, [*own, Record((FILE_NAME,)), Record(("-",))]
    )
    flags = [each for each in options if each.text.startswith("-") and each.text not in ("--help", "--version")]
    for chosen in (*combinations(flags, 1), *combinations(flags, 2)):
        yield case.with_source(ARGUMENTS, [*chosen, *own])


def _mixed_text() -> str:
    random = Random(0)
    lines = (
        "".join(random.choice(_WORDS) + random.choice(_SEPARATORS) for _ in range(count)) for count in _LINE_WORDS * 2
    )
    return "\n".join(lines)
