"""Compares timelines: finds when the two sides first diverge, by how much, and a simple cause if there is one."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from typing import Any

from lastro.compare.diagnosis.distance import Allowance, Divergence
from lastro.compare.diagnosis.formatting import show, show_point
from lastro.compare.diagnosis.group_summary import describe_patterns, name_series
from lastro.compare.diagnosis.timeline_pair import DivergencePoint, SeriesPair, TimelinePair
from lastro.compare.gaps.aspect import Aspect
from lastro.compare.gaps.measures import NOISE_DEVIATIONS, is_time
from lastro.compare.inputs.common_terms import CommonTerms
from lastro.compare.inputs.trace_reader import TraceSummary
from lastro.core.lazy_imports import np
from lastro.lab.run.measures import TIMELINE

SUBJECTS_DRAWN_MAX = 60
POINTS_DRAWN_MAX = 1_000
NOISE_MOMENTS = 50
ALL_PAIRS_RUNS_MAX = 10


@dataclass(kw_only=True)
class TimelineGap(Aspect):
    """The result of comparing one timeline, with the series to plot."""

    gap: float
    """The greatest distance among the samples outside the allowance. Over several seeds, its median."""
    allowance: Allowance
    noise: float | None
    subjects: int
    diverged: int
    """How many of the `subjects` that both sides have diverge."""
    unmatched: int
    """How many subjects only one side has."""
    first: DivergencePoint | None
    """If there is a gap, where the sides first differ by more than the engine's own tolerance."""
    fields: Sequence[str]
    is_path: bool
    overlays: Sequence[SeriesPair]
    ends_s: tuple[float, float]

    def accept_values(self) -> dict[str, Any]:
        return {"gap": self.gap or self.unmatched}

    def to_json(self) -> dict[str, Any]:
        first = self.first and {**vars(self.first), "subject": str(self.first.subject)}
        counts = {"subjects": self.subjects, "parted": self.diverged, "unmatched": self.unmatched}
        return {
            **super().to_json(),
            "allowed": vars(self.allowance),
            "noise": self.noise,
            **counts,
            "first_parting": first,
        }


def compare_timelines(
    originals: Sequence[TraceSummary], remakes: Sequence[TraceSummary], terms: CommonTerms
) -> Iterator[TimelineGap]:
    for name in terms.timelines:
        if any(summary.tracks[name].keys for summary in (*originals, *remakes)):
            pairs = [TimelinePair(name, *sides) for sides in zip(originals, remakes, strict=True)]
            yield _compare(name, pairs, [TimelinePair(name, *sides) for sides in _pairs(originals)], terms)


def _compare(
    name: str, pairs: Sequence[TimelinePair], original_pairs: Sequence[TimelinePair], terms: CommonTerms
) -> TimelineGap:
    timeline, tolerance = terms.timelines[name], terms.checks.tolerances.get(TIMELINE + name)
    strict = Allowance(timeline.tolerance, terms.tick_slack_s)
    allowance = _widened(strict, name, terms)
    divergences = [pair.find_divergence(allowance) for pair in pairs]
    gap = statistics.median_low(divergence.gap for divergence in divergences)
    shown, divergence = next(each for each in zip(pairs, divergences, strict=True) if each[1].gap == gap)
    noise = _noise(divergences, [pair.find_divergence(allowance) for pair in original_pairs], max(shown.ends_s))
    unmatched = statistics.median_low(pair.unmatched for pair in pairs)
    within = gap <= (noise or 0) and unmatched <= max((pair.unmatched for pair in original_pairs), default=0)
    if gap and allowance.value == strict.value and allowance != strict:
        divergence = max(shown.find_divergence(strict), divergence, key=lambda each: each.gap > 0)
    ranked = shown.ranked()
    result = TimelineGap(
        what=TIMELINE + name,
        within=None if tolerance and tolerance.is_any else within,
        is_evidence=bool(ranked or unmatched),
        gap=gap,
        allowance=allowance,
        noise=noise,
        subjects=len(shown.keys),
        diverged=len(np.unique(divergence.subjects)),
        unmatched=unmatched,
        first=shown.first_divergence(divergence),
        fields=timeline.fields or [name],
        is_path=terms.is_path(timeline),
        overlays=[shown.overlay(subject, POINTS_DRAWN_MAX) for subject in ranked[:SUBJECTS_DRAWN_MAX]],
        ends_s=shown.ends_s,
    )
    if not (within and noise):
        patterns = describe_patterns(name, shown, ranked, timeline.tolerance, terms.coarse_tick_s)
        result.diagnosis = [*patterns, *(() if within else _describe_gap(name, result, shown))]
    return result


