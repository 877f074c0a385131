"""Places resource deposits: mines, forage and herds.

They are placed in rounds of one for each town, all at the same walking distance from their towns. A deposit fits in 3
by 3 tiles and has open ground all round, so it cannot block a path.
"""

from collections.abc import Iterator, Sequence

from epochal.data.errors import GameError
from epochal.data.maps import MapRules, ResourceLevel
from epochal.sim.maps.distances import walking_distances
from epochal.sim.maps.grids import TENTHS, Mask, dilated, eroded
from epochal.sim.maps.landscape import Landscape
from epochal.sim.maps.random_source import RandomStream
from epochal.sim.maps.start_positions import StartPosition
from epochal.sim.maps.symmetry import Symmetry
from epochal.sim.maps.territories import APART_TILES, Cluster, Territories, cluster_size

BORDERED_TILES = 2
"""The distance from a deposit's middle to the outside of its open border."""


def place_deposits(
    rng: RandomStream,
    land: Landscape,
    taken: Mask,
    starts: Sequence[StartPosition],
    symmetry: Symmetry,
    abundance: ResourceLevel,
    rules: MapRules,
) -> Iterator[Cluster]:
    tenths, owners = walking_distances(land.is_open, [start.centre_tiles for start in starts])
    is_vacant = land.is_open & ~taken & ~land.sea
    # Outside the towns a deposit keeps off the roads and out of narrow places, where it would obstruct a pass.
    is_aside = eroded(is_vacant, BORDERED_TILES + 1) & ~dilated(land.roads, 1)
    is_in_town = tenths <= rules.starts.clearing_tiles * TENTHS
    has_room = (is_aside | is_in_town) & (tenths > APART_TILES * TENTHS)
    # A whole deposit is nearer to its town than to any other.
    fits = [has_room & eroded(is_vacant & (owners == index), BORDERED_TILES) for index in range(len(starts))]
    territories = Territories(rng, tenths, fits, rules.starts.clearing_tiles, symmetry)
    for name, home in rules.home.items():
        middles = territories.nearest_round(home.distance_tiles)
        if None in middles:
            remedy = "enlarge the map or `maps.starts.clearing_tiles`, or place fewer `units`"
            raise GameError(f"{starts[middles.index(None)].player}'s town has no room for its {name}; {remedy}")
        deposits = territories.reserve(list(filter(None, middles)), cluster_size(home, abundance))
        yield from (Cluster(name, cells, start.player) for start, cells in zip(starts, deposits, strict=True))
    for name, outlying in rules.outlying.items():
        for cells in territories.outlying(int((~land.sea).sum()), outlying, abundance):
            yield Cluster(name, cells)
