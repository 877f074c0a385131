"""`lastro report`."""

import click


@click.command()
def report() -> None:
    """Write one page for the person who reviews."""