def _noise(divergences: Sequence[Divergence], original_pairs: Sequence[Divergence], end_s: float) -> float | None:
    """The noise floor: how much the original's own runs differ from each other.

    Noise grows with time, and chaos at the end of a run must not excuse an error that is there from the start. So if at
    some time every seed is well beyond the noise up to that time, that smaller noise is used.
    """
    if not original_pairs:
        return None
    moments_s = np.linspace(0, end_s, NOISE_MOMENTS)
    least = np.min([divergence.gaps_until(moments_s) for divergence in divergences], axis=0)
    noises = np.max([divergence.gaps_until(moments_s + moments_s[1]) for divergence in original_pairs], axis=0)
    beyond = np.flatnonzero(least > NOISE_DEVIATIONS * noises)
    gaps = [divergence.gap for divergence in original_pairs]
    return float(noises[beyond[0]] if beyond.size else max(*gaps, np.mean(gaps) + NOISE_DEVIATIONS * np.std(gaps)))


def _pairs(runs: Sequence[TraceSummary]) -> Iterator[tuple[TraceSummary, TraceSummary]]:
    """All pairs of runs if they are few, which gives a steadier noise. Otherwise only neighbours."""
    return combinations(runs, 2) if len(runs) <= ALL_PAIRS_RUNS_MAX else pairwise(runs)


def allowance_of_measures(terms: CommonTerms) -> Allowance:
    """The allowance in time by which timelines and events are judged no more strictly than the scenario's measures."""
    checks = terms.checks
    given = {what: each for what, each in checks.tolerances.items() if what in checks.measures and not each.is_any}
    share = max((each.amount / 100 for each in given.values() if each.is_percentage), default=0)
    delays_s = [
        each.amount for what, each in given.items() if not each.is_percentage and is_time(checks.measures[what])
    ]
    return Allowance(0, max([terms.tick_slack_s, *delays_s]), share)


def _widened(strict: Allowance, name: str, terms: CommonTerms) -> Allowance:
    allowance, own = (
        replace(allowance_of_measures(terms), value=strict.value),
        terms.checks.tolerances.get(TIMELINE + name),
    )
    if not own or own.is_any:
        return allowance
    return replace(allowance, share=own.amount / 100) if own.is_percentage else replace(allowance, value=own.amount)


def _describe_gap(name: str, result: TimelineGap, pair: TimelinePair) -> Iterator[str]:
    if first := result.first:
        count = f" ({result.diverged:,} of {result.subjects:,} subjects affected)" if result.subjects > 1 else ""
        yield (
            f"{name_series(name, [first.subject])} diverges at {show(first.t)} s: {show_point(first.original)} in the "
            f"original and {show_point(first.remake)} in the remake; the largest gap is {show(result.gap)}{count}"
        )
    for keys, side in ((pair.missing, "original"), (pair.extra, "remake")):
        if keys:
            yield f"{name_series(name, keys)}: only in the {side}"
    original_s, remake_s = result.ends_s
    if remake_s != original_s and result.allowance.is_judged(np.array([remake_s]), original_s)[0]:
        yield f"the remake ends at {show(remake_s)} s, and the original at {show(original_s)} s"
