"""Resolves a script's includes, to give one ordered list of rules for each state."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import count
from typing import NamedTuple

from lastro.core.errors import in_file
from lastro.core.names import quote
from lastro.originals.empire_earth.scripts.syntax import Include, ParsedScript, ScriptRule, StateBlock, read_script
from lastro.pipelines import BadInputError, File
from lastro.pipelines.entries import portable_name

FIRST_STATE = "Idle"
NESTING_MAX = 32
INCLUDED_TOKENS_MAX = 500_000
"""A limit is needed because files that each include the next twice double in size at every level."""


class Transition(NamedTuple):
    """One edge of the state machine. Its fields are the keys of the export."""

    state: str
    rule: int
    """The rule's position in the order in which the state's rules are tried, from 1."""
    test: str
    triggers: list[str]
    outcome: bool
    target: str
    file: str
    line: int


class StateMachine:
    """A script's states and transitions, with its includes expanded and its replacements and removals applied."""

    def __init__(self, file: File) -> None:
        self._root = file
        self._find = cache(partial(_find, file))
        self._included_tokens = 0
        self._serials = count()
        self._rules: dict[str, dict[str | int, tuple[ScriptRule, File]]] = {FIRST_STATE: {}}
        """By state. A replaceable rule has its trigger as its key, so that a replacement keeps its position."""
        self.includes: list[str] = []
        self.missing_includes: dict[str, None] = {}
        self.warnings: list[str] = []
        self._expand(file, file.value, [])
        self.transitions = list(self._transitions())
        self.states = list(dict.fromkeys([*self._rules, *(each.target for each in self.transitions)]))

    def _transitions(self) -> Iterator[Transition]:
        for state, rules in self._rules.items():
            for order, (rule, file) in enumerate(rules.values(), 1):
                test = rule.test, [each.word for each in rule.triggers]
                for outcome, target in rule.targets.items():
                    yield Transition(state, order, *test, outcome == "true", target.word, file.path, rule.line)

    def _expand(self, file: File, script: ParsedScript, chain: list[tuple[File, int]]) -> None:
        """`chain` has the files that led to this one, each with the line of its include."""
        for item in script.items:
            if isinstance(item, Include):
                self._include(item, [*chain, (file, item.quoted.line)])
            else:
                self._add(item, file)

    def _include(self, include: Include, chain: list[tuple[File, int]]) -> None:
        name = self._root.text(include.quoted.text[1:-1])
        route = " -> ".join([*(f"{file.basename} line {line}" for file, line in chain), quote(name)])
        with in_file(route):
            if (found := self._find(name)) is None:
                self._skip(name, route)
                return
            included, script = found
            if any(included.name == file.name for file, _ in chain):
                raise BadInputError("the includes form a cycle")
            if len(chain) > NESTING_MAX:
                raise BadInputError(f"includes may nest at most {NESTING_MAX} deep")
            self._included_tokens += len(script.tokens)
            if self._included_tokens > INCLUDED_TOKENS_MAX:
                raise BadInputError(f"the includes expand to over {INCLUDED_TOKENS_MAX:,} tokens")
        self.includes.append(included.path)
        self._expand(included, script, chain)

    def _skip(self, name: str, route: str) -> None:
        """One of the game's own scripts includes a file that does not exist."""
        if name not in self.missing_includes:
            self.missing_includes[name] = None
            self.warnings.append(f"{route}: the included file is missing, so it is skipped")

    def _add(self, state: StateBlock, file: File) -> None:
        rules = self._rules.setdefault(state.name.word, {})
        for rule in state.rules:
            trigger = rule.triggers[0].word
            if rule.targets:
                is_single = len(rule.triggers) == 1 and rule.test != "allof"
                rules[trigger if is_single else next(self._serials)] = rule, file
            elif rules.pop(trigger, None) is None and file is self._root:
                self.warnings.append(f"line {rule.line}: {state.name.word} has no rule for {trigger} to remove")


def _find(root: File, name: str) -> tuple[File, ParsedScript] | None:
    """Search from the first script's folder, so that an expansion's library wins even inside a base game script."""
    if included := root.related(name):
        is_parsed = included.pipeline is root.pipeline
        return included, included.value if is_parsed else read_script(included.data).value
    # `related` skips a broken file, so if the file exists, parse it to raise its error.
    if entry := root.collection.by_name.get(portable_name(f"{root.entry.folder}/{name}")):
        read_script(root.collection.open(entry).data)
    return None
