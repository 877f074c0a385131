"""Reads a file that the user has named, with the standard messages if that fails. The caller adds the file's name."""

from contextlib import suppress
from pathlib import Path

from lastro.core.errors import BadInputError
from lastro.core.names import nearest, suggest


def read_utf8(path: Path, bytes_max: int) -> str:
    """The file's text, without any byte-order mark."""
    try:
        with path.open("rb") as file:
            # A read takes memory for all that it is allowed, and a pipe does not tell its size.
            content = file.read((min(path.stat().st_size, bytes_max) if path.is_file() else bytes_max) + 1)
    except OSError as error:
        raise unreadable_error(path, error) from None
    if len(content) > bytes_max:
        raise BadInputError(f"larger than the limit of {bytes_max // 2**20} MiB; make it smaller, or split it")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BadInputError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None


def unreadable_error(path: Path, error: OSError) -> BadInputError:
    if isinstance(error, FileNotFoundError):
        return BadInputError(describe_missing_path("file", path))
    return BadInputError(f"cannot be read ({error.strerror}); check the path")


def describe_missing_path(what: str, path: Path) -> str:
    """The message for a path that does not exist. It suggests similar names in the same folder."""
    names: list[str] = []
    with suppress(OSError):
        names = sorted(each.name for each in path.parent.iterdir() if each.name[0] != "." and each.name != path.name)
    alike = [name for name in names if path.suffix and name.endswith(path.suffix)]
    choices = alike or (names if nearest(path.name, names) else [])
    return f"no such {what}; {suggest(path.name, choices) if choices else 'check the path'}"
