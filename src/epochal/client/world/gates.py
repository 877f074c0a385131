"""The shape of a gate that is wider than a tile. It is one entity, whose `links` hold its shape."""

from typing import Any, NamedTuple

import numpy as np

from epochal.sim.state import Columns

WIDE_GATE = 256
"""The flag in `links` that marks a `GateShape`. shaders/ring.glsl reads the same bits."""
OPEN = 128
RUNS_DOWN = 64
LINKS_END = 2 * WIDE_GATE


class GateShape(NamedTuple):
    """The tiles that a gate covers on each side of its own, and its direction. Each field may also be an array."""

    before: Any
    after: Any
    runs_down: Any

    @classmethod
    def from_links(cls, links: Any) -> "GateShape":
        """Anything but a wide gate covers no further tiles."""
        bits = links * (links >= WIDE_GATE)
        return cls(bits & 7, bits >> 3 & 7, bits & RUNS_DOWN != 0)

    @property
    def links(self) -> Any:
        """It is 0 for a gate of one tile, which joins its neighbours as a wall does."""
        return (WIDE_GATE | self.before | self.after << 3 | RUNS_DOWN * self.runs_down) * (self.before + self.after > 0)


def with_gates_as_tiles(entities: Columns, *, only_ends: bool = False) -> Columns:
    """Returns the entities, with a wide gate repeated on each of its tiles, or on the first and the last."""
    if entities["links"].max(initial=0) < WIDE_GATE:
        return entities
    before, after, runs_down = GateShape.from_links(entities["links"].astype(int))
    counts = before + after + 1
    rows = np.arange(len(entities)).repeat(counts)
    steps = np.arange(len(rows)) - (counts.cumsum() - counts + before)[rows]
    if only_ends:
        is_end = (steps == -before[rows]) | (steps == after[rows])
        rows, steps = rows[is_end], steps[is_end]
    tiles = entities.take(rows)
    tiles["x"] = tiles["from_x"] = tiles["x"] + steps * ~runs_down[rows]
    tiles["y"] = tiles["from_y"] = tiles["y"] + steps * runs_down[rows]
    return tiles
