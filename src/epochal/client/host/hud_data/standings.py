"""Lists the players of a game, as one of them knows them."""

from epochal.client.host.messages import PlayerStanding
from epochal.sim.kernel.access import has_bit
from epochal.sim.kernel.constants import TICKS_PER_S
from epochal.sim.state import Columns, GameState
from epochal.sim.visibility import public_status


def read_standings(state: GameState, player: int | None, scores: Columns) -> tuple[PlayerStanding, ...]:
    """A score tells of what the fog hides, so only a spectator and those who share their sight know it."""
    status, own = public_status(state), state.world.players[player or 0]
    return tuple(
        PlayerStanding(
            number,
            int(status["epoch"][number]),
            bool(status["is_defeated"][number]),
            int(scores[number]) if player is None or has_bit(own.sees_with, number) else None,
            info.civilisation,
            has_bit(state.world.players[number].friends, player or 0),
            None if info.wonder_due_tick is None else max(info.wonder_due_tick - state.counters.tick, 0) // TICKS_PER_S,
        )
        for number, info in enumerate(state.python_state.players[1:], 1)
    )
