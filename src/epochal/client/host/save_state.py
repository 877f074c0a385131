"""What the window keeps in a save, beside the game: whose it is, its graphs, groups and remembered buildings."""

from dataclasses import dataclass, field

import numpy as np

from epochal.client.host.messages import Ids
from epochal.client.host.score_history import SAMPLE
from epochal.client.world.scene import THING
from epochal.match.match import Match
from epochal.sim.snapshot import copy_fields
from epochal.sim.state import Columns

GROUP = "group_"


@dataclass
class Keepsakes:
    player: int | None
    is_revealed: bool = False
    """Whether the whole map is in sight, as it always is with no player."""
    history: Columns = field(default_factory=lambda: np.zeros(0, SAMPLE))
    remembered: Columns = field(default_factory=lambda: np.zeros(0, THING))
    remembered_sites: Columns = field(default_factory=lambda: np.zeros(0, THING))
    groups: dict[int, Ids] = field(default_factory=dict)

    @classmethod
    def of(cls, match: Match) -> "Keepsakes":
        """A match that was never in a window goes to its first player who is not a computer."""
        kept = match.keepsakes
        if "seat" not in kept:
            people = [name for name, each in match.opening.layout.setup.players.items() if not each.ai]
            return cls(match.state.player_numbers[people[0]] if people else None)
        player, is_revealed = kept["seat"].tolist()
        groups = {int(name.removeprefix(GROUP)): ids for name, ids in kept.items() if name.startswith(GROUP)}
        history, remembered = _as(SAMPLE, kept["history"]), _as(THING, kept["remembered"])
        sites = _as(THING, kept.get("remembered_sites", remembered[:0]))  # An older save has none.
        return cls(player or None, bool(is_revealed), history, remembered, sites, groups)

    def arrays(self) -> dict[str, Columns]:
        return {
            "seat": np.array([self.player or 0, self.is_revealed], np.int64),
            "history": self.history,
            "remembered": self.remembered,
            "remembered_sites": self.remembered_sites,
            **{f"{GROUP}{number}": ids for number, ids in self.groups.items()},
        }


def _as(shape: np.dtype[np.void], saved: Columns) -> Columns:
    records = np.zeros(len(saved), shape)
    copy_fields(records, saved)
    return records
