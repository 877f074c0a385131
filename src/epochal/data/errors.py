"""The one error that Epochal raises for a user's mistake."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class GameError(Exception):
    """Something a user gave cannot be used. `place` is the keys and indices that lead to it."""

    def __init__(self, problem: str, place: Sequence[str | int] = ()) -> None:
        super().__init__(problem, place)
        self.problem = problem
        self.place = tuple(place)

    def __str__(self) -> str:
        return ": ".join(filter(None, [".".join(map(str, self.place)), self.problem]))


@contextmanager
def inside(*place: str | int) -> Iterator[None]:
    """Put `place` in front of the place of any `GameError` raised within."""
    try:
        yield
    except GameError as error:
        raise GameError(error.problem, (*place, *error.place)) from None
