"""The interface between the lab and anything that can run a scenario. It is independent of any game.

    engine.describe()        what is true of every scenario: frame, tunings, events, schemas
    engine.plan(request)     checks one scenario, cheaply, and declares its gauges and vocabularies
    engine.prepare(report)   one-time work, such as a compile
    plan.start(kinds)        a run, which the lab steps until `stop_when` holds or the run finishes
    run.open_window(size)    for an engine with an `interface()`: its controls, its input and its screenshots

Every scenario is planned before anything is prepared, so bad input never waits for a compile.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from lastro.lab.ui_model import Interface, Size, Window

GaugeValue = int | float | str | None
ReportProgress = Callable[[str, int, int], None]
"""Called with what is being done, the steps done and the steps in all, or 0 when that is not known."""

LAB_KINDS, LAB_FIELDS = ("header", "gauges", "end"), ("event", "tick", "t")
"""The event kinds and fields that the lab itself writes into a trace. An engine may not declare them."""
TIMING_KIND = "tick_ms"
"""The only kind of event that depends on the machine's speed, and so may differ between two runs."""
VIOLATED, REACHED, REJECTED = "violated", "reached", "rejected"
"""The kinds of event that mean something to the fuzzer, if an engine has them."""


@dataclass(frozen=True)
class Frame:
    """The engine's time step and coordinate system: scenario position = (engine position - origin) / scale."""

    tick_s: float | None
    """None for an engine without ticks, such as a batch program: it gets every command in its first step."""
    scale: tuple[float, ...] = (1, 1)
    origin: tuple[float, ...] = (0, 0)


@dataclass(frozen=True)
class Field:
    """The declaration of one field of an event, or of one gauge."""

    kind: Literal["number", "text", "decimal", "date"]
    """A decimal and a date are exact text, such as "12.50" and "2024-02-29". A gauge is never a decimal."""
    vocabulary: str | None = None
    """For text that is always one of a known set of names (or null): that set's key in `Plan.vocabularies`."""
    axis: int | None = None
    """For a number that is one coordinate of a position in the engine's frame: its axis, from 0."""


@dataclass(frozen=True)
class Subjects:
    """How to match the entities that events are about between engines, which each assign their own ids."""

    id: str
    """The field that contains the engine's own id for the subject of an event."""
    key: tuple[str, ...]
    """The fields that identify a subject on every engine. Subjects with the same key are matched in order."""
    introduced_by: tuple[str, ...]
    """The kinds of event that have the key. The first is needed, and the rest are used if they are recorded."""


@dataclass(frozen=True)
class Timeline:
    """A quantity that comparisons follow over time: fields of each subject's events, or gauges."""

    events: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    """Fields with an axis make a path, which is taken to run straight between events. Other values move in steps."""
    gauges: str | None = None
    """Instead of events and fields: every gauge with this name, or whose name starts with it and a dot."""
    tolerance: float = 0
    """The largest difference that is not reported."""


@dataclass(frozen=True)
class Tuning:
    """A named set of the engine's parameter values, which a scenario can select."""

    name: str
    real: bool
    """Whether the original program uses this tuning."""
    imitates: str | None = None


@dataclass(frozen=True)
class Description:
    """An engine's declarations that are the same for every scenario."""

    name: str
    version: str
    frame: Frame
    tunings: Sequence[Tuning]
    events: Mapping[str, Mapping[str, Field]]
    """By kind, the fields besides `event`, `tick` and `t`."""
    ends_by_itself: bool = False
    subjects: Subjects | None = None
    timelines: Mapping[str, Timeline] = field(default_factory=dict)
    records: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The kinds of event that are compared one by one, each with the fields that are its key. All are recorded."""
    build_hash: str | None = None
    """A digest of the files that the engine's build command produced."""


@dataclass(frozen=True)
class Schemas:
    """JSON Schemas for the parts of a scenario that belong to the engine. Each may have its own `$defs`."""

    setup: Mapping[str, Any]
    command: Mapping[str, Any]
    """One command, without the `t` that the lab adds."""


@dataclass(frozen=True)
class Request:
    """The parts of a scenario that the engine needs in order to run it."""

    seed: int
    tuning: str
    """One of the engine's own tunings, spelt as it declares it."""
    setup: Mapping[str, Any]
    commands: Sequence[Mapping[str, Any]] = ()
    """In file order, without `t`."""
    overrides: Mapping[str, Any] = field(default_factory=dict)
    """Values that override the tuning's, by dotted path. They apply in order."""


