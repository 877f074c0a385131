"""An experiment is a scenario bound to an engine, a seed and a tuning: checked, and ready to run."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lastro.core import fast_json
from lastro.core.errors import BadInputError, in_file
from lastro.core.names import suggest
from lastro.core.workspace import Workspace, find_workspace
from lastro.lab.engine import Description, Engine, Plan, Request, Run
from lastro.lab.expressions.scope import CheckedExpression
from lastro.lab.registry import LoadedEngine, engine_guard, load_engine
from lastro.lab.run.measures import ScenarioChecks, check_scenario, with_lab_gauges
from lastro.lab.scenario.model import SEED_MAX, Scenario
from lastro.lab.scenario.tunings import SET_OPTION, ResolvedTuning, TuningFinder
from lastro.lab.trace.clock import Clock
from lastro.lab.trace.declarations import Declarations
from lastro.lab.ui_driver.windowed_run import WindowedRun
from lastro.lab.ui_model import WINDOW_SIZE


@dataclass(frozen=True)
class RunOptions:
    """The choices made outside the scenario file. If `engine` is a name, this can be sent to another process."""

    workspace: Workspace | None
    engine: Engine | str | None = None
    seed: int | None = None
    tuning: str | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.seed is not None and not 0 <= self.seed <= SEED_MAX:
            raise BadInputError(f"{self.seed} is out of range; choose a seed from 0 to {SEED_MAX}", file="--seed")


@dataclass(frozen=True)
class Experiment:
    """A scenario that an engine has planned with a seed and a tuning."""

    path: Path
    scenario: Scenario
    engine: Engine
    description: Description
    seed: int
    tuning: ResolvedTuning
    plan: Plan
    checks: ScenarioChecks
    scenario_hash: str
    schedule: Mapping[int, Sequence[int]]
    """The indices of the commands that are due at each tick."""
    workspace: Workspace | None = None

    @property
    def name(self) -> str:
        return self.scenario.name or self.path.stem

    @property
    def tuning_name(self) -> str:
        return self.tuning.name

    @property
    def declarations(self) -> Declarations:
        return with_lab_gauges(self.scenario, Declarations.of(self.description, self.plan))

    def start(self, kinds: Collection[str]) -> Run:
        """Starts the engine's run, which also performs the scenario's UI steps if it has any."""
        try:
            run = self.plan.start(kinds)
        except BadInputError as error:
            raise self.tuning.relocate_error(error) from None
        if not self.scenario.opens_window:
            return run
        width, height = self.scenario.window or WINDOW_SIZE
        with ExitStack() as on_failure:
            on_failure.callback(run.close)
            windowed = WindowedRun(run, (width, height), self.scenario.steps, Clock(self.description.frame.tick_s))
            on_failure.pop_all()
        return windowed

    def due(self, tick: int) -> Sequence[int]:
        """The commands to pass to the step that starts when `tick` ticks are done."""
        return self.schedule.get(tick, ())

    def identity(self) -> dict[str, Any]:
        """What a trace's header and a result both say about what was run."""
        return {
            "engine": self.description.name,
            "engine_version": self.description.version,
            "build_hash": self.description.build_hash,
            "tuning": self.tuning.name,
            "tuning_is_real": self.tuning.is_real,
            "tuning_base": self.tuning.base.name,
            "tuning_is_only": len(self.description.tunings) == 1 and self.tuning.name == self.tuning.base.name,
            "imitates": self.tuning.imitates,
            "overrides": self.tuning.overrides,
            "seed": self.seed,
            "scenario_hash": self.scenario_hash,
        }


