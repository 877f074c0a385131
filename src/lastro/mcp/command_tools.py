"""Derives the MCP tools from the click commands that offer themselves."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import click
import pydantic

from lastro.mcp import catalogue
from lastro.mcp.arguments import CommandArguments, argument_note, argument_type
from lastro.mcp.declarations import Offer, ShellOption, offers_of
from lastro.mcp.tool import McpTool, ToolAction

_REPEATABLE = " Repeatable."
"""In an option's help. A tool's schema says so by taking a list."""
_PARAMETER_MENTION = re.compile(r"(?<![\w`/-])(--[a-z][a-z0-9-]*|[A-Z]{2,})(?![\w`=/])")


def derive_tools(root: click.Group) -> dict[str, McpTool]:
    """The tools by name. Raises `TypeError` if an offer does not fit its command."""
    actions: dict[catalogue.CatalogueEntry, dict[str, ToolAction]] = defaultdict(dict)
    for words, command in walk_commands(root):
        for offer in offers_of(command):
            actions[offer.tool][offer.action] = _derive_action(words, command, offer)
    return {entry.name: McpTool(entry, actions[entry]) for entry in sorted(actions, key=catalogue.IN_ORDER.index)}


def walk_commands(group: click.Group) -> Iterator[tuple[tuple[str, ...], click.Command]]:
    """Every command below the group, with the words that name it."""
    for word, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from (((word, *words), each) for words, each in walk_commands(command))
        else:
            yield (word,), command


def _derive_action(words: tuple[str, ...], command: click.Command, offer: Offer) -> ToolAction:
    offered = _offered_parameters(command, offer)
    options = {name: each.opts[0] for name, each in offered.items() if isinstance(each, click.Option)}
    positional = [name for name in offered if name not in options]
    mentions = {option: name for name, option in options.items()}
    mentions |= {offered[name].name.rstrip("_").upper(): name for name in positional}
    fields: dict[str, Any] = {}
    for name, parameter in offered.items():
        help_text = _reword(parameter.help or "", mentions).replace(_REPEATABLE, "")
        description = offer.descriptions.get(name) or f"{help_text} {argument_note(parameter)}".strip()
        fields[name] = (argument_type(parameter), pydantic.Field(None, description=description))
    return ToolAction(
        offer,
        summary=offer.summary or _reword(_without_examples(command.help or ""), mentions),
        model=pydantic.create_model(" ".join(words), __base__=CommandArguments, **fields),
        required=[name for name, each in offered.items() if each.required or name in offer.required],
        command=words,
        positional=positional,
        options=options,
    )


def _offered_parameters(command: click.Command, offer: Offer) -> dict[str, click.Parameter]:
    """By the tool's name for each."""
    named: dict[str, click.Parameter] = {}
    for parameter in command.params:
        if isinstance(parameter, click.Argument):
            named[offer.renamed.get(parameter.name, parameter.name.rstrip("_"))] = parameter
        elif not isinstance(parameter, ShellOption) and parameter.opts[0] not in offer.flags:
            named[parameter.opts[0].removeprefix("--").replace("-", "_")] = parameter
    # A misspelt name in `withheld` would otherwise hand the option to agents.
    if unknown := {*offer.withheld, *offer.required, *offer.defaults, *offer.descriptions} - named.keys():
        raise TypeError(f"the offer of {command.name!r} names {min(unknown)!r}, which the command does not take")
    return {name: each for name, each in named.items() if name not in offer.withheld}


def _without_examples(help_text: str) -> str:
    """A paragraph of examples starts with `\\b`, which tells click not to wrap it."""
    paragraphs = inspect.cleandoc(help_text).split("\n\n")
    return " ".join(word for each in paragraphs if not each.startswith("\b") for word in each.split())


def _reword(help_text: str, mentions: Mapping[str, str]) -> str:
    """The help with `--some-option` and `ARGUMENT` replaced by the tool's names for them."""
    return _PARAMETER_MENTION.sub(
        lambda found: f"`{name}`" if (name := mentions.get(found[0])) else found[0], help_text
    )
