"""`lastro ui lint`: checks every screen at several sizes against reference tables, and for layout and dead buttons."""

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, EngineError
from lastro.lab.run.experiment import Experiment
from lastro.lab.run.result import Verdict
from lastro.lab.scenario.ui_steps import HoverStep
from lastro.lab.ui_driver.hit_testing import StepMissedError, shown_controls
from lastro.lab.ui_driver.input import perform_step
from lastro.lab.ui_model import Size, View, Window
from lastro.ui.linting.dead_controls import DeadControlFinder
from lastro.ui.linting.layout_check import check_layout
from lastro.ui.linting.mapping import read_mapping
from lastro.ui.linting.mapping_check import MappingChecker, MappingReport
from lastro.ui.linting.problems import LintProblem, ProblemList
from lastro.ui.linting.reference import ReferenceTables, own_reference, read_reference
from lastro.ui.linting.reference_check import ReferenceChecker
from lastro.ui.screens import ScreenNavigator, size_name

TOLERANCE_PIXELS = 2


@dataclass(frozen=True)
class LintResult:
    """The result of `lastro ui lint`."""

    engine: str
    reference: str | None
    screens: Sequence[str]
    sizes: Sequence[str]
    controls: int
    """How many different controls were seen."""
    presses: int
    problems: Sequence[LintProblem]
    doubts: Sequence[str]
    """What could not be checked, and why."""
    unseen: Sequence[str]
    """The reference's optional controls that no screen showed."""
    mapping: MappingReport | None = None
    """None unless the reference was compared through the engine's mapping."""

    @property
    def verdict(self) -> Verdict:
        return Verdict.FAIL if self.problems else Verdict.INCONCLUSIVE if self.doubts else Verdict.PASS

    def to_json(self) -> dict[str, Any]:
        return {"verdict": self.verdict, **dataclasses.asdict(self)}


def lint(
    navigator: ScreenNavigator,
    screens: Sequence[str] = (),
    *,
    reference: Path | None = None,
    renames: Sequence[str] = (),
    sizes: Sequence[Size] = (),
    tolerance_pixels: float = TOLERANCE_PIXELS,
    press: bool = True,
) -> LintResult:
    tables = by_label = _choose_reference(navigator, reference, renames)
    sizes, mapping_checker = list(dict.fromkeys(sizes or navigator.interface.sizes)), None
    mapping = read_mapping(navigator.interface.tables, navigator.name) if reference and not renames else None
    if mapping and tables and mapping.fits(tables):
        mapping_checker, by_label = (
            MappingChecker(mapping, tables, tolerance_pixels),
            _choose_reference(navigator, None, ()),
        )
        # First, because tooltips are brought out only at the first size.
        sizes = list(dict.fromkeys([mapping_checker.size, *sizes]))
    experiments = [navigator.plan(screen, sizes[0]) for screen in navigator.screens(screens)]
    linter = _Linter(
        navigator, ReferenceChecker(by_label, tolerance_pixels) if by_label else None, mapping_checker, sizes
    )
    for done, experiment in enumerate(experiments):
        navigator.report("checking screens", done, len(experiments))
        linter.check(experiment, press=press)
    navigator.report("checking screens", len(experiments), len(experiments))
    problems, doubts, report = linter.problems(is_whole=not screens), linter.doubts, None
    if mapping_checker:
        differences, report = mapping_checker.finish(is_whole=not screens and not doubts)
        problems, doubts = problems + differences, doubts + mapping_checker.doubts()
    return LintResult(
        engine=navigator.name,
        reference=tables.source if tables else None,
        screens=[each.name for each in experiments],
        sizes=list(map(size_name, sizes)),
        controls=len(linter.paths),
        presses=linter.dead_controls.tried,
        problems=problems,
        doubts=doubts or ["no screen shows a control"] * (not linter.paths),
        unseen=linter.reference_checker.unseen() if linter.reference_checker else [],
        mapping=report,
    )


def _choose_reference(navigator: ScreenNavigator, path: Path | None, renames: Sequence[str]) -> ReferenceTables | None:
    if path:
        return read_reference(path, renames)
    if navigator.interface.tables:
        return own_reference(navigator.interface.tables, navigator.name, renames)
    if renames:
        raise BadInputError(f"has no effect, as {navigator.name} has no tables; give a --reference", file="--rename")
    return None


def _views(window: Window, sizes: Sequence[Size]) -> Iterator[View]:
    """The view at each size, and then at the first size with the pointer on each control, to show tooltips."""
    for size in sizes:
        window.resize(size)
        yield window.look()
    window.resize(sizes[0])
    for each in shown_controls(plain := window.look()):
        with suppress(StepMissedError):
            perform_step(window, HoverStep(do="hover", control=each.path))
        if (view := window.look()) != plain:
            yield view


class _Linter:
    def __init__(
        self,
        navigator: ScreenNavigator,
        reference_checker: ReferenceChecker | None,
        mapping_checker: MappingChecker | None,
        sizes: Sequence[Size],
    ) -> None:
        self.reference_checker, self.dead_controls = reference_checker, DeadControlFinder(navigator)
        self._mapping_checker = mapping_checker
        self.doubts: list[str] = []
        self.paths: set[str] = set()
        self._navigator, self._sizes, self._problems = navigator, sizes, ProblemList()

    def check(self, experiment: Experiment, *, press: bool) -> None:
        """Check one screen. An engine error is only noted, since the other screens may still work."""
        try:
            with self._navigator.visit(experiment) as visit:
                doubt, view = visit.doubt, visit.window.look()
                for each in _views(visit.window, self._sizes):
                    self._check_view(each, experiment.name)
            if doubt:
                self.doubts.append(doubt)
            elif press:
                self.doubts += self.dead_controls.check(experiment, view)
        except EngineError as error:
            self.doubts.append(f"on the screen {experiment.name!r}, {error}")

    def problems(self, *, is_whole: bool) -> list[LintProblem]:
        """All problems. A form counts as missing only if every screen was checked and reached."""
        for problem, screen in self.dead_controls.problems():
            self._problems.add([problem], screen, size_name(self._sizes[0]))
        problems = list(self._problems.problems.values())
        if self.reference_checker is None:
            return problems
        absent = self.reference_checker.forms_never_shown() if is_whole and not self.doubts else []
        return self.reference_checker.merge_wrong_parents(problems) + absent

    def _check_view(self, view: View, screen: str) -> None:
        self.paths.update(each.path for each in shown_controls(view))
        if self._mapping_checker:
            self._mapping_checker.check(view, screen)
        found = list(self.reference_checker.check(view)) if self.reference_checker else []
        suspects = {each.control for each in found if each.kind in ("misplaced", "extra", "kind")}
        self._problems.add([*found, *check_layout(view, suspects)], screen, size_name(view.size))
