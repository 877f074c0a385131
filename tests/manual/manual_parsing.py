"""Holds a command that is not run against the real command line."""

import re
from unittest.mock import patch

import click
from manual_pages import ROOT

from epochal.cli import epochal, with_command
from lastro.cli import lastro

PROGRAMS = {"lastro": lastro, "epochal": epochal}
_NOT_OURS = {"apt-get", "cd", "dask", "export", "pip"}


def walk(command, name):
    yield name, command
    for word, below in getattr(command, "commands", {}).items():
        if not below.hidden:
            yield from walk(below, f"{name} {word}")


def find_command(words):
    """The command that the first words name, and the words after those."""
    command, rest = PROGRAMS[words[0]], with_command(words[1:]) if words[0] == "epochal" else words[1:]
    while isinstance(command, click.Group) and rest and re.fullmatch("[a-z]+", rest[0]):
        if rest[0] not in command.commands:
            raise click.UsageError(f"{command.name} has no command {rest[0]}")
        command, rest = command.commands[rest[0]], rest[1:]
    return command, rest


def parse(words):
    """Raises what the program would for a wrong option, value or number of arguments. Its files need not exist."""
    program, *rest = words
    if program in PROGRAMS:
        command, rest = find_command(words)
        with patch.object(click.Path, "convert", lambda _type, value, *_: value):
            command.make_context(program, rest)
    elif program == "make":
        assert f"\n{rest[0]}:" in (ROOT / "Makefile").read_text(encoding="utf-8"), f"no target {rest[0]}"
    elif program in ("python", "python3"):
        assert (ROOT / rest[0]).is_file(), f"no script {rest[0]}"
    else:
        assert program in _NOT_OURS, f"nothing checks {program}"


def check_names(words):
    """For a mention, whose arguments may be missing or stand for others."""
    command, rest = find_command(words)
    known = {"--help", *(name for each in command.params for name in (*each.opts, *each.secondary_opts))}
    if unknown := set(re.findall(r"(?<![\w-])--[a-z][a-z0-9-]*", " ".join(rest))) - known:
        raise click.UsageError(f"{command.name} has no option {min(unknown)}")
