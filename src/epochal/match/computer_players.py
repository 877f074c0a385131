"""The computer players of one game. Their commands are not recorded, because a replay gives the same ones again."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from epochal.data.ai import LEVELS, AiRules
from epochal.match.definition import GameDefinition
from epochal.sim.commands.execute import execute
from epochal.sim.commands.schema import AnyCommand
from epochal.sim.state import Columns, GameState
from epochal.sim.view import PlayerView

if TYPE_CHECKING:
    from epochal.ai.player import ComputerPlayer


class ComputerPlayers:
    """Runs the computer players of a match, and saves and restores their memories."""

    def __init__(self, definition: GameDefinition, state: GameState) -> None:
        self._state = state
        self.players = {
            name: _create_player(definition.rules.ai, player.ai, state.player_numbers[name], state.size)
            for name, player in definition.layout.setup.players.items()
            if player.ai in LEVELS and player.ai and definition.rules.ai
        }

    def play(self, name: str | None) -> None:
        """If that is a computer player and it is its turn, let it read its view and send its commands."""
        if name and (player := self.players.get(name)) and player.is_due(self._state.counters.tick):
            player.think(PlayerView(self._state, player.number), partial(self._send, name))

    def arrays(self) -> dict[str, Columns]:
        return {
            f"ai_{player.number}_{name}": array
            for player in self.players.values()
            for name, array in player.memory.arrays().items()
        }

    def restore(self, saved: Mapping[str, Columns]) -> None:
        for player in self.players.values():
            names = player.memory.arrays()
            arrays = {name: saved[key] for name in names if (key := f"ai_{player.number}_{name}") in saved}
            player.memory = player.memory.from_arrays(arrays, self._state.size, len(self._state.type_names))

    def _send(self, sender: str, command: AnyCommand) -> bool:
        return execute(self._state, command, sender) is None


def _create_player(ai: AiRules, level: str, number: int, size: list[int]) -> "ComputerPlayer":
    # Imported here because SciPy is slow to import.
    from epochal.ai.player import ComputerPlayer
    from epochal.ai.strategy import Builder, Strategy

    return ComputerPlayer(ai, ai.level(level), number, size, Builder() if level == "builder" else Strategy())
