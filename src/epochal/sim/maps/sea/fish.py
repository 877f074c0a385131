"""Places shoals of fish, in rounds of one for each town, all at the same sailing distance from their harbours."""

from collections.abc import Iterator, Sequence

from epochal.data.maps import ResourceLevel, SeaRules
from epochal.sim.maps.distances import walking_distances
from epochal.sim.maps.grids import eroded
from epochal.sim.maps.random_source import RandomStream
from epochal.sim.maps.sea.coastline import Sea
from epochal.sim.maps.start_positions import StartPosition, nearest_towns
from epochal.sim.maps.symmetry import Symmetry
from epochal.sim.maps.territories import Cluster, Territories, cluster_size

OFFSHORE_TILES = 2
"""The sea on every side of a shoal's middle."""


def place_fish(
    rng: RandomStream,
    sea: Sea,
    starts: Sequence[StartPosition],
    symmetry: Symmetry,
    abundance: ResourceLevel,
    rules: SeaRules,
) -> Iterator[Cluster]:
    if not sea.harbours:
        return
    tenths = walking_distances(sea.tiles, [sea.harbours])[0]
    # By sailing distance, a harbour one tile nearer to a channel would own all the sea beyond it.
    owners = nearest_towns(tenths.shape, starts)[1]
    has_room = eroded(sea.tiles, OFFSHORE_TILES) & ~sea.shallows
    fits = [has_room & eroded(owners == index, 1) for index in range(len(starts))]
    home_tiles = max((shoal.distance_tiles for shoal in rules.home_fish), default=0)
    territories = Territories(rng, tenths, fits, home_tiles, symmetry)
    for shoal in rules.home_fish:
        # Where there is too little room at that distance, every town's shoal is farther out.
        rounds = (territories.even_round(shoal.distance_tiles + extra) for extra in range(min(tenths.shape)))
        shoals = territories.reserve(next(filter(None, rounds), []), cluster_size(shoal, abundance))
        yield from (Cluster(rules.fish, cells, start.player) for start, cells in zip(starts, shoals, strict=False))
    if rules.outlying_fish:
        for cells in territories.outlying(int(sea.tiles.sum()), rules.outlying_fish, abundance):
            yield Cluster(rules.fish, cells)
