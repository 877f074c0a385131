"""The error that Epochal raises for a user's mistake."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class GameError(Exception):
    """A user's input cannot be used.

    `location` is the keys and indices that lead to the bad value, or a file's path.
    """

    def __init__(self, problem: str, location: Sequence[str | int] = ()) -> None:
        super().__init__(problem, location)
        self.problem = problem
        self.location = tuple(location)

    def __str__(self) -> str:
        return ": ".join(filter(None, [".".join(map(str, self.location)), self.problem]))


@contextmanager
def inside(*location: str | int) -> Iterator[None]:
    """Put `location` in front of the location of any `GameError` raised in the block."""
    try:
        yield
    except GameError as error:
        raise GameError(error.problem, (*location, *error.location)) from None
