"""The schema of a profile. docs/lastro/reference/live-profiles.md describes each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from lastro.core.documents import Document, StrictModel

NumberType = Literal["u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64", "ptr"]
Convention = Literal["cdecl", "stdcall", "thiscall", "fastcall", "system-v", "win64"]
Setting = int | float | str
Pair = Annotated[list[float], Field(min_length=2, max_length=2)]
Size = Annotated[list[Annotated[int, Field(gt=0)]], Field(min_length=2, max_length=2)]
Rectangle = Annotated[list[int], Field(min_length=4, max_length=4)]

ExpressionText = Annotated[str, BeforeValidator(lambda value: repr(value) if isinstance(value, int | float) else value)]
"""An expression. A bare number or truth value is one too."""
Steps = Annotated[
    list[ExpressionText], BeforeValidator(lambda value: [value] if isinstance(value, str | int | float) else value)
]


class UnknownValue(StrictModel):
    """Stands for a value that has not been found yet, and says why."""

    unknown: str


class Parameter(StrictModel):
    """A command's parameter, or a key of a scenario."""

    type: str
    default: Any = None
    optional: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: object) -> object:
        return {"type": value} if isinstance(value, str) else value

    @property
    def is_required(self) -> bool:
        return self.default is None and not self.optional


class BuildEntry(StrictModel):
    """How to recognise one build of the program, and the constants that are specific to it."""

    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")] | None = None
    size_bytes: int | None = None
    image_size: int | None = None
    link_time: int | None = None
    bytes: dict[
        Annotated[str, Field(pattern="^0x[0-9a-fA-F]+$")], Annotated[str, Field(pattern=r"^( *[0-9a-fA-F]{2})+$")]
    ] = {}
    constants: dict[str, int | float | UnknownValue] = {}

    @model_validator(mode="after")
    def _check_marks(self) -> Self:
        if not (self.sha256 or self.size_bytes or self.image_size or self.link_time or self.bytes):
            raise ValueError("nothing identifies this build; give its 'sha256'")
        return self


class Guards(StrictModel):
    """Expressions that tell whether the program is in a modal screen, ready, or in a networked session."""

    modal: ExpressionText | UnknownValue | None = None
    ready: ExpressionText | UnknownValue | None = None
    online: ExpressionText | UnknownValue | None = None


class LaunchOptions(StrictModel):
    """Arguments and environment variables for the program."""

    arguments: list[str] = []
    environment: dict[str, str] = {}


class WindowSpec(StrictModel):
    """The window's expected size, and the rectangles that screenshot verification ignores."""

    size: Size | None = None
    ignore: list[Rectangle] = []


class HookSpec(StrictModel):
    """A hook that is set at launch, to run steps, keep values or replace arguments."""

    address: ExpressionText
    convention: Convention | None = None
    do: Steps = []
    keep: dict[str, ExpressionText] = {}
    set_arguments: dict[Annotated[str, Field(pattern="^[0-7]$")], ExpressionText] = {}


class LaunchSpec(LaunchOptions):
    """The `launch` table."""

    program: str | None = None
    display: Literal["auto", "desktop", "virtual", "none"] = "auto"
    headless: LaunchOptions | None = None
    window: WindowSpec | None = None
    hooks: list[HookSpec] = []
    timeout_s: float = Field(default=60, gt=0)


class ClockSpec(StrictModel):
    """The `clock` table: where the program is paused, and how its time is read."""

    hook: ExpressionText | Annotated[list[ExpressionText], Field(min_length=1)]
    after: Steps = []
    idle: ExpressionText | None = None
    waits: Steps = []
    hold: Literal["block", "answer"] = "block"
    tick_s: float = Field(gt=0)
    virtual_time: bool = False
    ticks: ExpressionText = "ticks_run()"
    time_s: ExpressionText | None = None
    timeout_s: float = Field(10, gt=0)

    @model_validator(mode="after")
    def _check_hold(self) -> Self:
        if self.after and self.hold == "answer":
            raise ValueError("a function that is answered for is a tick each time; remove 'after'")
        return self

    @property
    def addresses(self) -> dict[str, list[str]]:
        """The expressions of each kind of hook."""
        hooks = [self.hook] if isinstance(self.hook, str) else self.hook
        return {"hooks": hooks, "after": self.after, "idle": [self.idle] if self.idle else [], "waits": self.waits}


class FunctionSpec(StrictModel):
    """A function of the program that can be called."""

    address: ExpressionText
    description: str = ""
    convention: Convention | None = None
    parameters: dict[str, NumberType] = {}
    returns: str = "void"


class MessagesTable(StrictModel):
    """The `messages` table: how a message is built and delivered."""

    layouts: str | None = None
    form: Literal["wire", "object"] = "wire"
    allocate: ExpressionText = "allocate(size)"
    build: ExpressionText | None = None
    deliver: Steps

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if self.layouts is None and self.build is None:
            raise ValueError("nothing says how a message is made; give 'layouts' or 'build'")
        return self


class MessageSpec(StrictModel):
    """A message that a command sends."""

    message: str
    values: dict[str, ExpressionText] = {}
    each: ExpressionText | None = None


