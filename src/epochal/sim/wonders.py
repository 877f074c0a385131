"""Wonders: who has which, their effects, and the countdown to a victory by them."""

from collections.abc import Iterable

from epochal.sim.derived_state import finished_buildings, refresh_stats
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.kernel.enums import EntityRole
from epochal.sim.relations import alliance_of
from epochal.sim.state import GameState


def update_wonders(state: GameState) -> None:
    """Call this when a wonder may have been finished or lost."""
    buildings = finished_buildings(state)
    wonders = buildings[state.stat("role", buildings) == EntityRole.WONDER]
    owners, types, has_changed = state.column("player", wonders), state.column("type", wonders), False
    for player, info in enumerate(state.python_state.players[1:], 1):
        standing = sorted(state.type_names[each] for each in types[owners == player].tolist())
        for name in sorted({*standing} ^ {*info.wonders}):
            state.emit_event("wonder", player=info.name, name=name, standing=int(name in standing))
        has_changed, info.wonders = has_changed or standing != info.wonders, standing
    if has_changed:
        refresh_wonder_effects(state)
    # Last, because new stats register the wonders again.
    state.world.wonders_changed = False


def refresh_wonder_effects(state: GameState) -> None:
    """Call this when wonders or relations have changed."""
    for player in range(len(state.python_state.players)):
        refresh_stats(state, player)
    infos, needed = state.python_state.players, state.python_state.wonders_to_win
    for player, info in enumerate(infos[1:], 1) if needed and not has_won_by_wonders(state) else ():
        if sum(len(infos[ally].wonders) for ally in alliance_of(state, player)) < needed:
            info.wonder_due_tick = None
        elif info.wonder_due_tick is None:
            info.wonder_due_tick = state.counters.tick + state.rules.diplomacy.wonder_countdown_s * TICKS_PER_S


def restart_countdowns(state: GameState, players: Iterable[int]) -> None:
    """`refresh_wonder_effects` then starts them afresh."""
    for player in () if has_won_by_wonders(state) else players:
        state.python_state.players[player].wonder_due_tick = None


def wonder_winner(state: GameState) -> int | None:
    """The player whose countdown ran out first, if one has."""
    dues = [
        (info.wonder_due_tick, player) for player, info in enumerate(state.python_state.players) if info.wonder_due_tick
    ]
    return min(dues)[1] if dues and min(dues)[0] <= state.counters.tick else None


def has_won_by_wonders(state: GameState) -> bool:
    return wonder_winner(state) is not None
