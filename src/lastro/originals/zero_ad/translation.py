"""Turns the game's reports into events and gauges.

The mod answers the start of a game, and every turn, with what has happened since and each player's stock:

    {"happenings": [{"kind": "damage", "unit": 2, "source": 1, "amount": 3.247695, "hp": 96.752305}, ...],
     "stocks": [{"food": 0, "wood": 10, "stone": 0, "metal": 0}, ...]}

Places are in metres, and stocks are by player number. Deaths and captures are always reported, because the gauges
depend on them, and the rest only if they are wanted.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lastro.lab import Batch, GaugeValue
from lastro.originals.zero_ad.catalogue import CATALOGUE
from lastro.originals.zero_ad.declarations import EVENTS, IDENTITY
from lastro.originals.zero_ad.roster import Roster

Happening = Mapping[str, Any]

DECIMALS = 4
"""The game keeps places in 65,536ths of a metre, which would otherwise be written with sixteen decimals."""
RESOURCE_NAMES = {theirs: ours for ours, theirs in CATALOGUE.resources.items()}


class Translator:
    def __init__(self, roster: Roster, kinds: Collection[str]) -> None:
        self._roster = roster
        self._kinds = kinds
        self._things = dict(roster.things)
        self._left = Counter((thing.player, thing.kind) for thing in roster.things.values())
        self._stocks: Sequence[Mapping[str, float]] = ()

    def translate(self, happenings: Sequence[Happening], stocks: Sequence[Mapping[str, float]]) -> list[Batch]:
        """Kinds come in the order of their first happening, so a blow is written before the death that it causes."""
        self._stocks = stocks
        by_kind = defaultdict(list)
        for happening in happenings:
            if happening["kind"] in ("died", "captured"):
                self._change_hands(happening["unit"], happening.get("owner"))
            if happening["kind"] in self._kinds:
                by_kind[happening["kind"]].append(self._named(happening))
        return [_batch(kind, events) for kind, events in by_kind.items()]

    def gauge(self, name: str) -> GaugeValue:
        match name.split("."):
            case ["alive", player]:
                return self._left[player, "unit"]
            case ["stock", player, resource]:
                return self._stocks[self._roster.seats[player].number][CATALOGUE.resources[resource]]
        return self._winner()

    def _change_hands(self, unit: int, new_owner: int | None) -> None:
        """What dies has no new owner."""
        thing = self._things[unit]
        self._left[thing.player, thing.kind] -= 1
        if new_owner is not None:
            player = [None, *self._roster.seats][new_owner]
            self._things[unit] = replace(thing, player=player)
            self._left[player, thing.kind] += 1

    def _named(self, happening: Happening) -> Happening:
        event = dict(happening)
        for role, prefix in (("unit", ""), ("source", "source_")):
            if thing := self._things.get(happening.get(role) or 0):
                event |= {prefix + field: getattr(thing, field) for field in (*IDENTITY, "index")}
        if "resource" in happening:
            event["resource"] = RESOURCE_NAMES[happening["resource"]]
        return event

    def _winner(self) -> str | None:
        """Of two or more sides, the last with units or buildings. A side of several goes by its team's name."""
        sides = defaultdict(list)
        for name, seat in self._roster.seats.items():
            sides[seat.team or seat.number].append(name)
        standing = [
            (side, players)
            for side, players in sides.items()
            if any(self._left[player, kind] for player in players for kind in ("unit", "building"))
        ]
        if len(sides) < 2 or len(standing) != 1:
            return None
        side, players = standing[0]
        return str(side) if len(players) > 1 else players[0]


def _batch(kind: str, events: Sequence[Happening]) -> Batch:
    columns = {}
    for name, field in EVENTS[kind].items():
        values = [event.get(name) for event in events]
        if field.kind == "text":
            columns[name] = np.array(values, object)
        else:
            columns[name] = np.array([np.nan if value is None else value for value in values]).round(DECIMALS)
    return Batch(kind, columns)
