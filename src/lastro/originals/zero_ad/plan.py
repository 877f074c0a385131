"""A scenario that 0 A.D. can play, checked without the game."""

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
from lastro.originals.zero_ad.schema import VERBS, Command, Setup


class ZeroAdPlan:
    def __init__(self, request: Request) -> None:
        for path in request.overrides:
            raise BadInputError(
                "an original is measured as it is, and cannot be tuned; remove this", ("overrides", path)
            )
        self._request = request
        with in_file(None, ("setup",)):
            self.roster = Roster(_validate(Setup, request.setup))
        with in_file(None, ("commands",)):
            commands = _validate(list[Command], list(request.commands))
        self.orders = []
        for index, command in enumerate(commands):
            with in_file(None, ("commands", index)):
                self.orders.append(messages.order(command, self.roster))

    @property
    def gauges(self) -> Mapping[str, Field]:
        players = self.roster.seats
        stocks = [f"stock.{player}.{resource}" for player in players for resource in CATALOGUE.resources]
        counts = dict.fromkeys([*(f"alive.{player}" for player in players), *stocks], NUMBER)
        return {**counts, "winner": Field("text", "side")}

    @property
    def vocabularies(self) -> Mapping[str, Sequence[str]]:
        return {
            "type": list(CATALOGUE.types),
            "resource": list(CATALOGUE.resources),
            "command": VERBS,
            "player": list(self.roster.seats),
            "tag": self.roster.tags,
            "side": list(dict.fromkeys([*self.roster.seats, *self.roster.teams])),
        }

    @property
    def canonical(self) -> Request:
        """Names the templates too, so that mapping a type to another one spoils its recordings."""
        roster = self.roster
        things = [
            [CATALOGUE.types[each.type].template, *map(_folded, vars(each).values())] for each in roster.things.values()
        ]
        seats = [[_folded(name), _folded(seat.team), seat.stock] for name, seat in roster.seats.items()]
        setup = {"civilisation": CATALOGUE.civilisation, "map": dict(roster.map), "players": seats, "units": things}
        return replace(self._request, setup=setup, commands=self.orders)

    def start(self, kinds: Collection[str]) -> Run:
        from lastro.originals.zero_ad.run import ZeroAdRun

        return ZeroAdRun(self.roster, self.orders, self._request.seed, kinds)


def _validate(model: Any, given: Any) -> Any:
    try:
        return TypeAdapter(model).validate_python(given)
    except ValidationError as error:
        raise explain(error, model) from None


def _folded(value: Any) -> Any:
    """Neither letter case nor the last bit of a computed place may change the hash."""
    if isinstance(value, tuple):
        return [round(coordinate, 6) for coordinate in value]
    return value.casefold() if isinstance(value, str) else value
