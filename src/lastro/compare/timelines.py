"""Compares timelines: says when the two sides first part, how far, and why if that is plain."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Any

import numpy as np

from lastro.compare.aspects import Aspect
from lastro.compare.distance import Leeway, Parting, part
from lastro.compare.measures import is_time
from lastro.compare.patterns import Pattern, Series, explain, typical
from lastro.compare.reading import Reading
from lastro.compare.terms import Terms
from lastro.compare.tracks import Key, Tracks
from lastro.compare.wording import NEVER, ONLY, show, show_point, some
from lastro.lab.checks import TIMELINE

GROUPS_EXPLAINED_MAX = 4
SUBJECTS_EXPLAINED_MAX = 15
SUBJECTS_DRAWN_MAX = 60
POINTS_DRAWN_MAX = 1_000


@dataclass(frozen=True)
class Overlay:
    """One subject on both sides, for drawing."""

    key: Key
    original: Series
    remake: Series


@dataclass(frozen=True)
class Moment:
    t: float
    subject: Key
    original: Sequence[float]
    remake: Sequence[float]


@dataclass(kw_only=True)
class TimelineGap(Aspect):
    gap: float
    """The greatest distance that the tolerance does not cover. Over several seeds, its median."""
    noise: float | None
    subjects: int
    parted: int
    unmatched: int
    first: Moment | None
    """When the sides first differ by more than the engine thinks worth speaking of."""
    fields: Sequence[str]
    is_path: bool
    overlays: Sequence[Overlay]
    end_s: float

    def pins(self) -> dict[str, Any]:
        return {"gap": self.gap or self.unmatched}

    def to_json(self) -> dict[str, Any]:
        first = self.first and {**vars(self.first), "subject": str(self.first.subject)}
        counts = {"subjects": self.subjects, "parted": self.parted, "unmatched": self.unmatched}
        return {**super().to_json(), "noise": self.noise, **counts, "first_parting": first}


class _Meeting:
    """One timeline of two runs, with the subjects that they share."""

    def __init__(self, name: str, original: Reading, remake: Reading) -> None:
        ours, theirs = original.tracks[name], remake.tracks[name]
        our_keys, their_keys = set(ours.keys), set(theirs.keys)
        self.keys = [key for key in ours.keys if key in their_keys]
        self.end_s = min(original.end.t, remake.end.t)
        self.missing, self.extra = self._lone(ours, their_keys), self._lone(theirs, our_keys)
        self.original, self.remake = ours.only(self.keys), theirs.only(self.keys)

    def _lone(self, tracks: Tracks, others: set[Key]) -> list[Key]:
        starts_s = tracks.times_s[tracks.starts[:-1]]
        return [key for key, t in zip(tracks.keys, starts_s, strict=True) if key not in others and t <= self.end_s]

    @property
    def unmatched(self) -> int:
        return len(self.missing) + len(self.extra)

    def part(self, leeway: Leeway) -> Parting:
        return part(self.original, self.remake, leeway, self.end_s)

    def moment(self, parting: Parting) -> Moment | None:
        if not parting.gap:
            return None
        subject, t = parting.subjects[[parting.first]], parting.times_s[[parting.first]]
        original, remake = (side.at(subject, t)[0].round(6).tolist() for side in (self.original, self.remake))
        return Moment(round(float(t[0]), 6), self.keys[subject[0]], original, remake)

    def overlay(self, subject: int, points_max: int | None = None) -> Overlay:
        sides = [side.series(subject) for side in (self.original, self.remake)]
        if points_max:
            rows = [np.unique(np.linspace(0, len(times_s) - 1, points_max).astype(int)) for times_s, _ in sides]
            sides = [(times_s[each], values[each]) for (times_s, values), each in zip(sides, rows, strict=True)]
        return Overlay(self.keys[subject], *sides)


def compare_timelines(originals: Sequence[Reading], remakes: Sequence[Reading], terms: Terms) -> Iterator[TimelineGap]:
    for name in terms.timelines:
        if any(reading.tracks[name].keys for reading in (*originals, *remakes)):
            yield _compare(name, originals, remakes, terms)


def _compare(name: str, originals: Sequence[Reading], remakes: Sequence[Reading], terms: Terms) -> TimelineGap:
    timeline, tolerance = terms.timelines[name], terms.checks.tolerances.get(TIMELINE + name)
    meetings = [_Meeting(name, *sides) for sides in zip(originals, remakes, strict=True)]
    with_itself = [_Meeting(name, *sides) for sides in pairwise(originals)]
    strict = Leeway(timeline.tolerance, terms.coarse_tick_s if terms.ticks_differ else 0)
    leeway = _widened(strict, name, terms, meetings[0].end_s)
    partings = [meeting.part(leeway) for meeting in meetings]
    gap = statistics.median_low(parting.gap for parting in partings)
    noise = max((meeting.part(leeway).gap for meeting in with_itself), default=None)
    unmatched = statistics.median_low(meeting.unmatched for meeting in meetings)
    within = gap <= (noise or 0) and unmatched <= max((meeting.unmatched for meeting in with_itself), default=0)
    shown, judged = next(each for each in zip(meetings, partings, strict=True) if each[1].gap == gap)
    parting = judged if leeway == strict else shown.part(strict)
    ranked = _ranked(shown)
    result = TimelineGap(
        what=TIMELINE + name,
        within=None if tolerance and tolerance.is_any else within,
        is_evidence=bool(ranked or unmatched),
        gap=gap,
        noise=noise,
        subjects=len(shown.keys),
        parted=len(np.unique(parting.subjects)),
        unmatched=unmatched,
        first=shown.moment(parting if parting.gap else judged),
        fields=timeline.fields or [name],
        is_path=terms.is_path(timeline),
        overlays=[shown.overlay(subject, POINTS_DRAWN_MAX) for subject in ranked[:SUBJECTS_DRAWN_MAX]],
        end_s=shown.end_s,
    )
    if not (within and noise):
        stories = _stories(name, shown, ranked, timeline.tolerance, terms.coarse_tick_s)
        result.diagnosis = [*stories, *(() if within else _facts(name, result, shown))]
    return result


def _widened(strict: Leeway, name: str, terms: Terms, end_s: float) -> Leeway:
    """A timeline is held no tighter than the scenario holds its measures."""
    checks = terms.checks
    given = {what: each for what, each in checks.tolerances.items() if what in checks.measures and not each.is_any}
    share = max((each.amount / 100 for each in given.values() if each.is_percentage), default=0)
    delays_s = [
        each.amount for what, each in given.items() if not each.is_percentage and is_time(checks.measures[what])
    ]
    own = checks.tolerances.get(TIMELINE + name)
    if own and own.is_percentage:
        share = own.amount / 100
    elif own and not own.is_any:
        strict = replace(strict, value=own.amount)
    return Leeway(strict.value, max([strict.slack_s, share * end_s, *delays_s]), share)


def _ranked(meeting: _Meeting) -> list[int]:
    """The subjects that change or differ at all, those farthest apart first."""
    parting = meeting.part(Leeway(0, 0))
    farthest = np.zeros(len(meeting.keys))
    np.maximum.at(farthest, parting.subjects, parting.distances)
    changes = np.diff(meeting.original.starts) > 1
    return [
        subject for subject in np.argsort(-farthest, kind="stable").tolist() if farthest[subject] or changes[subject]
    ]


def _stories(name: str, meeting: _Meeting, ranked: Sequence[int], tolerance: float, tick_s: float) -> Iterator[str]:
    """A pattern that most of a group show. Groups with one story share a sentence."""
    groups = defaultdict(list)
    for subject in ranked:
        groups[meeting.keys[subject].group].append(subject)
    told = defaultdict(list)
    for group, subjects in islice(groups.items(), GROUPS_EXPLAINED_MAX):
        overlays = [meeting.overlay(subject) for subject in subjects[:SUBJECTS_EXPLAINED_MAX]]
        found: dict[type, list[Pattern]] = defaultdict(list)
        for each in overlays:
            for pattern in explain(each.original, each.remake, tolerance, tick_s, is_path=meeting.original.is_path):
                found[type(pattern)].append(pattern)
        for patterns in found.values():
            if 2 * len(patterns) > len(overlays):
                told[str(typical(patterns))].append(group)
    return (f"{name} of {some(groups)}: {story}" for story, groups in told.items())


def _facts(name: str, result: TimelineGap, meeting: _Meeting) -> Iterator[str]:
    if first := result.first:
        yield (
            f"{name} parts at {show(first.t)} s, first for {first.subject}: {show_point(first.original)} in the "
            f"original and {show_point(first.remake)} in the remake; {result.parted:,} of {result.subjects:,} part"
            + (f", with a gap of {show(result.gap)}" if result.gap else "")
        )
    for keys, absence in ((meeting.missing, NEVER), (meeting.extra, ONLY)):
        if keys:
            yield f"{name} of {some(keys)} {absence}"
