"""What a computer player remembers from one turn to the next. It is saved and hashed with the game.

Saves store the fields by name. To rename a field of a model, add it to `STORED_KEYS` in `sim/python_state.py`.
"""

from dataclasses import dataclass, fields
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from epochal.ai.geometry import Position, Records, as_records, middle
from epochal.data.ai import Opening
from epochal.data.fields import RESOURCES
from epochal.sim.kernel.constants import INT32_MAX, MAP_TILES_MAX, OWNERS
from epochal.sim.kernel.enums import EntityKind
from epochal.sim.maps.grids import Mask
from epochal.sim.python_state import Number, StoredModel
from epochal.sim.snapshot.arrays import copy_fields
from epochal.sim.view import OWN, SEEN

CELL_TILES = 4
"""The side of a cell of the coarse grids."""


Phase = Literal["march", "stage", "assault", "retreat", "board", "sail"]


class AttackWave(StoredModel):
    """An army that has been sent to attack."""

    units: list[Number]
    role: Literal["main", "flank", "raid"] = "main"
    phase: Phase = "march"
    phase_tick: Number
    goal: Position | None = None
    via: Position | None = None
    """A position that it goes to first, so as to come from another side."""
    ordered_tick: Number = 0

    def enter(self, phase: Phase, tick: int) -> None:
        self.phase, self.phase_tick, self.goal = phase, tick, None


class PlannedGate(StoredModel):
    """A gate of the wall, planned or built."""

    position: Position
    inwards: Position
    """The direction from it towards the town, as a step of one tile."""


class Ambush(StoredModel):
    """A place where an enemy that it did not see has killed its citizens."""

    at: Position
    tick: Number
    """When it last happened."""
    times: Number = 1


class HiddenTower(StoredModel):
    """An enemy tower that has shot at its citizens or buildings, and that it has not seen."""

    victim: Position
    """Where it last hit something."""
    spots: list[Position]
    """Where it may stand."""
    range_tiles: Number
    tick: Number
    """When it last fired."""
    lookout: Number = 0
    """The soldier who was last sent to find it."""
    lookout_tick: Number = 0

    @property
    def likeliest(self) -> Position:
        return middle(as_records(self.spots))


class AiNotes(StoredModel):
    """The part of the memory that is not arrays: plans, counters and timers."""

    home: Position | None = None
    """Its first town, or where it stood."""
    epoch: Number | None = None
    epoch_tick: Number = 0
    """The tick of its last epoch advance."""
    shares: list[Number] = [0] * len(RESOURCES)
    """Each resource's share of its gatherers, in hundredths of a percent."""
    missing: list[Number] = []
    """The resources that it wants and knows no safe site of, by their places in `RESOURCES`."""
    opening: Opening | None = None
    most_citizens: Number = 0
    losing_tick: Number | None = None
    """Since when its game has looked lost."""
    ranking: list[Number] = []
    """The types of soldier that it can train, best first."""
    favourites: list[Number] = []
    """Those of them that it trains."""
    enemy_types: dict[Number, Number] = {}
    """By type, the enemy's soldiers that it has seen at once, in hundredths. The numbers fade."""
    enemy_work_s: Number = 0
    """The estimate of `enemy_army.py`."""
    is_cut_off: bool = False
    """Whether water lies between its town and the enemy."""
    aircraft_seen: Number = 0
    """The most armed enemy aircraft that it has known of at once."""
    cast_tick: Number = 0
    ambushes: list[Ambush] = []
    hidden_towers: list[HiddenTower] = []
    has_met_builders: bool = False
    """Whether it has seen an enemy's citizens in its town."""
    scouts_lost_at: list[Position] = []
    scouts: list[Number] = []
    scouts_trained: Number = 0
    scout_tick: Number | None = None
    surveyed: bool = False
    """Whether it knows all the land on which its wall might go."""
    survey_tick: Number | None = None
    wall: list[Position] = []
    """The pieces that are still to be laid."""
    gates: list[PlannedGate] = []
    waves: list[AttackWave] = []
    attacks: Number = 0
    attack_tick: Number = 0
    raids: Number = 0
    raid_tick: Number = 0
    patrol_tick: Number = 0
    retreats: Number = 0
    provoked: bool = False
    """Whether it has been raided."""
    raided_tick: Number = 0
    held_tick: Number = 0
    """When its defenders last kept back from a raid."""
    sally_tick: Number = 0
    """When they last set out against one."""
    ignored_until_tick: dict[Number, Number] = {}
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
    civilians: Records
    """Its own citizens and scouts, as of the last turn."""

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
            civilians=np.zeros(0, OWN),
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        notes = np.frombuffer(self.notes.model_dump_json().encode(), np.uint8)
        return {field.name: getattr(self, field.name) for field in fields(self)} | {"notes": notes}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any], size: list[int], type_count: int) -> Self:
        """Raises `ValueError` for a memory that does not fit the game."""
        memory = cls.blank(size)
        memory.notes = notes = AiNotes.model_validate_json(arrays["notes"].tobytes())
        memory.sightings = np.zeros(len(arrays["sightings"]), SEEN)
        memory.buildings = np.zeros(len(arrays["buildings"]), OWN)
        memory.civilians = np.zeros(len(arrays.get("civilians", ())), OWN)
        for name in arrays.keys() - {"notes"}:
            copy_fields(getattr(memory, name), arrays[name])
        positions = [
            notes.home,
            *notes.wall,
            *(each.position for each in notes.gates),
            *notes.scouts_lost_at,
            *(each.at for each in notes.ambushes),
            *(position for each in notes.hidden_towers for position in (each.victim, *each.spots)),
            *(position for each in notes.waves for position in (each.goal, each.via)),
        ]
        is_valid = all(0 <= each[0] < size[0] and 0 <= each[1] < size[1] for each in positions if each)
        is_valid &= all(abs(gate.inwards[0]) + abs(gate.inwards[1]) == 1 for gate in notes.gates)
        is_valid &= all(each.spots and each.range_tiles <= MAP_TILES_MAX for each in notes.hidden_towers)
        is_valid &= all(each < type_count for each in (*notes.ranking, *notes.favourites, *notes.enemy_types))
        for records in (memory.sightings, memory.buildings, memory.civilians):
            bounds = {"x": size[0], "y": size[1], "type": type_count, "player": OWNERS, "kind": len(EntityKind)}
            bounds |= dict.fromkeys(("hp", "max_hp", "tick"), INT32_MAX) | {"finished": 2}
            is_valid &= all(((records[name] >= 0) & (records[name] < end)).all() for name, end in bounds.items())
        if not is_valid or len(notes.shares) != len(RESOURCES) or memory.ground.min() < 0:
            raise ValueError("a computer player remembers something that cannot be")
        return memory
