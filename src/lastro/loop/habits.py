"""A local log of the commands that an agent runs, to find those repeated often enough to deserve a pipeline.

Only a command's shape is kept: its program, its options' names and its files' endings. Values never are, as they may
be secrets.
"""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError
from lastro.memory.store import Knowledge

LOG = "commands.log"
TIMES_MIN = 5
LINES_KEPT = 5_000
LOG_BYTES_MAX = 2**20
SHAPE_WORDS_MAX = 12
_EVERYDAY = {"cat", "cd", "cp", "date", "diff", "echo", "export", "find", "git", "grep", "head", "ls", "make", "mkdir"}
_EVERYDAY |= {"mv", "mypy", "pip", "pwd", "pytest", "rg", "rm", "ruff", "sed", "sleep", "sort", "tail", "wc", "which"}
_EVERYDAY |= {"cargo", "npm", "source", "touch", "for", "do", "done", "if", "then", "else", "fi", "true", "test"}
_COLLECTING = ("binary", "live")
"""Lastro's own commands that read an original by hand. The others are the loop itself."""
_SCRIPTS = (".py", ".sh", ".pl", ".js", ".rb", ".awk")


def note_shell_command(root: Path, text: str) -> None:
    """Lastro notes its own commands when they run."""
    _append(root, [_shape(words) for words in _commands(text) if PurePath(words[0]).name not in {*_EVERYDAY, "lastro"}])


def note_own_command(root: Path, arguments: Sequence[str]) -> None:
    if (
        len(arguments) > 1
        and arguments[0] in _COLLECTING
        and arguments[1] not in ("relay", "start", "step", "stop", "status")
    ):
        _append(root, [f"lastro {arguments[0]} {_shape(arguments[1:])}"])


def find_habits(root: Path) -> list[tuple[str, int]]:
    """Each shape with its count, the commonest first."""
    with suppress(OSError):
        shapes = (Knowledge(root).cache() / LOG).read_text("utf-8", "replace").splitlines()
        return [(shape, times) for shape, times in Counter(shapes).most_common() if times >= TIMES_MIN]
    return []


def _commands(text: str) -> Iterator[list[str]]:
    """What follows a here-document's mark is its text, and no command."""
    for line in text.partition("<<")[0].replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|()")
        lexer.whitespace_split = True
        words: list[str] = []
        with suppress(ValueError):
            for word in [*lexer, ";"]:
                if word and not word.strip(";&|()"):
                    yield from [words] * bool(words and re.fullmatch(r"[\w./-]*[a-z][\w./-]*", words[0]))
                    words = []
                elif words or not re.match(r"\w+=", word):
                    words.append(word)


def _shape(words: Sequence[str]) -> str:
    parts = [PurePath(words[0]).name, *map(_generalised, words[1:SHAPE_WORDS_MAX])]
    return " ".join(part for part, last in zip(parts, ["", *parts], strict=False) if part != last)


def _generalised(word: str) -> str:
    if option := re.match(r"--[a-z][a-z-]{0,30}|-[A-Za-z]", word):
        return option[0]
    suffix = re.fullmatch(r"[\w./~ -]+(\.[A-Za-z]\w{0,4})", word)
    if suffix and suffix[1] in _SCRIPTS:
        return PurePath(word).name
    return f"*{suffix[1].lower()}" if suffix else "..."


def _append(root: Path, shapes: Sequence[str]) -> None:
    """A log that cannot be written must not get in the way of the work."""
    with suppress(OSError, BadInputError):
        path = Knowledge(root).cache() / LOG
        with path.open("a", encoding="utf-8", errors="replace") as file:
            file.write("".join(f"{shape}\n" for shape in shapes))
        if path.stat().st_size > LOG_BYTES_MAX:
            kept = path.read_bytes().splitlines(keepends=True)[-LINES_KEPT:]
            with atomic_write(path) as shorter:
                shorter.writelines(kept)
