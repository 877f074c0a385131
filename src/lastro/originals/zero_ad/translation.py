"""Turns the game's reports into events and gauges.

The mod answers the start of a game, and every turn, with what has happened since and each player's stock:

    {"happenings": [{"kind": "damage", "unit": 2, "source": 1, "amount": 3.247695, "hp": 96.752305}, ...],
     "stocks": [{"food": 0, "wood": 10, "stone": 0, "metal": 0}, ...]}

Positions are in metres, and stocks are by player number. Deaths and captures are always reported, because the gauges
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

GameEvent = Mapping[str, Any]

DECIMALS = 4
"""The game stores positions in 65,536ths of a metre, which would otherwise be written with sixteen decimals."""
RESOURCE_NAMES = {theirs: ours for ours, theirs in CATALOGUE.resources.items()}


class ReportTranslator:
    """Converts each turn's report to event batches, and keeps the counts that the gauges need."""

    def __init__(self, roster: Roster, kinds: Collection[str]) -> None:
        self._roster = roster
        self._kinds = kinds
        self._entities = dict(roster.entities)
        self._counts = Counter((entity.player, entity.kind) for entity in roster.entities.values())
        self._stocks: Sequence[Mapping[str, float]] = ()

    def translate(self, game_events: Sequence[GameEvent], stocks: Sequence[Mapping[str, float]]) -> list[Batch]:
        """Groups events by kind, in order of first occurrence, so damage comes before the death that it causes."""
        self._stocks = stocks
        by_kind = defaultdict(list)
        for game_event in game_events:
            if game_event["kind"] in ("died", "captured"):
                self._change_owner(game_event["unit"], game_event.get("owner"))
            if game_event["kind"] in self._kinds:
                by_kind[game_event["kind"]].append(self._named(game_event))
        return [_batch(kind, events) for kind, events in by_kind.items()]

    def gauge(self, name: str) -> GaugeValue:
        match name.split("."):
            case ["alive", player]:
                return self._counts[player, "unit"]
            case ["stock", player, resource]:
                return self._stocks[self._roster.players[player].number][CATALOGUE.resources[resource]]
        return self._winner()

    def _change_owner(self, unit: int, new_owner: int | None) -> None:
        """Updates the counts for a capture, or for a death if `new_owner` is None."""
        entity = self._entities[unit]
        self._counts[entity.player, entity.kind] -= 1
        if new_owner is not None:
            player = [None, *self._roster.players][new_owner]
            self._entities[unit] = replace(entity, player=player)
            self._counts[player, entity.kind] += 1

    def _named(self, game_event: GameEvent) -> GameEvent:
        event = dict(game_event)
        for role, prefix in (("unit", ""), ("source", "source_")):
            if entity := self._entities.get(game_event.get(role) or 0):
                event |= {prefix + field: getattr(entity, field) for field in (*IDENTITY, "index")}
        if "resource" in game_event:
            event["resource"] = RESOURCE_NAMES[game_event["resource"]]
        return event

    def _winner(self) -> str | None:
        """Of two or more sides, the last with units or buildings. A side with several players has its team's name."""
        sides = defaultdict(list)
        for name, slot in self._roster.players.items():
            sides[slot.team or slot.number].append(name)
        standing = [
            (side, players)
            for side, players in sides.items()
            if any(self._counts[player, kind] for player in players for kind in ("unit", "building"))
        ]
        if len(sides) < 2 or len(standing) != 1:
            return None
        side, players = standing[0]
        return str(side) if len(players) > 1 else players[0]


def _batch(kind: str, events: Sequence[GameEvent]) -> Batch:
    columns = {}
    for name, field in EVENTS[kind].items():
        values = [event.get(name) for event in events]
        if field.kind == "text":
            columns[name] = np.array(values, object)
        else:
            columns[name] = np.array([np.nan if value is None else value for value in values]).round(DECIMALS)
    return Batch(kind, columns)
