"""A TOML file that the game writes and that a player may also edit by hand."""

import os
import tomllib
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import tomli_w
from pydantic import BaseModel, ValidationError

from epochal.data.errors import GameError
from epochal.match.atomic_write import write_atomically

Table = dict[str, Any]
Value = TypeVar("Value")
Model = TypeVar("Model", bound=BaseModel)
FORMAT = 1
BYTES_MAX = 2**20


class UserFile:
    """Reads what it can of a file, and never overwrites what it could not write again.

    A file with comments, mistakes or a newer format is copied to `NAME.1.bak` before it is replaced.
    """

    def __init__(self, path: Path | None) -> None:
        """With no path, nothing is read or kept."""
        self.path = path
        self.problems: list[str] = []
        self._replaceable: bytes | None = None

    def read(self, parse: Callable[[Table, list[str]], Value]) -> Value:
        """`parse` gets an empty table if the file is missing or unreadable. It adds what is wrong to the list."""
        content, table, self.problems = b"", {}, []
        try:
            if self.path and os.path.lexists(self.path):
                table = _parse(content := _read(self.path))
        except GameError as error:
            self.problems.append(f"It {error.problem}")
        value = parse(table, self.problems)
        is_ours = not self.problems and content == _serialise(table)
        self._replaceable = content if is_ours else None
        return value

    def write(self, table: Table) -> None:
        """Raises `GameError` if the file cannot be written."""
        if self.path is None:
            return
        if os.path.lexists(self.path) and (old := _read(self.path)) != self._replaceable:
            copies = (self.path.with_name(f"{self.path.name}.{number}.bak") for number in count(1))
            with write_atomically(next(each for each in copies if not os.path.lexists(each))) as file:
                file.write(old)
        with write_atomically(self.path) as file:
            file.write(content := _serialise(table))
        self._replaceable = content

    def rename(self, path: Path | None) -> None:
        try:
            self.path = self.path.replace(path) if self.path and path else None
        except OSError as error:
            raise GameError(f"cannot be renamed ({error.strerror})", (str(self.path),)) from None

    def delete(self) -> None:
        try:
            if self.path:
                self.path.unlink(missing_ok=True)
        except OSError as error:
            raise GameError(f"cannot be deleted ({error.strerror})", (str(self.path),)) from None


def valid_fields(model: type[Model], table: Table, problems: list[str]) -> Model:
    """Makes a model from the keys of a table that are valid. The other fields keep their defaults."""
    valid = {}
    for key, value in table.items():
        try:
            model.model_validate({key: value})
            valid[key] = value
        except ValidationError as error:
            shown = "" if isinstance(value, list | dict) else f" = {value!r:.30}"
            problems.append(f"{key:.40}{shown}: {problem_of(error)}")
    return model.model_validate(valid)


def problem_of(error: ValidationError) -> str:
    """Returns the first thing that is wrong with a field's value."""
    first = error.errors()[0]
    text = "is not a known key" if first["type"] == "extra_forbidden" else first["msg"]
    inner_keys = [f"{key:.40}" for key in first["loc"][1:] if isinstance(key, str)]
    return " ".join([*inner_keys, text.removeprefix("Input ").removeprefix("Value error, ")])


def _read(path: Path) -> bytes:
    try:
        if not path.is_file() or path.stat().st_size > BYTES_MAX:
            raise GameError("is not an ordinary file of at most 1 MiB", (str(path),))
        return path.read_bytes()
    except OSError as error:
        raise GameError(f"cannot be read ({error.strerror})", (str(path),)) from None


def _parse(content: bytes) -> Table:
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise GameError(f"is not valid TOML: {error!s:.150}") from None
    if (found := table.pop("format", FORMAT)) != FORMAT:
        raise GameError(f"has format {found!r:.20}, and this Epochal reads format {FORMAT}")
    return table


def _serialise(table: Table) -> bytes:
    return tomli_w.dumps({"format": FORMAT} | table).encode()
