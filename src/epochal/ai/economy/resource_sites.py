"""The known places where citizens can gather, with the room at each and its haul to a drop-off."""

import numpy as np

from epochal.ai.geometry import WHOLE_MAP, Things, Window, at, beside, distances, distances_to_nearest, spots, window
from epochal.ai.perception import SITES
from epochal.ai.turn import Turn
from epochal.data.fields import RESOURCES
from epochal.sim.kernel.constants import INT32_MAX, NATURE
from epochal.sim.kernel.enums import Job, Role, Task

SITE = np.dtype([(name, np.int32) for name in ("id", "x", "y", "job", "workers", "room", "haul_tiles")])
FOOD = RESOURCES.index("food")


def gatherers(turn: Turn, citizens: Things) -> Things:
    return citizens.compress(citizens["task"] == Task.GATHER)


def worksites(turn: Turn, resource: int) -> Things:
    """Those that are safe and within reach. Without a drop-off there are none."""
    depots = turn.of_role(turn.buildings, Role.TOWN)
    if not depots["finished"].any():
        return np.zeros(0, SITE)
    jobs = [job for job in SITES if turn.catalogue.resource_of_job[job] == resource]
    # There may be tens of thousands of trees, so the land round its drop-offs is tried first.
    near = window(turn.home, int(distances(depots, turn.home).max()) + turn.ai.economy.far_tiles)
    found = [fixed_sites(turn, job, [near, WHOLE_MAP] if job == Job.WOOD else [WHOLE_MAP]) for job in jobs]
    found += _living_food(turn) if resource == FOOD else []
    sites = turn.unshunned(turn.safe(np.concatenate([np.zeros(0, SITE), *found])))
    sites = _outside_enemy_land(turn, sites)
    targets = np.sort(turn.citizens["target"])
    sites["workers"] = targets.searchsorted(sites["id"], "right") - targets.searchsorted(sites["id"])
    sites["room"] -= sites["workers"]
    sites["haul_tiles"] = distances_to_nearest(sites, depots) * (sites["job"] != Job.FARM)
    least_tiles = sites["haul_tiles"].min(initial=INT32_MAX // 2, where=sites["room"] > 0)
    return sites.compress(sites["haul_tiles"] <= least_tiles + turn.ai.economy.far_tiles)


def fixed_sites(turn: Turn, job: Job, areas: list[Window]) -> Things:
    """Those in the first of the areas that has any."""
    for area in areas:
        is_site = (turn.memory.ground[area] == SITES[job].value) & beside(turn.memory.reach[area])
        if len(places := turn.safe(spots(is_site, area))):
            break
    stats = turn.catalogue.stats
    room = int(stats["workers_max"][stats["job"] == job.value].max(initial=0)) or turn.ai.economy.workers_per_tree
    return _as_sites(places, at(turn.memory.occupants, places), job, room)


def _outside_enemy_land(turn: Turn, sites: Things) -> Things:
    towns, tiles = turn.of_role(turn.enemies, Role.TOWN), turn.ai.fighting.battle_tiles
    if not len(towns):
        return sites
    return sites.compress(distances_to_nearest(sites, towns) > distances(sites, turn.home).clip(0, tiles))


def _living_food(turn: Turn) -> list[Things]:
    farms, seen = turn.of_role(turn.finished, Role.FARM), turn.memory.sightings
    is_harmless = ~turn.catalogue.is_armed[seen["type"]] | (seen["hp"] == 0)
    prey = seen.compress((seen["player"] == NATURE) & is_harmless & at(turn.memory.reach, seen))
    return [
        _as_sites(farms, farms["id"], Job.FARM, turn.catalogue.stats["workers_max"][farms["type"]].clip(1)),
        _as_sites(prey, prey["id"], Job.HUNT, turn.ai.economy.hunters_per_animal),
    ]


def _as_sites(places: Things, site_ids: Things, job: Job, room: Things | int) -> Things:
    sites = np.zeros(len(places), SITE)
    sites["id"], sites["x"], sites["y"], sites["job"], sites["room"] = site_ids, places["x"], places["y"], job, room
    return sites
