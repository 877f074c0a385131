"""Works out the position of each entity in a setup. It needs no compiled code, so a bad setup is refused at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, isqrt

import numpy as np
from numpy.typing import NDArray

from epochal.data.errors import GameError, inside
from epochal.data.objects import Animal, Building, ResourceSite, Unit
from epochal.data.schema import GameRules
from epochal.sim.coordinates import check_area, footprint_corner, point_in_steps
from epochal.sim.kernel.constants import ENTITIES_MAX, HALF_TILE, TILE
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.generated_map import GeneratedMap
from epochal.sim.orders.formations import crowd_positions, grid_offsets, lies_on, square_side
from epochal.sim.rulebook import body_radius, to_ratio, to_steps
from epochal.sim.setup import EntityPlacement, GameSetup
from epochal.sim.terrain import TerrainKind

UNITS_PER_TILE_MAX = 64


@dataclass(frozen=True)
class InitialLayout:
    """Everything that a game starts with, and its exact position."""

    setup: GameSetup
    """The setup, with its names normalised."""
    placements: list[EntityPlacement]
    """The setup's `units`, then whatever was generated."""
    positions: list[Integers]
    """For each placement, the positions of its entities in steps."""
    generated_map: GeneratedMap | None = None


def lay_out(setup: GameSetup, rules: GameRules, seed: int) -> InitialLayout:
    _check_total(setup.units)
    positions = _place_units(setup, _FreeGround(setup, rules))
    if not setup.map.generate:
        return InitialLayout(setup, setup.units, positions)
    # Imported here because SciPy is slow to import.
    from epochal.sim.maps.generate import generate

    # The generated map leaves room for the setup's own entities where they would stand on an empty map.
    fixed, mobile = (_occupied(setup, rules, positions, kinds) for kinds in ((Building, ResourceSite), (Unit, Animal)))
    generated_map = generate(setup, rules, seed, fixed, mobile)
    placements = [
        *setup.units,
        *generated_map.towns,
        *generated_map.citizens,
        *(placement for placement, _ in generated_map.nature),
    ]
    _check_total(placements)
    ground = _FreeGround(setup, rules)
    ground.apply_map(generated_map)
    buildings = [ground.allocate(town) for town in generated_map.towns]
    positions = _place_units(setup, ground)
    citizens = [ground.allocate(group) for group in generated_map.citizens]
    return InitialLayout(
        setup,
        placements,
        [*positions, *buildings, *citizens, *(each for _, each in generated_map.nature)],
        generated_map,
    )


def _check_total(placements: Sequence[EntityPlacement]) -> None:
    total = sum(placement.count for placement in placements)
    if total > ENTITIES_MAX:
        raise GameError(f"{total:,} entities are too many; the most is {ENTITIES_MAX:,}", ("units",))


def _place_units(setup: GameSetup, ground: "_FreeGround") -> list[Integers]:
    positions = {}
    # Single buildings and sites go first, as their positions are exact. Groups of them, such as forests, go round
    # those, and units find room in what is left.
    for index, placement in sorted(enumerate(setup.units), key=lambda pair: ground.priority_of(pair[1])):
        with inside("units", index, "at" if placement.at else "area"):
            positions[index] = ground.allocate(placement)
    return [positions[index] for index in range(len(positions))]


