"""A whole map from a setup and a seed."""

import numpy as np

from epochal.data.errors import inside
from epochal.data.maps import USUAL_RESOURCES, Abundance
from epochal.data.schema import Rules
from epochal.sim.kernel.constants import HALF_TILE, INT32_MAX, TILE
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.connectivity import join_land
from epochal.sim.maps.deposits import Clump, Dealer
from epochal.sim.maps.forests import grow_forests, plant_groves
from epochal.sim.maps.generated_map import Country
from epochal.sim.maps.grids import Mask, grown
from epochal.sim.maps.landscape import shape_land
from epochal.sim.maps.options import citizen_count, map_rules
from epochal.sim.maps.random_source import Chance
from epochal.sim.maps.scaling import scaled_to
from epochal.sim.maps.start_positions import Start, choose_starts
from epochal.sim.setup import Placement, Setup
from epochal.sim.terrain import Terrain

DOORSTEP_TILES = 3


def generate(setup: Setup, rules: Rules, seed: int, fixed: Mask, mobile: Mask) -> Country:
    """The setup is in proper spelling. The masks are the tiles under its own `units`, which are kept open."""
    maps, reserved = scaled_to(min(setup.map.size), map_rules(rules)), grown(fixed | mobile, 1)
    abundance = maps.resources[setup.map.resources or USUAL_RESOURCES]
    kind = maps.types[setup.map.generate or ""]
    with inside("map"):
        starts = choose_starts(Chance(seed, "starts"), reserved.shape, setup.players, maps.starts)
        land = shape_land(seed, starts, reserved, kind, maps)
        grow_forests(Chance(seed, "forests"), land, starts, kind, maps)
        groves = plant_groves(Chance(seed, "groves"), land, starts, maps.starts)
        join_land(land, starts[0].spot, reserved, maps.ways)
        dealer = Dealer(Chance(seed, "deposits"), land, fixed, starts, maps)
        clumps = [*dealer.deal_home(abundance), *dealer.deal_outlying(abundance)]
    woods = [(start.player, grove & land.forest) for start, grove in zip(starts, groves, strict=True)]
    for player, trees in [*woods, (None, land.forest & ~np.any(groves, axis=0))]:
        clumps.append(Clump(maps.starts.tree, [(row, column) for row, column in np.argwhere(trees).tolist()], player))
    starts.sort(key=lambda start: list(setup.players).index(start.player))
    citizens = citizen_count(setup, rules)
    return Country(
        terrain=np.select([land.water, land.cliffs], [Terrain.WATER, Terrain.CLIFF], Terrain.LAND),
        heights=land.heights,
        towns=[_owned(maps.starts.building, 1, start) for start in starts],
        citizens=[_owned(maps.starts.unit, citizens, start, -DOORSTEP_TILES) for start in starts if citizens],
        nature=[_in_steps(clump, rules, abundance) for clump in clumps if clump.spots],
    )


def _owned(name: str, count: int, start: Start, outwards_tiles: int = 0) -> Placement:
    row, column = start.outwards(outwards_tiles)
    return Placement.model_validate({"type": name, "player": start.player, "count": count, "at": [column, row]})


def _in_steps(clump: Clump, rules: Rules, abundance: Abundance) -> tuple[Placement, Integers]:
    """The placement has neither `at` nor `area`, as its places are already known."""
    site = rules.sites.get(clump.type)
    placement = Placement.model_construct(
        type=clump.type,
        count=len(clump.spots),
        tag=clump.home_of and f"{clump.home_of}_{site.job if site else 'hunt'}",
        amount=min(max(site.amount * abundance.amount_percent // 100, 1), INT32_MAX) if site else None,
    )
    return placement, np.array(clump.spots)[:, ::-1] * TILE + HALF_TILE
