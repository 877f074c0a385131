"""Finds layout faults that need no reference: controls that overlap, clip their text or leave the window."""

from collections.abc import Collection, Iterator
from itertools import combinations

from lastro.core.names import quote
from lastro.lab.ui_driver.hit_testing import ShownControl, shown_controls
from lastro.lab.ui_model import Rectangle, View
from lastro.ui.linting.problems import LintProblem
from lastro.ui.linting.reference_check import show_rectangle
from lastro.ui.rectangles import sides

BACKDROP_KINDS = ("picture",)
"""A control that is entirely on top of one of these is not an overlap."""
ROUNDING_PIXELS = 1


def check_layout(view: View, suspects: Collection[str]) -> Iterator[LintProblem]:
    """An overlap is reported for whichever of the two is among the `suspects`, or else for the one drawn later."""
    window, shown = (0, 0, *view.size), shown_controls(view)
    off_screen_forms = [form for form in view.forms if not _contains(window, form.rectangle)]
    for form in off_screen_forms:
        yield LintProblem("off_screen", form.name, f"{show_rectangle(form.rectangle)} leaves the window")
    for each in shown:
        if each.form not in off_screen_forms and not _contains(window, each.control.rectangle):
            yield LintProblem("off_screen", each.path, f"{show_rectangle(each.control.rectangle)} leaves the window")
        if each.control.clipped:
            yield LintProblem("clipped", each.path, f"{quote(each.control.text)} does not fit")
    for (lower, under), (upper, over) in combinations([(each, sides(each.control.rectangle)) for each in shown], 2):
        is_near = under[0] < over[2] and over[0] < under[2] and under[1] < over[3] and over[1] < under[3]
        if is_near and _overlap(lower, upper):
            yield _overlap_problem(lower, upper, suspects)


def _overlap(lower: ShownControl, upper: ShownControl) -> bool:
    if lower.form is not upper.form and not lower.reachable:
        return False
    under, over = lower.control.rectangle, upper.control.rectangle
    if lower.control.kind in BACKDROP_KINDS and _contains(under, over):
        return False
    lefts, tops, rights, bottoms = zip(sides(under), sides(over), strict=True)
    return min(min(rights) - max(lefts), min(bottoms) - max(tops)) > ROUNDING_PIXELS


def _overlap_problem(lower: ShownControl, upper: ShownControl, suspects: Collection[str]) -> LintProblem:
    candidates = [(upper.path, lower.path), (lower.path, upper.path)]
    if lower.form is not upper.form:
        candidates += [(upper.form.name, lower.path), (lower.form.name, upper.path)]
    reported, overlapped = next((each for each in candidates if each[0] in suspects), candidates[0])
    return LintProblem("overlap", reported, f"overlaps {overlapped!r}")


def _contains(outer: Rectangle, inner: Rectangle) -> bool:
    left, top, right, bottom = (one - other for one, other in zip(sides(inner), sides(outer), strict=True))
    return max(-left, -top, right, bottom) <= ROUNDING_PIXELS
