"""Text or JSON on stdout, and progress on stderr."""

import json
import sys

import click


def print_result(document: object, text: str, *, as_json: bool) -> None:
    click.echo(json.dumps(document, indent=2) if as_json else text)


def load_simulation() -> None:
    """Load the compiled systems, with a bar while any are compiled for the first time."""
    from rich.console import Console
    from rich.progress import Progress

    from epochal.match.match import load_compiled_systems

    with Progress(console=Console(file=sys.stderr), transient=True, disable=not sys.stderr.isatty()) as progress:
        task = progress.add_task("", visible=False)

        def report(what: str, done: int, total: int) -> None:
            progress.update(task, description=what, completed=done, total=total, visible=True)
            if progress.disable and done % 50 == 0:
                click.echo(what + (f": {done} of {total}" if done else ""), err=True)

        load_compiled_systems(report)
