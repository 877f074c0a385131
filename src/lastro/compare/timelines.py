"""Compares timelines: says when the two sides first part, how far, and why if that is plain."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from lastro.compare.aspects import Aspect
from lastro.compare.diagnosis.distance import Leeway, Parting
from lastro.compare.diagnosis.group_summary import tell
from lastro.compare.diagnosis.timeline_pair import Meeting, Moment, Overlay
from lastro.compare.formatting import NEVER, ONLY, show, show_point
from lastro.compare.inputs.common_terms import Terms
from lastro.compare.inputs.trace_reader import Reading
from lastro.compare.measures import NOISE_DEVIATIONS, is_time
from lastro.core.names import some
from lastro.lab.run.measures import TIMELINE

SUBJECTS_DRAWN_MAX = 60
POINTS_DRAWN_MAX = 1_000
NOISE_MOMENTS = 50
ALL_PAIRS_RUNS_MAX = 10


@dataclass(kw_only=True)
class TimelineGap(Aspect):
    gap: float
    """The greatest distance that the leeway does not cover. Over several seeds, its median."""
    leeway: Leeway
    noise: float | None
    subjects: int
    parted: int
    unmatched: int
    first: Moment | None
    """If there is a gap, when the sides first differ by more than the engine thinks worth speaking of."""
    fields: Sequence[str]
    is_path: bool
    overlays: Sequence[Overlay]
    ends_s: tuple[float, float]

    def pins(self) -> dict[str, Any]:
        return {"gap": self.gap or self.unmatched}

    def to_json(self) -> dict[str, Any]:
        first = self.first and {**vars(self.first), "subject": str(self.first.subject)}
        counts = {"subjects": self.subjects, "parted": self.parted, "unmatched": self.unmatched}
        return {
            **super().to_json(),
            "allowed": vars(self.leeway),
            "noise": self.noise,
            **counts,
            "first_parting": first,
        }


def compare_timelines(originals: Sequence[Reading], remakes: Sequence[Reading], terms: Terms) -> Iterator[TimelineGap]:
    for name in terms.timelines:
        if any(reading.tracks[name].keys for reading in (*originals, *remakes)):
            meetings = [Meeting(name, *sides) for sides in zip(originals, remakes, strict=True)]
            yield _compare(name, meetings, [Meeting(name, *sides) for sides in _pairs(originals)], terms)


def _compare(name: str, meetings: Sequence[Meeting], with_itself: Sequence[Meeting], terms: Terms) -> TimelineGap:
    timeline, tolerance = terms.timelines[name], terms.checks.tolerances.get(TIMELINE + name)
    strict = Leeway(timeline.tolerance, terms.coarse_tick_s if terms.ticks_differ else 0)
    leeway = _widened(strict, name, terms)
    partings = [meeting.part(leeway) for meeting in meetings]
    gap = statistics.median_low(parting.gap for parting in partings)
    shown, parting = next(each for each in zip(meetings, partings, strict=True) if each[1].gap == gap)
    noise = _noise(partings, [meeting.part(leeway) for meeting in with_itself], max(shown.ends_s))
    unmatched = statistics.median_low(meeting.unmatched for meeting in meetings)
    within = gap <= (noise or 0) and unmatched <= max((meeting.unmatched for meeting in with_itself), default=0)
    if gap and leeway.value == strict.value and leeway != strict:
        parting = max(shown.part(strict), parting, key=lambda each: each.gap > 0)
    ranked = shown.ranked()
    result = TimelineGap(
        what=TIMELINE + name,
        within=None if tolerance and tolerance.is_any else within,
        is_evidence=bool(ranked or unmatched),
        gap=gap,
        leeway=leeway,
        noise=noise,
        subjects=len(shown.keys),
        parted=len(np.unique(parting.subjects)),
        unmatched=unmatched,
        first=shown.moment(parting),
        fields=timeline.fields or [name],
        is_path=terms.is_path(timeline),
        overlays=[shown.overlay(subject, POINTS_DRAWN_MAX) for subject in ranked[:SUBJECTS_DRAWN_MAX]],
        ends_s=shown.ends_s,
    )
    if not (within and noise):
        stories = tell(name, shown, ranked, timeline.tolerance, terms.coarse_tick_s)
        result.diagnosis = [*stories, *(() if within else _facts(name, result, shown))]
    return result


def _noise(partings: Sequence[Parting], with_itself: Sequence[Parting], end_s: float) -> float | None:
    """The most that the original's own runs differ.

    Chance grows with time, and the chaos at the end of a run must not excuse what is wrong from its start. So if every
    seed is well beyond the noise so far at some moment, that moment's noise counts.
    """
    if not with_itself:
        return None
    moments_s = np.linspace(0, end_s, NOISE_MOMENTS)
    least = np.min([parting.gaps_until(moments_s) for parting in partings], axis=0)
    noises = np.max([parting.gaps_until(moments_s + moments_s[1]) for parting in with_itself], axis=0)
    beyond = np.flatnonzero(least > NOISE_DEVIATIONS * noises)
    gaps = [parting.gap for parting in with_itself]
    return float(noises[beyond[0]] if beyond.size else max(*gaps, np.mean(gaps) + NOISE_DEVIATIONS * np.std(gaps)))


def _pairs(runs: Sequence[Reading]) -> Iterator[tuple[Reading, Reading]]:
    """Few runs give every pair, for a steadier noise. Many give enough without."""
    return combinations(runs, 2) if len(runs) <= ALL_PAIRS_RUNS_MAX else pairwise(runs)


def _widened(strict: Leeway, name: str, terms: Terms) -> Leeway:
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
    return Leeway(strict.value, max([strict.slack_s, *delays_s]), share)


def _facts(name: str, result: TimelineGap, meeting: Meeting) -> Iterator[str]:
    if first := result.first:
        yield (
            f"{name} parts at {show(first.t)} s, first for {first.subject}: {show_point(first.original)} in the "
            f"original and {show_point(first.remake)} in the remake; {result.parted:,} of {result.subjects:,} part, "
            f"with a gap of {show(result.gap)}"
        )
    for keys, absence in ((meeting.missing, NEVER), (meeting.extra, ONLY)):
        if keys:
            yield f"{name} of {some(keys)} {absence}"
    original_s, remake_s = result.ends_s
    if remake_s != original_s and result.leeway.is_judged(np.array([remake_s]), original_s)[0]:
        yield f"the remake ends at {show(remake_s)} s, and the original at {show(original_s)} s"
