"""Reads a copybook's source as tokens, in fixed or free form, with its `COPY` statements expanded."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from lastro.core.errors import BadInputError, in_file
from lastro.core.file_reading import unreadable_error
from lastro.core.names import quote

SOURCE_BYTES_MAX = 4 * 2**20
"""Of a copybook together with all that it copies."""
COPY_DEPTH_MAX = 20
INDICATOR_COLUMN, RIGHT_MARGIN, CARD_COLUMNS = 6, 72, 80
_COPY_SUFFIXES = ("", ".cpy", ".copy", ".cbl", ".cob")
_LITERAL = r"""[XxNnGgZz]?(?:'(?:[^']|'')*'|"(?:[^"]|"")*")"""
_TOKEN = re.compile(
    rf"""(?P<comment>\*>.*)|{_LITERAL}|==|[.,;](?=\s|$)|(?:(?!==|[.,;](?:\s|$))[^\s'"])+|(?P<open>\S)"""
)
_ENTRY_IN_MARGIN = re.compile(r" {0,6}(\d\d?\s+(?!\d\d?\s)[A-Za-z:]|(?i:copy)\s)")
_FORM_DIRECTIVE = re.compile(r"(?i).{0,6}\s*(?:>>|\$SET)\s*SOURCE\W*(?:FORMAT)?\W*(?:IS)?\W*(FREE|FIXED)\W*")
_LISTING_DIRECTIVE = re.compile(r"(?i)\s*(EJECT|SKIP[123])\.?\s*")


class Token(NamedTuple):
    """A word, a literal or a full stop, and where it stands."""

    text: str
    file: Path
    line: int

    @property
    def word(self) -> str:
        return self.text.upper()

    def error(self, problem: str) -> BadInputError:
        return BadInputError(f"line {self.line}: {problem}", file=self.file)


def read_tokens(path: Path) -> tuple[list[Token], list[Path]]:
    """The tokens, and every file that they came from."""
    reader = _SourceReader()
    return reader.read(path, ()), list(dict.fromkeys(reader.files))


class _SourceReader:
    def __init__(self) -> None:
        self.files: list[Path] = []
        self._bytes_left = SOURCE_BYTES_MAX

    def read(self, path: Path, including: Sequence[Path]) -> list[Token]:
        tokens, found = _tokenise(path, self._text(path)), []
        for token in tokens:
            if token.word != "COPY":
                found.append(token)
                continue
            statement = list(takewhile(_EndOfCopy(), tokens))
            copied = _find_copied(token, statement)
            if copied.resolve() in (path.resolve(), *including) or len(including) >= COPY_DEPTH_MAX:
                raise token.error(f"COPY {copied.name} copies itself, or is nested over {COPY_DEPTH_MAX} deep")
            found += _replace(self.read(copied, [*including, path.resolve()]), statement)
        return found

    def _text(self, path: Path) -> str:
        with in_file(path):
            try:
                with path.open("rb") as file:
                    content = file.read(self._bytes_left + 1)
            except OSError as error:
                raise unreadable_error(path, error) from None
            self._bytes_left -= len(content)
            if self._bytes_left < 0:
                raise BadInputError(f"the copybook, with all that it copies, is over {SOURCE_BYTES_MAX // 2**20} MiB")
            if b"\0" in content or b"\xd7\xc9\xc3" in content:
                raise BadInputError("is not UTF-8 text, but perhaps UTF-16 or EBCDIC; save the copybook as UTF-8")
        self.files.append(path)
        # Only comments and literals can have other characters than ASCII.
        return content.decode("utf-8-sig", "replace").rstrip("\x1a")


class _EndOfCopy:
    """False for the full stop that ends a `COPY` statement, which is the first outside `==`."""

    _is_quoted = False

    def __call__(self, token: Token) -> bool:
        self._is_quoted ^= token.text == "=="
        return self._is_quoted or token.text != "."


def _tokenise(path: Path, text: str) -> Iterator[Token]:
    for number, line in _code_lines(text):
        for found in _TOKEN.finditer(line):
            token = Token(found[0], path, number)
            if found["open"]:
                raise token.error("a quote is left open; close it, or continue the line with - in column 7")
            if not found["comment"] and found[0] not in ",;":
                yield token


