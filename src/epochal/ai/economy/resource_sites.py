"""The known sites at which citizens can gather, with the room at each and its distance to a drop-off."""

import numpy as np

from epochal.ai.geometry import (
    WHOLE_MAP,
    GridWindow,
    Records,
    adjacent_to,
    as_records,
    distances,
    distances_to_nearest,
    integer_sqrt,
    marked_tiles,
    points_between,
    squared_gaps,
    values_at,
    window,
)
from epochal.ai.ground import SITES
from epochal.ai.scouting import likely_starts
from epochal.ai.turn import LINE_SAMPLES, Turn
from epochal.data.fields import RESOURCES
from epochal.sim.kernel.constants import INT32_MAX, NATURE
from epochal.sim.kernel.enums import EntityRole, Job, Task

SITE = np.dtype([(name, np.int32) for name in ("id", "x", "y", "job", "workers", "room", "haul_tiles")])
SITES_MAX = 200
"""Of the trees, only this many that are nearest to a drop-off are considered."""
FOOD = RESOURCES.index("food")


def gatherers(turn: Turn, citizens: Records) -> Records:
    return citizens.compress(citizens["task"] == Task.GATHER)


def worksites(turn: Turn, resource: int) -> Records:
    """The safe, reachable sites of one resource. Without a drop-off there are none."""
    depots = turn.towns
    if not depots["finished"].any():
        return np.zeros(0, SITE)
    jobs = [job for job in SITES if turn.catalogue.resource_of_job[job] == resource]
    # The map may be large, so the land round its drop-offs is tried first.
    near = window(turn.home, int(distances(depots, turn.home).max()) + turn.ai.economy.far_tiles)
    found = [fixed_sites(turn, job, [near, WHOLE_MAP]) for job in jobs]
    found += _farms_and_prey(turn) if resource == FOOD else []
    sites = turn.without_ignored(turn.beyond_towers(np.concatenate([np.zeros(0, SITE), *found])))
    sites = _outside_enemy_land(turn, sites)
    targets = np.sort(turn.citizens["target"])
    sites["workers"] = targets.searchsorted(sites["id"], "right") - targets.searchsorted(sites["id"])
    sites["room"] -= sites["workers"]
    gaps = squared_gaps(sites, depots)
    sites["haul_tiles"] = integer_sqrt(gaps.min(axis=1)) * (sites["job"] != Job.FARM)
    if turn.has_cover:
        # A gatherer takes its load to the nearest drop-off, whatever shoots at that. Where there is no choice, a site
        # far from it is taken, as a new drop-off is built there.
        is_clear = ~values_at(turn.tower_cover, depots)[gaps.argmin(axis=1)] | (sites["job"] == Job.FARM)
        sites = sites.compress(is_clear) if is_clear.any() else sites
        # Gatherers take the shortest way there, whatever shoots at it.
        if not turn.tower_cover[turn.home[::-1]]:
            is_crossed = values_at(turn.tower_cover, points_between(turn.home, sites, LINE_SAMPLES))
            sites = sites.compress(is_crossed.sum(axis=0) <= 1)
    least_tiles = sites["haul_tiles"].min(initial=INT32_MAX // 2, where=sites["room"] > 0)
    # A raid passes, so it is no reason to walk far.
    return turn.safe(sites.compress(sites["haul_tiles"] <= least_tiles + turn.ai.economy.far_tiles // 2))


def forage_at_home(turn: Turn) -> Records:
    """The known forage patches on its own land. Those that a raid or a tower keeps it from for now count too."""
    is_forage = (turn.memory.ground == SITES[Job.FORAGE].value) & adjacent_to(turn.memory.reach)
    patches = _outside_enemy_land(turn, marked_tiles(is_forage))
    if not (len(patches) and len(turn.towns)):
        return patches
    return patches.compress(distances_to_nearest(patches, turn.towns) <= turn.ai.economy.far_tiles * 3 // 4)


def fixed_sites(turn: Turn, job: Job, areas: list[GridWindow]) -> Records:
    """The trees, mines or forage patches of a job, in the first of the areas that has room."""
    stats = turn.catalogue.stats
    room = int(stats["workers_max"][stats["job"] == job.value].max(initial=0)) or turn.ai.economy.workers_per_tree
    for area in areas:
        is_site = (turn.memory.ground[area] == SITES[job].value) & adjacent_to(turn.memory.reach[area])
        positions = turn.beyond_towers(marked_tiles(is_site, area))
        if len(positions) * room > (turn.citizens["job"] == job.value).sum():
            break
    if len(positions) > SITES_MAX and len(turn.towns):
        positions = positions.take(
            np.sort(distances_to_nearest(positions, turn.towns).argsort(kind="stable")[:SITES_MAX])
        )
    return _as_sites(positions, values_at(turn.memory.occupants, positions), job, room)


def _outside_enemy_land(turn: Turn, sites: Records) -> Records:
    """The sites that are nearer to its first town than to an enemy's."""
    if not len(towns := turn.of(turn.enemies, turn.catalogue.advances)):
        towns = as_records(likely_starts(turn)[:2] if turn.view.has_enemies else [])
    if not len(towns):
        return sites
    ours = distances(sites, turn.home)
    return sites.compress(
        (ours <= turn.ai.fighting.danger_tiles) | (5 * ours <= 4 * distances_to_nearest(sites, towns))
    )


def _farms_and_prey(turn: Turn) -> list[Records]:
    farms, seen = turn.of_role(turn.finished, EntityRole.FARM), turn.memory.sightings
    is_harmless = ~turn.catalogue.is_armed[seen["type"]] | (seen["hp"] == 0)
    prey = seen.compress((seen["player"] == NATURE) & is_harmless & values_at(turn.memory.reach, seen))
    return [
        _as_sites(farms, farms["id"], Job.FARM, turn.catalogue.stats["workers_max"][farms["type"]].clip(1)),
        _as_sites(prey, prey["id"], Job.HUNT, turn.ai.economy.hunters_per_animal),
    ]


def _as_sites(positions: Records, site_ids: Records, job: Job, room: Records | int) -> Records:
    sites = np.zeros(len(positions), SITE)
    sites["id"], sites["x"], sites["y"], sites["job"], sites["room"] = (
        site_ids,
        positions["x"],
        positions["y"],
        job,
        room,
    )
    return sites
