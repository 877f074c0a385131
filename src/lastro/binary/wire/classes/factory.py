"""Finds the factory: the function that creates a message of the class that a number stands for.

A candidate is any function that soon mentions several of the classes. It is run to see which input it branches on,
and then with each value of that input. So it does not matter whether the `switch` became a table or comparisons.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass

from lastro.binary.wire.classes.constructors import ConstructorAnalysis
from lastro.binary.wire.emulation.construction import ConstructionState
from lastro.binary.wire.emulation.memory import BLOCK, MemoryCell
from lastro.binary.wire.emulation.tagged_values import Sources, mask

CANDIDATES_MAX = 1000
NUMBERS_MAX = 4096
STEPS_MAX = 1_000_000
_FRUITLESS_RUNS_MAX = 24
_SELECTORS_MAX = 3
_ARGUMENTS = 5
_CASES_BYTES = 1024
"""The next two classes are mentioned within this distance."""
_PROLOGUE_BYTES = 768
_NEAREST_STARTS = 4
_BODY_BYTES = 8192
_NEIGHBOURS = 0, -1, 1, -2, 2
_GAP_MAX = 16


@dataclass
class Factory:
    """A factory, and the number for which it creates each class."""

    address: int
    ids: dict[int, int]
    """By the class's first vtable. A class that several numbers create is left out."""
    sizes: dict[int, int]
    wire_offset: int | None
    """Where the number is in the buffer, or None if it is an argument or an import's result."""


def find_factory(constructors: ConstructorAnalysis) -> Factory | None:
    """Only a function that creates most of the classes counts, since a key's handler has the same form."""
    constructors.interpreter.steps_left = STEPS_MAX
    for start in _candidates(constructors)[:CANDIDATES_MAX]:
        machine = _run(constructors, start, frozenset(), 0)
        branches = (each.environment for each in reversed(machine.decisions) if each.outcome is not None)
        selectors = dict.fromkeys([*machine.table_indices, *branches])  # A table of 256 entries needs no branch.
        for selector in [each for each in selectors if _is_one_input(constructors, each)][:_SELECTORS_MAX]:
            factory = _try_numbers(constructors, start, selector)
            if len(factory.ids) > 1 and 2 * len(factory.ids) > len(constructors.vtables):
                return factory
    return None


def _candidates(constructors: ConstructorAnalysis) -> list[int]:
    """The possible starts of functions before closely spaced mentions of the classes, the likeliest first."""
    marks = constructors.marks
    later = marks[min(2, len(constructors.vtables) - 1) :]
    dense = [mark for mark, other in zip(marks, later, strict=False) if other - mark < _CASES_BYTES]
    starts = sorted(_referenced_addresses(constructors, dense))
    found: set[int] = set()
    for mark in dense:
        end = bisect_right(starts, mark)
        found.update(starts[max(0, min(end - _NEAREST_STARTS, bisect_left(starts, mark - _PROLOGUE_BYTES))) : end])
    return sorted(found, key=lambda start: (bisect_left(marks, start) - bisect_left(marks, start + _BODY_BYTES), start))


def _referenced_addresses(constructors: ConstructorAnalysis, marks: list[int]) -> set[int]:
    """A factory may only be registered, and never called by name, so any four bytes may be its address."""
    image = constructors.image
    found = {*constructors.function_starts, *image.exports}
    pages = {(mark - back) >> 16 for mark in marks if mark < 2**32 for back in (0, _BODY_BYTES)}
    if pages and image.is_fixed:
        pattern = re.compile(b"|".join(re.escape((page & 0xFFFF).to_bytes(2, "little")) for page in pages))
        for data in (section.data for section in image.sections):
            ends = (match.end() for match in pattern.finditer(data, 2))
            found.update(int.from_bytes(data[end - 4 : end], "little") for end in ends)
    return set(filter(image.is_code, found))


def _is_one_input(constructors: ConstructorAnalysis, sources: Sources) -> bool:
    """Whether the sources are an argument, an import's result, or adjacent bytes that an argument leads to."""
    space, first = constructors.interpreter.space, min(sources)
    if first >= space.inputs:
        return len(sources) == 1
    return space.arena <= first < space.messages and len(sources) == max(sources) - first + 1 <= 4


def _run(constructors: ConstructorAnalysis, start: int, selector: Sources, number: int) -> ConstructionState:
    interpreter = constructors.interpreter
    arguments = [interpreter.argument(index) for index in range(_ARGUMENTS)]
    arguments = [each._replace(number=number) if each.sources == selector else each for each in arguments]
    machine = constructors.runner.enter(start, arguments)
    for index, source in enumerate(sorted(selector)):
        machine.memory.cells[source] = MemoryCell(number >> 8 * index & 0xFF, source)
    if interpreter.space.result in selector:
        machine.import_result = number
    return constructors.runner.run(machine)


def _try_numbers(constructors: ConstructorAnalysis, start: int, selector: Sources) -> Factory:
    """Tries the numbers that the code compares with, those in a jump table, and those near any that gave a class."""
    space = constructors.interpreter.space
    is_in_buffer = min(selector) < space.messages
    highest = mask(len(selector)) if is_in_buffer else 2**31 - 1
    numbers: dict[int, set[int]] = defaultdict(set)
    sizes: dict[int, int] = {}
    queue = [0, 0x80]  # A test of the sign compares with no number.
    queued = set(queue)
    fruitless_count = 0
    for count, number in enumerate(queue):
        if count >= NUMBERS_MAX or (fruitless_count > _FRUITLESS_RUNS_MAX and len(numbers) < 2):
            break
        machine = _run(constructors, start, selector, number)
        compared = [number + each.hint for each in machine.decisions if each.environment == selector and each.hint]
        wanted = [(each if each >= 0 else each & 0xFF) + step for step in _NEIGHBOURS for each in compared]
        if selector in machine.table_indices:
            wanted += [number - 1, number + 1]
        else:
            fruitless_count += 1
        if machine.object in machine.buffers:
            vtable = machine.stored[-1]
            if vtable not in numbers:
                wanted += [*range(number - _GAP_MAX, number + _GAP_MAX), *range(256 if numbers else 0)]
            numbers[vtable].add(number)
            sizes[vtable] = machine.buffers[machine.object]
        fresh = [each for each in dict.fromkeys(wanted) if 0 <= each <= highest and each not in queued]
        queue += fresh
        queued.update(fresh)
    # An argument of one byte ignores the higher ones.
    ids = {vtable: min(found) for vtable, found in numbers.items() if len({each & 0xFF for each in found}) == 1}
    return Factory(start, ids, sizes, (min(selector) - space.arena) % BLOCK if is_in_buffer else None)
