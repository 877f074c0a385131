"""Judges events over several seeds, where the original's own runs differ from each other.

A remake with random draws of its own cannot match them one by one. But noise in one field must not excuse another. So
a field that never differs between the original's runs must still be equal, and each of the others must have the
original's distribution, about as closely as the original's own runs have it.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from lastro.compare.events.matching import TIME_ROUNDING_S, EventMatch, match_events
from lastro.compare.events.rules import TIME, EventRules
from lastro.compare.events.table import Column, EventTable
from lastro.compare.gaps.measures import NOISE_DEVIATIONS
from lastro.core.lazy_imports import np

NUMBER = "their number"
POOLED_RUNS_MAX = 10
EVENTS_MIN = 10
"""Fewer events than this may agree by chance."""
SEPARATED_RUNS_MIN = 4
"""With so many seeds, chance seldom puts every run of the remake further off than every run of the original."""
QUANTILES = 101


@dataclass(frozen=True)
class EventNoise:
    """What varies between the original's runs, and what the remake has wrong even so."""

    varying: Sequence[str]
    beyond: Sequence[str]


def find_noise(matches: Sequence[EventMatch], rules: EventRules) -> EventNoise | None:
    """None if chance excuses nothing: the original does not vary, or the remake makes the same draws."""
    originals, remakes = [each.original for each in matches], [each.remake for each in matches]
    own = [match_events(*pair, rules) for pair in pairwise(originals)]
    if not any(each.differing for each in own):
        return None
    # A timeline judges how many samples there are, and when.
    names = [*([TIME] if rules.time and not rules.is_sampled else []), *rules.fields]
    if any(_is_drawn_alike(name, originals, remakes) for name in names):
        return None
    varying, wrong = _differing_in(own), _differing_in(matches)
    is_steadiness_known = NUMBER not in varying or sum(each.paired for each in own) >= EVENTS_MIN
    beyond = [name for name in wrong if name not in varying and is_steadiness_known]
    beyond += [
        name for name in [NUMBER] * (not rules.is_sampled) + names if _is_beyond(name, originals, remakes, rules)
    ]
    return EventNoise(varying, list(dict.fromkeys(beyond)))


def _differing_in(matches: Sequence[EventMatch]) -> list[str]:
    names = [NUMBER] * any(each.unpaired for each in matches)
    return list(dict.fromkeys([*names, *(name for each in matches for name in each.changes)]))


def _is_drawn_alike(name: str, originals: Sequence[EventTable], remakes: Sequence[EventTable]) -> bool:
    """Whether this field changes with each seed, and the remake has the very same values on each."""

    def is_same(one: EventTable, other: EventTable) -> bool:
        return np.array_equal(np.sort(_values(one, name)), np.sort(_values(other, name)), equal_nan=True)

    is_random = sum(map(len, originals)) >= EVENTS_MIN and all(
        len(one) and len(other) and _distance(name, one, [other]) > TIME_ROUNDING_S
        for one, other in pairwise(originals)
    )
    return is_random and all(map(is_same, originals, remakes))


def _is_beyond(name: str, originals: Sequence[EventTable], remakes: Sequence[EventTable], rules: EventRules) -> bool:
    """Each run is held against the original's runs on the other seeds."""
    distances: tuple[list[float], list[float]] = ([], [])
    for index, runs in enumerate(zip(originals, remakes, strict=True)):
        others = [*originals[index + 1 :], *originals[:index]][:POOLED_RUNS_MAX]
        for found, run in zip(distances, runs, strict=True):
            if name == NUMBER or (len(run) and any(map(len, others))):
                found.append(_distance(name, run, others))
    if not all(distances):
        return False
    noise, allowed = max(distances[0]), _allowed(name, originals, rules) + TIME_ROUNDING_S
    if not noise:
        return max(distances[1]) > allowed
    is_separated = min(map(len, distances)) >= SEPARATED_RUNS_MIN and min(distances[1]) > noise + allowed
    return is_separated or statistics.median_low(distances[1]) > NOISE_DEVIATIONS * noise + allowed


def _values(table: EventTable, name: str) -> Column:
    return table.times_s if name == TIME else table.columns[name]


def _distance(name: str, run: EventTable, others: Sequence[EventTable]) -> float:
    """The distance between two distributions: total variation for labels, and Wasserstein's for numbers."""
    if name == NUMBER:
        return abs(len(run) - statistics.fmean(map(len, others)))
    sides = [_values(run, name), np.concatenate([_values(each, name) for each in others])]
    if name in run.labels:
        shares = [np.bincount(each, minlength=len(run.labels[name])) / len(each) for each in sides]
        return float(np.abs(shares[0] - shares[1]).sum() / 2)
    sides = [each[~np.isnan(each)] for each in sides]
    if not all(map(len, sides)):
        return math.inf if any(map(len, sides)) else 0
    points = (np.arange(QUANTILES) + 0.5) / QUANTILES
    ours, theirs = (np.quantile(each, points, method="inverted_cdf") for each in sides)
    return float(np.abs(ours - theirs).mean())


def _allowed(name: str, originals: Sequence[EventTable], rules: EventRules) -> float:
    """What the rules allow on average."""
    if name == NUMBER:
        return max((each.tolerance.allowed(statistics.fmean(map(len, originals))) for each in rules.counts), default=0)
    if name == TIME and rules.time:
        return float(rules.time.slack_at(np.concatenate([each.times_s for each in originals])).mean())
    return float(np.concatenate([each.allowed(name, rules) for each in originals]).mean())
