"""Shrinks a failing stream (test-case reduction): simplifies it for as long as it keeps its fault.

A stream is simpler with fewer commands, then with less setup, then with fewer overrides, and last with rounder numbers
and earlier times. Each pass offers candidates in that order and keeps any that still fails, and the passes repeat until
none helps. It knows nothing of what the values mean: a candidate that makes no sense is refused, and costs a trial.

A command without a time is a record of input, where the fault often begins at one exact value. So each of its whole
numbers is bisected, and its dates and the digits in its text are simplified too.

The limit counts trials and not seconds, so one seed shrinks to one scenario on any machine.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from lastro.core import fast_json
from lastro.lab.fuzz.oracles import HANG, StreamResult
from lastro.lab.fuzz.streams import CommandStream
from lastro.lab.generators.dates import in_earlier_years, read_date, simpler_dates
from lastro.lab.generators.hints import Hints

TRIALS_MAX = 400
HANG_TRIALS = 20
"""The number of trials that a hang counts as, since it takes the whole time limit."""
NAMES_MAX = 12
_DIGITS = re.compile("[0-9]{1,18}")
KeyPath = tuple[str | int, ...]
"""The name of a field of the stream, then the keys and indices that lead to a value."""


class Shrinker:
    """Searches for the simplest stream that still has one fault."""

    def __init__(
        self,
        failing: StreamResult,
        fault: str,
        attempt: Callable[[CommandStream], StreamResult | None],
        trials_max: int = TRIALS_MAX,
    ) -> None:
        """`attempt` gives None for a stream that cannot run."""
        self._best, self._fault, self._attempt = failing, fault, attempt
        self._trials_left = trials_max
        self._tried: set[bytes] = set()
        self._hints = Hints()
        self._hints.learn(list(failing.stream.commands))

    def shrink(self) -> StreamResult:
        before = None
        while before is not self._best and self._trials_left > 0:
            before = self._best
            self._remove_members(("commands",))
            self._shorten_gaps()
            self._walk(("commands",), self._replace_with_names)
            self._walk(("setup",), self._remove_members)
            self._walk(("commands",), self._remove_members)
            self._remove_members(("overrides",))
            self._walk(("setup",), self._round)
            self._walk(("commands",), self._round)
            self._walk(("commands",), self._simplify_record)
        return self._best

    def _remove_members(self, path: KeyPath) -> None:
        """Removes members of a list or an object, as in delta debugging: all, then halves, down to each alone."""
        if not isinstance(self._get(path), dict | list):
            return
        size = len(self._get(path))
        while size and self._trials_left > 0:
            end = len(self._get(path) or ())
            while end > 0:
                self._try(path, _without(self._get(path), max(end - size, 0), end))
                end = min(end - size, len(self._get(path) or ()))
            size //= 2

    def _shorten_gaps(self) -> None:
        """Close the gaps between commands, and begin the calm right after the last."""
        for index in range(len(self._best.stream.commands)):
            commands = self._best.stream.commands
            if index < len(commands) and "t" in commands[index]:
                gap_s = commands[index]["t"] - (commands[index - 1]["t"] if index else 0)
                for sooner_s in (gap_s, math.floor(gap_s - 1), gap_s // 2):
                    later = [{**each, "t": _round_time(each["t"] - sooner_s)} for each in commands[index:]]
                    if sooner_s > 0 and self._try(("commands",), [*commands[:index], *later]):
                        break
        last_s = max((each.get("t", 0) for each in self._best.stream.commands), default=0)
        if last_s < self._best.stream.calm_from_s:
            self._try(("calm_from_s",), last_s)

    def _replace_with_names(self, path: KeyPath) -> None:
        """Replaces a number with the names that other commands have for this key.

        A number may be an index into the setup, which stops the setup from shrinking.
        """
        if isinstance(path[-1], str) and _is_numeric(self._get(path)):
            seen = (value for value in self._hints.values.get(path[-1], ()) if value and not _is_numeric(value))
            names = {fast_json.dumps(value): value for value in seen}
            any(self._try(path, name) for name in list(names.values())[:NAMES_MAX])

    def _round(self, path: KeyPath) -> None:
        """Rounds or lowers a number. One in a list is only rounded: it is often a coordinate, and no simpler near 0."""
        number = self._get(path)
        if type(number) not in (int, float):
            return
        simpler = [math.floor(number)] if number % 1 else []
        if isinstance(path[-1], str) and path[-1] != "t" and number > 1:
            simpler = [1, *simpler, *[int(number // 2)] * (number >= 4)]
        any(self._try(path, each) for each in simpler)

    def _simplify_record(self, path: KeyPath) -> None:
        record = self._get(path)
        if len(path) != 2 or not record or "t" in record:
            return
        if dates := {key: day for key, value in record.items() if (day := read_date(value))}:
            earlier = (dict(zip(dates, map(str, days), strict=True)) for days in in_earlier_years(list(dates.values())))
            any(self._try(path, record | each) for each in earlier)
        for key in record:
            self._simplify_field(path, key)

    def _simplify_field(self, record: KeyPath, key: str) -> None:
        path = (*record, key)
        value = self._get(path)
        if day := read_date(value):
            others = [other for other in map(read_date, self._get(record).values()) if other and other != day]
            any(self._try(path, str(each)) for each in simpler_dates(day, others))
        elif type(value) is int:
            self._bisect(path, abs(value), lambda number: number if value > 0 else -number)
        elif isinstance(value, str):
            for digits in _DIGITS.finditer(value):
                self._bisect(path, int(digits[0]), partial(_with_digits, self._get(path) or "", *digits.span()))

    def _bisect(self, path: KeyPath, number: int, to_value: Callable[[int], Any]) -> None:
        """Lowers a number to 0, or else by bisection to a value such that one less has no fault."""
        least, tried = 0, 0
        while least < number:
            least, number = (least, tried) if self._try(path, to_value(tried)) else (tried + 1, number)
            tried = (least + number) // 2

    def _walk(self, path: KeyPath, simplify: Callable[[KeyPath], None]) -> None:
        """Outer values first, since taking one out spares all the trials inside it."""
        simplify(path)
        for step in list(_keys_of(self._get(path))):
            if self._trials_left > 0:
                self._walk((*path, step), simplify)

    def _get(self, path: KeyPath) -> Any:
        """None if an accepted candidate has taken the value away."""
        value: Any = vars(self._best.stream)
        for step in path:
            value = value[step] if step in _keys_of(value) else None
        return value

    def _try(self, path: KeyPath, value: Any) -> bool:
        """Runs the stream with this value replaced, and keeps it as the best if it still has the fault."""
        candidate = replace(self._best.stream, **_with(vars(self._best.stream), path, value))
        key = fast_json.dumps([replace(candidate, checks={}).document(), candidate.calm_from_s])
        if key in self._tried or self._trials_left <= 0:
            return False
        self._tried.add(key)
        trial = self._attempt(candidate)
        self._trials_left -= HANG_TRIALS if trial and HANG in trial.faults else 1
        if trial is None or self._fault not in trial.faults:
            return False
        self._best = trial
        return True


def _keys_of(value: Any) -> Sequence[str | int]:
    return list(value) if isinstance(value, Mapping) else range(len(value)) if isinstance(value, list) else ()


def _is_numeric(value: Any) -> bool:
    return all(map(_is_numeric, value)) if isinstance(value, list) else type(value) in (int, float)


def _without(members: Any, first: int, end: int) -> Any:
    """A command's time stays, as it is the lab's."""
    if isinstance(members, list):
        return members[:first] + members[end:]
    return {key: value for index, (key, value) in enumerate(members.items()) if not first <= index < end or key == "t"}


def _with(outer: Any, path: KeyPath, value: Any) -> Any:
    if not path:
        return value
    changed = outer.copy()
    changed[path[0]] = _with(outer[path[0]], path[1:], value)
    return changed


def _with_digits(text: str, start: int, end: int, number: int) -> str:
    """As many as there were, since the text may have fixed columns."""
    return f"{text[:start]}{number:0{end - start}}{text[end:]}"


def _round_time(seconds: float) -> float:
    return int(rounded) if (rounded := round(seconds, 9)) % 1 == 0 else rounded
