"""`lastro mcp`."""

import click


@click.command()
def mcp() -> None:
    """Offer the loop to an agent as tools, over stdio."""
