"""All that a computer player carries from one turn to the next. It is saved and hashed with the game."""

from dataclasses import dataclass, fields
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from epochal.ai.geometry import Place, Things
from epochal.data.fields import RESOURCES
from epochal.sim.maps.grids import Mask
from epochal.sim.python_state import Page
from epochal.sim.view import OWN, SEEN

CELL_TILES = 4
"""The side of a cell of the coarse grids."""


class Wave(Page):
    """An army in the field."""

    units: list[int]
    phase: Literal["march", "stage", "assault", "retreat"] = "march"
    phase_tick: int
    goal: Place | None = None
    ordered_tick: int = 0


class Gate(Page):
    place: Place
    inwards: Place
    """One step from it towards the town."""


class Notes(Page):
    home: Place | None = None
    """Its first town, or where it stood."""
    epoch: int | None = None
    epoch_tick: int = 0
    """Of its last advance."""
    shares: list[int] = [0] * len(RESOURCES)
    """Of its gatherers, in hundredths of a percent."""
    scouts: list[int] = []
    scouts_trained: int = 0
    scout_tick: int | None = None
    surveyed: bool = False
    """Whether it knows all the land on which its wall might go."""
    survey_tick: int | None = None
    wall: list[Place] = []
    """The pieces that are still to be laid."""
    gates: list[Gate] = []
    waves: list[Wave] = []
    attacks: int = 0
    attack_tick: int = 0
    retreats: int = 0
    provoked: bool = False
    shunned: dict[int, int] = {}
    """By id, the tick until which a thing is left alone, because it could not be reached."""


@dataclass
class Memory:
    notes: Notes
    ground: NDArray[np.int8]
    """Each tile's `Ground`, as last seen."""
    occupants: NDArray[np.int32]
    reach: Mask
    """The known ground that its citizens can walk to."""
    inside: Mask
    """Of its wall. All false until one is planned."""
    seen_ticks: NDArray[np.int32]
    """By cell, when it was last seen or given to a searcher."""
    sightings: Things
    """Enemies and animals, as last seen."""
    buildings: Things
    """Its own, as of the last turn."""

    @classmethod
    def blank(cls, size: list[int]) -> Self:
        shape = size[1], size[0]
        return cls(
            notes=Notes(),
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
        return cls(Notes.model_validate_json(arrays["notes"].tobytes()), **grids)
