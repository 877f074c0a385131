"""Test oracles, which decide whether a stream's run has a fault."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lastro.core.errors import BadInputError, EngineError
from lastro.lab.engine import Advice, Adviser, ReportProgress
from lastro.lab.fuzz.coverage import Coverage
from lastro.lab.fuzz.starting_points import InventedStart, StartingPoint
from lastro.lab.fuzz.streams import CommandStream, StreamGenerator
from lastro.lab.generators.command_shapes import CommandTypes, SchemaAlternatives
from lastro.lab.plain_programs.engine import PlainProgramEngine
from lastro.lab.registry import LoadedEngine, engine_guard
from lastro.lab.run.experiment import Experiment, RunOptions, bind_scenario
from lastro.lab.scenario.model import LIMIT_S_DEFAULT, LIMIT_S_MAX
from lastro.lab.trace.clock import Clock

STREAM_FILE = Path("stream.json")
BREAKDOWN, HANG = "breakdown", "hang"
CALM_TICKS = 600
"""The length of the calm, during which a run goes on without commands, unless the engine or the user gives one."""


@dataclass(frozen=True)
class StreamResult:
    """The result of running one stream."""

    stream: CommandStream
    """The stream as it ran, without the commands that were refused."""
    faults: Mapping[str, str]
    """A description of each fault, by its name. The most significant is first."""
    checked: Sequence[str] = ()
    """The names of what was checked, besides that the engine did not fail."""
    doubt: str | None = None
    """Why the run is inconclusive, if it is."""
    coverage: Coverage = field(default_factory=Coverage)
    answer: str | None = None
    """A digest of what a plain program printed and wrote."""


@dataclass(frozen=True, kw_only=True)
class Oracle(ABC):
    """The base of the oracles. Its methods are sent as jobs to the process that has the engine."""

    calm_s: float | None = None
    options: RunOptions = RunOptions(None)  # noqa: RUF009 - it is frozen.
    """The tuning and overrides to run with, where those are not written into each stream."""

    def draw(self, start: StartingPoint, seed: int, engine: LoadedEngine, report: ReportProgress) -> CommandStream:
        """Generates the stream of this seed."""
        stream = start.start(seed, engine) if isinstance(start, InventedStart) else replace(start, seed=seed)
        experiment = self._bind_start(stream, engine)
        advice = advice_of(experiment)
        stream = replace(stream, setup=advice.setup or stream.setup, is_seeded=advice.takes_seed)
        program = engine.engine
        draw = program.draw_request if isinstance(program, PlainProgramEngine) and program.entry.is_service else None
        try:
            return StreamGenerator(stream, engine.schemas.command, experiment.declarations, advice, draw).generate(
                engine.description.frame.tick_s
            )
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise EngineError(f"no command can be drawn from the engine's schemas ({error}); correct them") from None

    def add_checks(self, stream: CommandStream, engine: LoadedEngine, report: ReportProgress) -> CommandStream:
        """Adds the checks to a stream. Each shrunk stream needs its own, as an engine's advice depends on the setup."""
        return replace(stream, checks=self.checks(stream, self._bind_start(stream, engine), engine))

    def test(self, stream: CommandStream, engine: LoadedEngine, report: ReportProgress) -> StreamResult:
        """Runs a stream that has its checks, and leaves out each command that is refused as bad input."""
        commands, refused = list(stream.commands), []
        while True:
            stream = replace(stream, commands=list(commands))
            try:
                with TemporaryDirectory(prefix="lastro-fuzz-") as scratch:
                    trial = self.judge(stream, engine, Path(scratch), report)
            except BadInputError as error:
                refused.append(commands.pop(_refused_index(error, len(commands))))
                report("a command was refused", 0, 0)
                continue
            except EngineError as error:
                trial = StreamResult(stream, {BREAKDOWN: str(error)})
            trial.coverage.count_refusals(refused, command_types_of(engine))
            return trial

    @abstractmethod
    def checks(self, stream: CommandStream, start: Experiment, engine: LoadedEngine) -> dict[str, Any]:
        """The scenario keys, such as `assert`, that check this stream. `start` is the stream without its commands."""

    @abstractmethod
    def judge(
        self, stream: CommandStream, engine: LoadedEngine, scratch: Path, report: ReportProgress
    ) -> StreamResult: ...

    @abstractmethod
    def replay_arguments(self, scenario: Path, engine: str) -> list[str]:
        """The command that runs a failure's scenario, after `lastro`."""

    def focus(self, trial: StreamResult) -> CommandStream:
        """The stream as a failure's file should have it."""
        return trial.stream

    def ending(self, stream: CommandStream, start: Experiment, calm_s: float | None, *early: str) -> dict[str, Any]:
        """When the run stops: at the end of the calm, or once one of the `early` conditions holds."""
        if (tick_s := start.description.frame.tick_s) is None:
            return {"stop_when": stream.given.get("stop_when")}
        calm_s = next(each for each in (self.calm_s, calm_s, Clock(tick_s).time_s(CALM_TICKS)) if each is not None)
        end_s = min(stream.calm_from_s + calm_s, LIMIT_S_MAX)
        limit = {"limit_s": end_s} if end_s > LIMIT_S_DEFAULT else {}
        return {"stop_when": " or ".join([*early, f"t >= {end_s:.12g}"]), **limit}

    def _bind_start(self, stream: CommandStream, engine: LoadedEngine) -> Experiment:
        return bind_scenario(without_commands(stream).scenario(), STREAM_FILE, engine, self.options)


def without_commands(stream: CommandStream) -> CommandStream:
    return replace(stream, commands=(), checks={"stop_when": "t > 0"})


def during_calm(stream: CommandStream, condition: str) -> str:
    """An expression that is true if the calm has begun and the condition holds."""
    return f"(t > {stream.calm_from_s:.12g} and {f'({condition})' if ' or ' in condition else condition})"


def advice_of(experiment: Experiment) -> Advice:
    with engine_guard():
        return experiment.plan.advise() if isinstance(experiment.plan, Adviser) else Advice()


def command_types_of(engine: LoadedEngine) -> CommandTypes:
    return CommandTypes.of(SchemaAlternatives(engine.schemas.command))


def _refused_index(error: BadInputError, count: int) -> int:
    """The index of the refused command. If the engine does not say, the last is tried."""
    match error.place:
        case ("commands", int() as index, *_) if 0 <= index < count:
            return index
        case () | ("commands", *_) if count:
            return count - 1
    raise error
