"""Samples each player's totals through a game, for the score and the graphs on the end screen."""

import numpy as np

from epochal.sim.kernel.constants import OWNERS, TICKS_PER_S
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.kernel.records import as_array
from epochal.sim.kernel.traits import Trait
from epochal.sim.state import Columns, GameState

SERIES = ("citizens", "soldiers", "buildings", "wealth", "epoch", "score")
SAMPLE = np.dtype([("tick", np.int64), *((name, np.int64, OWNERS) for name in SERIES)])
SAMPLE_EVERY_TICKS = 5 * TICKS_PER_S
SAMPLES_MAX = 1000
RESOURCES_PER_POINT = 10


def record_sample(history: Columns, state: GameState, *, is_last: bool = False) -> Columns:
    """Returns the history, with a new sample added if one is due. A long game is sampled less often."""
    tick = state.counters.tick
    gap_ticks = 1 if is_last else max(SAMPLE_EVERY_TICKS, 2 * tick // SAMPLES_MAX)
    if len(history) and tick < history["tick"][-1] + gap_ticks:
        return history
    return np.concatenate([history[::2] if len(history) >= SAMPLES_MAX else history, _sample(state)])


def _sample(state: GameState) -> Columns:
    units, buildings = state.awake_ids(EntityKind.UNIT), state.awake_ids(EntityKind.BUILDING)
    is_citizen = state.have_trait(units, Trait.GATHERS)
    owned, players = np.concatenate([units, buildings]), as_array(state.world.players)
    sample = np.zeros(1, SAMPLE)
    sample["tick"], sample["epoch"] = state.counters.tick, players["epoch"]
    for name, ids in (("citizens", units[is_citizen]), ("soldiers", units[~is_citizen]), ("buildings", buildings)):
        sample[name] = np.bincount(state.column("player", ids), minlength=OWNERS)
    worth = np.bincount(state.column("player", owned), state.stat("cost", owned).sum(axis=1), OWNERS)
    sample["wealth"] = worth + players["stock"].sum(axis=1)
    learning = [_price_of_learning(state, number) for number in range(len(state.python_state.players))]
    sample["score"] = (sample["wealth"] + np.pad(learning, (0, OWNERS - len(learning)))) // RESOURCES_PER_POINT
    return sample


def _price_of_learning(state: GameState, player: int) -> int:
    """Returns the listed price of a player's researches and of the advances that it has made."""
    info, epoch = state.python_state.players[player], state.world.players[player].epoch
    advances = list(state.rules.epochs.values())[epoch + 1 - info.advances : epoch + 1]
    researches = [state.rules.researches[name] for name in info.researched]
    return sum(sum(cost.amounts()) for cost in [each.cost for each in advances] + [each.cost for each in researches])
