"""Handlers of the commands tribute, diplomacy and resign. Each gets the number of the player who gives it."""

from epochal.data.fields import RESOURCES
from epochal.sim.commands.construction import delete
from epochal.sim.commands.schema import DiplomacyCommand, ResignCommand, TributeCommand
from epochal.sim.economy.payments import pay, refund, write_off
from epochal.sim.economy.production import cancel_item
from epochal.sim.effects import PLAYER
from epochal.sim.kernel.access import has_bit
from epochal.sim.kernel.constants import OWNERS, RATIO_ONE
from epochal.sim.kernel.enums import ResourceFlow
from epochal.sim.rejection import RejectedError
from epochal.sim.relations import alliance_of, are_allied, set_allies
from epochal.sim.rulebook import to_ratio
from epochal.sim.state import GameState
from epochal.sim.wonders import refresh_wonder_effects, restart_countdowns


def tribute(state: GameState, command: TributeCommand, player: int) -> None:
    receiver, step = _other_player(state, command, player), state.rules.diplomacy.tribute_step
    if command.amount % step:
        raise RejectedError(f"a tribute is a multiple of {step}")
    is_given, fee = [int(each == command.resource) for each in RESOURCES], tribute_fee(state, player, command.amount)
    pay(state, player, [each * (command.amount + fee) for each in is_given])
    refund(state, receiver, [each * command.amount for each in is_given])
    write_off(state, ResourceFlow.SPENT, [each * fee for each in is_given])
    state.emit_event("tribute", player=command.player, to=command.to, resource=command.resource, amount=command.amount)


def tribute_fee(state: GameState, player: int, amount: int) -> int:
    percent = state.effects[player].apply(PLAYER, "tribute_fee", state.rules.diplomacy.tribute_fee_percent)
    return amount * to_ratio(percent) // RATIO_ONE


def set_relation(state: GameState, command: DiplomacyCommand, player: int) -> None:
    other, friends = _other_player(state, command, player), state.world.players[player].friends
    if has_bit(friends, other) == (command.type == "ally"):
        raise RejectedError(f"{command.to} is already an {command.type}")
    friends ^= 1 << other
    set_allies(state, {player: [each for each in range(OWNERS) if has_bit(friends, each)]})
    if are_allied(state, player, other):
        restart_countdowns(state, {*alliance_of(state, player), *alliance_of(state, other)})
    refresh_wonder_effects(state)
    state.emit_event("diplomacy", player=command.player, to=command.to, relation=command.type)


def resign(state: GameState, command: ResignCommand, player: int) -> None:
    info = state.python_state.players[player]
    info.has_resigned = True
    for queue in info.improving.values():
        while queue.items:
            cancel_item(state, queue, len(queue.items) - 1)
    delete(state, command, state.ids_where(state.used["player"] == player))
    state.emit_event("resigned", player=command.player)


def _other_player(state: GameState, command: TributeCommand | DiplomacyCommand, player: int) -> int:
    other = state.player_numbers[command.to]
    if other == player:
        raise RejectedError(f"{command.do} is with another player")
    if state.python_state.players[other].has_resigned:
        raise RejectedError(f"{command.to} has resigned")
    return other
