"""Finds an engine's screens, and reaches each by running its scenario from the start."""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pydantic

from lastro.core.errors import BadInputError, EngineError, in_file
from lastro.core.names import find_name, unknown
from lastro.core.validation import explain
from lastro.lab.engine import REACHED, TIMING_KIND, VIOLATED, ReportProgress
from lastro.lab.registry import engine_guard, load_engine
from lastro.lab.run.experiment import Experiment, RunOptions, bind_scenario
from lastro.lab.run.result import Result, Verdict, evaluate_run
from lastro.lab.run.runner import RunRecorder, report_nothing
from lastro.lab.run.scenario_discovery import find_scenarios, output_folder_names
from lastro.lab.scenario.model import Scenario
from lastro.lab.trace.file import TraceWriter
from lastro.lab.ui_driver.windowed_run import WindowedRun
from lastro.lab.ui_model import WINDOW_SIZE, Size, View, Window

UNWATCHED_KINDS = (TIMING_KIND, VIOLATED, REACHED)
"""Timings differ from run to run, and asking for the others turns on the engine's slow checks for the fuzzer."""


@dataclass(frozen=True)
class Screen:
    """The state in which a scenario leaves the engine's window."""

    name: str
    path: Path
    """The scenario's file, or a label that takes its place in messages."""
    scenario: Scenario

    @property
    def size(self) -> Size:
        width, height = self.scenario.window or WINDOW_SIZE
        return width, height


@dataclass(frozen=True)
class OpenScreen:
    """A run that has reached the end of its screen's scenario, and is still open."""

    experiment: Experiment
    run: WindowedRun
    result: Result

    @property
    def window(self) -> Window:
        return self.run.window

    @property
    def doubt(self) -> str | None:
        """Why the screen was not reached, or None if it was."""
        unmet = (each for each in self.result.assertions if each.verdict != Verdict.PASS)
        failures = (f"{each.expression} does not hold ({each.evidence})" for each in unmet)
        reason = self.result.problem or self.run.missed or next(failures, None)
        return reason and f"the screen {self.experiment.name!r} was not reached: {reason}"

    def require_arrival(self) -> None:
        if self.doubt:
            raise EngineError(self.doubt)


class ScreenNavigator:
    """Lists the screens of one engine, and opens them."""

    def __init__(self, options: RunOptions, report: ReportProgress = report_nothing) -> None:
        self.options, self.report = options, report
        self.engine = load_engine(options.engine, options.workspace)
        self.name = self.engine.description.name
        if self.engine.interface is None:
            raise BadInputError(f"{self.name} has no user interface; choose an engine that has one with --engine")
        self.interface = self.engine.interface
        self.kinds = [kind for kind in self.engine.description.events if kind not in UNWATCHED_KINDS]
        self._is_prepared = False

    def screens(self, wanted: Sequence[str] = ()) -> list[Screen]:
        """The screens with these names, or in these scenario files and folders. By default, all the engine's own."""
        if not wanted and not self._own:
            raise BadInputError(f"{self.name} lists no screens; name a scenario that leads to one")
        own = [self._own[name] for each in wanted or self._own if (name := find_name(each, self._own))]
        paths = [Path(each) for each in wanted if not find_name(each, self._own)]
        for path in paths:
            if not path.suffix and not path.exists():
                raise BadInputError(unknown("screen", str(path), self._own))
        files = find_scenarios(paths, self.options.workspace)
        named = zip(output_folder_names(files), files, strict=True)
        screens = [*own, *(Screen(name, file, Scenario.read(file)) for name, file in named)]
        return list({screen.name: screen for screen in screens}.values())

    def plan(self, screen: Screen, size: Size | None = None, **changes: Any) -> Experiment:
        """`changes` replace parts of the screen's scenario."""
        changes |= {"name": screen.name, "window": list(size or screen.size)}
        return bind_scenario(screen.scenario.model_copy(update=changes), screen.path, self.engine, self.options)

    @contextmanager
    def visit(self, experiment: Experiment) -> Iterator[OpenScreen]:
        with in_file(experiment.path), engine_guard():
            if not self._is_prepared:
                experiment.engine.prepare(self.report)
                self._is_prepared = True
            with closing(experiment.start({*self.kinds, *experiment.checks.kinds})) as run:
                assert isinstance(run, WindowedRun)
                recorder = RunRecorder(experiment, TraceWriter(io.BytesIO()))
                end = recorder.drive(run, report_nothing)
                yield OpenScreen(experiment, run, evaluate_run(experiment, recorder.evaluator, end))

    def look(self, screen: Screen, size: Size | None = None) -> View:
        with self.visit(self.plan(screen, size)) as visit:
            visit.require_arrival()
            return visit.window.look()

    @cached_property
    def _own(self) -> dict[str, Screen]:
        screens = {}
        for name, document in self.interface.screens.items():
            try:
                screens[name] = Screen(name, Path(f"screen {name}"), Scenario.model_validate(document))
            except pydantic.ValidationError as error:
                raise EngineError(f"{self.name}'s screen {name!r} is malformed: {explain(error, Scenario)}") from None
        return screens


def size_name(size: Size) -> str:
    return f"{size[0]}x{size[1]}"
