"""Parses the expressions in a line of the decompiler's text. Any line parses: an unknown token is taken for a name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_BASE_TYPE = r"(?:[iuf]\d+|undefined\d*|wchar\d*|char|bool|void|code)"
_TOKEN = re.compile(
    r"/\*.*?\*/"
    rf"|(?P<cast>\({_BASE_TYPE} ?\**(?: ?\(\*+\))?(?: ?\[\d+\])*\))"
    r"|(?P<number>0x[0-9a-f]+U?L*|\d+(?:\.\d*)?(?:e[-+]?\d+)?U?L*|(?:NAN|INFINITY)\b(?!\())"
    r"|(?P<name>\w+(?:\._\d+_\d+_)?|'(?:\\.[^']*|[^'])'|\"(?:\\.|[^\"])*\")"
    r"|(?P<sign>->|<<|>>|[<>=!]=|&&|\|\||\^\^|\S)"
)
_LEVELS = (",", "=", "||", "^^", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS, 1) for sign in signs.split()}
_NOT_EXPRESSIONS = {"if", "else", "do", "while", "for", "switch", "case", "goto", "return", *"{};:)]"}


class Node(NamedTuple):
    """An expression, and where it is in its line."""

    operator: str
    """A binary operator, a unary one as `unary *`, or `name`, `number`, `cast`, `group`, `index`, `call`, `member`."""
    start: int
    end: int
    operands: tuple["Node", ...] = ()


def expressions(line: str) -> Iterator[Node]:
    """The outermost expressions, in order."""
    parser = _Parser(line)
    while text := parser.peek():
        if text in _NOT_EXPRESSIONS:
            parser.take()
            parser.accept("(" if text == "for" else "")
        else:
            yield parser.expression()


class _Parser:
    def __init__(self, line: str) -> None:
        self._tokens = [each for each in _TOKEN.finditer(line) if each.lastgroup][::-1]
        self._end = 0

    def peek(self) -> str:
        return self._tokens[-1][0] if self._tokens else ""

    def take(self) -> re.Match[str]:
        token = self._tokens.pop()
        self._end = token.end()
        return token

    def accept(self, text: str) -> bool:
        return bool(text and self.peek() == text and self.take())

    def expression(self, above: int = 0) -> Node:
        left = self._unary()
        while (level := PRECEDENCE.get(self.peek(), 0)) > above:
            sign = self.take()[0]
            right = self.expression(level)
            left = Node(sign, left.start, right.end, (left, right))
        return left

    def _unary(self) -> Node:
        if not self._tokens:
            return Node("name", self._end, self._end)
        token = self.take()
        if token.lastgroup == "cast" or token[0] in ("*", "&", "-", "+", "!", "~"):
            operand = self._unary()
            operator = "cast" if token.lastgroup == "cast" else f"unary {token[0]}"
            return Node(operator, token.start(), operand.end, (operand,))
        if token[0] == "(":
            node = self._enclosed("group", token.start(), (), ")")
        else:
            node = Node("number" if token.lastgroup == "number" else "name", *token.span())
        while (sign := self.peek()) in ("[", "(", ".", "->") and len(self._tokens) > 1:
            self.take()
            if sign in ("[", "("):
                node = self._enclosed("index" if sign == "[" else "call", node.start, (node,), ")]"[sign == "["])
            else:
                node = Node("member", node.start, self.take().end(), (node,))
        return node

    def _enclosed(self, operator: str, start: int, before: tuple[Node, ...], closing: str) -> Node:
        inner = () if self.peek() == closing and operator == "call" else (self.expression(),)
        self.accept(closing)
        return Node(operator, start, self._end, before + inner)
