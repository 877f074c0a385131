"""The client's own data in a save, stored beside the simulation's."""

from dataclasses import dataclass, field

import numpy as np

from epochal.client.host.messages import Ids
from epochal.client.host.score_history import SAMPLE
from epochal.client.world.scene import SCENE_ENTITY
from epochal.match.match import Match
from epochal.sim.snapshot.arrays import copy_fields
from epochal.sim.state import Columns

GROUP = "group_"


@dataclass
class ClientSaveState:
    """Whose game it is, its score history, its control groups, and what the player remembers under fog."""

    player: int | None
    is_revealed: bool = False
    """Whether the fog has been lifted. A spectator sees everything regardless."""
    history: Columns = field(default_factory=lambda: np.zeros(0, SAMPLE))
    remembered_buildings: Columns = field(default_factory=lambda: np.zeros(0, SCENE_ENTITY))
    remembered_sites: Columns = field(default_factory=lambda: np.zeros(0, SCENE_ENTITY))
    groups: dict[int, Ids] = field(default_factory=dict)

    @classmethod
    def from_match(cls, match: Match) -> "ClientSaveState":
        """Reads it from a save. A match that was never played in a window goes to its first human player."""
        client_state = match.client_arrays
        if "seat" not in client_state:
            people = [name for name, each in match.definition.layout.setup.players.items() if not each.ai]
            return cls(match.state.player_numbers[people[0]] if people else None)
        player, is_revealed = client_state["seat"].tolist()
        groups = {int(name.removeprefix(GROUP)): ids for name, ids in client_state.items() if name.startswith(GROUP)}
        history, remembered_buildings = (
            _converted(SAMPLE, client_state["history"]),
            _converted(SCENE_ENTITY, client_state["remembered"]),
        )
        sites = _converted(
            SCENE_ENTITY, client_state.get("remembered_sites", remembered_buildings[:0])
        )  # An older save has none.
        return cls(player or None, bool(is_revealed), history, remembered_buildings, sites, groups)

    def to_arrays(self) -> dict[str, Columns]:
        return {
            "seat": np.array([self.player or 0, self.is_revealed], np.int64),
            "history": self.history,
            "remembered": self.remembered_buildings,
            "remembered_sites": self.remembered_sites,
            **{f"{GROUP}{number}": ids for number, ids in self.groups.items()},
        }


def _converted(shape: np.dtype[np.void], saved: Columns) -> Columns:
    records = np.zeros(len(saved), shape)
    copy_fields(records, saved)
    return records
