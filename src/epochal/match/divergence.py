"""Finds where two runs diverge: the tick, the entity and the field."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np

from epochal.data.overrides import leaves
from epochal.match.match import Match
from epochal.sim.kernel.constants import HP, TILE
from epochal.sim.snapshot.arrays import arrays_of, columns_of
from epochal.sim.state import SIDE_TABLES, GameState

# These are compared first, because a difference that a player can see says more than the bookkeeping that follows from
# it.
COMPARED_FIRST = ("entities", *SIDE_TABLES, "players")
BY_SLOT = ("entities", *SIDE_TABLES, "legs")


@dataclass(frozen=True)
class Divergence:
    """The first difference between two games, with its value in each."""

    tick: int
    subject: str
    entity: int | None
    field: str
    first: Any
    second: Any

    def __str__(self) -> str:
        return (
            f"at tick {self.tick}, {self.subject}: {self.field} is {self.first} in one and {self.second} in the other"
        )


def run_side_by_side(first: Match, second: Match, last_tick: int) -> Divergence | None:
    """Step both from the tick that they are at, and stop at the first difference."""
    while first.state_hash() == second.state_hash():
        if first.tick >= last_tick:
            return None
        first.step()
        second.step()
    return first_difference(first, second)


def first_difference(first: Match, second: Match) -> Divergence | None:
    """The first difference between the current states of two matches, if there is one."""
    found = next(_array_differences(first.state, second.state), None)
    return found or _python_state_difference(first.state, second.state) or _memory_difference(first, second)


def _array_differences(first: GameState, second: GameState) -> Iterator[Divergence]:
    arrays, others = arrays_of(first), arrays_of(second)
    # Where the sizes differ, so do the counters that give them.
    for name in dict.fromkeys([*COMPARED_FIRST, *arrays]):
        if name not in others or arrays[name].shape[1:] != others[name].shape[1:]:
            continue
        shared = min(len(arrays[name]), len(others[name]))
        pairs = zip(columns_of(arrays[name][:shared]), columns_of(others[name][:shared]), strict=True)
        found = [
            (tuple(np.argwhere(column != other)[0].tolist()), field, column, other)
            for (field, column), (_, other) in pairs
            if (column != other).any()
        ]
        if found:
            index, field, column, other = min(found, key=lambda each: each[0][0])
            subject, entity = _subject(
                first if name not in BY_SLOT or first.entities["id"][index[0]] else second, name, index
            )
            label = (field or name) + (f"[{index[-1]}]" if field and arrays[name].ndim < len(index) else "")
            values = (_in_game_units(field, each[index].item()) for each in (column, other))
            yield Divergence(first.counters.tick, subject, entity, label, *values)


def _in_game_units(field: str, value: int) -> float:
    ending = re.split(r"[._]", field)[-1]
    is_direction = field.startswith("heading")
    return value / HP if ending == "hp" else value / TILE if ending in ("x", "y") and not is_direction else value


def _subject(state: GameState, name: str, index: tuple[int, ...]) -> tuple[str, int | None]:
    if name in BY_SLOT:
        entity = state.world.entities[index[0]]
        owner = state.python_state.players[entity.player].name or "nature"
        return f"entity {entity.id} ({owner}'s {state.type_names[entity.type]})", entity.id
    if name == "players":
        players = state.python_state.players
        return f"player {players[index[0]].name if index[0] < len(players) else index[0]}", None
    return f"{name} at tile {index[::-1]}" if len(index) == 2 else f"{name}[{index[0]}]", None


def _memory_difference(first: Match, second: Match) -> Divergence | None:
    """A difference between computer players' memories, which may come some time before they act differently."""
    arrays, others = first.computers.arrays(), second.computers.arrays()
    for name in {**arrays, **others}:
        digests = [f"{crc32(each[name].tobytes()):08x}" if name in each else None for each in (arrays, others)]
        if digests[0] != digests[1]:
            return Divergence(first.tick, "a computer player's memory", None, f"the checksum of {name}", *digests)
    return None


def _python_state_difference(first: GameState, second: GameState) -> Divergence | None:
    values, others = (dict(leaves(state.python_state.model_dump(by_alias=False))) for state in (first, second))
    for path in {**values, **others}:
        if values.get(path) != others.get(path):
            entity = int(path[1]) if path[0] in ("production_queues", "foundations_paid") else None
            subject = f"entity {entity}" if entity else "the state kept in Python"
            return Divergence(first.counters.tick, subject, entity, ".".join(path), values.get(path), others.get(path))
    return None
