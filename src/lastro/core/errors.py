"""The errors that users see. Each is one message, never a traceback."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

KeyPath = Sequence[str | int]
"""The keys and indices that lead to a value in a document, such as `("commands", 0, "t")`."""


class LastroError(Exception):
    """The base of every error that Lastro raises on purpose."""

    def to_json(self) -> dict[str, object]:
        return {"message": str(self)}


class BadInputError(LastroError):
    """The user's input is wrong (exit status 2). `problem` gives the value and the remedy, and `place` the keys."""

    def __init__(self, problem: str, place: KeyPath = (), file: Path | str | None = None) -> None:
        super().__init__(problem, place, file)
        self.problem = problem
        self.place = tuple(place)
        self.file = file

    def __str__(self) -> str:
        place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.place)
        return ": ".join(str(part) for part in (self.file, place.removeprefix("."), self.problem) if part)

    def to_json(self) -> dict[str, object]:
        return {**super().to_json(), "file": self.file and str(self.file), "place": list(self.place)}


class EngineError(LastroError):
    """The engine crashed, hung or broke the protocol, so the run proves nothing (exit status 3)."""


@contextmanager
def in_file(file: Path | str | None, place: KeyPath = ()) -> Iterator[None]:
    """Add this file, and this prefix of keys, to any `BadInputError` that names no file yet."""
    try:
        yield
    except BadInputError as error:
        if error.file is not None:
            raise
        raise BadInputError(error.problem, (*place, *error.place), file) from None
