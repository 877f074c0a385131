"""The interface between the lab and anything that can run a scenario. It knows no game.

    engine.describe()        what holds for every scenario: frame, tunings, events, schemas
    engine.plan(request)     checks one scenario, cheaply, and says which names it brings into being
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
"""The lab writes these into a trace, so no engine may have them."""
TIMING_KIND = "tick_ms"
"""The one kind of event that tells of the machine, and so may differ between two runs."""
VIOLATED, REACHED, REJECTED = "violated", "reached", "rejected"
"""The kinds of event that mean something to the fuzzer, if an engine has them."""


@dataclass(frozen=True)
class Frame:
    """The engine's own time and space: scenario place = (engine place - origin) / scale, per axis."""

    tick_s: float | None
    """None for an engine without ticks, such as a batch program: it gets every command in its first step."""
    scale: tuple[float, ...] = (1, 1)
    origin: tuple[float, ...] = (0, 0)


@dataclass(frozen=True)
class Field:
    """One field of an event, or one gauge."""

    kind: Literal["number", "text", "decimal", "date"]
    """A decimal and a date are exact text, such as "12.50" and "2024-02-29". A gauge is never a decimal."""
    vocabulary: str | None = None
    """For text that is always one of a known set of names (or null): that set's key in `Plan.vocabularies`."""
    axis: int | None = None
    """For a number that is one coordinate of a place in the engine's frame: which, from 0."""


@dataclass(frozen=True)
class Subjects:
    """How the things that events are about are known across engines, each of which numbers them as it likes."""

    id: str
    """The field that holds the engine's own number for the subject of an event."""
    key: tuple[str, ...]
    """The fields that name a subject alike on every engine. Subjects with one key are matched in order."""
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
    """A difference too small to speak of."""


@dataclass(frozen=True)
class Tuning:
    """A set of the engine's numbers that a scenario can ask for by name."""

    name: str
    real: bool
    """Whether the original program uses this tuning."""
    imitates: str | None = None


@dataclass(frozen=True)
class Description:
    """What an engine says about itself, whatever the scenario."""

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
    """Of what the engine's build command made."""


@dataclass(frozen=True)
class Schemas:
    """JSON Schemas for the parts of a scenario that belong to the engine. Each may have its own `$defs`."""

    setup: Mapping[str, Any]
    command: Mapping[str, Any]
    """One command, without the `t` that the lab adds."""


@dataclass(frozen=True)
class Request:
    """What decides a run, as far as the engine is concerned."""

    seed: int
    tuning: str
    """One of the engine's own tunings, spelt as it declares it."""
    setup: Mapping[str, Any]
    commands: Sequence[Mapping[str, Any]] = ()
    """In file order, without `t`."""
    overrides: Mapping[str, Any] = field(default_factory=dict)
    """Values laid over the tuning, in order, by dotted path."""


@dataclass(frozen=True)
class Advice:
    """What an engine tells the fuzzer about one setup. The fuzzer can do without any of it."""

    command: Mapping[str, Any] | None = None
    """A JSON Schema of the commands that make sense here. A branch of an `anyOf` may have a `weight`."""
    invariants: Sequence[str] = ()
    """What the engine checks in a run that asks for `violated` events, which have an `invariant` and a `detail`."""
    states: Sequence[str] = ()
    """What a stream should bring about. The engine reports each as the `state` of a `reached` event."""
    settled: str | None = None
    """A condition that says that all work is finished. It ends the calm, and must hold by then."""
    commands_max: int = 40
    stream_s: float | None = None
    """The time over which commands are spread."""
    calm_s: float | None = None
    """The longest that the run goes on after that."""
    setup: Mapping[str, Any] | None = None
    """The same setup in a form that can be shrunk, such as with a file's lines in place of its name."""
    takes_seed: bool = True
    """If not, a failure's scenario has none."""


@dataclass(frozen=True)
class Batch:
    """Events of one kind from one step, in order, as columns of equal length: one for each declared field.

    Numbers are integer or float arrays. The other kinds are arrays of objects, each a string or None.
    """

    kind: str
    columns: Mapping[str, NDArray[Any]]


class Run(Protocol):
    """One scenario under way."""

    @property
    def finished(self) -> bool:
        """Whether the engine has ended by itself."""

    def step(self, commands: Sequence[int]) -> None:
        """Apply these commands, given as indices into `Request.commands`, then run one tick."""

    def take_events(self) -> Sequence[Batch]:
        """Hand over the events since the last call, in batches that are not empty. The first call is for tick 0."""

    def read_gauges(self, names: Sequence[str]) -> Sequence[GaugeValue]:
        """The present values of these gauges, spelt as in `Plan.gauges`."""

    def state_hash(self) -> str | None:
        """A digest of the whole state, if the engine can make one."""

    def close(self) -> None:
        """Release whatever the run holds. The lab always calls this."""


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
        """Set the scenario up. The run hands over events of these kinds only, and never drops one."""


@runtime_checkable
class TuningReader(Protocol):
    """A plan may also tell the values of its tuning, which gives a fit a place to start."""

    def read_tuning(self, paths: Sequence[str]) -> Sequence[float | None]:
        """With the request's overrides. None for a path that does not stand for one number."""


@runtime_checkable
class Adviser(Protocol):
    """A plan may also advise the fuzzer."""

    def advise(self) -> Advice: ...


@runtime_checkable
class Inventor(Protocol):
    """An engine may also make up starting points for the fuzzer."""

    def invent(self, seed: int) -> Request | None:
        """A small, varied request that depends only on the seed, or None if the engine makes up none."""


@runtime_checkable
class Presenter(Protocol):
    """An engine may also have a user interface. Its runs are then `Windowed`."""

    def interface(self) -> Interface | None:
        """None if it has none after all."""


@runtime_checkable
class Dependent(Protocol):
    """An engine may also say what decides its runs, so that its recordings go stale when that changes."""

    def dependencies(self) -> Mapping[str, str]:
        """By a name that is the same on every machine, a digest."""


@runtime_checkable
class Windowed(Protocol):
    def open_window(self, size: Size) -> Window:
        """Called at most once, before the first step."""


class Engine(Protocol):
    """Registered as a class in the `lastro.engines` entry points, and made without arguments."""

    def describe(self) -> Description: ...

    def schemas(self) -> Schemas: ...

    def plan(self, request: Request) -> Plan:
        """Check the request without simulating.

        Raises `BadInputError` with a place that starts `("setup", ...)`, `("commands", index, ...)` or
        `("overrides", path)`. The lab adds the file. `Plan.start` may raise it too.
        """

    def prepare(self, report: ReportProgress) -> None:
        """Do any slow one-time work. It reports nothing when there is none left to do."""
