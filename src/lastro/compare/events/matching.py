"""Pairs the original's events of one kind with the remake's.

The order within a tick means nothing, since a trace does not keep it between kinds, and engines go through their
subjects in orders of their own. So an event is right if the other side has an equal one at the same time, and each can
be used once. Those are paired first, and the verdict depends on them alone.

The rest are paired only to explain them, by ever less in common: the subject and the time, then the subject and the
values, and last the subject alone. The first two change places if that leaves less to explain, as when every event is a
tick late. Such a pair is a changed event. What remains is missing or extra. One missing event therefore counts once,
and does not shift all those after it.

Both sides are in one set of arrays, the original's rows first.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from lastro.compare.diagnosis.distance import ROUNDING
from lastro.compare.events.rules import TIME, EventRules
from lastro.compare.events.table import Column, EventTable
from lastro.compare.inputs.tracks import Flags, Indices
from lastro.core.lazy_imports import np

ORDER = "order"
"""The name under which an event is reported as out of order, where times are not compared."""
TIME_ROUNDING_S = 1e-6
MISFITS_MAX = 3_000_000
"""After trying so many candidates in vain, only the first is tried for each event. That can only add differences."""
_NULL = 1e300
"""Stands for null where numbers are subtracted, so that it is near only to itself."""


@dataclass(frozen=True)
class EventMatch:
    """The differences between two tables, as rows of each."""

    original: EventTable
    remake: EventTable
    missing: Indices
    extra: Indices
    changed: tuple[Indices, Indices]
    changes: Mapping[str, Flags]
    """For each field that differs anywhere, the changed pairs in which it does."""
    paired: int
    excused: int
    """How many events of one side only are no difference, by the rules."""

    @property
    def unpaired(self) -> int:
        return len(self.missing) + len(self.extra)

    @property
    def differing(self) -> int:
        return self.unpaired + len(self.changed[0])


def match_events(original: EventTable, remake: EventTable, rules: EventRules) -> EventMatch:
    """The tables must have common labels."""
    return _Matcher(original, remake, rules).match()


class _Matcher:
    def __init__(self, original: EventTable, remake: EventTable, rules: EventRules) -> None:
        self._tables, self._rules, self._split = (original, remake), rules, len(original)
        self._times_s = np.concatenate([original.times_s, remake.times_s])
        self._ranks = {name: self._rank(name) for name in rules.fields}
        self._exact = [name for name in rules.fields if name not in rules.limits]
        self._subject = [rules.subject] if rules.subject else []
        self._numbers = {name: np.nan_to_num(self._column(name), nan=_NULL) for name in rules.limits}
        self._allowed = {name: original.allowed(name, rules) + ROUNDING for name in rules.limits}
        self._slack_s = rules.time.slack_at(original.times_s) + TIME_ROUNDING_S if rules.time else None
        # Sorting by the values too makes the result the same for every order within a tick.
        self._order = np.lexsort((self._groups([*self._exact, *rules.limits]), self._times_s))
        self._is_free = np.ones(len(self._times_s), bool)
        self._misfits = 0

    def match(self) -> EventMatch:
        rules, (original, remake) = self._rules, self._tables
        equal = [self._pair(self._groups(self._exact), by_time=True, by_value=True)]
        if original.earlier or remake.earlier:
            ranks = self._ranks | {name: self._rank(name, is_earlier=True) for name in rules.ids}
            equal.append(self._pair(self._groups(self._exact, ranks), by_time=True, by_value=True))
        is_free = self._is_free.copy()
        first = self._explain(equal, is_time_first=True)
        if rules.is_sampled or not first.changes.keys() - {TIME, ORDER}:
            return first
        self._is_free = is_free
        second = self._explain(equal, is_time_first=False)
        return min(first, second, key=lambda each: each.unpaired + sum(map(np.sum, each.changes.values())))

    def _explain(self, equal: Sequence[tuple[Indices, Indices]], *, is_time_first: bool) -> EventMatch:
        (original, remake), subject = self._tables, self._subject
        alike = [self._groups(names) for names in (dict.fromkeys([*subject, *original.labels]), subject)]
        pairs = [] if is_time_first else [self._pair(self._groups(self._exact), by_value=True)]
        pairs += [self._pair(groups, by_time=True) for groups in alike]
        excused = 0
        if is_time_first:
            unpaired = int(self._is_free.sum())
            self._excuse()
            excused = unpaired - int(self._is_free.sum())
            pairs.append(self._pair(self._groups(self._exact), by_value=True))
        pairs += [self._pair(groups) for groups in alike]
        paired = sum(len(each[0]) for each in (*equal, *pairs))
        moved = self._out_of_order(*_joined(equal))
        ours, theirs = _joined([*pairs, moved])
        changes = self._changes(ours, theirs) | {ORDER: np.arange(len(ours)) >= len(ours) - len(moved[0])}
        is_changed = np.any(list(changes.values()), axis=0)
        changes = {name: flags[is_changed] for name, flags in changes.items() if flags.any()}
        missing, extra = self._free_rows()
        changed = ours[is_changed], theirs[is_changed] - self._split
        return EventMatch(original, remake, missing, extra - self._split, changed, changes, paired, excused)

    def _column(self, name: str, *, is_earlier: bool = False) -> Column:
        sides = (each.earlier if is_earlier and name in each.earlier else each.columns for each in self._tables)
        return np.concatenate([each[name] for each in sides])

    def _rank(self, name: str, *, is_earlier: bool = False) -> Column:
        """Small integers that are equal where the values are, and sort as they do."""
        column = self._column(name, is_earlier=is_earlier)
        return column if name in self._tables[0].labels else _dense(column).astype(np.int32)

    def _groups(self, names: Iterable[str], ranks: Mapping[str, Column] | None = None) -> Indices:
        """An integer for each row, which is equal where all these fields are."""
        groups, size = np.zeros(len(self._times_s), np.int64), 1
        for column in ((ranks or self._ranks)[name] for name in names):
            values = int(column.max(initial=0)) + 1
            if size * values >= 2**62:
                groups, size = _dense(groups), len(groups)
            groups, size = groups * values + column, size * values
        return groups

    def _free_rows(self, groups: Indices | None = None) -> tuple[Indices, Indices]:
        """Each side's unpaired rows, by group and then by time."""
        rows = self._order[self._is_free[self._order]]
        if groups is not None:
            rows = rows[np.argsort(groups[rows], kind="stable")]
        return rows[rows < self._split], rows[rows >= self._split]

    def _pair(self, groups: Indices, *, by_time: bool = False, by_value: bool = False) -> tuple[Indices, Indices]:
        """Pairs unpaired rows of the same group, whose times or numbers must also be near enough if so asked."""
        ours, theirs = self._free_rows(groups)
        # In most groups the first goes with the first, the second with the second, and so on.
        our_groups, their_groups = groups[ours], groups[theirs]
        start, stop = (np.searchsorted(their_groups, our_groups, side) for side in ("left", "right"))
        position = start + np.arange(len(ours)) - np.searchsorted(our_groups, our_groups)
        has_partner = position < stop
        left, right = ours[has_partner], theirs[position[has_partner]]
        fits = self._is_near(left, right) if by_value else np.ones(len(left), bool)
        fits &= ~self._is_mistimed(left, right) if by_time else True
        hard = np.unique(groups[left[~fits]])
        is_easy = ~np.isin(groups[left], hard)
        rest = ours[np.isin(our_groups, hard)], theirs[np.isin(their_groups, hard)]
        searched = self._search(*rest, self._windows(*rest, groups, by_time=by_time), by_value=by_value)
        pairs = _joined([(left[is_easy], right[is_easy]), searched])
        self._is_free[pairs[0]] = self._is_free[pairs[1]] = False
        return pairs

    def _windows(self, ours: Indices, theirs: Indices, groups: Indices, *, by_time: bool) -> tuple[Indices, Indices]:
        """For each of our rows, the range of theirs that is in its group and near enough in time."""
        start, stop = (np.searchsorted(groups[theirs], groups[ours], side) for side in ("left", "right"))
        if not by_time or self._slack_s is None:
            return start, stop
        moments_s = np.unique(self._times_s[theirs])
        step = len(moments_s) + 1
        codes = np.searchsorted(groups[theirs], groups[theirs]) * step + np.searchsorted(
            moments_s, self._times_s[theirs]
        )
        first = np.searchsorted(moments_s, self._times_s[ours] - self._slack_s[ours])
        last = np.searchsorted(moments_s, self._times_s[ours] + self._slack_s[ours], "right")
        return np.searchsorted(codes, start * step + first), np.searchsorted(codes, start * step + last)

    def _search(
        self, ours: Indices, theirs: Indices, windows: tuple[Indices, Indices], *, by_value: bool
    ) -> tuple[Indices, Indices]:
        """Gives each of our rows the earliest of theirs in its window that is still unpaired, and fits."""
        tests = [(self._numbers[name].data, self._allowed[name].data) for name in self._numbers] if by_value else []
        partners, our_rows, their_rows = np.full(len(ours), -1), ours.data, theirs.data

        def fits(index: int, candidate: int) -> bool:
            row, other = our_rows[index], their_rows[candidate]
            return all(abs(values[row] - values[other]) <= allowed[row] for values, allowed in tests)

        candidates, reached = deque[int](), 0
        for index, (start, stop) in enumerate(zip(windows[0].data, windows[1].data, strict=True)):
            candidates.extend(range(max(reached, start), stop))
            reached = max(reached, stop)
            while candidates and candidates[0] < start:
                candidates.popleft()
            for at, candidate in enumerate(candidates):
                if not tests or fits(index, candidate):
                    partners[index] = candidate
                    del candidates[at]
                    break
                self._misfits += 1
                if self._misfits > MISFITS_MAX:
                    break
        if tests:
            self._augment(partners, windows, fits)
        return ours[partners >= 0], theirs[partners[partners >= 0]]

    def _augment(self, partners: Indices, windows: tuple[Indices, Indices], fits: Callable[[int, int], bool]) -> None:
        """The earliest that fits may be another row's only choice. Augmenting paths make the matching a maximum one."""
        owners = np.full(int(windows[1].max(initial=0)), -1)
        owners[partners[partners >= 0]] = np.flatnonzero(partners >= 0)
        for unpaired in np.flatnonzero(partners < 0).data:
            queue, wanted_by, free = deque([unpaired]), dict[int, int](), -1
            while queue and free < 0:
                if self._misfits > MISFITS_MAX:
                    return
                index = queue.popleft()
                window = range(windows[0][index], windows[1][index])
                self._misfits += len(window) + 1
                for candidate in (each for each in window if each not in wanted_by and fits(index, each)):
                    wanted_by[candidate] = index
                    if owners[candidate] < 0:
                        free = candidate
                        break
                    queue.append(int(owners[candidate]))
            while free >= 0:
                index = owners[free] = wanted_by[free]
                partners[index], free = free, int(partners[index])

    def _is_mistimed(self, ours: Indices, theirs: Indices) -> Flags:
        if self._slack_s is None:
            return np.zeros(len(ours), bool)
        return np.asarray(np.abs(self._times_s[ours] - self._times_s[theirs]) > self._slack_s[ours])

    def _differs(self, name: str, ours: Indices, theirs: Indices) -> Flags:
        if name not in self._numbers:
            return np.asarray(self._ranks[name][ours] != self._ranks[name][theirs])
        return np.asarray(np.abs(self._numbers[name][ours] - self._numbers[name][theirs]) > self._allowed[name][ours])

    def _is_near(self, ours: Indices, theirs: Indices) -> Flags:
        is_near = np.ones(len(ours), bool)
        for name in self._numbers:
            is_near &= ~self._differs(name, ours, theirs)
        return is_near

    def _changes(self, ours: Indices, theirs: Indices) -> dict[str, Flags]:
        fields = {name: self._differs(name, ours, theirs) for name in self._rules.fields}
        return {TIME: self._is_mistimed(ours, theirs), **fields}

    def _out_of_order(self, ours: Indices, theirs: Indices) -> tuple[Indices, Indices]:
        """Where times are not compared: the pairs that come before one that they follow in the original."""
        if self._rules.time or self._rules.is_sampled:
            return ours[:0], theirs[:0]
        subjects = _dense(self._groups(self._subject)[ours])
        order = np.lexsort((self._times_s[theirs], self._times_s[ours], subjects))
        codes = (subjects * len(ours) + _dense(self._times_s[theirs]))[order]
        early = order[codes < np.maximum.accumulate(codes)]
        return ours[early], theirs[early]

    def _excuse(self) -> None:
        """Drops the events of one side only that the rules allow."""
        original, remake = self._tables
        for limit in self._rules.counts:
            counted = self._is_free & np.concatenate([original.flags(limit), remake.flags(limit)])
            if counted.sum() <= limit.tolerance.allowed(int(original.flags(limit).sum())):
                self._is_free[counted] = False
        if self._rules.is_sampled and self._is_free.any():
            self._excuse_samples()
        # The other side might have had it within the slack, if its run had not been stopped.
        for rows, other in zip(self._free_rows(), (remake, original), strict=True):
            if self._rules.time and len(other) and other.end.reason != "finished":
                self._is_free[rows] = self._rules.time.is_judged(self._times_s[rows], other.end.t)

    def _excuse_samples(self) -> None:
        """The timeline judges how often a side reports. So a sample needs only values that the other side has too."""
        subjects, groups = self._groups(self._subject), self._groups(self._exact)
        everything = self._order[np.argsort(groups[self._order], kind="stable")]
        position = np.empty_like(everything)
        position[everything] = np.arange(len(everything))
        for rows, is_ours in zip(self._free_rows(), (True, False), strict=True):
            others = everything[(everything < self._split) != is_ours]
            is_excused = ~np.isin(subjects[rows], subjects[others])
            following = np.searchsorted(position[others], position[rows])
            for step in (-1, 0) if len(others) else ():
                near = others[np.clip(following + step, 0, len(others) - 1)]
                is_excused |= (groups[near] == groups[rows]) & self._is_near(
                    *((rows, near) if is_ours else (near, rows))
                )
            self._is_free[rows[is_excused]] = False


def _dense(values: Column) -> Indices:
    return np.asarray(np.unique(values, return_inverse=True)[1], np.int64)


def _joined(pairs: Sequence[tuple[Indices, Indices]]) -> tuple[Indices, Indices]:
    return np.concatenate([each[0] for each in pairs]), np.concatenate([each[1] for each in pairs])
