"""Executes a command, or rejects it and changes nothing."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from epochal.sim.behaviour.rare_events import finish_changes
from epochal.sim.commands import abilities, construction, diplomacy, production, standing_orders, transport, unit_orders
from epochal.sim.commands.schema import AnyCommand, AnyPlayerCommand, BaseCommand, UnitCommand
from epochal.sim.commands.selection import filter_or_reject, select, without_absent
from epochal.sim.derived_state import refresh_derived_state
from epochal.sim.kernel.constants import NATURE
from epochal.sim.kernel.enums import Posture
from epochal.sim.kernel.records import Integers
from epochal.sim.rejection import RejectedError
from epochal.sim.state import GameState
from epochal.sim.visibility import Visibility

HANDLERS: dict[str, Callable[[GameState, Any, Integers], None]] = {
    "move": unit_orders.move,
    "attack_move": unit_orders.move,
    "patrol": unit_orders.move,
    "explore": unit_orders.explore,
    "attack": unit_orders.attack,
    "gather": unit_orders.gather,
    "repair": unit_orders.repair,
    "populate": unit_orders.populate,
    "board": transport.board,
    "unload": transport.unload,
    "convert": abilities.convert,
    "cast": abilities.cast,
    "stop": unit_orders.stop,
    "stance": unit_orders.set_stance,
    "formation": unit_orders.set_formation,
    "build": construction.build,
    "delete": construction.delete,
    "lock": construction.lock,
    "unlock": construction.lock,
    "train": production.train,
    "repeat": standing_orders.repeat,
    "stop_repeating": standing_orders.stop_repeating,
    "research": production.research,
    "improve": production.improve,
    "advance": production.advance,
    "cancel": production.cancel,
    "rally": production.set_rally,
}
PLAYER_HANDLERS: dict[str, Callable[[GameState, Any, int], None]] = {
    "tribute": diplomacy.tribute,
    "diplomacy": diplomacy.set_relation,
    "resign": diplomacy.resign,
    "find_work": standing_orders.find_work,
    "steer": abilities.steer,
}
WITH_VISIBILITY: dict[str, Callable[..., None]] = {"build": construction.build, "cast": abilities.cast}
"""The handlers that look at the map, and so must know what the sender does."""
FOR_PASSENGERS = ("delete", "stance", "improve", "cancel")
"""The commands that reach those inside a transport or a time warp. A parked plane takes any."""


def execute(state: GameState, command: AnyCommand, sender: str | None = None) -> str | None:
    """Execute a normalised command. Returns the reason if it is rejected.

    A sender commands only its own entities, and may name only what it knows of. A scenario has no sender. It is free
    of the fog, and acts for the owner of each selected entity: its command is rejected only if no owner can obey it.
    """
    try:
        if isinstance(command, BaseCommand):
            _execute_for_units(state, command, sender)
        else:
            _execute_for_player(state, command, sender)
    except RejectedError as rejection:
        state.emit_event("rejected", do=command.do, reason=str(rejection))
        return str(rejection)
    return None


def _execute_for_player(state: GameState, command: AnyPlayerCommand, sender: str | None) -> None:
    player = state.player_numbers[command.player]
    if sender not in (None, command.player):
        raise RejectedError(f"{sender} cannot give commands for {command.player}")
    if state.python_state.players[player].has_resigned:
        raise RejectedError(f"{command.player} has resigned")
    PLAYER_HANDLERS[command.do](state, command, player)
    finish_changes(state)
    state.collect_events()


def _execute_for_units(state: GameState, command: UnitCommand, sender: str | None) -> None:
    selected = select(state, command.units)
    selected = filter_or_reject(selected, selected != 0, "none of the units exists")
    handler = HANDLERS[command.do]
    if sender is not None:
        is_own = state.column("player", selected) == state.player_numbers[sender]
        selected = filter_or_reject(selected, is_own, f"none of the units is {sender}'s")
        visibility = Visibility(state, state.player_numbers[sender])
        command = _with_known_targets(state, command, visibility)
        if command.do in WITH_VISIBILITY:
            handler = partial(WITH_VISIBILITY[command.do], visibility=visibility)
    if command.do not in FOR_PASSENGERS:
        is_inside = (state.column("carrier", selected) != 0) & (state.column("posture", selected) != Posture.FLYING)
        selected = filter_or_reject(selected, ~is_inside, "they are inside a transport or a fortress; unload it first")
        selected = without_absent(state, selected, "they are away in a time warp")
    owners = state.column("player", selected)
    if sender is not None:
        players = [state.player_numbers[sender]]
    elif command.do == "delete":
        players = np.unique(owners).tolist()
    else:
        players = np.unique(filter_or_reject(owners, owners != NATURE, "nature takes no commands")).tolist()
    rejections = []
    for player in players:
        refresh_derived_state(state)
        try:
            handler(state, command, selected[owners == player])
        except RejectedError as rejection:
            rejections.append(str(rejection))  # Keeping the error would put this frame and the world in a cycle.
        finish_changes(state)
        state.collect_events()
    if len(rejections) == len(players):
        raise RejectedError(rejections[0])


def _with_known_targets(state: GameState, command: UnitCommand, visibility: Visibility) -> UnitCommand:
    """A target in the fog is left out, so the answer is the same as for one that does not exist."""
    if (selector := getattr(command, "target", None)) is None:
        return command
    targets = select(state, selector)
    return command.model_copy(update={"target": targets[visibility.knows(targets)].tolist()})
