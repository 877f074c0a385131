"""`lastro engine`."""

import click


@click.group()
def engine() -> None:
    """Offer an engine to other programs, or test one."""
