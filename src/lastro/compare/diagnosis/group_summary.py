"""Tells the patterns that most subjects of a group show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from lastro.compare.diagnosis.patterns import Absence, Pattern, Steps, explain, typical
from lastro.compare.diagnosis.timeline_pair import Meeting
from lastro.core.names import some

GROUPS_MAX = 4
SUBJECTS_MAX = 15
"""Of a group, spread over it."""


def tell(name: str, meeting: Meeting, ranked: Sequence[int], tolerance: float, tick_s: float) -> Iterator[str]:
    """Groups with one story share a sentence."""
    groups = defaultdict(list)
    for subject in ranked:
        groups[meeting.keys[subject].group].append(subject)
    told = defaultdict(list)
    for group, subjects in islice(groups.items(), GROUPS_MAX):
        for pattern in _patterns(meeting, subjects, tolerance, tick_s):
            told[str(pattern)].append(group)
    for story, names in told.items():
        are_gauges = names[0].startswith(f"{name}.")
        yield f"{some(names)}: {story}" if are_gauges else f"{name} of {some(names)}: {story}"


def _patterns(meeting: Meeting, subjects: Sequence[int], tolerance: float, tick_s: float) -> Iterator[Pattern]:
    is_path = meeting.original.is_path
    changes = [
        any(np.ptp(side.series(subject)[1], axis=0).max() > tolerance for subject in subjects)
        for side in (meeting.original, meeting.remake)
    ]
    if changes[0] != changes[1]:
        yield Absence("movement" if is_path else "a change", in_remake=changes[0])
        return
    overlays = [meeting.overlay(subject) for subject in subjects[:: len(subjects) // SUBJECTS_MAX + 1]]
    found: dict[type, list[Pattern]] = defaultdict(list)
    for each in overlays:
        for pattern in explain(each.original, each.remake, tolerance, tick_s, is_path=is_path):
            # The steps of a mean depend on how many subjects there are.
            if not (each.key.is_mean and isinstance(pattern, Steps)):
                found[type(pattern)].append(pattern)
    yield from (typical(patterns) for patterns in found.values() if 2 * len(patterns) > len(overlays))
