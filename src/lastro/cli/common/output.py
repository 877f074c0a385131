"""Prints a command's answer on stdout, as lines or JSON, and its warnings and errors on stderr."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import click

from lastro.core.errors import LastroError
from lastro.core.long_decimals import dump_json
from lastro.core.names import printable
from lastro.mcp.declarations import ShellOption

json_option = click.option("--json", "as_json", cls=ShellOption, is_flag=True, help="Print one JSON document.")

_captured: ContextVar[list[str]] = ContextVar("captured")


@contextmanager
def capture_json() -> Iterator[list[str]]:
    """Yields a list, to which each JSON document is added instead of being printed."""
    documents: list[str] = []
    token = _captured.set(documents)
    try:
        yield documents
    finally:
        _captured.reset(token)


def print_json(document: object) -> None:
    print_json_text(dump_json(document, indent=2))


def print_json_text(text: str) -> None:
    if (documents := _captured.get(None)) is None:
        click.echo(text)
    else:
        documents.append(text)


def print_answer(document: dict[str, Any], lines: Iterable[str], *, as_json: bool) -> None:
    if as_json:
        print_json(document)
    else:
        print_lines(lines)


def print_lines(lines: Iterable[str]) -> None:
    for line in (part for text in lines for part in text.split("\n")):
        click.echo(printable(line.replace("\t", "    ")))


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"lastro: warning: {printable(warning)}", err=True)


def print_error(error: LastroError | str) -> None:
    click.echo("lastro: " + "\n  ".join(map(printable, str(error).split("\n"))), err=True)
