"""Command lines: splitting one into words, and finding the program that it names on Windows."""

import errno
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

_DEFAULT_EXTENSIONS = ".COM;.EXE;.BAT;.CMD"
_BATCH_EXTENSIONS = (".bat", ".cmd")
_STARTABLE_EXTENSIONS = (".com", ".exe", *_BATCH_EXTENSIONS)
"""PATHEXT also lists scripts such as `.js`, which only a shell can start."""


def split_command(text: str) -> list[str]:
    """Split as a POSIX shell does. Raises `ValueError` if a quote is left open.

    On Windows a backslash separates folders, so there it escapes nothing.
    """
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""
    return list(lexer)


def windows_command_line(words: Sequence[str], cwd: Path, environment: Mapping[str, str]) -> str:
    """The text to give to `CreateProcess`. Raises `OSError` if an argument cannot be passed unchanged.

    By itself, `CreateProcess` adds only `.exe` to a name, and searches this process's folder and `PATH` instead of
    the child's. It would not find the `.cmd` files that npm installs.
    """
    variables = {name.upper(): value for name, value in environment.items()}
    program = _find_program(words[0], cwd, variables)
    if not program.lower().endswith(_BATCH_EXTENSIONS):
        return subprocess.list2cmdline([program, *words[1:]])
    line = " ".join(_quote_for_batch_file(word, variables) for word in (program, *words[1:]))
    shell = subprocess.list2cmdline([variables.get("COMSPEC", "cmd.exe")])
    return f'{shell} /d /v:off /s /c "{line}"'


def _find_program(name: str, cwd: Path, variables: Mapping[str, str]) -> str:
    """The program's full path, or `name` itself if the search finds nothing."""
    listed = variables.get("PATHEXT", _DEFAULT_EXTENSIONS).lower().split(";")
    extensions = [each for each in listed if each in _STARTABLE_EXTENSIONS]
    if name.lower().endswith(_STARTABLE_EXTENSIONS):
        extensions = [""]
    is_path = "/" in name or "\\" in name
    folders = [""] if is_path else [each.strip('"') for each in variables.get("PATH", "").split(";") if each]
    candidates = (cwd.absolute() / folder / (name + extension) for folder in folders for extension in extensions)
    return next((str(each) for each in candidates if _is_file(each)), name)


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # PATH may list a folder that this user cannot read.
        return False


def _quote_for_batch_file(word: str, variables: Mapping[str, str]) -> str:
    """cmd.exe reads a batch file's arguments, and acts on characters such as `&` unless they are quoted."""
    names = re.findall(r"%([^%:]+)(?=[%:])", word)
    if "\n" in word or "\r" in word or any(name.upper() in variables for name in names):
        raise OSError(errno.EINVAL, "an argument of a batch file cannot contain a line break or a %VARIABLE%")
    if re.fullmatch(r"[\w\-./\\:@+]+", word):
        return word
    # The program that the batch file runs would take a backslash before a quote for an escape.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'
