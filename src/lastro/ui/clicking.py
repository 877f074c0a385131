"""Presses controls on a screen, says what that does, and judges assertions by the trace of that run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lastro.core.errors import BadInputError, EngineError
from lastro.core.names import quote, suggest
from lastro.lab.run.result import Result, Verdict
from lastro.lab.run.runner import run_experiment
from lastro.lab.scenario.ui_steps import Click, Hover
from lastro.lab.ui_driver.hit_testing import matches, offered_names
from lastro.lab.ui_model import Button, Size
from lastro.ui.effects import effects, try_steps
from lastro.ui.screens import Guide, Screen


@dataclass(frozen=True)
class Clicked:
    screen: str
    controls: Sequence[str]
    effects: Sequence[str]
    """Of the last click."""
    result: Result
    out: Path
    has_assertions: bool

    @property
    def verdict(self) -> Verdict:
        """With nothing else asked of it, a click must do something."""
        is_dead = not self.has_assertions and not self.effects
        return Verdict.worst([self.result.verdict, *[Verdict.FAIL] * is_dead])

    def to_json(self) -> dict[str, Any]:
        said = {"screen": self.screen, "controls": self.controls, "effects": self.effects, "out": str(self.out)}
        return {**self.result.to_json(), "verdict": self.verdict, **said}


def click(
    guide: Guide,
    controls: Sequence[str],
    *,
    out: Path,
    screen: str | None = None,
    size: Size | None = None,
    button: Button = "left",
    wait_s: float = 1,
    assertions: Sequence[str] = (),
) -> Clicked:
    """By default, on the first of the engine's screens that offers the first control."""
    chosen, t = _choose_screen(guide, guide.screens([screen] if screen else ()), controls[0], size)
    clicks = [Click(t=t, do="click", control=each, button=button) for each in controls]
    start = guide.plan(chosen, size)
    pressed = try_steps(guide, start, clicks, wait_s)
    if pressed.missed:
        raise BadInputError(f"on the screen {chosen.name!r}, {pressed.missed}")
    found = effects(try_steps(guide, start, [*clicks[:-1], Hover(do="hover", control=controls[-1])], wait_s), pressed)
    if drift := effects(pressed, try_steps(guide, start, clicks, wait_s)):
        raise EngineError(f"two runs with these clicks differ ({drift[0]}), so their effect cannot be told")
    changes = {
        "steps": [*chosen.scenario.steps, *clicks],
        "stop_when": None if guide.engine.description.frame.tick_s is None else f"t >= {round(t + wait_s, 9)}",
        "limit_s": chosen.scenario.limit_s + wait_s,
        "record": [*guide.kinds, "gauges"],
        "assertions": list(assertions),
    }
    try:
        experiment = guide.plan(chosen, size, **changes)
    except BadInputError as error:
        raise BadInputError(error.problem, file="--assert") from None
    return Clicked(chosen.name, controls, found, run_experiment(experiment, out), out, bool(assertions))


def _choose_screen(guide: Guide, screens: Sequence[Screen], control: str, size: Size | None) -> tuple[Screen, float]:
    """With the game time at which it is reached. One where the control is disabled is the last resort."""
    choices: dict[str, None] = {}
    offers = []
    for screen in screens:
        with guide.visit(guide.plan(screen, size)) as visit:
            visit.require_arrival()
            view, arrival = visit.window.look(), (screen, visit.result.end.t)
        found = [each for each in matches(view, control) if each.reachable]
        if any(each.control.enabled for each in found):
            return arrival
        offers += [arrival] * bool(found)
        choices |= dict.fromkeys(offered_names(view))
    if not offers:
        where = f"the screen {screens[0].name!r} does not offer" if len(screens) == 1 else "no screen offers"
        raise BadInputError(f"{where} {quote(control)}; {suggest(control, choices)}")
    return offers[0]
