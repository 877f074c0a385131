"""Writes commands.md from the commands' own help. `make docs` runs it, and a test checks the page."""

import inspect
import re
import sys
import textwrap
from pathlib import Path

import click

from epochal.cli import epochal
from lastro.cli import lastro

OPENING = """\
# Command reference

`make docs` writes this page from the commands' own help, which `--help` prints. `[--json]` marks a command that can
print one JSON document instead of text. Progress, warnings and errors go to stderr.
"""


def escaped(prose):
    """Escapes Markdown's special characters, except in `code`, the only markup that help has."""
    return re.sub(r"(`[^`]*`)|([*<~\[])", lambda found: found[1] or f"\\{found[2]}", prose)


def row(*cells):
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def paragraph(text):
    """A paragraph that starts with `\\b`, click's mark against wrapping, is a title followed by example commands."""
    if not text.startswith("\b"):
        return escaped(text)
    lines = text.splitlines()[1:]
    commands = textwrap.dedent("\n".join(line for line in lines if line.startswith(" ")))
    return f"```text\n{commands}\n```"


def option_rows(command):
    rows = []
    for option in command.params:
        if isinstance(option, click.Option) and not option.hidden and option.name != "as_json":
            names = (
                option.get_help_record(click.Context(command))[0]
                .replace("INTEGER RANGE", "N")
                .replace("FLOAT RANGE", "NUMBER")
            )
            rows.append(row(f"`{names}`", "Required. " * option.required + escaped(option.help or "")))
    return rows


def argument_rows(command):
    arguments = [each for each in command.params if isinstance(each, click.Argument) and each.help]
    return [row(f"`{each.make_metavar(click.Context(command))}`", escaped(each.help)) for each in arguments]


def subcommands(command):
    return {word: below for word, below in sorted(getattr(command, "commands", {}).items()) if not below.hidden}


def shared_rows(group):
    """The options that all of a group's commands take are given once, with the group."""
    first, *others = list(map(option_rows, subcommands(group).values())) or [[]]
    return [each for each in first if all(each in rows for rows in others)]


def table(heading, rows):
    return ["\n".join([row(heading, "Meaning"), "|---|---|", *rows])] if rows else []


def usage(name, command):
    arguments = [piece for piece in command.collect_usage_pieces(click.Context(command)) if piece != "[OPTIONS]"]
    has_json = any(each.name == "as_json" for each in command.params)
    return " ".join([name, *arguments, *["[OPTIONS]"] * bool(option_rows(command)), *["[--json]"] * has_json])


def blocks(name, command, given_above=()):
    below, shared = subcommands(command), shared_rows(command)
    yield f"{'#' * (len(name.split()) + 1)} `{name}`"
    if not below:
        yield f"`{usage(name, command)}`"
    yield from map(paragraph, inspect.cleandoc(command.help).split("\n\n"))
    options = [each for each in option_rows(command) if each not in given_above]
    yield from table("Argument or option", [*argument_rows(command), *options])
    if below:
        yield "Commands: " + ", ".join(f"[`{word}`](#{name.replace(' ', '-')}-{word})" for word in below) + "."
    yield from table("Option of every command", shared)
    for word, each in below.items():
        yield from blocks(f"{name} {word}", each, shared)


def page():
    return "\n\n".join([OPENING.strip(), *blocks("lastro", lastro), *blocks("epochal", epochal)]) + "\n"


if __name__ == "__main__":
    path = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("commands.md")
    path.write_text(page(), encoding="utf-8", newline="\n")