def _occupied(
    setup: GameSetup, rules: GameRules, positions: Sequence[Integers], kinds: tuple[type, ...]
) -> NDArray[np.bool_]:
    occupied = np.zeros(setup.map.size[::-1], bool)
    for placement, centres in zip(setup.units, positions, strict=True):
        kind = rules.types[placement.type]
        if not isinstance(kind, kinds):
            continue
        side = getattr(kind, "footprint_tiles", 1)
        columns, rows = ((centres - (side - 1) * HALF_TILE) // TILE).T
        for down, across in np.ndindex(side, side):
            occupied[rows + down, columns + across] = True
    return occupied


class _FreeGround:
    """The map's free ground, which is used up as entities are placed on it."""

    def __init__(self, setup: GameSetup, rules: GameRules) -> None:
        self._rules = rules
        self._size = setup.map.size
        self._walkable = np.ones(self._size[::-1], bool)
        for index, (x, y, width, height) in enumerate(setup.map.blocked):
            with inside("map", "blocked", index):
                check_area((x, y, width, height), self._size)
            self._walkable[y : y + height, x : x + width] = False
        for index, hill in enumerate(setup.map.hills):
            with inside("map", "hills", index, "area"):
                check_area(hill.area, self._size)
        self._vacant = self._walkable.copy()

    def apply_map(self, generated_map: GeneratedMap) -> None:
        self._walkable &= generated_map.terrain == TerrainKind.LAND
        for placement, positions in generated_map.nature:
            if placement.type in self._rules.sites:
                self._walkable[positions[:, 1] // TILE, positions[:, 0] // TILE] = False
        self._vacant &= self._walkable

    def priority_of(self, placement: EntityPlacement) -> int:
        return 2 if isinstance(self._rules.types[placement.type], Unit | Animal) else int(placement.count > 1)

    def allocate(self, placement: EntityPlacement) -> Integers:
        kind = self._rules.types[placement.type]
        if placement.area:
            check_area(placement.area, self._size)
        if not isinstance(kind, Unit | Animal):
            return self._place_footprints(
                placement, getattr(kind, "footprint_tiles", 1), getattr(kind, "role", "") == "farm"
            )
        if placement.area:
            return self._spread(placement.area, placement.count)
        centre = point_in_steps(placement.at or (), self._size)
        spacing = (
            2 * body_radius(self._rules, kind) * to_ratio(self._rules.formations.crowd_spacing_percent) // to_ratio(100)
        )
        return self._crowd_round(centre, placement.count, spacing)

    def _crowd_round(self, centre: tuple[int, int], count: int, spacing: int) -> Integers:
        if count == 1 and self._walkable[centre[1] // TILE, centre[0] // TILE]:
            return np.array([centre])
        square = grid_offsets(count, square_side(count), spacing, spacing)
        square += centre - square.sum(axis=0) // count
        if lies_on(self._walkable, square).all():
            return square
        return _require_count(crowd_positions(self._walkable, np.array(centre), count, spacing), count)

    def _spread(self, area: list[float], count: int) -> Integers:
        x, y, width, height = (max(to_steps(length), least) for length, least in zip(area, (0, 0, 1, 1), strict=True))
        tiles = self._walkable[y // TILE : -(-(y + height) // TILE), x // TILE : -(-(x + width) // TILE)]
        room = UNITS_PER_TILE_MAX * np.count_nonzero(tiles)
        if count > room:
            raise GameError(
                f"{count:,} are too many for the open ground there, which has room for {room:,}; make it larger"
            )
        tried = count
        while True:
            columns = min(max((isqrt(4 * tried * width // height) + 1) // 2, 1), tried)
            rows = -(-tried // columns)
            positions = grid_offsets(tried, columns, width // columns, height // rows) + np.array(
                [x + width // 2, y + height // 2]
            )
            positions = positions[lies_on(self._walkable, positions)]
            if len(positions) >= count or tried > UNITS_PER_TILE_MAX * max(tiles.size, count):
                return _sample_evenly(_require_count(positions, count), count)
            tried = min(tried * count // max(len(positions), 1), 2 * tried) + tried // 16 + 1

    def _place_footprints(self, placement: EntityPlacement, side: int, is_walkable: bool) -> Integers:
        corners = self._corners(placement, side)
        if not len(corners) and placement.count == 1:
            raise GameError(
                f"the ground there is blocked or taken; a {placement.type} needs {side} by {side} free tiles"
            )
        corners = _sample_evenly(_require_count(corners, placement.count), placement.count)
        for rows in range(side):
            for columns in range(side):
                covered = corners[:, 1] + rows, corners[:, 0] + columns
                self._vacant[covered] = False
                self._walkable[covered] = is_walkable
        return corners * TILE + side * HALF_TILE

    def _corners(self, placement: EntityPlacement, side: int) -> Integers:
        """The top-left tiles of the free footprints to choose from."""
        if placement.area and placement.count > 1:
            x, y, width, height = placement.area
            columns = np.arange(floor(x), ceil(x + width) - side + 1, side)
            rows = np.arange(floor(y), ceil(y + height) - side + 1, side)
            return self._free(np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2), side)
        x, y, width, height = placement.area or [*(placement.at or ()), 0, 0]
        corner = np.array(
            footprint_corner(*point_in_steps((x + width / 2, y + height / 2), self._size), side, self._size)
        )
        if placement.count == 1:
            return self._free(corner[None], side)
        fits = np.zeros_like(self._vacant)
        free = self._free(np.argwhere(self._vacant)[:, ::-1], side)
        fits[free[:, 1], free[:, 0]] = True
        return crowd_positions(fits, corner * TILE, placement.count, side * TILE) // TILE

    def _free(self, corners: Integers, side: int) -> Integers:
        for rows in range(side):
            for columns in range(side):
                corners = corners[lies_on(self._vacant, (corners + np.array([columns, rows])) * TILE)]
        return corners


def _require_count(positions: Integers, count: int) -> Integers:
    if len(positions) < count:
        raise GameError(f"{count:,} are too many for the free ground there, which has room for {len(positions):,}")
    return positions


def _sample_evenly(positions: Integers, count: int) -> Integers:
    return positions[(2 * np.arange(count) + 1) * len(positions) // (2 * count)]
