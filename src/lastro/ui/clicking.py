"""`lastro ui click`: clicks controls on a screen, reports the effects, and checks assertions on that run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, EngineError
from lastro.core.names import quote, suggest
from lastro.lab.run.result import Result, Verdict
from lastro.lab.run.runner import run_experiment
from lastro.lab.scenario.ui_steps import ClickStep, HoverStep
from lastro.lab.ui_driver.hit_testing import matching_controls, suggested_control_names
from lastro.lab.ui_model import Button, Size
from lastro.ui.effects import find_effects, try_steps
from lastro.ui.screens import Screen, ScreenNavigator


@dataclass(frozen=True)
class ClickResult:
    """The result of `lastro ui click`."""

    screen: str
    controls: Sequence[str]
    effects: Sequence[str]
    """What the last click changed."""
    result: Result
    out: Path
    has_assertions: bool

    @property
    def verdict(self) -> Verdict:
        """If there are no assertions, a click fails unless it has an effect."""
        is_dead = not self.has_assertions and not self.effects
        return Verdict.worst([self.result.verdict, *[Verdict.FAIL] * is_dead])

    def to_json(self) -> dict[str, Any]:
        details = {"screen": self.screen, "controls": self.controls, "effects": self.effects, "out": str(self.out)}
        return {**self.result.to_json(), "verdict": self.verdict, **details}


def click(
    navigator: ScreenNavigator,
    controls: Sequence[str],
    *,
    out: Path,
    screen: str | None = None,
    size: Size | None = None,
    button: Button = "left",
    wait_s: float = 1,
    assertions: Sequence[str] = (),
) -> ClickResult:
    """Click the controls in turn. The default screen is the engine's first that has the first control."""
    chosen, t = _choose_screen(navigator, navigator.screens([screen] if screen else ()), controls[0], size)
    clicks = [ClickStep(t=t, do="click", control=each, button=button) for each in controls]
    start = navigator.plan(chosen, size)
    pressed = try_steps(navigator, start, clicks, wait_s)
    if pressed.missed:
        raise BadInputError(f"on the screen {chosen.name!r}, {pressed.missed}")
    found = find_effects(
        try_steps(navigator, start, [*clicks[:-1], HoverStep(do="hover", control=controls[-1])], wait_s), pressed
    )
    if drift := find_effects(pressed, try_steps(navigator, start, clicks, wait_s)):
        raise EngineError(f"two runs with these clicks differ ({drift[0]}), so their effect is unknown")
    changes = {
        "steps": [*chosen.scenario.steps, *clicks],
        "stop_when": None if navigator.engine.description.frame.tick_s is None else f"t >= {round(t + wait_s, 9)}",
        "limit_s": chosen.scenario.limit_s + wait_s,
        "record": [*navigator.kinds, "gauges"],
        "assertions": list(assertions),
    }
    try:
        experiment = navigator.plan(chosen, size, **changes)
    except BadInputError as error:
        raise BadInputError(error.problem, file="--assert") from None
    return ClickResult(chosen.name, controls, found, run_experiment(experiment, out), out, bool(assertions))


def _choose_screen(
    navigator: ScreenNavigator, screens: Sequence[Screen], control: str, size: Size | None
) -> tuple[Screen, float]:
    """A screen with the control, and the game time at which it is reached. An enabled control is preferred."""
    choices: dict[str, None] = {}
    offers = []
    for screen in screens:
        with navigator.visit(navigator.plan(screen, size)) as visit:
            visit.require_arrival()
            view, arrival = visit.window.look(), (screen, visit.result.end.t)
        found = [each for each in matching_controls(view, control) if each.reachable]
        if any(each.control.enabled for each in found):
            return arrival
        offers += [arrival] * bool(found)
        choices |= dict.fromkeys(suggested_control_names(view))
    if not offers:
        where = f"the screen {screens[0].name!r} does not offer" if len(screens) == 1 else "no screen offers"
        raise BadInputError(f"{where} {quote(control)}; {suggest(control, choices)}")
    return offers[0]
