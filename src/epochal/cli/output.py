"""Text or JSON on stdout, and progress on stderr."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

STATUSES = {"pass": 0, "fail": 1, "inconclusive": 3}
"""The exit status of each verdict."""


def print_result(document: object, text: str, *, as_json: bool) -> None:
    click.echo(json.dumps(document, indent=2) if as_json else text)


@contextmanager
def show_progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function that reports what is being done, and how far it is. It draws a bar where it can."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(file=sys.stderr), transient=True, disable=not sys.stderr.isatty()) as progress:
        task = progress.add_task("", visible=False)

        def report(what: str, done: int, total: int) -> None:
            progress.update(task, description=what, completed=done, total=total, visible=True)
            if progress.disable and done % 50 == 0:
                click.echo(what + (f": {done} of {total}" if done else ""), err=True)

        yield report


def load_simulation() -> None:
    """Load the compiled systems, with a bar while any are compiled for the first time."""
    from epochal.match.match import load_compiled_systems

    with show_progress() as report:
        load_compiled_systems(report)
