"""A tool is a few of Lastro's commands behind one flat schema, since not every client takes a union of schemas."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pydantic

from lastro.core.errors import BadInputError
from lastro.core.names import match_name, suggest, unknown
from lastro.core.validation import explain
from lastro.mcp.arguments import Arguments
from lastro.mcp.workspace_paths import Bounds

CHOOSER = "do"
WORDS_BYTES_MAX = 100_000
"""Linux takes no more than 128 KiB in one word."""


@dataclass(frozen=True)
class Action:
    """`words` names the arguments that go by position, and `options` the rest. A `?` ends one that may be left out."""

    command: str
    words: str = ""
    options: str = ""
    summary: str = ""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    has_picture: bool = False
    """Whether the `file` of its answer is one."""
    is_indivisible: bool = False
    """Whether a part of its answer would mislead, so that a longer one than usual comes whole."""

    @property
    def signature(self) -> list[str]:
        return f"{self.words} {self.options}".split()

    @property
    def names(self) -> list[str]:
        return [each.removesuffix("?") for each in self.signature]

    @property
    def needed(self) -> list[str]:
        return [each for each in self.signature if not each.endswith("?")]

    @property
    def positional(self) -> list[str]:
        return self.names[: len(self.words.split())]


@dataclass(frozen=True)
class Call:
    action: Action
    words: list[str]
    """What follows `lastro`."""
    wait_s: float


@dataclass(frozen=True)
class Tool:
    name: str
    purpose: str
    model: type[pydantic.BaseModel]
    actions: Mapping[str, Action] | Action
    """By the value of `do`, or else the only one."""
    shared: tuple[str, ...] = ()
    """The options that every action takes."""
    is_read_only: bool = False

    @property
    def description(self) -> str:
        if isinstance(self.actions, Action):
            return self.purpose
        lines = [f"{name}({', '.join(each.signature)}): {each.summary}" for name, each in self.actions.items()]
        return "\n".join([self.purpose, f"`{CHOOSER}` is one of these; ? marks what is optional.", *lines])

    @property
    def schema(self) -> dict[str, Any]:
        properties = {
            name: {key: value for key, value in each.items() if key != "title" and value is not None}
            for name, each in self.model.model_json_schema()["properties"].items()
        }
        if isinstance(self.actions, Action):
            required = self.actions.needed
        else:
            required, properties = [CHOOSER], {CHOOSER: {"type": "string", "enum": list(self.actions)}, **properties}
        return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}

    def read(self, arguments: Mapping[str, Any], bounds: Bounds) -> tuple[Action, pydantic.BaseModel]:
        known = self.schema["properties"]
        for name in arguments:
            if name not in known:
                raise BadInputError(unknown("argument", name, known))
        # Some clients fill in every argument, with nothing in those that they do not mean.
        given = {name: value for name, value in arguments.items() if value is not False and value not in (None, [], {})}
        title, action = self._choose(given.pop(CHOOSER, None))
        takes = [*action.names, *self.shared, *Arguments.model_fields]
        for name in given:
            if name not in takes:
                raise BadInputError(f"{title} takes no {name!r}; it takes {', '.join(takes)}")
        for name in action.needed:
            if name not in given:
                raise BadInputError(f"{title} needs {name!r}; add it")
        try:
            return action, self.model.model_validate({**action.defaults, **given}, context=bounds)
        except pydantic.ValidationError as error:
            raise explain(error, self.model) from None

    def prepare(self, arguments: Mapping[str, Any], bounds: Bounds, scratch: Path) -> Call:
        """No text can become an option: a value is joined to its option, and the other words come after `--`."""
        action, checked = self.read(arguments, bounds)
        assert isinstance(checked, Arguments)
        given = checked.model_dump(
            by_alias=True, exclude_unset=True, exclude=set(Arguments.model_fields), context=scratch
        )
        positional = list(_positional(action, given))
        options = [word for name in given if name not in action.positional for word in _option(name, given[name])]
        words = [*action.command.split(), "--json", *options, "--", *positional]
        if any("\0" in word for word in words):
            raise BadInputError("an argument holds a NUL character; remove it")
        if sum(len(word.encode()) for word in words) > WORDS_BYTES_MAX:
            raise BadInputError(f"the arguments are longer than {WORDS_BYTES_MAX:,} bytes; shorten them")
        return Call(action, words, checked.wait_s)

    def _choose(self, choice: object) -> tuple[str, Action]:
        if isinstance(self.actions, Action):
            return self.name, self.actions
        if choice is None:
            raise BadInputError(f"{self.name} needs {CHOOSER!r}; {suggest('', self.actions)}")
        name = match_name("action", str(choice), self.actions, (CHOOSER,))
        return f"{self.name} {name}", self.actions[name]


def _positional(action: Action, given: Mapping[str, Any]) -> Iterator[str]:
    absent = None
    for name in action.positional:
        if name not in given:
            absent = absent or name
        elif absent:
            raise BadInputError(f"{name!r} has no effect without {absent!r}; add it")
        else:
            yield from _each(given[name])


def _option(name: str, value: object) -> list[str]:
    option = f"--{name.replace('_', '-')}"
    return [option] if value is True else [f"{option}={each}" for each in _each(value)]


def _each(value: object) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list) else [value])]