def _code_lines(text: str) -> list[tuple[int, str]]:
    """Each line's number and code, with continuation lines joined to it."""
    lines = [line.expandtabs() for line in re.split(r"\r\n|\r|\n", text.replace("\f", ""))]
    is_free = any(map(_ENTRY_IN_MARGIN.match, lines))
    # Free-form source that is indented looks like fixed form, but may go on past the right margin.
    tails = [line[RIGHT_MARGIN:].rstrip() for line in lines if not _is_comment(line) and "*>" not in line]
    is_long = any(len(tail) > CARD_COLUMNS - RIGHT_MARGIN or tail.endswith(".") for tail in tails)
    code: list[tuple[int, str]] = []
    for number, line in enumerate(lines, 1):
        if directive := _FORM_DIRECTIVE.fullmatch(line):
            is_free, is_long = directive[1].upper() == "FREE", False
            continue
        body = line if is_free else line[INDICATOR_COLUMN + 1 : None if is_long else RIGHT_MARGIN]
        is_comment = re.match(r"\s*\*(?![*,.9]*9)", line) or (not is_free and _is_comment(line))
        if is_comment or not body.strip() or _LISTING_DIRECTIVE.fullmatch(body):
            continue
        if code and not is_free and line[INDICATOR_COLUMN] == "-":
            code[-1] = code[-1][0], _continued(code[-1][1], body.lstrip())
        else:
            code.append((number, body if is_free else body.ljust(RIGHT_MARGIN - INDICATOR_COLUMN - 1)))
    return code


def _is_comment(line: str) -> bool:
    return line[INDICATOR_COLUMN : INDICATOR_COLUMN + 1] in ("*", "/", "D", "d")


def _continued(line: str, rest: str) -> str:
    """A literal goes on after a second opening quote, and includes the spaces up to the margin."""
    is_in_literal = any(found["open"] for found in _TOKEN.finditer(line))
    return line + rest[1:] if is_in_literal else line.rstrip() + rest


def _find_copied(copy: Token, statement: Sequence[Token]) -> Path:
    """The file is beside the one that copies it, or in the folder after `OF`, in any letter case."""
    names = [each.text.strip("'\"") for each in statement[:3]]
    if not names:
        raise copy.error("COPY names no copybook")
    library = names[2:] if names[1:] and names[1].upper() in ("OF", "IN") else []
    for folder in (*(copy.file.parent / each for each in library), copy.file.parent):
        wanted = folder / names[0]
        files = {each.name.lower(): each for each in sorted(wanted.parent.glob("*")) if each.is_file()}
        for suffix in _COPY_SUFFIXES:
            if found := files.get(wanted.name.lower() + suffix):
                return found
    raise copy.error(f"COPY {names[0]} finds no such file; put {names[0]}.cpy beside {copy.file.name}")


class _Replacement(NamedTuple):
    old: Sequence[str]
    new: Sequence[str]
    position: str
    """`LEADING`, `TRAILING` or empty."""

    @property
    def part_of_word(self) -> str | None:
        """A pattern, if it replaces part of a word, as `:TAG:` does."""
        if len(self.old) != 1:
            return None
        escaped = re.escape(self.old[0])
        patterns = {"LEADING": f"^{escaped}", "TRAILING": f"{escaped}$"}
        return patterns.get(self.position, escaped if self.old[0][0] in ":(" else None)


def _replacements(statement: Sequence[Token]) -> Iterator[_Replacement]:
    words = iter([each.text for each in statement])
    list(takewhile(lambda word: word.upper() != "REPLACING", words))

    def operand(first: str) -> list[str]:
        return list(takewhile(lambda word: word != "==", words)) if first == "==" else [first]

    for word in words:
        position = word.upper() if word.upper() in ("LEADING", "TRAILING") else ""
        old = operand(next(words, "") if position else word)
        if next(words, "").upper() != "BY" or not all(old) or not old:
            raise statement[0].error(f"REPLACING {quote(' '.join(old))} needs BY, and what to put in its place")
        yield _Replacement([each.upper() for each in old], operand(next(words, "")), position)


def _replace(tokens: Sequence[Token], statement: Sequence[Token]) -> list[Token]:
    replacements, at, found = list(_replacements(statement)), 0, list[Token]()
    while at < len(tokens):
        token, texts, count = tokens[at], [tokens[at].text], 1
        for each in replacements:
            if (pattern := each.part_of_word) and (part := re.search(pattern, token.text, re.IGNORECASE)):
                texts = [token.text[: part.start()] + "".join(each.new) + token.text[part.end() :]]
                break
            if not pattern and [one.word for one in tokens[at : at + len(each.old)]] == each.old:
                texts, count = list(each.new), len(each.old)
                break
        found += [token._replace(text=text) for text in texts if text]
        at += count
    return found
