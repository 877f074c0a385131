"""Describes the patterns that most subjects of a group share, such as all the units with one tag."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from lastro.compare.diagnosis.patterns import OneSidedChange, Pattern, StepSizeChange, find_patterns, median_pattern
from lastro.compare.diagnosis.timeline_pair import TimelinePair
from lastro.compare.inputs.tracks import UNNAMED
from lastro.core.lazy_imports import np
from lastro.core.names import abridge

GROUPS_MAX = 4
SUBJECTS_MAX = 15
"""How many subjects of a group are examined. They are spread evenly over it."""


def describe_patterns(
    name: str, pair: TimelinePair, ranked: Sequence[int], tolerance: float, tick_s: float
) -> Iterator[str]:
    """A sentence for each pattern. Groups with the same pattern share one."""
    groups = defaultdict(list)
    for subject in ranked:
        groups[pair.keys[subject].group].append(subject)
    groups_by_description = defaultdict(list)
    for group, subjects in islice(groups.items(), GROUPS_MAX):
        for pattern in _patterns(pair, subjects, tolerance, tick_s):
            groups_by_description[str(pattern)].append(group)
    for description, names in groups_by_description.items():
        yield f"{name_series(name, names)}: {description}"


def name_series(timeline: str, subjects: Sequence[object]) -> str:
    """Such as `hp of spear, sword`. A gauge's name stands alone, since it already includes the timeline's."""
    names = [str(subject) for subject in subjects]
    if names == [UNNAMED]:
        return timeline
    are_gauges = all(name == timeline or name.startswith(f"{timeline}.") for name in names)
    return abridge(names) if are_gauges else f"{timeline} of {abridge(names)}"


def _patterns(pair: TimelinePair, subjects: Sequence[int], tolerance: float, tick_s: float) -> Iterator[Pattern]:
    is_path = pair.original.is_path
    changes = [
        any(np.ptp(side.series(subject)[1], axis=0).max() > tolerance for subject in subjects)
        for side in (pair.original, pair.remake)
    ]
    if changes[0] != changes[1]:
        yield OneSidedChange("moves" if is_path else "changes", is_in_original=changes[0])
        return
    overlays = [pair.overlay(subject) for subject in subjects[:: len(subjects) // SUBJECTS_MAX + 1]]
    found: dict[type, list[Pattern]] = defaultdict(list)
    for each in overlays:
        for pattern in find_patterns(each.original, each.remake, tolerance, tick_s, is_path=is_path):
            # The steps of a mean depend on how many subjects there are.
            if not (each.key.is_mean and isinstance(pattern, StepSizeChange)):
                found[type(pattern)].append(pattern)
    yield from (median_pattern(patterns) for patterns in found.values() if 2 * len(patterns) > len(overlays))
