"""A local log of the commands that an agent runs, to find those repeated often enough to deserve a pipeline.

Only a command's shape is logged: the program, the names of its options and the extensions of its files. Values are
never logged, because they may be secrets.
"""

import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path, PurePath

from lastro.core.atomic import atomic_write
from lastro.core.errors import BadInputError
from lastro.memory.store import KnowledgeStore

LOG = "commands.log"
TIMES_MIN = 5
LINES_KEPT = 5_000
LOG_BYTES_MAX = 2**20
SHAPE_WORDS_MAX = 12
_EVERYDAY = {"cat", "cd", "cp", "date", "diff", "echo", "export", "find", "git", "grep", "head", "ls", "make", "mkdir"}
_EVERYDAY |= {"mv", "mypy", "pip", "pwd", "pytest", "rg", "rm", "ruff", "sed", "sleep", "sort", "tail", "wc", "which"}
_EVERYDAY |= {"cargo", "npm", "source", "touch", "for", "do", "done", "if", "then", "else", "fi", "true", "test"}
_EVERYDAY_CMDLET = re.compile(
    r"(?:Copy|ForEach|Format|Get|Move|New|Out|Remove|Select|Set|Sort|Test|Where|Write)-\w+", re.I
)
_INSPECTING_GROUPS = ("binary", "live")
"""The groups of Lastro's commands that inspect an original, and so could become a pipeline."""
_DRIVING = re.compile(r"lastro live (attach|click|inject|key|prove|release|screenshot|trace)\b")
"""Commands that are repeated to operate a program, which no pipeline could do instead."""
_SCRIPTS = (".py", ".sh", ".pl", ".js", ".rb", ".awk")
_COMMON_SUFFIXES = {".bin", ".csv", ".dat", ".dll", ".exe", ".json", ".log", ".png", ".toml", ".txt", ".xml", ".zip"}
_KEYWORDS = {"!", "{", "do", "elif", "else", "if", "then", "time", "until", "while"}
_VALUE = "..."
# `shlex` drops the quotes, which tell a value from a command, and it knows neither `$(...)` nor here-documents.
_TOKEN = re.compile(
    r"""
      [ \t\r]+ | \\\r?\n | \#[^\n]*
    | (?P<other> << | \(\( | [<>]\( | @['"{] | \$['"] | <\# )
    | (?P<word> (?:&>|[<>])[<>&|]* | (?:
          [^\s;&|()<>'"\\`$] | \\[^\r\n] | \\\r?\n(?=\S) | \$\{\w+\} | \$(?![({\['"])
        | '[^']*' | "(?: [^"\\`$] | \\. | \$\{\w+\} | \$(?![({\[]) )*+"
      )++ )
    | (?P<separator> [;&|()\n] )
    | (?P<open_quote> ' | "(?![^"]*[`$]) )
    | (?P<unknown> . )
    """,
    re.VERBOSE | re.DOTALL,
)
_ASSIGNMENT = re.compile(r"\w+\+?=")
_PROGRAM = re.compile(r"(?=.*[a-z])[\w./-]+")
_INTERPRETER = re.compile(r"(?:python[0-9.]*|py|(?:ba|z)?sh|perl|node|ruby)(?:\.exe)?")
_OPTION = re.compile(r"--[a-z][a-z0-9-]{0,30}(?==|\Z)|-[A-Za-z](?=\S*\Z)")
_FILE = re.compile(r"""(["']?)(?P<name>[\w./~ -]+(?P<suffix>\.[A-Za-z]\w{0,4}))\1""")


def log_shell_command(root: Path, text: str) -> None:
    """Logs the commands in a shell's input, except everyday ones. Lastro logs its own commands as they run."""
    unusual = (words for words in _commands(text) if not _is_everyday(PurePath(words[0]).name))
    _append(root, [_shape(words, root) for words in unusual])


