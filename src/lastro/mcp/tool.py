"""An MCP tool: its description, its schema, and the command line for a call of it.

A tool has one or more actions, each of which runs one command. They share one flat schema, since not every client
takes a union of schemas.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pydantic

from lastro.core.errors import BadInputError
from lastro.core.names import match_name, suggest, unknown
from lastro.core.validation import explain
from lastro.mcp.arguments import CommandArguments, ToolArguments
from lastro.mcp.catalogue import CatalogueEntry
from lastro.mcp.declarations import Offer
from lastro.mcp.workspace_paths import PathGuard

ACTION_KEY = "do"
WORDS_BYTES_MAX = 100_000
"""A command may pass a word on to another program, and Linux takes no more than 128 KiB in one."""
Schema = dict[str, Any]


@dataclass(frozen=True)
class ToolAction:
    """One thing that a tool does, and the arguments for it."""

    offer: Offer
    summary: str
    model: type[ToolArguments]
    required: Sequence[str]
    command: Sequence[str] = ()
    """The words that name the command, after `lastro`."""
    positional: Sequence[str] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    """The command's option for each of the other arguments."""

    @property
    def names(self) -> list[str]:
        """Its own arguments, without those that every tool takes."""
        return [name for name in self.model.model_fields if name not in CommandArguments.model_fields]


@dataclass(frozen=True)
class ToolCall:
    """A validated call, as a command line."""

    offer: Offer
    words: list[str]
    """What follows `lastro`."""
    wait_s: float


@dataclass(frozen=True)
class McpTool:
    """A tool as the server lists and calls it."""

    entry: CatalogueEntry
    actions: Mapping[str, ToolAction]
    """By the value of `do`. A tool without `do` has one, under the empty name."""

    @cached_property
    def description(self) -> str:
        if only := self.actions.get(""):
            return f"{self.entry.advice} {only.summary}".strip()
        lines = [f"{name}({self._signature(each)}): {each.summary}" for name, each in self.actions.items()]
        return "\n".join([self.entry.advice, f"`{ACTION_KEY}` is one of these; ? marks what is optional.", *lines])

    @cached_property
    def schema(self) -> Schema:
        variants: dict[str, dict[str, Schema]] = defaultdict(dict)
        for action_name, action in self.actions.items():
            for name, each in action.model.model_json_schema()["properties"].items():
                variants[name][action_name] = each
        properties = {name: _merge_schemas(name, each) for name, each in variants.items()}
        if only := self.actions.get(""):
            required = list(only.required)
        else:
            required = [ACTION_KEY]
            properties = {ACTION_KEY: {"type": "string", "enum": list(self.actions)}, **properties}
        return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}

    def validate(self, arguments: Mapping[str, Any], guard: PathGuard) -> tuple[ToolAction, ToolArguments]:
        known = self.schema["properties"]
        for name in arguments:
            if name not in known:
                raise BadInputError(unknown("argument", name, known))
        # Some clients fill in every argument, and leave empty those that they do not mean.
        given = {name: value for name, value in arguments.items() if value is not False and value not in (None, [], {})}
        action = self._choose_action(given.pop(ACTION_KEY, None))
        title = f"{self.entry.name} {action.offer.action}".strip()
        takes = [*action.names, *CommandArguments.model_fields]
        for name in given:
            if name not in takes:
                raise BadInputError(f"{title} takes no {name!r}; it takes {', '.join(takes)}")
        for name in action.required:
            if name not in given:
                raise BadInputError(f"{title} needs {name!r}; add it")
        try:
            return action, action.model.model_validate({**action.offer.defaults, **given}, context=guard)
        except pydantic.ValidationError as error:
            raise explain(error, action.model) from None

    def prepare(self, arguments: Mapping[str, Any], guard: PathGuard, scratch: Path) -> ToolCall:
        """No text can become an option: a value is joined to its option, and the other words come after `--`."""
        action, validated = self.validate(arguments, guard)
        assert isinstance(validated, CommandArguments)
        given = validated.model_dump(exclude_unset=True, include=set(action.names), context=scratch)
        options = [word for name, option in action.options.items() for word in _option_words(option, given.get(name))]
        words = [*action.command, *action.offer.flags, "--json", *options, "--", *_positional_words(action, given)]
        if any("\0" in word for word in words):
            raise BadInputError("an argument contains a NUL character; remove it")
        if sum(len(word.encode()) for word in words) > WORDS_BYTES_MAX:
            raise BadInputError(f"the arguments are longer than {WORDS_BYTES_MAX:,} bytes; shorten them")
        return ToolCall(action.offer, words, validated.wait_s)

    def _choose_action(self, choice: object) -> ToolAction:
        if only := self.actions.get(""):
            return only
        if choice is None:
            raise BadInputError(f"{self.entry.name} needs {ACTION_KEY!r}; {suggest('', self.actions)}")
        return self.actions[match_name("action", str(choice), self.actions, (ACTION_KEY,))]

    def _signature(self, action: ToolAction) -> str:
        """An option that every action takes is left to the schema, to keep the description short."""
        shown = (name for name in action.names if not all(name in each.options for each in self.actions.values()))
        return ", ".join([*action.required, *(f"{name}?" for name in shown if name not in action.required)])


def _merge_schemas(name: str, by_action: Mapping[str, Schema]) -> Schema:
    """One schema for an argument of several actions: the limits that they share, and each one's description."""
    first, *others = by_action.values()
    if any(each.get(key) != first.get(key) for each in others for key in ("type", "items")):
        raise TypeError(f"{name!r} has different types in the actions {', '.join(by_action)}; give it one")
    shared = {key: value for key, value in first.items() if all(each.get(key) == value for each in others)}
    if "description" not in shared:
        actions = defaultdict(list)
        for action, each in by_action.items():
            actions[each["description"]].append(action)
        shared["description"] = "\n".join(f"{', '.join(names)}: {text}" for text, names in actions.items())
    return {key: value for key, value in shared.items() if key != "title" and value is not None}


def _positional_words(action: ToolAction, given: Mapping[str, Any]) -> Iterator[str]:
    absent = None
    for name in action.positional:
        if name not in given:
            absent = absent or name
        elif absent:
            raise BadInputError(f"{name!r} has no effect without {absent!r}; add it")
        else:
            yield from _as_words(given[name])


def _option_words(option: str, value: object) -> list[str]:
    if value is None:
        return []
    return [option] if value is True else [f"{option}={each}" for each in _as_words(value)]


def _as_words(value: object) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list) else [value])]
