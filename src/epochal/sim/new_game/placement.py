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
from epochal.sim.ground_rules import WET, terrain_for, touches
from epochal.sim.kernel.constants import ENTITIES_MAX, HALF_TILE, NATURE, TILE
from epochal.sim.kernel.enums import Layer, MovementClass, TerrainKind
from epochal.sim.kernel.records import Integers
from epochal.sim.kernel.terrain import TERRAIN_OPEN_TO, mover_of
from epochal.sim.kernel.traits import are_in
from epochal.sim.maps.generated_map import GeneratedMap
from epochal.sim.orders.formations import crowd_positions, grid_offsets, lies_on, square_side
from epochal.sim.rulebook import body_radius, to_ratio, to_steps
from epochal.sim.setup import EntityPlacement, GameSetup, MapSetup
from epochal.sim.type_stats import DOMAINS

UNITS_PER_TILE_MAX = 64

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class InitialLayout:
    """Everything that a game starts with, and its exact position."""

    setup: GameSetup
    """The setup, with its names normalised."""
    placements: list[EntityPlacement]
    """The setup's `units`, then whatever was generated."""
    positions: list[Integers]
    """For each placement, the positions of its entities in steps."""
    terrain: Integers
    """Each tile's `TerrainKind`, by row and column."""
    generated_map: GeneratedMap | None = None

    def home_of(self, player: str | None) -> tuple[int, int] | None:
        """The tile of the player's town on a generated map."""
        towns = self.generated_map.towns if self.generated_map else ()
        return next(((int(each.at[0]), int(each.at[1])) for each in towns if each.at and each.player == player), None)


def lay_out(setup: GameSetup, rules: GameRules, seed: int) -> InitialLayout:
    _check_total(setup.units)
    terrain = _described_terrain(setup.map)
    if not setup.map.generate:
        return InitialLayout(setup, setup.units, _place_units(setup, _FreeGround(terrain, rules)), terrain)
    # Imported here because SciPy is slow to import.
    from epochal.sim.maps.generate import generate

    # The generated map leaves room for the setup's own entities where they would stand on an empty map. Those that
    # need water go where it is.
    on_land = setup.model_copy(update={"units": [each for each in setup.units if _needs_land(each, rules)]})
    positions = _place_units(setup, _FreeGround(terrain, rules), only=on_land.units)
    fixed, mobile = (
        _occupied(on_land, rules, positions, kinds) for kinds in ((Building, ResourceSite), (Unit, Animal))
    )
    generated_map = generate(setup, rules, seed, fixed, mobile)
    placements = [
        *setup.units,
        *generated_map.towns,
        *generated_map.citizens,
        *(placement for placement, _ in generated_map.nature),
    ]
    _check_total(placements)
    ground = _FreeGround(generated_map.terrain, rules)
    ground.add_nature(generated_map)
    buildings = [ground.allocate(town) for town in generated_map.towns]
    positions = _place_units(setup, ground)
    citizens = [ground.allocate(group) for group in generated_map.citizens]
    return InitialLayout(
        setup,
        placements,
        [*positions, *buildings, *citizens, *(each for _, each in generated_map.nature)],
        generated_map.terrain,
        generated_map,
    )


def _described_terrain(given: MapSetup) -> Integers:
    terrain = np.full(given.size[::-1], TerrainKind.LAND, np.int64)
    for kind in (TerrainKind.WATER, TerrainKind.SHALLOWS, TerrainKind.BLOCKED):
        for index, (x, y, width, height) in enumerate(getattr(given, kind.name.lower())):
            with inside("map", kind.name.lower(), index):
                check_area((x, y, width, height), given.size)
            terrain[y : y + height, x : x + width] = kind
    for index, hill in enumerate(given.hills):
        with inside("map", "hills", index, "area"):
            check_area(hill.area, given.size)
    return terrain


def _needs_land(placement: EntityPlacement, rules: GameRules) -> bool:
    kind = rules.types[placement.type]
    if isinstance(kind, Unit | Animal):
        return DOMAINS[kind.domain][1] == Layer.GROUND
    return not terrain_for(kind) & WET


def _check_total(placements: Sequence[EntityPlacement]) -> None:
    total = sum(placement.count for placement in placements)
    if total > ENTITIES_MAX:
        raise GameError(f"{total:,} entities are too many; the most is {ENTITIES_MAX:,}", ("units",))


