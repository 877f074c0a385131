"""Validates a scenario and translates it for 0 A.D., without starting the game."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lastro.core.errors import in_file
from lastro.core.validation import explain
from lastro.lab import BadInputError, Field, Request, Run
from lastro.originals.zero_ad import messages
from lastro.originals.zero_ad.catalogue import CATALOGUE
from lastro.originals.zero_ad.declarations import NUMBER
from lastro.originals.zero_ad.roster import Roster
from lastro.originals.zero_ad.schema import VERBS, Command, ZeroAdSetup


class ZeroAdPlan:
    """A validated scenario, ready to run on 0 A.D."""

    def __init__(self, request: Request) -> None:
        for path in request.overrides:
            raise BadInputError(
                "an original is measured as it is, and cannot be tuned; remove this", ("overrides", path)
            )
        self._request = request
        with in_file(None, ("setup",)):
            self.roster = Roster(_validate(ZeroAdSetup, request.setup))
        with in_file(None, ("commands",)):
            commands = _validate(list[Command], list(request.commands))
        self.orders = []
        for index, command in enumerate(commands):
            with in_file(None, ("commands", index)):
                self.orders.append(messages.order(command, self.roster))

    @property
    def gauges(self) -> Mapping[str, Field]:
        players = self.roster.players
        stocks = [f"stock.{player}.{resource}" for player in players for resource in CATALOGUE.resources]
        counts = dict.fromkeys([*(f"alive.{player}" for player in players), *stocks], NUMBER)
        return {**counts, "winner": Field("text", "side")}

    @property
    def vocabularies(self) -> Mapping[str, Sequence[str]]:
        return {
            "type": list(CATALOGUE.types),
            "resource": list(CATALOGUE.resources),
            "command": VERBS,
            "player": list(self.roster.players),
            "tag": self.roster.tags,
            "side": list(dict.fromkeys([*self.roster.players, *self.roster.teams])),
        }

    @property
    def canonical(self) -> Request:
        """The request to hash. It names the templates, so that remapping a type makes its recordings stale."""
        roster = self.roster
        entities = [
            [CATALOGUE.types[each.type].template, *map(_normalised, vars(each).values())]
            for each in roster.entities.values()
        ]
        players = [[_normalised(name), _normalised(slot.team), slot.stock] for name, slot in roster.players.items()]
        setup = {"civilisation": CATALOGUE.civilisation, "map": dict(roster.map), "players": players, "units": entities}
        return replace(self._request, setup=setup, commands=self.orders)

    def start(self, kinds: Collection[str]) -> Run:
        from lastro.originals.zero_ad.run import ZeroAdRun

        return ZeroAdRun(self.roster, self.orders, self._request.seed, kinds)


def _validate(model: Any, given: Any) -> Any:
    try:
        return TypeAdapter(model).validate_python(given)
    except ValidationError as error:
        raise explain(error, model) from None


def _normalised(value: Any) -> Any:
    """Normalises a value, so that neither letter case nor the last bit of a computed position changes the hash."""
    if isinstance(value, tuple):
        return [round(coordinate, 6) for coordinate in value]
    return value.casefold() if isinstance(value, str) else value
