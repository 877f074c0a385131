"""Finds buttons and hotkeys that do nothing.

A sound button may have nothing to do in some state, so it is dead only if it does nothing on every screen that offers
it. One with another title or text counts as another button, as a slot of a toolbar stands for many.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from lastro.core.errors import EngineError
from lastro.core.names import quote
from lastro.lab.run.experiment import Experiment
from lastro.lab.scenario.ui_steps import Click, Hover, Key
from lastro.lab.ui_driver.hit_testing import Shown, list_shown
from lastro.lab.ui_model import View
from lastro.ui.effects import Aftermath, effects, try_steps
from lastro.ui.problems import Kind, Problem
from lastro.ui.screens import Guide

CHOICE_KINDS = ("radio_button", "tab")
"""Choosing again what is chosen rightly does nothing."""
PRESSABLE_KINDS = ("button", "special_button", "check_box", "combo_box", *CHOICE_KINDS)


@dataclass(frozen=True)
class _Press:
    kind: Kind
    """Of the problem, if it does nothing."""
    path: str
    caption: str
    hotkey: str = ""

    @property
    def action(self) -> str:
        return f"the hotkey {quote(self.hotkey)}" if self.hotkey else "a click"

    def problem(self) -> Problem:
        detail = f"{self.action} does nothing" + f" while it is {quote(self.caption)}" * bool(self.caption)
        return Problem(self.kind, self.path, detail)


class Liveness:
    def __init__(self, guide: Guide) -> None:
        self._guide = guide
        self._alive: set[_Press] = set()
        self._idle_on: dict[_Press, list[str]] = {}

    @property
    def tried(self) -> int:
        return len(self._alive | set(self._idle_on))

    def check(self, experiment: Experiment, view: View) -> list[str]:
        """Try what the screen offers. Returns what could not be tried, and why."""
        untouched = try_steps(self._guide, experiment, [])
        if drift := effects(untouched, try_steps(self._guide, experiment, [])):
            return [f"two visits to the screen {experiment.name!r} differ ({drift[0]}), so no press was tried there"]
        doubts = []
        for press in (press for each in list_shown(view) for press in _presses(each) if press not in self._alive):
            try:
                control, pressed = self._try(experiment, press, untouched)
            except EngineError as error:
                doubts.append(f"on the screen {experiment.name!r}, at {press.path!r} and {press.action}, {error}")
                continue
            if effects(control, pressed):
                self._alive.add(press)
            elif not pressed.missed:  # What cannot be reached is reported as an overlap, or as off screen.
                self._idle_on.setdefault(press, []).append(experiment.name)
        return doubts

    def problems(self) -> Iterator[tuple[Problem, str]]:
        """Each with a screen on which it was seen."""
        for press, screens in self._idle_on.items():
            yield from ((press.problem(), screen) for screen in screens if press not in self._alive)

    def _try(self, experiment: Experiment, press: _Press, untouched: Aftermath) -> tuple[Aftermath, Aftermath]:
        if press.hotkey:
            return untouched, try_steps(self._guide, experiment, [Key.model_construct(do="key", key=press.hotkey)])
        hovered = try_steps(self._guide, experiment, [Hover(do="hover", control=press.path)])
        return hovered, try_steps(self._guide, experiment, [Click(do="click", control=press.path)])


def _presses(shown: Shown) -> Iterator[_Press]:
    control = shown.control
    if not shown.reachable or not control.enabled or (control.checked and control.kind in CHOICE_KINDS):
        return
    caption = control.title or control.text
    if control.kind in PRESSABLE_KINDS:
        yield _Press("dead", shown.path, caption)
    if control.hotkey:
        yield _Press("dead_hotkey", shown.path, caption, control.hotkey)
