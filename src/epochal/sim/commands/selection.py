"""Resolves a command's selector to entity ids, and filters them. A filter that leaves none rejects the command."""

import numpy as np
from numpy.typing import NDArray

from epochal.sim.abilities.absence import absent_ids
from epochal.sim.commands.schema import EntityFilter, Selector
from epochal.sim.kernel.enums import EntityKind, Layer, Posture
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.traits import Trait
from epochal.sim.rejection import RejectedError
from epochal.sim.state import GameState


def select(state: GameState, selector: Selector) -> Integers:
    used = state.used
    if isinstance(selector, EntityFilter):
        chosen = np.ones(len(used), bool)
        if selector.player:
            chosen &= used["player"] == state.player_numbers[selector.player]
        if selector.type:
            chosen &= used["type"] == state.type_numbers[selector.type]
        return state.ids_where(chosen)
    listed = selector if isinstance(selector, list) else [selector]
    if tags := [state.find_tag(tag) or -1 for tag in listed if isinstance(tag, str)]:
        return state.ids_where(used["tag"] == tags[0] if len(tags) == 1 else np.isin(used["tag"], tags))
    return state.living(np.unique(np.array(listed, np.int64)))


def filter_or_reject(ids: Integers, chosen: NDArray[np.bool_], reason: str) -> Integers:
    """The ids that the mask `chosen` selects. If there are none, the command is rejected with `reason`."""
    if not chosen.any():
        raise RejectedError(reason)
    return np.asarray(ids[chosen])


def without_absent(state: GameState, ids: Integers, reason: str) -> Integers:
    absent = absent_ids(state)
    return filter_or_reject(ids, ~np.isin(ids, absent), reason) if absent else ids


def only_mobile(state: GameState, ids: Integers) -> Integers:
    return filter_or_reject(ids, state.column("kind", ids) == EntityKind.UNIT, "none of them can move")


def only_citizens(state: GameState, ids: Integers) -> Integers:
    return filter_or_reject(ids, state.have_trait(ids, Trait.BUILDS), "only citizens can do that")


def only_finished_buildings(state: GameState, ids: Integers) -> Integers:
    ids = filter_or_reject(ids, state.column("kind", ids) == EntityKind.BUILDING, "only a building can do that")
    return filter_or_reject(ids, state.column("finished", ids) != 0, "the building is not finished")


def owner_of(state: GameState, ids: Integers) -> int:
    return int(state.column("player", ids[:1])[0])


def only_with_fuel(state: GameState, ids: Integers) -> Integers:
    is_flying = (state.column("posture", ids) == Posture.FLYING) & (state.column("layer", ids) != Layer.OFF_MAP)
    is_empty = is_flying & (state.column("fuel_ticks", ids) <= 0)
    return filter_or_reject(ids, ~is_empty, "they must return to base for fuel and bombs first")
