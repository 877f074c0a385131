"""Carries a command out, or rejects it and changes nothing."""

from collections.abc import Callable
from typing import Any

import numpy as np

from epochal.sim.commands import construction, production, unit_orders
from epochal.sim.commands.schema import AnyCommand
from epochal.sim.commands.selection import keep, select
from epochal.sim.derived_state import refresh
from epochal.sim.economy.production import close_lost_buildings
from epochal.sim.kernel.constants import NATURE
from epochal.sim.kernel.records import Integers
from epochal.sim.rejection import RejectedError
from epochal.sim.state import State

HANDLERS: dict[str, Callable[[State, Any, Integers], None]] = {
    "move": unit_orders.go,
    "attack_move": unit_orders.go,
    "patrol": unit_orders.go,
    "attack": unit_orders.attack,
    "gather": unit_orders.gather,
    "repair": unit_orders.repair,
    "populate": unit_orders.populate,
    "stop": unit_orders.halt,
    "stance": unit_orders.take_stance,
    "formation": unit_orders.take_formation,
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


def execute(state: State, command: AnyCommand, sender: str | None = None) -> str | None:
    """Returns the reason if it is rejected. `command` is in proper spelling.

    A sender commands only its own things. A scenario has no sender, and speaks for the owner of each thing: its
    command is rejected only if no owner could carry it out.
    """
    try:
        _execute(state, command, sender)
    except RejectedError as rejection:
        state.announce("rejected", do=command.do, reason=str(rejection))
        return str(rejection)
    return None


def _execute(state: State, command: AnyCommand, sender: str | None) -> None:
    selected = select(state, command.units)
    owners = state.column("player", keep(selected, selected != 0, "none of the units exists"))
    if sender is not None:
        keep(owners, owners == state.player_numbers[sender], f"none of the units is {sender}'s")
        players = [state.player_numbers[sender]]
    elif command.do == "delete":
        players = np.unique(owners).tolist()
    else:
        players = np.unique(keep(owners, owners != NATURE, "nature takes no commands")).tolist()
    rejections = []
    for player in players:
        refresh(state)
        try:
            HANDLERS[command.do](state, command, selected[owners == player])
        except RejectedError as rejection:
            rejections.append(str(rejection))  # The error itself would hold this frame, and the world, in a cycle.
        close_lost_buildings(state)
        state.collect_events()
    if len(rejections) == len(players):
        raise RejectedError(rejections[0])
