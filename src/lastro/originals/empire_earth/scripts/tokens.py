"""Splits a script into tokens. Each keeps the spacing and comments before it, so together they rebuild the file."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from dataclasses import dataclass

from lastro.pipelines import FormatError

SCRIPT_BYTES_MAX = 2**20
# One slash starts a comment. Old editors end a file with Ctrl-Z, and C programs with a NUL.
_TOKEN = re.compile(
    rb"""
    (?P<before> (?: \A\xef\xbb\xbf | [\s\x00\x1a]+ | /[^\r\n]* )*+ )
    (?: (?P<name> [A-Za-z_]\w* ) | (?P<quoted> "[^"\r\n]*" ) | (?P<mark> \#[A-Za-z]* | . ) | (?P<end> \Z ) )
    """,
    re.VERBOSE,
)


@dataclass(slots=True)
class Token:
    """One token, with the bytes that precede it and its position."""

    kind: str
    """`name`, `quoted`, `mark` or `end`."""
    before: bytes
    text: bytes
    offset: int
    line: int

    @property
    def word(self) -> str:
        return self.text.decode("ascii", "backslashreplace")

    def error(self, expected: str) -> FormatError:
        found = "the end of the file" if self.kind == "end" else f"`{repr(self.text[:60])[2:-1]}`"
        return FormatError(self.offset, expected, found, f"line {self.line}")


def read_tokens(data: bytes) -> Iterator[Token]:
    """The tokens in order. The last has the kind `end`."""
    if len(data) > SCRIPT_BYTES_MAX:
        raise FormatError(SCRIPT_BYTES_MAX, f"a script of at most {SCRIPT_BYTES_MAX:,} bytes", f"{len(data):,}")
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise FormatError(0, "text saved as ANSI or UTF-8", "UTF-16", "line 1")
    line = 1
    for match in _TOKEN.finditer(data):
        kind, before = str(match.lastgroup), match["before"]
        line += before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n")
        yield Token(kind, before, match[kind], match.start(kind), line)
        if kind == "end":
            return