class ProofSpec(StrictModel):
    """The effect that proves that a command works."""

    given: Steps = []
    arguments: list[ExpressionText] = []
    observe: ExpressionText
    effect: ExpressionText
    ticks: int = Field(50, ge=1)


class CommandSpec(StrictModel):
    """A command for `lastro live inject`."""

    description: str = ""
    parameters: dict[str, Parameter] = {}
    send: list[MessageSpec] = []
    do: Steps = []
    proof: ProofSpec | None = None

    @model_validator(mode="after")
    def _check_sort(self) -> Self:
        if bool(self.send) == bool(self.do):
            raise ValueError("a command either sends messages or runs steps; give one of 'send' and 'do'")
        return self


class ScenarioCommand(StrictModel):
    """A command that scenarios can give."""

    keys: dict[str, Parameter] = {}
    do: Steps = []


class SetupSection(ScenarioCommand):
    """A section of a scenario's `setup`."""

    shape: Literal["one", "named", "subjects"]
    vocabulary: str | None = None
    numbers: list[int] = []
    spacing: float = Field(1, gt=0)

    @model_validator(mode="after")
    def _check_named(self) -> Self:
        if self.shape == "named" and not (self.vocabulary and self.numbers):
            raise ValueError("named entries need a 'vocabulary' and its 'numbers'; give both")
        return self


class EventRule(StrictModel):
    """When an event is emitted, and its fields."""

    on: Literal["setup", "appeared", "tick", "gone", "call"]
    when: ExpressionText = "True"
    fields: dict[str, ExpressionText] = {}
    every_s: float | None = Field(None, gt=0)
    address: ExpressionText | None = None
    convention: Convention | None = None
    subject: ExpressionText | None = None
    others: dict[str, ExpressionText] = {}
    at: Literal["entry", "return"] = "entry"

    @model_validator(mode="after")
    def _check_call(self) -> Self:
        if self.on == "call" and not self.address:
            raise ValueError("add 'address', which an event on a call needs")
        if self.on != "call" and self.address and self.subject:
            raise ValueError("'address' and 'subject' are only for an event on a call; remove them, or set on = 'call'")
        return self


class TimelineRule(StrictModel):
    """A timeline that comparisons can use."""

    events: list[str] = []
    fields: list[str] = []
    gauges: str | None = None
    tolerance: float = 0


class GaugeSpec(StrictModel):
    """How a gauge is read."""

    value: Steps
    vocabulary: str | None = None
    """If given, the value is a number in this vocabulary, and the gauge reports its name."""

    @model_validator(mode="before")
    @classmethod
    def _from_expression(cls, value: object) -> object:
        return value if isinstance(value, dict) else {"value": value}


class EngineTable(StrictModel):
    """The `engine` table, which lets the profile run scenarios."""

    scale: Pair = [1, 1]
    origin: Pair = [0, 0]
    place: Annotated[list[str], Field(min_length=2, max_length=2)] = ["x", "y"]
    subjects: ExpressionText | None = None
    follow: Literal["all", "placed"] = "all"
    id: str = "id"
    names: dict[str, dict[str, int]] = {}
    labels: dict[str, ExpressionText] = {}
    given: Steps = []
    setup: dict[str, SetupSection] = {}
    commands: dict[str, ScenarioCommand] = {}
    events: dict[str, EventRule] = {}
    gauges: dict[str, GaugeSpec] = {}
    timelines: dict[str, TimelineRule] = {}

    @property
    def vocabularies(self) -> list[str]:
        return [*self.names, *(section.vocabulary for section in self.setup.values() if section.vocabulary)]


class Declarations(StrictModel):
    """What `lastro binary name` has recorded about one build, in a profile's terms."""

    addresses: dict[str, int] = {}
    values: dict[str, str] = {}
    """For each name that has a type, the expression that reads it."""
    structures: dict[str, dict[str, str]] = {}
    functions: dict[str, FunctionSpec] = {}


class Profile(Document):
    """A description of one program: its builds, addresses, structures, functions and commands."""

    name: str = ""
    """The name of its file, without the extension."""
    title: str = ""
    notes: str | list[str] = ""
    pointer_bytes: Literal[4, 8]
    scripts: list[str] = []
    """Its own `script`, after those of the profiles that it extends."""
    sources: list[str] = []
    """The files that it was read from, its own first."""
    declared: dict[str, Declarations] = {}
    """By the build's name."""
    builds: dict[str, BuildEntry] = Field(min_length=1)
    settings: dict[str, Setting] = {}
    constants: dict[str, int | float | UnknownValue] = {}
    values: dict[str, ExpressionText | UnknownValue] = {}
    structures: dict[str, dict[str, ExpressionText | UnknownValue]] = {}
    tunings: dict[str, ExpressionText] = Field(min_length=1)
    guards: Guards = Guards()
    launch: LaunchSpec = LaunchSpec()
    clock: ClockSpec
    functions: dict[str, FunctionSpec] = {}
    messages: MessagesTable | None = None
    commands: dict[str, CommandSpec] = {}
    engine: EngineTable | None = None

    @property
    def usual_convention(self) -> Convention:
        return "cdecl" if self.pointer_bytes == 4 else "system-v"

    @property
    def provable(self) -> list[str]:
        """The commands that go through the program's own handler, or that declare an effect."""
        return [name for name, command in self.commands.items() if command.send or command.proof]
