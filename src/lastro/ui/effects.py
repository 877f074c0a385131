"""Finds the effect of a click or a key: whatever differs between a run with it and a control run without it.

Both runs start afresh, and the control run moves the pointer too. So clocks, animations and tooltips are the same in
both. In a comparison of before and after, they would make any button seem to work.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lastro.core.names import counted, quote
from lastro.lab.engine import GaugeValue
from lastro.lab.protocol.event_values import as_lines
from lastro.lab.run.experiment import Experiment
from lastro.lab.scenario.ui_steps import AnyStep
from lastro.lab.trace.clock import Clock
from lastro.lab.trace.events import to_trace_value
from lastro.lab.ui_driver.hit_testing import StepMissedError, shown_controls
from lastro.lab.ui_driver.input import perform_step
from lastro.lab.ui_model import View
from lastro.ui.screens import OpenScreen, ScreenNavigator

WAIT_S = 0.25
"""The game time that a press is given to show its effect."""


@dataclass(frozen=True)
class RunState:
    """The state of a run and its window after some steps."""

    view: View
    fingerprint: str | None
    state_hash: str | None
    gauges: Mapping[str, GaugeValue]
    events: Mapping[str, list[dict[str, Any]]]
    """The events since the screen was reached, by kind."""
    missed: str | None


def try_steps(
    navigator: ScreenNavigator, experiment: Experiment, steps: Sequence[AnyStep], wait_s: float = WAIT_S
) -> RunState:
    """Reach the screen afresh, take the steps, and let the run go on for a while."""
    with navigator.visit(experiment) as visit:
        missed = None
        try:
            for step in steps:
                perform_step(visit.window, step)
        except StepMissedError as miss:
            missed = str(miss)
        events: dict[str, list[dict[str, Any]]] = {kind: [] for kind in navigator.kinds}
        for line in _wait(visit, wait_s):
            events.get(line["event"], []).append(line)
        names = list(experiment.plan.gauges)
        gauges = dict(zip(names, map(to_trace_value, visit.run.read_gauges(names)), strict=True))
        return RunState(visit.window.look(), visit.window.fingerprint(), visit.run.state_hash(), gauges, events, missed)


def find_effects(control: RunState, pressed: RunState) -> list[str]:
    """The differences as sentences. A changed hash is mentioned only if nothing else differs."""
    found = list(_changes_in_view(control.view, pressed.view))
    for kind, lines in pressed.events.items():
        if lines != control.events[kind]:
            counts = len(lines), len(control.events[kind])
            others = "other ones" if counts[0] == counts[1] else f"{counts[1]:,}"
            found.append(f"{counted(counts[0], f'{kind!r} event')} instead of {others}")
    for name, value in pressed.gauges.items():
        if value != control.gauges[name]:
            found.append(f"{name} is {quote(value)} instead of {quote(control.gauges[name])}")
    if not found and pressed.state_hash != control.state_hash:
        found.append("the run's state hash changes")
    if not found and pressed.fingerprint != control.fingerprint:
        found.append("the window's fingerprint changes")
    return found


def _wait(visit: OpenScreen, wait_s: float) -> Iterator[dict[str, Any]]:
    first = visit.result.end.tick
    for tick in range(first, first + max(1, Clock(visit.experiment.description.frame.tick_s).ticks_until(wait_s))):
        if visit.run.finished:
            return
        visit.run.step(visit.experiment.due(tick))
        yield from (line for batch in visit.run.take_events() for line in as_lines(batch))


def _changes_in_view(before: View, after: View) -> Iterator[str]:
    old_forms, new_forms = ([form.name for form in view.forms] for view in (before, after))
    yield from (f"{name} opens" for name in new_forms if name not in old_forms)
    yield from (f"{name} closes" for name in old_forms if name not in new_forms)
    staying = set(old_forms) & set(new_forms)
    old, new = (
        {each.path: each.control for each in shown_controls(view) if each.form.name in staying}
        for view in (before, after)
    )
    yield from (f"{path} disappears" for path in old if path not in new)
    for path, control in new.items():
        if path not in old:
            yield f"{path} appears"
            continue
        for attribute, value in vars(control).items():
            if value != (was := getattr(old[path], attribute)):
                yield f"{path} has {attribute} {quote(value)} instead of {quote(was)}"
