"""Parses a copybook into a tree of data items. A clause that would change the layout is never skipped."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lastro.core.errors import BadInputError
from lastro.core.names import quote
from lastro.records.pictures import Picture
from lastro.records.source import Token, read_tokens

FILLER = "FILLER"
DISPLAY, PACKED, BINARY, NATIVE = "DISPLAY", "COMP-3", "COMP", "COMP-5"
RENAMES, INDEPENDENT, CONSTANT, CONDITION = 66, 77, 78, 88
_USAGES = {
    "DISPLAY": DISPLAY,
    "PACKED-DECIMAL": PACKED,
    "COMP-3": PACKED,
    "BINARY": BINARY,
    "COMP": BINARY,
    "COMP-4": BINARY,
    "COMP-5": NATIVE,
}
_UNSUPPORTED = re.compile(
    r"COMP(UTATIONAL)?-[126XN]|SYNC(HRONI[SZ]ED)?|INDEX|(FUNCTION-|PROCEDURE-|PROGRAM-)?POINTER|NATIONAL|DISPLAY-1"
    r"|FLOAT-(SHORT|LONG)|BINARY-(CHAR|SHORT|LONG|DOUBLE)|GROUP-USAGE|TYPEDEF|DYNAMIC"
)
_NOISE = ("IS", "ARE", "USAGE", "SIGN", "CHARACTER", "GLOBAL", "EXTERNAL", "RIGHT", "TIMES")
"""Words that say nothing about the bytes."""
_FIGURATIVE = {"ZERO": "0", "SPACE": " ", "LOW-VALUE": "x'00'", "HIGH-VALUE": "x'FF'", "QUOTE": '"', "NULL": "x'00'"}
_NAME = re.compile(r"[\w:#@$()-]+")


@dataclass(frozen=True)
class Literal:
    """A value in a copybook."""

    text: str
    """Without its quotes. Bytes are written as `x'00'`."""
    fills: bool = False
    """Whether it is repeated to fill the field, as `ZEROS` and `ALL '*'` are."""


@dataclass(eq=False)
class Item:
    """A group or an elementary field."""

    level: int
    name: str
    token: Token
    picture: Picture | None = None
    usage: str | None = None
    sign: str | None = None
    """`LEADING` or `TRAILING`."""
    is_sign_separate: bool = False
    is_justified: bool = False
    is_blank_when_zero: bool = False
    occurs: range | None = None
    """The numbers of times that it may occur."""
    depending_on: list[str] = field(default_factory=list)
    """A name, and then those of the groups that qualify it."""
    redefines: str | None = None
    values: list[tuple[Literal, Literal]] = field(default_factory=list)
    """Each as the two ends of a range."""
    children: list["Item"] = field(default_factory=list)
    conditions: list["Item"] = field(default_factory=list)
    """Its level 88 items."""
    parent: "Item | None" = None

    def walk(self) -> Iterator["Item"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def ancestors(self) -> Iterator["Item"]:
        """Itself first."""
        yield self
        yield from self.parent.ancestors() if self.parent else ()


def read_copybook(path: Path) -> tuple[Item, list[Path]]:
    """An item whose children are the top-level entries, and the files that were read."""
    tokens, files = read_tokens(path)
    root = last = Item(0, "", Token("", path, 1))
    for entry in _entries(tokens):
        if (item := _EntryParser(entry).parse()) and item.level == CONDITION:
            last.conditions.append(item)
        elif item:
            item.parent = next(each for each in last.ancestors() if each.level < item.level)
            _attach(item, item.parent)
            last = item
    for item in root.walk():
        _check(item)
    return root, files


def _entries(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    entry: list[Token] = []
    for token in (*tokens, None):
        if token and token.text != ".":
            entry.append(token)
        elif entry:
            yield entry
            entry = []


def _attach(item: Item, parent: Item) -> None:
    if parent.picture:
        raise item.token.error(f"{item.name} is below {parent.name}, which has a picture; check the level numbers")
    earlier = parent.children[-1] if parent.children else None
    if item.redefines and not (earlier and item.redefines.upper() in (earlier.name.upper(), earlier.redefines)):
        raise item.token.error(f"{item.name} REDEFINES {item.redefines}, which is not the item before it at its level")
    # The records of one file share their storage.
    if earlier and (item.redefines or item.level == 1):
        item.redefines = earlier.redefines or earlier.name.upper()
    item.usage = item.usage or parent.usage
    if not item.sign:
        item.sign, item.is_sign_separate = parent.sign, parent.is_sign_separate
    parent.children.append(item)


def _check(item: Item) -> None:
    if not item.level and not item.children:
        raise BadInputError("has no data item, such as `05 NAME PIC X(10).`; name a copybook", file=item.token.file)
    if not (item.picture or item.children):
        raise item.token.error(f"{item.name} has neither a picture nor items below it")
    if item.picture and item.usage not in (None, DISPLAY) and not item.picture.is_numeric:
        raise item.token.error(f"{item.usage} is not supported for {item.name}, whose picture is not a plain number")


class _EntryParser:
    """Parses one entry, from its level number to its full stop."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens, self._at = tokens, 1
        first = tokens[0]
        level = int(first.text) if re.fullmatch(r"[0-9]{1,2}", first.text) else 0
        if not (1 <= level <= 49 or level in (RENAMES, INDEPENDENT, CONSTANT, CONDITION)):
            remedy = "keep only the record's entries, and start a comment with * in column 7, or with *>"
            raise first.error(f"{quote(first.text)} is not a level number; {remedy}")
        self._item = Item(1 if level == INDEPENDENT else level, FILLER, first)
        self._clauses: dict[str, Callable[[], None]] = {
            **dict.fromkeys(("PIC", "PICTURE"), self._picture),
            **dict.fromkeys(("VALUE", "VALUES"), self._values),
            **dict.fromkeys(("LEADING", "TRAILING"), self._sign),
            **dict.fromkeys(("JUST", "JUSTIFIED"), self._justified),
            **dict.fromkeys(("ASCENDING", "DESCENDING", "INDEXED"), self._skip_names),
            "OCCURS": self._occurs,
            "DEPENDING": self._depending,
            "REDEFINES": self._redefines,
            "BLANK": self._blank,
        }

    def parse(self) -> Item | None:
        """None for an entry that takes no storage."""
        item = self._item
        if item.level in (RENAMES, CONSTANT):
            return None
        if self._peek() and not self._is_keyword(self._peek()):
            name = self._take("a name")
            if not _NAME.fullmatch(name.text):
                raise name.error(f"{quote(name.text)} is not a name")
            item.name = FILLER if name.word == FILLER else name.text
        while self._peek():
            token = self._take("a clause")
            if token.word in self._clauses:
                self._clauses[token.word]()
            elif usage := _usage(token.word):
                item.usage = usage
            elif token.word.isdigit():
                raise token.error(f"the entry of {item.name} has no full stop before {token.text}")
            elif token.word not in _NOISE:
                raise token.error(f"the clause {token.word} of {item.name} is not supported; {_remedy(token.word)}")
        return item

    def _is_keyword(self, word: str) -> bool:
        return bool(word in self._clauses or word in _NOISE or _usage(word) or _UNSUPPORTED.fullmatch(word))

    def _peek(self) -> str:
        return self._tokens[self._at].word if self._at < len(self._tokens) else ""

    def _skip(self, *words: str) -> bool:
        """Passes over any of these words."""
        start = self._at
        while self._peek() in words:
            self._at += 1
        return self._at > start

    def _take(self, what: str) -> Token:
        if not self._peek():
            raise self._tokens[-1].error(f"{what} is missing after {self._tokens[-1].text}")
        self._at += 1
        return self._tokens[self._at - 1]

    def _picture(self) -> None:
        self._skip("IS")
        token = self._take("a picture")
        if self._item.picture:
            raise token.error(f"{self._item.name} has two pictures; is a full stop missing?")
        # Compilers allow a space before a repeat count.
        written = token.text + (self._take("a count").text if self._peek().startswith("(") else "")
        try:
            self._item.picture = Picture.parse(written)
        except ValueError as error:
            raise token.error(f"{self._item.name}: {error}") from None

    def _values(self) -> None:
        self._skip("IS", "ARE")
        while not self._item.values or (self._item.level == CONDITION and self._peek() not in ("", "WHEN", "FALSE")):
            low = self._literal()
            self._item.values.append((low, self._literal() if self._skip("THRU", "THROUGH") else low))
        if self._skip("WHEN", "SET", "TO", "FALSE", "IS"):
            self._literal()

    def _literal(self) -> Literal:
        fills, token = self._skip("ALL"), self._take("a value")
        if figurative := _FIGURATIVE.get(re.sub("(?<=O)ES$|S$", "", token.word)):
            return Literal(figurative, fills=True)
        if found := re.fullmatch(r"""([Xx]?)(['"])(.*)\2""", token.text):
            return Literal(f"x'{found[3]}'" if found[1] else found[3].replace(found[2] * 2, found[2]), fills)
        if not re.fullmatch(r"[-+]?\d*[.,]?\d+", token.text):
            raise token.error(f"the value {quote(token.text)} of {self._item.name} is not supported")
        return Literal(token.text.replace(",", "."))

    def _sign(self) -> None:
        self._item.sign = self._tokens[self._at - 1].word
        self._item.is_sign_separate = self._skip("SEPARATE")

    def _justified(self) -> None:
        self._item.is_justified = True

    def _blank(self) -> None:
        self._skip("WHEN", "ZERO", "ZEROS", "ZEROES")
        self._item.is_blank_when_zero = True

    def _redefines(self) -> None:
        self._item.redefines = self._take("a name").text

    def _occurs(self) -> None:
        least = self._count()
        self._item.occurs = range(least, (self._count() if self._skip("TO") else least) + 1)
        if not self._item.occurs or not self._item.occurs[-1]:
            raise self._item.token.error(f"{self._item.name} can never occur; check the numbers after OCCURS")

    def _count(self) -> int:
        token = self._take("a number")
        if not re.fullmatch("[0-9]{1,9}", token.text):
            raise token.error(f"OCCURS {token.text} is not supported; write the number")
        return int(token.text)

    def _depending(self) -> None:
        item = self._item
        self._skip("ON")
        if not item.occurs:
            raise item.token.error(f"{item.name} has DEPENDING ON without OCCURS")
        item.occurs = item.occurs if len(item.occurs) > 1 else range(item.occurs.stop)
        while not item.depending_on or self._skip("OF", "IN"):
            item.depending_on.append(self._take("a name").word)

    def _skip_names(self) -> None:
        self._skip("KEY", "IS", "BY")
        while self._peek() and not self._is_keyword(self._peek()) and not self._peek().isdigit():
            self._at += 1


def _usage(word: str) -> str | None:
    return _USAGES.get(word.replace("COMPUTATIONAL", "COMP"))


def _remedy(word: str) -> str:
    if word.startswith("SYNC"):
        return "remove it, and declare the slack bytes as FILLER"
    return "declare its bytes as PIC X, to compare them without decoding"
