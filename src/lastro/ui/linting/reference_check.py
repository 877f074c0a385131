"""Checks a live control tree against reference tables.

Each fault should be reported for exactly one control. So an extra or missing form is reported without its controls, and
a control's position is checked against its form as actually drawn. A control that is missing from one form and extra on
another is reported as having the wrong parent.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lastro.core.names import quote
from lastro.lab.scenario.ui_steps import split_key
from lastro.lab.ui_driver.hit_testing import ShownControl, normalise_control_name, shown_controls
from lastro.lab.ui_model import Form, Rectangle, View
from lastro.ui.linting.problems import LintProblem
from lastro.ui.linting.reference import UNKNOWN, ControlRow, PositionedRow, ReferenceTables
from lastro.ui.rectangles import sides


class ReferenceChecker:
    """Checks views against a reference, and remembers which forms and controls it has seen."""

    def __init__(self, reference: ReferenceTables, tolerance_pixels: float) -> None:
        self._reference, self._tolerance_pixels = reference, tolerance_pixels
        self._seen: dict[str, set[str]] = {}
        """The controls seen on each form, all by normalised name."""

    def check(self, view: View) -> Iterator[LintProblem]:
        shown = shown_controls(view)
        for form in view.forms:
            if row := self._reference.forms.get(normalise_control_name(form.name)):
                yield from self._check_position(form.name, form.rectangle, row, (0, 0, *view.size), view.scale)
                yield from self._check_controls(form, [each for each in shown if each.form is form], view.scale)
            else:
                yield LintProblem("extra", form.name, "the reference has no such form")

    def forms_never_shown(self) -> list[LintProblem]:
        rows = (row for key, row in self._reference.forms.items() if key not in self._seen)
        return [LintProblem("missing", row.label, "no screen shows this form") for row in rows]

    def unseen(self) -> list[str]:
        """The optional controls that were never shown, on forms that were."""
        return [
            f"{form.label}/{row.label}"
            for key, form in self._reference.forms.items()
            for row in form.controls
            if key in self._seen and not row.visible and normalise_control_name(row.label) not in self._seen[key]
        ]

    def merge_wrong_parents(self, problems: Sequence[LintProblem]) -> list[LintProblem]:
        """Merge each missing and extra control of one name.

        Call it last, as their forms may be on different screens.
        """
        absent = [each.control for each in problems if each.kind == "missing"] + self.unseen()
        homes = {_own_name(path): path for path in reversed(absent) if "/" in path}
        found, moved = [], set()
        for problem in problems:
            if problem.kind == "extra" and (home := homes.pop(_own_name(problem.control), None)):
                moved.add(("missing", home))
                problem = replace(problem, kind="parent", detail=f"belongs on {home.partition('/')[0]!r}")
            found.append(problem)
        return [each for each in found if (each.kind, each.control) not in moved]

    def _check_controls(self, form: Form, shown: Sequence[ShownControl], scale: float) -> Iterator[LintProblem]:
        rows = self._reference.controls(form.name)
        self._seen.setdefault(normalise_control_name(form.name), set()).update(
            normalise_control_name(each.name) for each in shown
        )
        for each in shown:
            if row := rows.pop(normalise_control_name(each.name), None):
                yield from _check_attributes(each, row)
                yield from self._check_position(each.path, each.control.rectangle, row, form.rectangle, scale)
            else:
                yield LintProblem("extra", each.path, f"the reference has no such {each.control.kind}")
        for row in rows.values():
            if row.visible:
                yield LintProblem("missing", f"{form.name}/{row.label}", f"this {row.kind} is not drawn")

    def _check_position(
        self, path: str, actual: Rectangle, row: PositionedRow, parent: Rectangle, scale: float
    ) -> Iterator[LintProblem]:
        if (expected := row.rectangle(parent, scale)) and edge_gap(actual, expected) > self._tolerance_pixels:
            yield LintProblem("misplaced", path, f"is at {show_rectangle(actual)}, not {show_rectangle(expected)}")


def edge_gap(actual: Rectangle, expected: Rectangle) -> float:
    return max(abs(one - other) for one, other in zip(sides(actual), sides(expected), strict=True))


def text_problems(path: str, text: str, row: ControlRow) -> Iterator[LintProblem]:
    if row.text is not None and row.text.split() != text.split():
        yield LintProblem("text", path, f"reads {quote(text)}, not {quote(row.text)}")


def show_rectangle(rectangle: Rectangle) -> str:
    return "[" + ", ".join(f"{round(number, 1):g}" for number in rectangle) + "]"


def _check_attributes(shown: ShownControl, row: ControlRow) -> Iterator[LintProblem]:
    control = shown.control
    if row.kind not in (UNKNOWN, control.kind):
        yield LintProblem("kind", shown.path, f"has the kind {control.kind!r}, not {row.kind!r}")
    yield from text_problems(shown.path, control.text, row)
    if row.hotkey is not None and _keys(row.hotkey) != _keys(control.hotkey):
        yield LintProblem("hotkey", shown.path, f"has the hotkey {quote(control.hotkey)}, not {quote(row.hotkey)}")


def _keys(hotkey: str) -> set[str]:
    held, key = split_key(hotkey)
    return {*held, key}


def _own_name(path: str) -> str:
    return normalise_control_name(path.partition("/")[2])
