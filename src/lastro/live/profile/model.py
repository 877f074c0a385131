"""What a profile may say. docs/lastro/reference/live-profiles.md describes each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from lastro.core.documents import Document, Model

NumberType = Literal["u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64", "ptr"]
Convention = Literal["cdecl", "stdcall", "thiscall", "fastcall", "system-v", "win64"]
Setting = int | float | str
Pair = Annotated[list[float], Field(min_length=2, max_length=2)]
Size = Annotated[list[Annotated[int, Field(gt=0)]], Field(min_length=2, max_length=2)]
Rectangle = Annotated[list[int], Field(min_length=4, max_length=4)]

Code = Annotated[str, BeforeValidator(lambda value: repr(value) if isinstance(value, int | float) else value)]
"""An expression. A bare number or truth value is one too."""
Steps = Annotated[list[Code], BeforeValidator(lambda value: [value] if isinstance(value, str | int | float) else value)]


class Gap(Model):
    unknown: str


class Key(Model):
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


class BuildEntry(Model):
    sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")] | None = None
    size_bytes: int | None = None
    image_size: int | None = None
    link_time: int | None = None
    bytes: dict[
        Annotated[str, Field(pattern="^0x[0-9a-fA-F]+$")], Annotated[str, Field(pattern=r"^( *[0-9a-fA-F]{2})+$")]
    ] = {}
    constants: dict[str, int | float | Gap] = {}

    @model_validator(mode="after")
    def _check_marks(self) -> Self:
        if not (self.sha256 or self.size_bytes or self.image_size or self.link_time or self.bytes):
            raise ValueError("nothing identifies this build; give its 'sha256'")
        return self


class Guards(Model):
    modal: Code | Gap | None = None
    ready: Code | Gap | None = None
    online: Code | Gap | None = None


class Headless(Model):
    arguments: list[str] = []
    environment: dict[str, str] = {}


class Window(Model):
    size: Size | None = None
    ignore: list[Rectangle] = []


class Hook(Model):
    address: Code
    convention: Convention | None = None
    do: Steps = []
    set_arguments: dict[Annotated[str, Field(pattern="^[0-7]$")], Code] = {}


class Launch(Headless):
    program: str | None = None
    headless: Headless | None = None
    window: Window | None = None
    hooks: list[Hook] = []
    timeout_s: float = Field(default=60, gt=0)


class Clock(Model):
    hook: Code
    idle: Code | None = None
    hold: Literal["block", "answer"] = "block"
    tick_s: float = Field(gt=0)
    ticks: Code
    time_s: Code
    timeout_s: float = Field(10, gt=0)


class Function(Model):
    address: Code
    description: str = ""
    convention: Convention | None = None
    parameters: dict[str, NumberType] = {}
    returns: str = "void"


class Messages(Model):
    layouts: str | None = None
    form: Literal["wire", "object"] = "wire"
    allocate: Code = "allocate(size)"
    build: Code | None = None
    deliver: Steps

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if self.layouts is None and self.build is None:
            raise ValueError("nothing says how a message is made; give 'layouts' or 'build'")
        return self


class Sending(Model):
    message: str
    values: dict[str, Code] = {}
    each: Code | None = None


class Proof(Model):
    given: Steps = []
    arguments: list[Code] = []
    observe: Code
    effect: Code
    ticks: int = Field(50, ge=1)


class Command(Model):
    description: str = ""
    parameters: dict[str, Key] = {}
    send: list[Sending] = []
    do: Steps = []
    proof: Proof | None = None

    @model_validator(mode="after")
    def _check_sort(self) -> Self:
        if bool(self.send) == bool(self.do):
            raise ValueError("a command either sends messages or runs steps; give one of 'send' and 'do'")
        return self


class Verb(Model):
    keys: dict[str, Key] = {}
    do: Steps = []


class Section(Verb):
    shape: Literal["one", "named", "subjects"]
    vocabulary: str | None = None
    numbers: list[int] = []
    spacing: float = Field(1, gt=0)

    @model_validator(mode="after")
    def _check_named(self) -> Self:
        if self.shape == "named" and not (self.vocabulary and self.numbers):
            raise ValueError("named entries need a 'vocabulary' and its 'numbers'; give both")
        return self


class EventRule(Model):
    on: Literal["setup", "appeared", "tick", "gone", "call"]
    when: Code = "True"
    fields: dict[str, Code] = {}
    every_s: float | None = Field(None, gt=0)
    address: Code | None = None
    convention: Convention | None = None
    subject: Code | None = None
    others: dict[str, Code] = {}
    at: Literal["entry", "return"] = "entry"

    @model_validator(mode="after")
    def _check_call(self) -> Self:
        if (self.on == "call") != bool(self.address and self.subject):
            raise ValueError("an event on a call, and no other, has an 'address' and a 'subject'")
        return self


class TimelineRule(Model):
    events: list[str] = []
    fields: list[str] = []
    gauges: str | None = None
    tolerance: float = 0


class Gauge(Model):
    value: Steps
    vocabulary: str | None = None
    """With one, the value is a number of it, and the gauge gives the name."""

    @model_validator(mode="before")
    @classmethod
    def _from_expression(cls, value: object) -> object:
        return value if isinstance(value, dict) else {"value": value}


class EngineTable(Model):
    scale: Pair = [1, 1]
    origin: Pair = [0, 0]
    place: Annotated[list[str], Field(min_length=2, max_length=2)] = ["x", "y"]
    subjects: Code
    id: str = "id"
    names: dict[str, dict[str, int]] = {}
    labels: dict[str, Code] = {}
    given: Steps = []
    setup: dict[str, Section] = {}
    commands: dict[str, Verb] = {}
    events: dict[str, EventRule] = {}
    gauges: dict[str, Gauge] = {}
    timelines: dict[str, TimelineRule] = {}

    @property
    def vocabularies(self) -> list[str]:
        return [*self.names, *(section.vocabulary for section in self.setup.values() if section.vocabulary)]


class Profile(Document):
    name: str = ""
    """That of its file."""
    title: str = ""
    notes: str | list[str] = ""
    pointer_bytes: Literal[4, 8]
    scripts: list[str] = []
    """Its own `script`, after those of the profiles that it extends."""
    builds: dict[str, BuildEntry] = Field(min_length=1)
    settings: dict[str, Setting] = {}
    constants: dict[str, int | float | Gap] = {}
    values: dict[str, Code | Gap] = {}
    structures: dict[str, dict[str, Code | Gap]] = {}
    tunings: dict[str, Code] = Field(min_length=1)
    guards: Guards = Guards()
    launch: Launch = Launch()
    clock: Clock
    functions: dict[str, Function] = {}
    messages: Messages | None = None
    commands: dict[str, Command] = {}
    engine: EngineTable | None = None

    @property
    def usual_convention(self) -> Convention:
        return "cdecl" if self.pointer_bytes == 4 else "system-v"

    @property
    def provable(self) -> list[str]:
        """The commands that go through the program's own handler."""
        return [name for name, command in self.commands.items() if command.send]
