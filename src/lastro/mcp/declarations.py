"""What a command declares so that it is also an MCP tool.

    @Offer(LAB, "run", withheld=("junit",))
    @lab.command()
    @click.option("--tuning", type=TUNING, help="...")
    def run(...): ...

Every option and argument of an offered command becomes an argument of the tool, unless it is `withheld` or a
`ShellOption`. Its JSON type and its guard follow from its click type, so a value that may name a file must be a
`click.Path` or have one of the types below. Every command imports this module, so it imports nothing slow.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import click

from lastro.mcp.catalogue import CatalogueEntry


class ShellOption(click.Option):
    """An option that no tool has, such as one that names another machine. Pass it to `click.option` as `cls`."""


class TextType(click.types.StringParamType):
    """Plain text on the command line, to which `arguments` gives a more exact type in a tool."""


NUMBER_OR_TEXT = TextType()
"""Text that a tool also takes as a JSON number."""
SENTENCE = TextType()
"""Several words on the command line, and one string in a tool."""
BODY = TextType()
"""Text or @FILE on the command line, and always text in a tool."""
ENGINE_OR_FOLDER = TextType()
TUNING = TextType()
"""A tuning's name or file."""
PROFILE = TextType()
"""A live profile's name or file."""
PROGRAM = TextType()
"""The path of an executable."""
OVERRIDE = TextType()
"""PATH=VALUE on the command line, and an object of tuning values in a tool."""
PROFILE_SETTING = TextType()
"""NAME=VALUE on the command line, and an object of settings in a tool."""
EXAMPLE_FILE = TextType()
"""PATH=FILE on the command line, and an object with the text of each path in a tool."""
UNOPENED_PATH = click.Path(path_type=Path, readable=False)
"""A path that is only used as a name, so the links below it may lead anywhere."""


@dataclass(frozen=True)
class Offer:
    """A decorator that offers a click command as a tool, or as one action of a tool.

    Arguments are named as the tool has them: `--id-slot` is `id_slot`.
    """

    tool: CatalogueEntry
    action: str = ""
    """The value of `do` that chooses the command. Empty if it is the tool's only one."""
    withheld: Sequence[str] = ()
    required: Sequence[str] = ()
    """In addition to those that the command requires."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The tool's name for a positional argument, by click's name for it."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)
    """For arguments whose help is true only of the command line."""
    flags: Sequence[str] = ()
    """Options that this action always passes."""
    summary: str = ""
    """Replaces the command's help, where `flags` change what it does."""
    has_picture: bool = False
    """Whether the answer's `file` is a picture, which is then also sent as an image."""
    is_indivisible: bool = False
    """Whether a part of the answer would mislead, so that a longer one than usual is sent whole."""

    def __call__(self, command: click.Command) -> click.Command:
        _OFFERS.setdefault(command, []).insert(0, self)
        return command


_OFFERS: WeakKeyDictionary[click.Command, list[Offer]] = WeakKeyDictionary()


def offers_of(command: click.Command) -> Sequence[Offer]:
    return _OFFERS.get(command, ())