@dataclass(frozen=True)
class Advice:
    """An engine's hints to the fuzzer about one setup. All are optional."""

    command: Mapping[str, Any] | None = None
    """A JSON Schema of the commands that make sense here. A branch of an `anyOf` may have a `weight`."""
    invariants: Sequence[str] = ()
    """What the engine checks in a run that asks for `violated` events, which have an `invariant` and a `detail`."""
    states: Sequence[str] = ()
    """The states that fuzzing should reach. The engine reports each as the `state` of a `reached` event."""
    settled: str | None = None
    """A condition that is true once all work is finished. It ends the calm, and must hold by the calm's end."""
    commands_max: int = 40
    stream_s: float | None = None
    """The time over which commands are spread."""
    calm_s: float | None = None
    """The longest calm: the time for which the run goes on, without commands, after the stream."""
    setup: Mapping[str, Any] | None = None
    """The same setup in a form that can be shrunk, such as with a file's lines in place of its name."""
    takes_seed: bool = True
    """Whether the engine uses the seed. If not, the scenario of a failure has no seed."""


@dataclass(frozen=True)
class Batch:
    """Events of one kind from one step, in order, as columns of equal length: one for each declared field.

    Numbers are integer or float arrays. The other kinds are arrays of objects, each a string or None.
    """

    kind: str
    columns: Mapping[str, NDArray[Any]]


class Run(Protocol):
    """A running scenario."""

    @property
    def finished(self) -> bool:
        """Whether the engine has ended by itself."""

    def step(self, commands: Sequence[int]) -> None:
        """Apply these commands, given as indices into `Request.commands`, then run one tick."""

    def take_events(self) -> Sequence[Batch]:
        """Returns the events since the last call, in batches that are not empty. The first call is for tick 0."""

    def read_gauges(self, names: Sequence[str]) -> Sequence[GaugeValue]:
        """The present values of these gauges, spelt as in `Plan.gauges`."""

    def state_hash(self) -> str | None:
        """A digest of the whole state, if the engine can make one."""

    def close(self) -> None:
        """Releases the run's resources. The lab always calls this."""


class Plan(Protocol):
    """A request that the engine has checked and can run."""

    @property
    def gauges(self) -> Mapping[str, Field]:
        """By dotted name. No name is a prefix of another, so they nest."""

    @property
    def vocabularies(self) -> Mapping[str, Sequence[str]]:
        """The names that text fields and gauges can take, spelt as events spell them."""

    @property
    def canonical(self) -> Request:
        """The request with its names in the engine's own spelling, so that letter case does not change its hash."""

    def start(self, kinds: Collection[str]) -> Run:
        """Sets the scenario up. The run must report every event of these kinds, and no others."""


@runtime_checkable
class TuningReader(Protocol):
    """An optional interface of a plan: it reports its tuning's values, which a fit uses as a starting point."""

    def read_tuning(self, paths: Sequence[str]) -> Sequence[float | None]:
        """With the request's overrides. None for a path that does not stand for one number."""


@runtime_checkable
class Adviser(Protocol):
    """An optional interface of a plan: it gives hints to the fuzzer."""

    def advise(self) -> Advice: ...


@runtime_checkable
class Inventor(Protocol):
    """An optional interface of an engine: it generates starting points for the fuzzer."""

    def invent(self, seed: int) -> Request | None:
        """A small, varied request that depends only on the seed, or None if the engine generates none."""


@runtime_checkable
class Presenter(Protocol):
    """An optional interface of an engine that has a user interface. Its runs must then be `Windowed`."""

    def interface(self) -> Interface | None:
        """None if it has none after all."""


@runtime_checkable
class Dependent(Protocol):
    """An optional interface of an engine: it lists its dependencies, so that recordings go stale if they change."""

    def dependencies(self) -> Mapping[str, str]:
        """A digest of each dependency, by a name that is the same on every machine."""


@runtime_checkable
class Windowed(Protocol):
    """A run that can open its user interface."""

    def open_window(self, size: Size) -> Window:
        """Called at most once, before the first step."""


class Engine(Protocol):
    """A system that can run scenarios.

    Register the class in the `lastro.engines` entry points. It is instantiated without arguments.
    """

    def describe(self) -> Description: ...

    def schemas(self) -> Schemas: ...

    def plan(self, request: Request) -> Plan:
        """Check the request without simulating.

        Raises `BadInputError` with a place that starts `("setup", ...)`, `("commands", index, ...)` or
        `("overrides", path)`. The lab adds the file. `Plan.start` may raise it too.
        """

    def prepare(self, report: ReportProgress) -> None:
        """Do any slow one-time work. It reports nothing when there is none left to do."""
