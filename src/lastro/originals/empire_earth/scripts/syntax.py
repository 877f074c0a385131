"""The grammar of a script. Spacing between tokens is free, and keywords match in any letter case.

    script    any number of includes and states
    include   #include ( "File.tai" ), and perhaps a semicolon
    state     Name { any number of rules }
    rule      a test, then true ( State ), false ( State ) or both; or else: Trigger remove ( )
    test      Trigger, or allof ( Trigger , ... ), or anyof ( Trigger , ... )

The tree refers to the tokens themselves, so a change to one of them is written back.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from lastro.originals.empire_earth.scripts.tokens import Token, read_tokens
from lastro.pipelines import Field, FormatError, Parsed

SINGLE = "single"
OUTCOMES = ("true", "false")


@dataclass(eq=False)
class ScriptRule:
    """A test of one or more triggers, and the state that each outcome leads to."""

    test: str
    """`single`, `allof` or `anyof`."""
    triggers: list[Token]
    targets: dict[str, Token]
    """By outcome. A removal has none."""
    line: int


@dataclass(eq=False)
class StateBlock:
    """A state's name and its block of rules."""

    name: Token
    rules: list[ScriptRule]


@dataclass(eq=False)
class Include:
    """An `#include`, with the file's name as a quoted token."""

    quoted: Token


@dataclass(eq=False)
class ParsedScript:
    """A parsed script: all its tokens, and its includes and states in order."""

    tokens: list[Token]
    items: list[StateBlock | Include]

    @property
    def states(self) -> list[StateBlock]:
        return [item for item in self.items if isinstance(item, StateBlock)]

    @property
    def rules(self) -> list[ScriptRule]:
        return [rule for state in self.states for rule in state.rules]


def read_script(data: bytes) -> Parsed:
    parser = _Parser(list(read_tokens(data)))
    root = Field("", 0, len(data), children=parser.fields)
    try:
        return Parsed(parser.script(), root)
    except FormatError as error:
        root.size, root.is_partial, error.fields = error.offset, True, root
        raise


def write_script(script: ParsedScript) -> bytes:
    return b"".join(token.before + token.text for token in script.tokens)


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens, self._index = tokens, 0
        self.fields: list[Field] = []
        """The fields of the group that is being parsed."""

    def script(self) -> ParsedScript:
        items: list[StateBlock | Include] = []
        while self._next.kind != "end":
            with self._group(f"items[{len(items)}]"):
                items.append(self._include() if self._keyword == "#include" else self._state())
        self._take("end")
        return ParsedScript(self._tokens, items)

    def _include(self) -> Include:
        self._take("keyword")
        self._mark("(", "open")
        quoted = self._expect("quoted", "file", "a file's name in double quotes")
        self._mark(")", "close")
        if self._keyword == ";":
            self._take("semicolon")
        return Include(quoted)

    def _state(self) -> StateBlock:
        state = StateBlock(self._expect("name", "state", "a state's name or `#include`"), [])
        self._mark("{", "open")
        while self._keyword != "}":
            with self._group(f"rules[{len(state.rules)}]"):
                state.rules.append(self._rule())
        self._take("close")
        return state

    def _rule(self) -> ScriptRule:
        line, test = self._next.line, self._keyword if self._keyword in ("allof", "anyof") else SINGLE
        if test != SINGLE:
            return ScriptRule(test, self._triggers(), self._targets("`true` or `false`"), line)
        triggers = [self._expect("name", "trigger", "a trigger's name, `allof`, `anyof` or `}`")]
        if self._keyword != "remove":
            return ScriptRule(test, triggers, self._targets("`true`, `false` or `remove`"), line)
        self._take("remove")
        self._mark("(", "open")
        self._mark(")", "close")
        return ScriptRule(test, triggers, {}, line)

    def _triggers(self) -> list[Token]:
        self._take("test")
        self._mark("(", "open")
        triggers: list[Token] = []
        while True:
            triggers.append(self._expect("name", f"triggers[{len(triggers)}]", "a trigger's name"))
            if self._keyword == ")":
                self._take("close")
                return triggers
            self._mark(",", f"commas[{len(triggers) - 1}]", "`,` or `)`")

    def _targets(self, expected: str) -> dict[str, Token]:
        targets: dict[str, Token] = {}
        while (outcome := self._keyword) in OUTCOMES:
            if outcome in targets:
                raise self._next.error(f"one `{outcome}` in a rule")
            with self._group(outcome):
                self._take("keyword")
                self._mark("(", "open")
                targets[outcome] = self._expect("name", "target", "a state's name")
                self._mark(")", "close")
        if not targets:
            raise self._next.error(expected)
        return targets

    @property
    def _next(self) -> Token:
        return self._tokens[self._index]

    @property
    def _keyword(self) -> str:
        return self._next.word.lower()

    def _expect(self, kind: str, field: str, expected: str) -> Token:
        if self._next.kind != kind:
            raise self._next.error(expected)
        return self._take(field)

    def _mark(self, mark: str, field: str, expected: str = "") -> None:
        if self._keyword != mark:
            raise self._next.error(expected or f"`{mark}`")
        self._take(field)

    def _take(self, field: str) -> Token:
        token = self._next
        self._index += 1
        if before := token.before:
            # As a string, since `inspect` shows bytes with a line break in hexadecimal.
            shown = before.decode("ascii", "backslashreplace")
            self.fields.append(Field(f"before_{field}", token.offset - len(before), len(before), shown))
        if token.text:
            self.fields.append(Field(field, token.offset, len(token.text), token.text))
        return token

    @contextmanager
    def _group(self, name: str) -> Iterator[None]:
        outer, self.fields = self.fields, []
        yield
        first, last = self.fields[0], self.fields[-1]
        outer.append(Field(name, first.offset, last.offset + last.size - first.offset, children=self.fields))
        self.fields = outer
