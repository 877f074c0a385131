"""The known places where citizens can gather, with the room at each and its haul to a drop-off."""

import numpy as np

from epochal.ai.chart import SITES
from epochal.ai.places import WHOLE_MAP, Things, Window, as_things, at, beside, distances, distances_to_nearest, spots, window
from epochal.ai.turn import Turn, in_cells
from epochal.data.fields import RESOURCES
from epochal.sim.kernel.codes import Job, Role, Task
from epochal.sim.kernel.scales import INT32_MAX, NATURE
from epochal.sim.maps.grids import Mask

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
    found = [_fixed_sites(turn, job, depots) for job in jobs] + (_living_food(turn) if resource == FOOD else [])
    sites = turn.unshunned(turn.safe(np.concatenate([np.zeros(0, SITE), *found])))
    sites = sites.compress(~in_cells(_enemy_land(turn), sites))
    targets = np.sort(turn.citizens["target"])
    sites["workers"] = targets.searchsorted(sites["id"], "right") - targets.searchsorted(sites["id"])
    sites["room"] -= sites["workers"]
    sites["haul_tiles"] = distances_to_nearest(sites, depots) * (sites["job"] != Job.FARM)
    return sites.compress(sites["haul_tiles"] <= sites["haul_tiles"].min(initial=INT32_MAX // 2) + turn.ai.economy.far_tiles)


def _enemy_land(turn: Turn) -> Mask:
    """Round the enemy's towns, but for what is as near to its own."""
    tiles = turn.ai.fighting.battle_tiles
    theirs = turn.cells_near(turn.of_role(turn.enemies, Role.TOWN), tiles)
    return theirs & ~turn.cells_near(as_things([turn.home]), tiles)


def _fixed_sites(turn: Turn, job: Job, depots: Things) -> Things:
    """There may be tens of thousands of trees, so those near its drop-offs come first."""
    areas = [WHOLE_MAP]
    if job == Job.WOOD:
        areas.insert(0, window(turn.home, int(distances(depots, turn.home).max()) + turn.ai.town.search_tiles))
    for area in areas:
        if len(places := turn.safe(_within_reach(turn, job, area))):
            break
    kinds = turn.catalogue.stats.compress(turn.catalogue.stats["job"] == job)
    room = int(kinds["workers_max"].max(initial=0)) or turn.ai.economy.workers_per_tree
    return _as_sites(places, at(turn.memory.occupants, places), job, room)


def _within_reach(turn: Turn, job: Job, area: Window) -> Things:
    return spots((turn.memory.ground[area] == SITES[job].value) & beside(turn.memory.reach[area]), area)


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
