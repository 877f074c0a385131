"""Checks every screen of an engine at several sizes: against reference tables, for layout, and for dead buttons."""

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, EngineError
from lastro.lab.run.experiment import Experiment
from lastro.lab.run.result import Verdict
from lastro.lab.scenario.ui_steps import Hover
from lastro.lab.ui_driver.hit_testing import MissError, list_shown
from lastro.lab.ui_driver.input import take_step
from lastro.lab.ui_model import Size, View, Window
from lastro.ui.dead_controls import Liveness
from lastro.ui.layout_check import check_layout
from lastro.ui.problems import Ledger, Problem
from lastro.ui.reference import Reference, own_reference, read_reference
from lastro.ui.reference_check import Conformity
from lastro.ui.screens import Guide, size_name

TOLERANCE_PIXELS = 2


@dataclass(frozen=True)
class Lint:
    engine: str
    reference: str | None
    screens: Sequence[str]
    sizes: Sequence[str]
    controls: int
    """How many different ones were seen."""
    presses: int
    problems: Sequence[Problem]
    doubts: Sequence[str]
    """What could not be checked, and why."""
    unseen: Sequence[str]

    @property
    def verdict(self) -> Verdict:
        return Verdict.FAIL if self.problems else Verdict.INCONCLUSIVE if self.doubts else Verdict.PASS

    def to_json(self) -> dict[str, Any]:
        return {"verdict": self.verdict, **dataclasses.asdict(self)}


def lint(
    guide: Guide,
    screens: Sequence[str] = (),
    *,
    reference: Path | None = None,
    renames: Sequence[str] = (),
    sizes: Sequence[Size] = (),
    tolerance_pixels: float = TOLERANCE_PIXELS,
    press: bool = True,
) -> Lint:
    tables = _choose_reference(guide, reference, renames)
    sizes = list(dict.fromkeys(sizes or guide.interface.sizes))
    experiments = [guide.plan(screen, sizes[0]) for screen in guide.screens(screens)]
    survey = _Survey(guide, Conformity(tables, tolerance_pixels) if tables else None, sizes)
    for done, experiment in enumerate(experiments):
        guide.report("checking screens", done, len(experiments))
        survey.check(experiment, press=press)
    guide.report("checking screens", len(experiments), len(experiments))
    return Lint(
        engine=guide.name,
        reference=tables.source if tables else None,
        screens=[each.name for each in experiments],
        sizes=list(map(size_name, sizes)),
        controls=len(survey.paths),
        presses=survey.liveness.tried,
        problems=survey.problems(is_whole=not screens),
        doubts=survey.doubts or ["no screen shows a control"] * (not survey.paths),
        unseen=survey.conformity.unseen() if survey.conformity else [],
    )


def _choose_reference(guide: Guide, path: Path | None, renames: Sequence[str]) -> Reference | None:
    if path:
        return read_reference(path, renames)
    if guide.interface.tables:
        return own_reference(guide.interface.tables, guide.name, renames)
    if renames:
        raise BadInputError(f"has no effect, as {guide.name} has no tables; give a --reference", file="--rename")
    return None


def _views(window: Window, sizes: Sequence[Size]) -> Iterator[View]:
    """At each size, and then at the first with the pointer on each control in turn, which brings out tooltips."""
    for size in sizes:
        window.resize(size)
        yield window.look()
    window.resize(sizes[0])
    for each in list_shown(plain := window.look()):
        with suppress(MissError):
            take_step(window, Hover(do="hover", control=each.path))
        if (view := window.look()) != plain:
            yield view


class _Survey:
    def __init__(self, guide: Guide, conformity: Conformity | None, sizes: Sequence[Size]) -> None:
        self.conformity, self.liveness = conformity, Liveness(guide)
        self.doubts: list[str] = []
        self.paths: set[str] = set()
        self._guide, self._sizes, self._ledger = guide, sizes, Ledger()

    def check(self, experiment: Experiment, *, press: bool) -> None:
        """An engine that breaks down on one screen may still show the others."""
        try:
            with self._guide.visit(experiment) as visit:
                doubt, view = visit.doubt, visit.window.look()
                for each in _views(visit.window, self._sizes):
                    self._check_view(each, experiment.name)
            if doubt:
                self.doubts.append(doubt)
            elif press:
                self.doubts += self.liveness.check(experiment, view)
        except EngineError as error:
            self.doubts.append(f"on the screen {experiment.name!r}, {error}")

    def problems(self, *, is_whole: bool) -> list[Problem]:
        """A form is missing only if every screen was looked at, and every one was reached."""
        for problem, screen in self.liveness.problems():
            self._ledger.add([problem], screen, size_name(self._sizes[0]))
        problems = list(self._ledger.problems.values())
        if self.conformity is None:
            return problems
        absent = self.conformity.forms_never_shown() if is_whole and not self.doubts else []
        return self.conformity.with_parents(problems) + absent

    def _check_view(self, view: View, screen: str) -> None:
        self.paths.update(each.path for each in list_shown(view))
        found = list(self.conformity.check(view)) if self.conformity else []
        suspects = {each.control for each in found if each.kind in ("misplaced", "extra", "kind")}
        self._ledger.add([*found, *check_layout(view, suspects)], screen, size_name(view.size))
