"""A run with its window open, in which the lab performs a scenario's UI steps.

The outcome of the steps goes into the trace as gauges, and two assertions on those are added to the scenario's own.
So a step that misses, or whose time never comes, fails the run, and a recording is judged like a live run.
"""

from collections import deque
from collections.abc import Callable, Sequence

from lastro.core.errors import EngineError, in_file
from lastro.lab.engine import Batch, Field, GaugeValue, Run, Windowed
from lastro.lab.scenario.ui_steps import AnyStep
from lastro.lab.trace.clock import Clock
from lastro.lab.ui_driver.hit_testing import StepMissedError
from lastro.lab.ui_driver.input import perform_step
from lastro.lab.ui_model import Size

FORM, MISSED, STEPS_LEFT = "ui.form", "ui.missed", "ui.steps_left"
GAUGES = {FORM: Field("text"), MISSED: Field("text"), STEPS_LEFT: Field("number")}
ALL_TAKEN = f"{STEPS_LEFT} == 0"
STEP_ASSERTIONS = (f"{MISSED} == null", ALL_TAKEN)


class WindowedRun:
    """Wraps a `Run`: performs the UI steps that are due before each tick, and adds the `ui.*` gauges."""

    def __init__(self, run: Run, size: Size, steps: Sequence[AnyStep], clock: Clock) -> None:
        if not isinstance(run, Windowed):
            raise EngineError("the engine declares an interface, but its runs have no open_window; add it")
        self.window = run.open_window(size)
        self.missed: str | None = None
        self._run, self._tick = run, 0
        self._waiting = deque(sorted((clock.ticks_until(step.t), index, step) for index, step in enumerate(steps)))
        self._readers: dict[str, Callable[[], GaugeValue]] = {
            FORM: lambda: next((form.name for form in reversed(self.window.look().forms)), None),
            MISSED: lambda: self.missed,
            STEPS_LEFT: lambda: len(self._waiting),
        }

    @property
    def finished(self) -> bool:
        return self.missed is not None or self._run.finished

    def step(self, commands: Sequence[int]) -> None:
        while self._waiting and self._waiting[0][0] <= self._tick and self.missed is None:
            _, index, step = self._waiting[0]
            try:
                with in_file(None, ("steps", index)):
                    perform_step(self.window, step)
                self._waiting.popleft()
            except StepMissedError as miss:
                self.missed = f"steps[{index}]: {miss}"
        self._run.step(commands)
        self._tick += 1

    def take_events(self) -> Sequence[Batch]:
        return self._run.take_events()

    def read_gauges(self, names: Sequence[str]) -> Sequence[GaugeValue]:
        engine_readings = iter(self._run.read_gauges([name for name in names if name not in GAUGES]))
        return [self._readers[name]() if name in GAUGES else next(engine_readings) for name in names]

    def state_hash(self) -> str | None:
        return self._run.state_hash()

    def close(self) -> None:
        self._run.close()
