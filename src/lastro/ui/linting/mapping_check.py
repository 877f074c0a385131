"""Checks a live control tree against an original's tables, through the engine's mapping."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from lastro.lab.ui_driver.hit_testing import ShownControl, matching_controls, normalise_control_name
from lastro.lab.ui_model import Rectangle, View
from lastro.ui.linting.mapping import ControlMapping, MappingEntry, OriginalRow, rows_by_id
from lastro.ui.linting.problems import LintProblem, ProblemList
from lastro.ui.linting.reference import UNKNOWN, ControlRow, ReferenceTables
from lastro.ui.linting.reference_check import edge_gap, show_rectangle, text_problems


@dataclass(frozen=True)
class AcceptedDifference:
    """A difference that was found, and that the mapping calls deliberate."""

    kind: str
    control: str
    detail: str
    why: str


@dataclass(frozen=True)
class MappingReport:
    """What a check through a mapping covered, and what it let pass."""

    compared: int
    """How many of the original's rows were compared with something that was drawn."""
    within_percent: float
    accepted: list[AcceptedDifference]
    unmapped: list[str]
    """The original's forms that the mapping leaves out, and what it leaves out on the others."""


class MappingChecker:
    """Compares each view with the rows of the original that the mapping pairs with it."""

    def __init__(self, mapping: ControlMapping, reference: ReferenceTables, tolerance_pixels: float) -> None:
        self.size = mapping.size[0], mapping.size[1]
        self._mapping, self._tolerance_pixels, self._rows = mapping, tolerance_pixels, rows_by_id(reference)
        self._entries = {name: entry for name, entry in mapping.entries() if name in self._rows}
        self._checked: dict[str, dict[str, list[LintProblem]]] = {}
        self._found: dict[str, ProblemList] = {}
        """By the name of each row whose counterpart has been seen."""

    def check(self, view: View, screen: str) -> None:
        if tuple(view.size) != self.size:
            return
        for form in view.forms:
            # Most views differ from an earlier one only in a tooltip.
            key = repr((form, view.scale))
            if key not in self._checked:
                self._checked[key] = dict(self._check_form(replace(view, forms=[form])))
            for name, problems in self._checked[key].items():
                self._found.setdefault(name, ProblemList()).add(problems, screen, "{}x{}".format(*self.size))

    def doubts(self) -> list[str]:
        absent = [name for name, _ in self._mapping.entries() if name not in self._rows]
        lacking = [f"the reference lacks what the mapping calls {', '.join(absent)}"] if absent else []
        return lacking + ["no screen shows anything that the mapping names"] * (not self._found)

    def finish(self, *, is_whole: bool) -> tuple[list[LintProblem], MappingReport]:
        """Returns the differences that are not deliberate, and a report of the rest."""
        problems, accepted = [], []
        for name, entry in self._entries.items():
            for problem in self._differences(name, entry, is_whole=is_whole):
                problem.detail += f" ({name}, {self._rows[name].row.label!r})"
                reasons: dict[str, str] = dict([*self._mapping.accept.items(), *entry.accept.items()])
                if why := self._mapping.reasons.get(reasons.get(problem.kind, "")):
                    accepted.append(AcceptedDifference(problem.kind, problem.control, problem.detail, why))
                else:
                    problems.append(problem)
        return problems, MappingReport(len(self._found), self._mapping.within_percent, accepted, self._unmapped())

    def _check_form(self, view: View) -> Iterator[tuple[str, list[LintProblem]]]:
        [form] = view.forms
        for name, entry in self._entries.items():
            form_name, _, control = (ours := entry.ours or "").partition("/")
            if normalise_control_name(form_name) != normalise_control_name(form.name):
                continue
            if not control:
                yield name, list(self._check_place(ours, form.rectangle, self._rows[name], view))
            elif shown := matching_controls(view, ours):
                yield name, list(self._check_control(ours, shown[0], self._rows[name], view))

    def _differences(self, name: str, entry: MappingEntry, *, is_whole: bool) -> Iterator[LintProblem]:
        if name in self._found:
            yield from self._found[name].problems.values()
        elif not entry.ours:
            yield LintProblem("missing", self._path(name), "nothing stands for it")
        elif is_whole:
            yield LintProblem("missing", entry.ours, "no screen shows it")

    def _unmapped(self) -> list[str]:
        entered = {form.label for name in self._entries if (form := self._rows[name].form)}
        others = {name: each for name, each in self._rows.items() if name not in self._entries}
        forms = [name for name, each in others.items() if not each.form and each.row.label not in entered]
        controls = [name for name, each in others.items() if each.form and each.form.label in entered]
        return [self._path(name) for name in (*forms, *controls)]

    def _path(self, name: str) -> str:
        original = self._rows[name]
        return f"{original.form.label}/{original.row.label}" if original.form else original.row.label

    def _check_control(
        self, path: str, shown: ShownControl, original: OriginalRow, view: View
    ) -> Iterator[LintProblem]:
        row, control = original.row, shown.control
        if isinstance(row, ControlRow):
            if row.kind != UNKNOWN and control.kind not in (row.kind, *self._mapping.kinds.get(row.kind, ())):
                yield LintProblem("kind", path, f"has the kind {control.kind!r}, not {row.kind!r}")
            yield from text_problems(path, control.text, row)
        yield from self._check_place(path, control.rectangle, original, view)

    def _check_place(self, path: str, actual: Rectangle, original: OriginalRow, view: View) -> Iterator[LintProblem]:
        window: Rectangle = (0, 0, *view.size)
        parent = original.form.rectangle(window, view.scale) if original.form else window
        if not (expected := parent and original.row.rectangle(parent, view.scale)):
            return
        if percent := self._mapping.within_percent:
            gaps = (actual[axis] - expected[axis] + (actual[axis + 2] - expected[axis + 2]) / 2 for axis in (0, 1))
            is_near = all(abs(gap) <= side * percent / 100 for gap, side in zip(gaps, view.size, strict=True))
        else:
            is_near = edge_gap(actual, expected) <= self._tolerance_pixels
        if not is_near:
            yield LintProblem("misplaced", path, f"is at {show_rectangle(actual)}, not {show_rectangle(expected)}")