def log_own_command(root: Path, arguments: Sequence[str]) -> None:
    """Logs a `lastro` command. `arguments` start with the names of a group and of one of its commands."""
    if arguments[0] in _INSPECTING_GROUPS and arguments[1] not in ("relay", "start", "step", "stop", "status"):
        _append(root, [f"lastro {arguments[0]} {_shape(arguments[1:], root)}"])


def find_repeated_commands(root: Path) -> list[tuple[str, int]]:
    """The commonest shape of each command, with its count, if that is at least `TIMES_MIN`. The largest is first."""
    with suppress(OSError):
        shapes = (KnowledgeStore(root).cache() / LOG).read_text("utf-8", "replace").splitlines()
        commonest: dict[str, tuple[str, int]] = {}
        for shape, times in Counter(shapes).most_common():
            if times >= TIMES_MIN and not _DRIVING.match(shape):
                commonest.setdefault(re.split(r" [-*.]", shape)[0], (shape, times))
        return list(commonest.values())
    return []


def _is_everyday(program: str) -> bool:
    return program in {*_EVERYDAY, "lastro"} or bool(_EVERYDAY_CMDLET.fullmatch(program))


def _commands(text: str) -> list[list[str]]:
    """The simple commands in shell text, with the quotes left in their words.

    Reading ends at syntax in which text could be mistaken for a command, such as a here-document or `$(...)`. Text with
    a quote left open gives nothing, since it cannot be told where its quotes were meant to be.
    """
    commands: list[list[str]] = [[]]
    for token in _TOKEN.finditer(text):
        words = commands[-1]
        if token["open_quote"]:
            return []
        if _ends_reading(token, words):
            words += [_VALUE] * bool(words)
            break
        if token["separator"]:
            commands.append([])
        elif token["word"] and (words or not _ASSIGNMENT.match(token[0])):
            words.append(token[0])
    return [words for words in commands if words and _PROGRAM.fullmatch(words[0])]


def _ends_reading(token: re.Match[str], words: Sequence[str]) -> bool:
    if re.search(r'\w\\"', token[0]):
        # In PowerShell, the quote after the backslash ends the text, as in "C:\data\".
        return True
    if token[0] == "(":
        # As in `list=(a b)`, or a call in PowerShell.
        return bool(words) or token.string[: token.start()].endswith("=")
    return bool(token["other"] or token["unknown"]) or (token[0] in ("case", "[[") and {*words} <= _KEYWORDS)


def _shape(words: Sequence[str], root: Path) -> str:
    parts = [PurePath(words[0]).name]
    for at, word in enumerate(words[1:SHAPE_WORDS_MAX], 1):
        option = None if "--" in words[:at] else _OPTION.match(word)
        is_run = at == 1 and bool(_INTERPRETER.fullmatch(parts[0]))
        parts.append(option[0] if option else _file_shape(word, root, is_run=is_run))
    return " ".join(part for part, _ in groupby(parts))


def _file_shape(word: str, root: Path, *, is_run: bool) -> str:
    """A password or an address can look like a file name, so a name or a rare extension is kept only if it exists."""
    if not (found := _FILE.fullmatch(word)):
        return _VALUE
    name, suffix = found["name"], found["suffix"].lower()
    exists = any(os.path.isfile(folder / name) for folder in (Path(), root))  # noqa: PTH113 (Path's own can raise)
    if suffix in _SCRIPTS and (exists or is_run):
        return PurePath(name).name
    return f"*{suffix}" if exists or suffix in _COMMON_SUFFIXES else _VALUE


def _append(root: Path, shapes: Sequence[str]) -> None:
    """A log that cannot be written must not get in the way of the work."""
    with suppress(OSError, BadInputError):
        path = KnowledgeStore(root).cache() / LOG
        with path.open("a", encoding="utf-8", errors="replace") as file:
            file.write("".join(f"{shape}\n" for shape in shapes))
        if path.stat().st_size > LOG_BYTES_MAX:
            kept = path.read_bytes().splitlines(keepends=True)[-LINES_KEPT:]
            with atomic_write(path) as shorter:
                shorter.writelines(kept)
