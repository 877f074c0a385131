"""Executes a command, or rejects it and changes nothing."""

from collections.abc import Callable
from typing import Any

import numpy as np

from epochal.sim.commands import construction, production, unit_orders
from epochal.sim.commands.schema import AnyCommand
from epochal.sim.commands.selection import filter_or_reject, select
from epochal.sim.derived_state import refresh_derived_state
from epochal.sim.economy.production import refund_lost_buildings
from epochal.sim.kernel.constants import NATURE
from epochal.sim.kernel.records import Integers
from epochal.sim.rejection import RejectedError
from epochal.sim.state import GameState

HANDLERS: dict[str, Callable[[GameState, Any, Integers], None]] = {
    "move": unit_orders.move,
    "attack_move": unit_orders.move,
    "patrol": unit_orders.move,
    "attack": unit_orders.attack,
    "gather": unit_orders.gather,
    "repair": unit_orders.repair,
    "populate": unit_orders.populate,
    "stop": unit_orders.stop,
    "stance": unit_orders.set_stance,
    "formation": unit_orders.set_formation,
    "build": construction.build,
    "delete": construction.delete,
    "lock": construction.lock,
    "unlock": construction.lock,
    "train": production.train,
    "research": production.research,
    "advance": production.advance,
    "cancel": production.cancel,
    "rally": production.set_rally,
}


def execute(state: GameState, command: AnyCommand, sender: str | None = None) -> str | None:
    """Execute a normalised command. Returns the reason if it is rejected.

    A sender commands only its own entities. A scenario has no sender, and acts for the owner of each selected entity:
    its command is rejected only if no owner could carry it out.
    """
    try:
        _execute(state, command, sender)
    except RejectedError as rejection:
        state.emit_event("rejected", do=command.do, reason=str(rejection))
        return str(rejection)
    return None


def _execute(state: GameState, command: AnyCommand, sender: str | None) -> None:
    selected = select(state, command.units)
    owners = state.column("player", filter_or_reject(selected, selected != 0, "none of the units exists"))
    if sender is not None:
        filter_or_reject(owners, owners == state.player_numbers[sender], f"none of the units is {sender}'s")
        players = [state.player_numbers[sender]]
    elif command.do == "delete":
        players = np.unique(owners).tolist()
    else:
        players = np.unique(filter_or_reject(owners, owners != NATURE, "nature takes no commands")).tolist()
    rejections = []
    for player in players:
        refresh_derived_state(state)
        try:
            HANDLERS[command.do](state, command, selected[owners == player])
        except RejectedError as rejection:
            rejections.append(str(rejection))  # Keeping the error would put this frame and the world in a cycle.
        refund_lost_buildings(state)
        state.collect_events()
    if len(rejections) == len(players):
        raise RejectedError(rejections[0])