def _place_units(
    setup: GameSetup, ground: "_FreeGround", only: Sequence[EntityPlacement] | None = None
) -> list[Integers]:
    positions, wanted = {}, set(map(id, setup.units if only is None else only))
    # Single buildings and sites go first, as their positions are exact. Groups of them, such as forests, go round
    # those, and units find room in what is left.
    for index, placement in sorted(enumerate(setup.units), key=lambda pair: ground.priority_of(pair[1])):
        if id(placement) in wanted:
            with inside("units", index, "at" if placement.at else "area"):
                positions[index] = ground.allocate(placement)
    return [positions[index] for index in sorted(positions)]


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

    def __init__(self, terrain: Integers, rules: GameRules) -> None:
        self._rules, self._terrain = rules, terrain
        self._size = list(terrain.shape[::-1])
        self._open = {
            each: are_in(mover_of(each, NATURE), np.array(TERRAIN_OPEN_TO)[terrain]) for each in MovementClass
        }
        self._vacant = np.ones(terrain.shape, bool)

    def add_nature(self, generated_map: GeneratedMap) -> None:
        for placement, positions in generated_map.nature:
            if site := self._rules.sites.get(placement.type):
                self._cover((positions[:, 1] // TILE, positions[:, 0] // TILE), site)

    def _cover(self, tiles: tuple[Integers, Integers], kind: Building | ResourceSite) -> None:
        self._vacant[tiles] = False
        if getattr(kind, "role", "") != "farm" and not getattr(kind, "in_water", False):
            for movement in self._open.keys() - {MovementClass.AIR}:
                self._open[movement][tiles] = False

    def priority_of(self, placement: EntityPlacement) -> int:
        return 2 if isinstance(self._rules.types[placement.type], Unit | Animal) else int(placement.count > 1)

    def allocate(self, placement: EntityPlacement) -> Integers:
        kind = self._rules.types[placement.type]
        if placement.area:
            check_area(placement.area, self._size)
        if not isinstance(kind, Unit | Animal):
            return self._place_footprints(placement, kind)
        ground = self._open[DOMAINS[kind.domain][0]]
        is_ship = DOMAINS[kind.domain][0] == MovementClass.SEA
        if is_ship and not ground.any():
            raise GameError(f"a {placement.type} needs water, and the map has none; add `water` to it")
        if placement.area:
            return self._spread(ground, placement.area, placement.count)
        centre = point_in_steps(placement.at or (), self._size)
        formations = self._rules.formations
        percent = formations.ship_spacing_percent if is_ship else formations.crowd_spacing_percent
        spacing = 2 * body_radius(self._rules, kind) * to_ratio(percent) // to_ratio(100)
        return self._crowd_round(ground, centre, placement.count, spacing)

    def _crowd_round(self, ground: Mask, centre: tuple[int, int], count: int, spacing: int) -> Integers:
        if count == 1 and ground[centre[1] // TILE, centre[0] // TILE]:
            return np.array([centre])
        square = grid_offsets(count, square_side(count), spacing, spacing)
        square += centre - square.sum(axis=0) // count
        if lies_on(ground, square).all():
            return square
        positions = crowd_positions(ground, np.array(centre), count, spacing)
        # A coarse lattice may miss a narrow strait altogether. Collision spreads the ships out again.
        if len(positions) < count and spacing > TILE:
            return self._crowd_round(ground, centre, count, spacing // 2)
        return _require_count(positions, count)

    def _spread(self, ground: Mask, area: list[float], count: int) -> Integers:
        x, y, width, height = (max(to_steps(length), least) for length, least in zip(area, (0, 0, 1, 1), strict=True))
        tiles = ground[y // TILE : -(-(y + height) // TILE), x // TILE : -(-(x + width) // TILE)]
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
            positions = positions[lies_on(ground, positions)]
            if len(positions) >= count or tried > UNITS_PER_TILE_MAX * max(tiles.size, count):
                return _sample_evenly(_require_count(positions, count), count)
            tried = min(tried * count // max(len(positions), 1), 2 * tried) + tried // 16 + 1

    def _place_footprints(self, placement: EntityPlacement, kind: Building | ResourceSite) -> Integers:
        side = getattr(kind, "footprint_tiles", 1)
        corners = self._corners(self._vacant & are_in(self._terrain, terrain_for(kind)), placement, side)
        if getattr(kind, "on_shore", False) and len(corners):
            corners = corners[[touches(self._terrain, corner, side, WET) for corner in corners.tolist()]]
            if not len(corners):
                raise GameError(f"a {placement.type} stands in water or beside it")
        if not len(corners) and placement.count == 1:
            raise GameError(
                f"the ground there is blocked or taken; a {placement.type} needs {side} by {side} free tiles"
                + " of water" * getattr(kind, "in_water", False)
            )
        corners = _sample_evenly(_require_count(corners, placement.count), placement.count)
        for rows in range(side):
            for columns in range(side):
                self._cover((corners[:, 1] + rows, corners[:, 0] + columns), kind)
        return corners * TILE + side * HALF_TILE

    def _corners(self, vacant: Mask, placement: EntityPlacement, side: int) -> Integers:
        """The top-left tiles of the free footprints to choose from."""
        if placement.area and placement.count > 1:
            x, y, width, height = placement.area
            columns = np.arange(floor(x), ceil(x + width) - side + 1, side)
            rows = np.arange(floor(y), ceil(y + height) - side + 1, side)
            return self._free(vacant, np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2), side)
        x, y, width, height = placement.area or [*(placement.at or ()), 0, 0]
        corner = np.array(
            footprint_corner(*point_in_steps((x + width / 2, y + height / 2), self._size), side, self._size)
        )
        if placement.count == 1:
            return self._free(vacant, corner[None], side)
        fits = np.zeros_like(self._vacant)
        free = self._free(vacant, np.argwhere(vacant)[:, ::-1], side)
        fits[free[:, 1], free[:, 0]] = True
        return crowd_positions(fits, corner * TILE, placement.count, side * TILE) // TILE

    def _free(self, vacant: Mask, corners: Integers, side: int) -> Integers:
        for rows in range(side):
            for columns in range(side):
                corners = corners[lies_on(vacant, (corners + np.array([columns, rows])) * TILE)]
        return corners


def _require_count(positions: Integers, count: int) -> Integers:
    if len(positions) < count:
        raise GameError(f"{count:,} are too many for the free ground there, which has room for {len(positions):,}")
    return positions


def _sample_evenly(positions: Integers, count: int) -> Integers:
    return positions[(2 * np.arange(count) + 1) * len(positions) // (2 * count)]
