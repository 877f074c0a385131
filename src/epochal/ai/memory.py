"""What a computer player remembers from one turn to the next. It is saved and hashed with the game.

Saves store the fields by name. To rename a field of a model, add it to `STORED_KEYS` in `sim/python_state.py`.
"""

from dataclasses import dataclass, fields
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from epochal.ai.geometry import Position, Records
from epochal.data.fields import RESOURCES
from epochal.sim.maps.grids import Mask
from epochal.sim.python_state import StoredModel
from epochal.sim.view import OWN, SEEN

CELL_TILES = 4
"""The side of a cell of the coarse grids."""


class AttackWave(StoredModel):
    """An army that has been sent to attack."""

    units: list[int]
    phase: Literal["march", "stage", "assault", "retreat"] = "march"
    phase_tick: int
    goal: Position | None = None
    ordered_tick: int = 0


class PlannedGate(StoredModel):
    """A gate of the wall, planned or built."""

    position: Position
    inwards: Position
    """The direction from it towards the town, as a step of one tile."""


class AiNotes(StoredModel):
    """The part of the memory that is not arrays: plans, counters and timers."""

    home: Position | None = None
    """Its first town, or where it stood."""
    epoch: int | None = None
    epoch_tick: int = 0
    """The tick of its last epoch advance."""
    shares: list[int] = [0] * len(RESOURCES)
    """Each resource's share of its gatherers, in hundredths of a percent."""
    scouts: list[int] = []
    scouts_trained: int = 0
    scout_tick: int | None = None
    surveyed: bool = False
    """Whether it knows all the land on which its wall might go."""
    survey_tick: int | None = None
    wall: list[Position] = []
    """The pieces that are still to be laid."""
    gates: list[PlannedGate] = []
    waves: list[AttackWave] = []
    attacks: int = 0
    attack_tick: int = 0
    retreats: int = 0
    provoked: bool = False
    """Whether it has been raided."""
    ignored_until_tick: dict[int, int] = {}
    """By id, the tick until which an entity is ignored, because it could not be reached."""


@dataclass
class AiMemory:
    """Everything that a computer player remembers: its notes, its map, and the entities that it has seen."""

    notes: AiNotes
    ground: NDArray[np.int8]
    """Each tile's `Ground`, as last seen."""
    occupants: NDArray[np.int32]
    reach: Mask
    """The known ground that its citizens can walk to."""
    inside: Mask
    """The tiles inside its wall. All are false until one is planned."""
    seen_ticks: NDArray[np.int32]
    """For each cell, when it was last seen or assigned to a searcher."""
    sightings: Records
    """Enemies and animals, as last seen."""
    buildings: Records
    """Its own buildings, as of the last turn."""

    @classmethod
    def blank(cls, size: list[int]) -> Self:
        shape = size[1], size[0]
        return cls(
            notes=AiNotes(),
            ground=np.zeros(shape, np.int8),
            occupants=np.zeros(shape, np.int32),
            reach=np.zeros(shape, bool),
            inside=np.zeros(shape, bool),
            seen_ticks=np.zeros([-(-side // CELL_TILES) for side in shape], np.int32),
            sightings=np.zeros(0, SEEN),
            buildings=np.zeros(0, OWN),
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        notes = np.frombuffer(self.notes.model_dump_json().encode(), np.uint8)
        return {field.name: getattr(self, field.name) for field in fields(self)} | {"notes": notes}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Self:
        grids = {name: array for name, array in arrays.items() if name != "notes"}
        return cls(AiNotes.model_validate_json(arrays["notes"].tobytes()), **grids)
