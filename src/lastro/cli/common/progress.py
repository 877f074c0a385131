"""Progress on stderr: a bar on a terminal, and a few plain lines anywhere else."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING

import click

from lastro.core.names import printable

if TYPE_CHECKING:
    from lastro.lab.engine import ReportProgress


QUIET_S = 5


@contextmanager
def show_progress() -> Iterator[ReportProgress]:
    """Yields a function to report progress with, for which a total of 0 means that the total is unknown.

    Whatever an engine prints meanwhile goes to stderr too.
    """
    with redirect_stdout(sys.stderr):
        if sys.stderr.isatty():
            yield from _bar()
        else:
            yield _PlainProgress().report


def _bar() -> Iterator[ReportProgress]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bounded, endless = progress.add_task("", visible=False), progress.add_task("", total=None, visible=False)

        def report(what: str, done: int, total: int) -> None:
            label = printable(what)
            progress.update(bounded, description=label, completed=done, total=total or 1, visible=done < total)
            progress.update(endless, description=label, visible=not total)

        yield report


class _PlainProgress:
    """Prints the start and the end of each piece of work, and a line between them when it has been quiet."""

    def __init__(self) -> None:
        self._printed_at_s = time.monotonic()
        self._under_way = False

    def report(self, what: str, done: int, total: int) -> None:
        starts_or_ends = total > 0 and (done >= total or not self._under_way)
        # Work with no known end goes on inside other work, and does not end that.
        self._under_way = done < total if total else self._under_way
        if starts_or_ends or time.monotonic() - self._printed_at_s >= QUIET_S:
            self._printed_at_s = time.monotonic()
            click.echo(printable(what) + (f": {done} of {total}" if total else ""), err=True)
