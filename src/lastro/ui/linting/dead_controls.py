"""Finds buttons and hotkeys that do nothing.

A working button may have nothing to do in some state, so it is dead only if it does nothing on every screen that shows
it. A button with another title or text counts as another button, since one slot of a toolbar serves many.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from lastro.core.errors import EngineError
from lastro.core.names import quote
from lastro.lab.run.experiment import Experiment
from lastro.lab.scenario.ui_steps import ClickStep, HoverStep, KeyStep
from lastro.lab.ui_driver.hit_testing import ShownControl, shown_controls
from lastro.lab.ui_model import View
from lastro.ui.effects import RunState, find_effects, try_steps
from lastro.ui.linting.problems import LintProblem, ProblemKind
from lastro.ui.screens import ScreenNavigator

CHOICE_KINDS = ("radio_button", "tab")
"""Choosing one of these when it is already chosen is meant to do nothing."""
PRESSABLE_KINDS = ("button", "special_button", "check_box", "combo_box", *CHOICE_KINDS)


@dataclass(frozen=True)
class _Press:
    kind: ProblemKind
    """The kind of problem to report if it does nothing."""
    path: str
    caption: str
    hotkey: str = ""

    @property
    def action(self) -> str:
        return f"the hotkey {quote(self.hotkey)}" if self.hotkey else "a click"

    def problem(self) -> LintProblem:
        detail = f"{self.action} does nothing" + f" while it is {quote(self.caption)}" * bool(self.caption)
        return LintProblem(self.kind, self.path, detail)


class DeadControlFinder:
    """Presses every button and hotkey of each screen, and remembers which never had an effect."""

    def __init__(self, navigator: ScreenNavigator) -> None:
        self._navigator = navigator
        self._alive: set[_Press] = set()
        self._idle_on: dict[_Press, list[str]] = {}

    @property
    def tried(self) -> int:
        return len(self._alive | set(self._idle_on))

    def check(self, experiment: Experiment, view: View) -> list[str]:
        """Try each button and hotkey on the screen. Return a message for each that could not be tried."""
        untouched = try_steps(self._navigator, experiment, [])
        if drift := find_effects(untouched, try_steps(self._navigator, experiment, [])):
            return [f"two visits to the screen {experiment.name!r} differ ({drift[0]}), so no press was tried there"]
        doubts = []
        for press in (press for each in shown_controls(view) for press in _presses(each) if press not in self._alive):
            try:
                control, pressed = self._try(experiment, press, untouched)
            except EngineError as error:
                doubts.append(f"on the screen {experiment.name!r}, {press.action} on {press.path!r} failed: {error}")
                continue
            if find_effects(control, pressed):
                self._alive.add(press)
            elif not pressed.missed:  # What cannot be reached is reported as an overlap, or as off screen.
                self._idle_on.setdefault(press, []).append(experiment.name)
        return doubts

    def problems(self) -> Iterator[tuple[LintProblem, str]]:
        """Each dead button or hotkey, once for every screen on which it was tried."""
        for press, screens in self._idle_on.items():
            yield from ((press.problem(), screen) for screen in screens if press not in self._alive)

    def _try(self, experiment: Experiment, press: _Press, untouched: RunState) -> tuple[RunState, RunState]:
        if press.hotkey:
            return untouched, try_steps(
                self._navigator, experiment, [KeyStep.model_construct(do="key", key=press.hotkey)]
            )
        hovered = try_steps(self._navigator, experiment, [HoverStep(do="hover", control=press.path)])
        return hovered, try_steps(self._navigator, experiment, [ClickStep(do="click", control=press.path)])


def _presses(shown: ShownControl) -> Iterator[_Press]:
    control = shown.control
    if not shown.reachable or not control.enabled or (control.checked and control.kind in CHOICE_KINDS):
        return
    caption = control.title or control.text
    if control.kind in PRESSABLE_KINDS:
        yield _Press("dead", shown.path, caption)
    if control.hotkey:
        yield _Press("dead_hotkey", shown.path, caption, control.hotkey)
