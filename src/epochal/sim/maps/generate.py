"""Generates a whole map from a setup and a seed."""

import numpy as np

from epochal.data.errors import inside
from epochal.data.maps import DEFAULT_RESOURCES, MapRules, ResourceLevel
from epochal.data.schema import GameRules
from epochal.sim.kernel.constants import HALF_TILE, INT32_MAX, TILE
from epochal.sim.kernel.enums import TerrainKind
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.connectivity import connect_land
from epochal.sim.maps.deposits import place_deposits
from epochal.sim.maps.forests import grow_forests, plant_groves
from epochal.sim.maps.generated_map import GeneratedMap
from epochal.sim.maps.grids import Mask, dilated
from epochal.sim.maps.landscape import Landscape, shape_land
from epochal.sim.maps.options import citizen_count, map_rules
from epochal.sim.maps.random_source import RandomStream
from epochal.sim.maps.scaling import scaled_to
from epochal.sim.maps.sea.coastline import shape_sea
from epochal.sim.maps.sea.fish import place_fish
from epochal.sim.maps.sea.islets import choose_islets
from epochal.sim.maps.sea.layout import lay_out_sea
from epochal.sim.maps.start_positions import StartPosition, choose_starts
from epochal.sim.maps.symmetry import Symmetry
from epochal.sim.maps.territories import Cluster
from epochal.sim.setup import EntityPlacement, GameSetup

CITIZEN_DISTANCE_TILES = 3
"""The distance from a town's centre to its starting citizens."""


def generate(setup: GameSetup, rules: GameRules, seed: int, fixed: Mask, mobile: Mask) -> GeneratedMap:
    """Generate the map of a normalised setup. The masks mark the tiles under its own `units`, which are kept open."""
    maps, reserved = scaled_to(min(setup.map.size), map_rules(rules)), dilated(fixed | mobile, 1)
    abundance = maps.resources[setup.map.resources or DEFAULT_RESOURCES]
    with inside("map"):
        starts, land, groves, clusters = _shape_and_stock(setup, seed, fixed, reserved, abundance, maps)
    woods = [(start.player, grove & land.forest) for start, grove in zip(starts, groves, strict=True)]
    for player, trees in [*woods, (None, land.forest & ~np.any(groves, axis=0))]:
        clusters.append(
            Cluster(maps.starts.tree, [(row, column) for row, column in np.argwhere(trees).tolist()], player)
        )
    starts.sort(key=lambda start: list(setup.players).index(start.player))
    citizens = citizen_count(setup, rules)
    return GeneratedMap(
        terrain=np.select(
            [land.water, land.sea, land.cliffs],
            [TerrainKind.WATER, TerrainKind.SHALLOWS, TerrainKind.CLIFF],
            TerrainKind.LAND,
        ),
        heights=land.heights,
        towns=[_player_placement(maps.starts.building, 1, start) for start in starts],
        citizens=[
            _player_placement(maps.starts.unit, citizens, start, -CITIZEN_DISTANCE_TILES)
            for start in starts
            if citizens
        ],
        nature=[_nature_placement(cluster, rules, abundance) for cluster in clusters if cluster.cells],
    )


def _shape_and_stock(
    setup: GameSetup, seed: int, fixed: Mask, reserved: Mask, abundance: ResourceLevel, maps: MapRules
) -> tuple[list[StartPosition], Landscape, list[Mask], list[Cluster]]:
    """The towns, the landscape, each town's grove, and all resources but trees."""
    kind, shape = maps.types[setup.map.generate or ""], reserved.shape
    if kind.coast:
        layout = lay_out_sea(seed, shape, setup.players, kind.coast, maps)
        starts, symmetry = layout.starts, Symmetry(shape, layout.starts, kind.coast.identical)
        islets = choose_islets(RandomStream(seed, "islets"), layout, reserved, kind.coast, maps)
        sea = shape_sea(seed, layout, islets, reserved, symmetry, kind.coast, maps)
        fish = place_fish(RandomStream(seed, "fish"), sea, starts, symmetry, abundance, maps.sea)
        offshore = [*islets.deposits(abundance, maps), *fish]
        reserved = reserved | islets.bounds() & ~sea.tiles
    else:
        starts = choose_starts(RandomStream(seed, "starts"), shape, setup.players, maps)
        symmetry, sea, offshore = Symmetry(shape, starts, is_wanted=False), None, []
    land = shape_land(seed, starts, reserved, sea, symmetry, kind, maps)
    grow_forests(RandomStream(seed, "forests"), land, starts, symmetry, kind, maps)
    groves = plant_groves(RandomStream(seed, "groves"), land, starts, symmetry, maps.starts)
    connect_land(land, starts[0].cell, reserved, maps.ways)
    deposits = place_deposits(RandomStream(seed, "deposits"), land, fixed, starts, symmetry, abundance, maps)
    return starts, land, groves, [*deposits, *offshore]


def _player_placement(name: str, count: int, start: StartPosition, outwards_tiles: int = 0) -> EntityPlacement:
    row, column = start.outwards(outwards_tiles)
    return EntityPlacement.model_validate({"type": name, "player": start.player, "count": count, "at": [column, row]})


def _nature_placement(cluster: Cluster, rules: GameRules, abundance: ResourceLevel) -> tuple[EntityPlacement, Integers]:
    """A cluster as a placement, with its positions in steps. The placement needs neither `at` nor `area`."""
    site = rules.sites.get(cluster.type)
    placement = EntityPlacement.model_construct(
        type=cluster.type,
        count=len(cluster.cells),
        tag=cluster.home_of and f"{cluster.home_of}_{site.job if site else 'hunt'}",
        amount=min(max(site.amount * abundance.amount_percent // 100, 1), INT32_MAX) if site else None,
    )
    return placement, np.array(cluster.cells)[:, ::-1] * TILE + HALF_TILE
