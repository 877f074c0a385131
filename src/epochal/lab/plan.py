"""Validates a scenario's request against Epochal's rules."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from epochal.data.customisation import ATTRIBUTES
from epochal.data.errors import GameError
from epochal.data.fields import RESOURCES
from epochal.data.load import as_tree, load_rules
from epochal.data.names import fold_name
from epochal.data.overrides import read
from epochal.data.schema import GameRules
from epochal.lab.audit.coverage import STATES
from epochal.lab.events import INVARIANTS, NUMBER
from epochal.lab.fuzz_advice import advise
from epochal.lab.gauges import declare_gauges, side_names
from epochal.lab.player_files import player_digests
from epochal.lab.run import BUSY, EpochalRun
from epochal.match.definition import define_game, normalise_commands
from epochal.sim.commands.execute import HANDLERS, PLAYER_HANDLERS
from epochal.sim.commands.schema import Command
from epochal.sim.commands.validation import RELATIONS
from epochal.sim.setup import GameSetup
from lastro.core.validation import explain
from lastro.lab import Advice, BadInputError, Field, Request, Run

_COMMANDS = list[Command]


class EpochalPlan:
    """A validated setup and its commands, from which runs are started."""

    def __init__(self, request: Request) -> None:
        self._request = request
        setup = _validated(GameSetup, request.setup, "setup")
        commands = _validated(_COMMANDS, list(request.commands), "commands")
        with _as_bad_input("overrides"):
            rules = rules_for(request.tuning, json.dumps(dict(request.overrides)))
        with _as_bad_input():
            self.definition = define_game(setup, rules, request.tuning, request.seed)
            self.commands = normalise_commands(commands, self.definition)
            self._player_digests = player_digests(self.definition)

    @property
    def gauges(self) -> Mapping[str, Field]:
        return {**declare_gauges(self.definition.layout.setup.players), BUSY: NUMBER}

    @property
    def vocabularies(self) -> Mapping[str, Sequence[str]]:
        definition = self.definition
        return {
            "type": list(definition.rules.types),
            "player": definition.vocabulary.players.names(),
            "tag": definition.vocabulary.tags.names(),
            "side": side_names(definition.layout.setup),
            "resource": RESOURCES,
            "research": list(definition.rules.researches),
            "ability": list(definition.rules.abilities),
            "attribute": ATTRIBUTES,
            "relation": RELATIONS.names(),
            "command": [*HANDLERS, *PLAYER_HANDLERS],
            "invariant": INVARIANTS,
            "state": STATES,
        }

    @property
    def canonical(self) -> Request:
        """The normalised request. Defaults are left out, so that adding a field does not invalidate recordings."""
        setup = self.definition.layout.setup.model_dump(exclude_defaults=True)
        setup["players"] = list(setup.get("players", {}).items())
        setup |= {"player_files": self._player_digests} if self._player_digests else {}
        commands = [command.model_dump(exclude_defaults=True) for command in self.commands]
        overrides = {fold_name(path): value for path, value in self._request.overrides.items()}
        return replace(self._request, setup=_folded(setup), commands=_folded(commands), overrides=overrides)

    def read_tuning(self, paths: Sequence[str]) -> Sequence[float | None]:
        tree = as_tree(self.definition.rules)
        values = []
        for path in paths:
            with _as_bad_input("overrides", path):
                first, *others = (value for value, _ in read(tree, path))
            values.append(first if type(first) in (int, float) and all(each == first for each in others) else None)
        return values

    def start(self, kinds: Collection[str]) -> Run:
        return EpochalRun(self.definition, self.commands, kinds)

    def advise(self) -> Advice:
        return advise(self.definition, self._request.overrides)


@lru_cache(maxsize=16)
def rules_for(tuning: str, overrides_json: str) -> GameRules:
    """Loads the rules. They are cached, since the fuzzer and sweeps use the same rules many times."""
    return load_rules(tuning, json.loads(overrides_json))


@cache
def _adapter(model: Any) -> TypeAdapter[Any]:
    return TypeAdapter(model)


def _validated(model: Any, given: Any, key: str) -> Any:
    try:
        return _adapter(model).validate_python(_with_whole_numbers(given))
    except ValidationError as error:
        raise explain(error, model, (key,)) from None


def _with_whole_numbers(value: Any) -> Any:
    """Converts floats such as 30.0 to integers, since JSON has only one kind of number."""
    if isinstance(value, dict):
        return {key: _with_whole_numbers(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_whole_numbers(inner) for inner in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


@contextmanager
def _as_bad_input(*place: str) -> Iterator[None]:
    try:
        yield
    except GameError as error:
        raise BadInputError(error.problem, (*place, *error.location)) from None


def _folded(value: Any) -> Any:
    """Case-folds every string.

    All text in a setup or command is a name, and the user's own have no canonical spelling.
    """
    if isinstance(value, dict):
        return {key: _folded(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_folded(inner) for inner in value]
    return fold_name(value) if isinstance(value, str) else value
