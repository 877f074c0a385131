"""The triggers and states that the game is known to have. The list is nearly, but not exactly, right."""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def known_names() -> dict[str, frozenset[str]]:
    """By kind, which is `trigger` or `state`."""
    lists = tomllib.loads(files(__package__).joinpath("names.toml").read_text(encoding="ascii"))
    return {kind: frozenset(names.split()) for kind, names in lists.items()}