def load_request(
    path: Path | str,
    engine: Engine | str | None = None,
    *,
    seed: int | None = None,
    tuning: str | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Experiment:
    """Read and check a scenario without running it. Raises `BadInputError`, or `EngineError` if the engine breaks."""
    options = RunOptions(find_workspace(), engine, seed, tuning, overrides or {})
    return load_experiment(Path(path), load_engine(engine, options.workspace), options)


def load_experiment(path: Path, engine: LoadedEngine, options: RunOptions) -> Experiment:
    return bind_scenario(Scenario.read(path), path, engine, options)


def bind_scenario(scenario: Scenario, path: Path, engine: LoadedEngine, options: RunOptions) -> Experiment:
    """Validates a scenario against an engine and plans it. `path` is used in messages and to resolve relative paths."""
    description = engine.description
    seed = scenario.seed if options.seed is None else options.seed
    tuning = resolve_tuning(scenario, path, description, options)
    with in_file(path), engine_guard():
        if scenario.opens_window and engine.interface is None:
            key = "steps" if scenario.steps else "window"
            raise BadInputError(f"{description.name} has no user interface; remove this", (key,))
        try:
            plan = engine.engine.plan(make_request(scenario, seed, tuning.base.name, tuning.overrides))
        except BadInputError as error:
            raise tuning.relocate_error(error) from None
        schedule = _schedule(scenario, description)
        checks = check_scenario(scenario, Declarations.of(description, plan))
        if checks.stop_when is None and not description.ends_by_itself:
            raise BadInputError(
                f"the key 'stop_when' is missing, and {description.name} does not end by itself; "
                'add one, such as "stop_when": "t >= 60"'
            )
        scenario_hash = hash_scenario(scenario, plan.canonical, checks.stop_when)
    return Experiment(
        path,
        scenario,
        engine.engine,
        description,
        seed,
        tuning,
        plan,
        checks,
        scenario_hash,
        schedule,
        options.workspace,
    )


def resolve_tuning(scenario: Scenario, path: Path, description: Description, options: RunOptions) -> ResolvedTuning:
    folder = options.workspace.tunings if options.workspace else None
    finder = TuningFinder({tuning.name: tuning for tuning in description.tunings}, folder)
    if options.tuning is None:
        with in_file(path):
            name = scenario.tuning or only_tuning(description)
        with in_file(path, ("tuning",)):
            tuning = finder.resolve(name, path.parent)
    else:
        with in_file("--tuning"):
            tuning = finder.resolve(options.tuning, Path())
    return tuning.overridden(scenario.overrides, path).overridden(options.overrides, SET_OPTION)


def only_tuning(description: Description) -> str:
    """The tuning for a scenario that names none. Raises `BadInputError` unless the engine has exactly one."""
    names = [tuning.name for tuning in description.tunings]
    if len(names) != 1:
        raise BadInputError(f"the key 'tuning' is missing, and {description.name} has several; {suggest('', names)}")
    return names[0]


def _schedule(scenario: Scenario, description: Description) -> dict[int, list[int]]:
    clock = Clock(description.frame.tick_s)
    schedule = defaultdict(list)
    for index, command in enumerate(scenario.commands):
        if description.frame.tick_s is not None and "t" not in command.model_fields_set:
            raise BadInputError("the key 't' is missing; add the time in seconds", ("commands", index))
        schedule[clock.ticks_until(command.t)].append(index)
    return dict(schedule)


def make_request(scenario: Scenario, seed: int, tuning: str, overrides: Mapping[str, Any]) -> Request:
    commands = [command.model_extra or {} for command in scenario.commands]
    return Request(seed, tuning, scenario.setup, commands, overrides)


def hash_scenario(scenario: Scenario, request: Request, stop_when: CheckedExpression | None) -> str:
    """A digest of everything in a scenario that determines its run. Measures and assertions are not part of it."""
    hashed = {
        "seed": request.seed,
        "tuning": request.tuning,
        "overrides": list(request.overrides.items()),
        "setup": request.setup,
        "commands": request.commands,
        "times": [float(command.t) for command in scenario.commands],
        "stop_when": stop_when and stop_when.digest,
    }
    if scenario.opens_window:
        hashed |= scenario.model_dump(include={"steps", "window"}, exclude_defaults=True)
    return hashlib.sha256(fast_json.canonical(hashed)).hexdigest()
