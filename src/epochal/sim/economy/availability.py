"""What a player may currently train, build or research. Each `check_` function raises `RejectedError` if it may not."""

from collections.abc import Iterator

import numpy as np

from epochal.data.objects import Purchase
from epochal.sim.derived_state import finished_buildings
from epochal.sim.python_state import ProductionItem
from epochal.sim.rejection import RejectedError
from epochal.sim.rulebook import scaled_price
from epochal.sim.state import GameState


def check_type(state: GameState, player: int, name: str, kind: Purchase) -> None:
    _check_epoch(state, player, name, kind)
    if getattr(kind, "role", None) == "wonder":
        _check_wonders_open(state, player)
    upgrade = state.rules.unlocked_by.get(name)
    if upgrade and upgrade not in state.python_state.players[player].researched:
        raise RejectedError(f"{name} needs the research {upgrade!r}")
    if (successor := latest_type(state, player, name)) != name:
        raise RejectedError(f"{name} has been upgraded to {successor}")


def check_research(state: GameState, player: int, name: str) -> None:
    research, researched = state.rules.researches[name], state.python_state.players[player].researched
    if name in researched:
        raise RejectedError(f"{name} is already researched")
    if any(item.kind == "research" and item.name == name for item in queued_items(state, player)):
        raise RejectedError(f"{name} is already being researched")
    _check_epoch(state, player, name, research)
    if research.requires and research.requires not in researched:
        raise RejectedError(f"{name} needs the research {research.requires!r}")


def check_advance(state: GameState, player: int) -> None:
    epoch = state.world.players[player].epoch
    if epoch >= state.rules.advancing.last_epoch:
        raise RejectedError(f"the {epoch_name(state, epoch)} is the last epoch")
    if any(item.kind == "epoch" for item in queued_items(state, player)):
        raise RejectedError("an advance is already under way")
    buildings = finished_buildings(state)
    qualifies = (state.column("player", buildings) == player) & (state.column("built_in_epoch", buildings) == epoch)
    qualifying = [state.type_numbers[name] for name, kind in state.rules.buildings.items() if kind.qualifies]
    qualifies &= np.isin(state.column("type", buildings), qualifying)
    if qualifies.sum() < (required := state.rules.advancing.buildings_required):
        raise RejectedError(
            f"an advance needs {required} qualifying buildings, such as a Barracks, put up in this epoch, "
            f"and there are {qualifies.sum()}"
        )


def advance_price(state: GameState, player: int) -> list[int]:
    advancing = state.rules.advancing
    discount = {0: advancing.first_cost_factor, 1: advancing.second_cost_factor}.get(
        state.python_state.players[player].advances, 1
    )
    epoch = state.rules.epochs[epoch_name(state, state.world.players[player].epoch + 1)]
    return scaled_price(epoch.cost.amounts(), advancing.cost_factor, discount)


def has_room_for(state: GameState, player: int, name: str) -> bool:
    limit = state.population_limit(player)
    population = state.world.players[player].population + state.rules.units[name].population
    return state.free_slots > 0 and (limit is None or population <= limit)


def latest_type(state: GameState, player: int, name: str) -> str:
    """The type that the player's line upgrades have turned this one into."""
    upgrades = state.rules.researches
    successors = {
        old: new
        for done in state.python_state.players[player].researched
        for old, new in upgrades[done].upgrades.items()
    }
    while name in successors:
        name = successors.pop(name)
    return name


def queued_items(state: GameState, player: int) -> Iterator[ProductionItem]:
    return (
        item
        for queue in state.python_state.production_queues.values()
        if queue.player == player
        for item in queue.items
    )


def epoch_name(state: GameState, epoch: int) -> str:
    return list(state.rules.epochs)[epoch]


def _check_wonders_open(state: GameState, player: int) -> None:
    is_last_epoch = state.world.players[player].epoch >= state.rules.advancing.last_epoch
    if not (state.python_state.players[player].advances or is_last_epoch):
        raise RejectedError("wonders can be built from a game's second epoch on")


def _check_epoch(state: GameState, player: int, name: str, purchase: Purchase) -> None:
    epoch = state.world.players[player].epoch
    if epoch < purchase.first_epoch:
        raise RejectedError(f"{name} needs the {epoch_name(state, purchase.first_epoch)}")
    if epoch > purchase.last_epoch:
        raise RejectedError(f"{name} is not offered after the {epoch_name(state, purchase.last_epoch)}")
