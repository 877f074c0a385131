"""Holds a live tree against reference tables.

One fault must name one control. So a form that is extra or missing stands for its controls, a control is placed on
its form as that was drawn, and a control that is missing from one form and extra on another has the wrong parent.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lastro.core.names import quote
from lastro.lab.scenario.ui_steps import split_key
from lastro.lab.ui_driver.hit_testing import Shown, fold, list_shown
from lastro.lab.ui_model import Form, Rectangle, View
from lastro.ui.edges import sides
from lastro.ui.problems import Problem
from lastro.ui.reference import UNKNOWN, ControlRow, Placed, Reference


class Conformity:
    def __init__(self, reference: Reference, tolerance_pixels: float) -> None:
        self._reference, self._tolerance_pixels = reference, tolerance_pixels
        self._seen: dict[str, set[str]] = {}
        """By form, its controls. All the names are folded."""

    def check(self, view: View) -> Iterator[Problem]:
        shown = list_shown(view)
        for form in view.forms:
            if row := self._reference.forms.get(fold(form.name)):
                yield from self._check_place(form.name, form.rectangle, row, (0, 0, *view.size), view.scale)
                yield from self._check_controls(form, [each for each in shown if each.form is form], view.scale)
            else:
                yield Problem("extra", form.name, "the reference has no such form")

    def forms_never_shown(self) -> list[Problem]:
        rows = (row for key, row in self._reference.forms.items() if key not in self._seen)
        return [Problem("missing", row.label, "no screen shows this form") for row in rows]

    def unseen(self) -> list[str]:
        """The controls that their forms show only sometimes, and never did."""
        return [
            f"{form.label}/{row.label}"
            for key, form in self._reference.forms.items()
            for row in form.controls
            if key in self._seen and not row.visible and fold(row.label) not in self._seen[key]
        ]

    def with_parents(self, problems: Sequence[Problem]) -> list[Problem]:
        """The two forms need never be shown together, so this waits for all the screens."""
        absent = [each.control for each in problems if each.kind == "missing"] + self.unseen()
        homes = {_own_name(path): path for path in reversed(absent) if "/" in path}
        found, moved = [], set()
        for problem in problems:
            if problem.kind == "extra" and (home := homes.pop(_own_name(problem.control), None)):
                moved.add(("missing", home))
                problem = replace(problem, kind="parent", detail=f"belongs on {home.partition('/')[0]!r}")
            found.append(problem)
        return [each for each in found if (each.kind, each.control) not in moved]

    def _check_controls(self, form: Form, shown: Sequence[Shown], scale: float) -> Iterator[Problem]:
        rows = self._reference.controls(form.name)
        self._seen.setdefault(fold(form.name), set()).update(fold(each.name) for each in shown)
        for each in shown:
            if row := rows.pop(fold(each.name), None):
                yield from _check_aspects(each, row)
                yield from self._check_place(each.path, each.control.rectangle, row, form.rectangle, scale)
            else:
                yield Problem("extra", each.path, f"the reference has no such {each.control.kind}")
        for row in rows.values():
            if row.visible:
                yield Problem("missing", f"{form.name}/{row.label}", f"this {row.kind} is not drawn")

    def _check_place(
        self, path: str, actual: Rectangle, row: Placed, parent: Rectangle, scale: float
    ) -> Iterator[Problem]:
        if expected := row.rectangle(parent, scale):
            gap_pixels = max(abs(one - other) for one, other in zip(sides(actual), sides(expected), strict=True))
            if gap_pixels > self._tolerance_pixels:
                yield Problem("misplaced", path, f"lies at {describe(actual)}, not {describe(expected)}")


def describe(rectangle: Rectangle) -> str:
    return "[" + ", ".join(f"{round(number, 1):g}" for number in rectangle) + "]"


def _check_aspects(shown: Shown, row: ControlRow) -> Iterator[Problem]:
    control = shown.control
    if row.kind not in (UNKNOWN, control.kind):
        yield Problem("kind", shown.path, f"is of the kind {control.kind!r}, not {row.kind!r}")
    if row.text is not None and row.text.split() != control.text.split():
        yield Problem("text", shown.path, f"reads {quote(control.text)}, not {quote(row.text)}")
    if row.hotkey is not None and _keys(row.hotkey) != _keys(control.hotkey):
        yield Problem("hotkey", shown.path, f"has the hotkey {quote(control.hotkey)}, not {quote(row.hotkey)}")


def _keys(hotkey: str) -> set[str]:
    held, key = split_key(hotkey)
    return {*held, key}


def _own_name(path: str) -> str:
    return fold(path.partition("/")[2])
