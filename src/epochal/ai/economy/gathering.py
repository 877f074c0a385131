"""Sets idle citizens to work, and moves gatherers between resources until they match the budget's shares."""

from functools import cache, partial

import numpy as np

from epochal.ai.building_placement import safe_ground
from epochal.ai.economy.resource_sites import gatherers, worksites
from epochal.ai.geometry import (
    Position,
    Records,
    distance,
    distances,
    distances_to_nearest,
    goals_of,
    middle,
    position_of,
    values_at,
)
from epochal.ai.perception import update_reach
from epochal.ai.scouting import enemy_direction, send_prospectors
from epochal.ai.turn import Turn, ids, is_in, without
from epochal.data.fields import RESOURCES
from epochal.sim.kernel.constants import RATIO_ONE
from epochal.sim.kernel.enums import Job, Task
from epochal.sim.kernel.records import Integers
from epochal.sim.maps.grids import Mask

WALKS_SHORTENED_MAX = 4
SHELTERED_TILES = 3
"""A site that is no farther than this towards the enemy is as safe as the town."""
MOVE_MARGIN = 7 * RATIO_ONE // 4
"""Two resources must be this far apart in the gatherers that they lack, or citizens would move back and forth."""


def wanted_gatherers(turn: Turn) -> Integers:
    """The gatherers wanted for each resource, in hundredths of a percent of a citizen."""
    return np.array([share * len(turn.free_citizens) for share in turn.notes.shares])


def employ_citizens(turn: Turn) -> None:
    free = turn.free_citizens.compress(values_at(turn.memory.reach, turn.free_citizens))
    working = gatherers(turn, free)
    is_displaced = np.zeros(len(working), bool)
    if turn.has_cover:
        is_displaced = values_at(turn.tower_cover, goals_of(working)) | values_at(turn.tower_cover, working)
    idle = np.concatenate([free.compress(free["task"] == Task.IDLE.value), working.compress(is_displaced)])
    working = working.compress(~is_displaced)
    is_review = turn.is_due(turn.ai.economy.rebalance_s)
    if len(idle) or is_review:
        assigner = _GathererAssigner(turn, working)
        jobless = idle.compress([not assigner.assign(idle[index : index + 1]) for index in range(len(idle))])
        if is_review:
            turn.notes.missing = assigner.missing()
            assigner.rebalance(assigner.shorten_walks(working))
        if len(exposed := without(jobless, turn.beyond_towers(jobless))):
            turn.go("move", exposed, safe_ground(turn, middle(exposed)))
        elif not (len(turn.threats) or turn.notes.scouts) and assigner.lacks_sites():
            _prospect(turn, jobless, free)


def _has_little_load(turn: Turn, citizens: Records) -> Mask:
    return np.asarray(citizens["load"] <= turn.ai.economy.dropped_load_max)


def _prospect(turn: Turn, jobless: Records, free: Records) -> None:
    """With no scout, send citizens to look for a missing resource: the idle ones, or else one of the others."""
    room = turn.ai.scouting.prospectors - int((turn.citizens["task"] == Task.MOVE).sum())
    if len(jobless):
        send_prospectors(turn, jobless[: max(room, 0)])
    elif room == turn.ai.scouting.prospectors:
        send_prospectors(turn, free.compress(_has_little_load(turn, free))[:1])


class _GathererAssigner:
    """Assigns citizens to resource sites, and tracks how many gatherers each resource still lacks."""

    def __init__(self, turn: Turn, working: Records) -> None:
        self._turn = turn
        self._sites = cache(partial(worksites, turn))
        self.lacking = wanted_gatherers(turn) - RATIO_ONE * np.bincount(
            self._resources(working), minlength=len(RESOURCES)
        )

    def assign(self, citizen: Records) -> bool:
        """One who carries a load goes back to that resource, as starting on another would drop it."""
        resources = np.argsort(-self.lacking, kind="stable").tolist()
        if not _has_little_load(self._turn, citizen)[0]:
            resources.insert(0, int(self._resources(citizen)[0]))
        return self.employ(citizen, resources)

    def missing(self) -> list[int]:
        wanted = {*np.flatnonzero(self.lacking > RATIO_ONE).tolist(), *self._turn.notes.missing} & set(
            range(len(RESOURCES))
        )
        return [each for each in sorted(wanted) if not len(self._sites(each))]

    def lacks_sites(self) -> bool:
        """Whether it knows of no site for the resource that it needs most."""
        return bool(self.lacking.max() > 0) and not len(self._sites(int(self.lacking.argmax())))

    def employ(self, citizen: Records, resources: list[int]) -> bool:
        """Send the citizen to the best site of the first of these resources that has room. Returns whether it did."""
        for resource in resources:
            sites = self._sites(resource)
            if not len(choices := np.flatnonzero(sites["room"] > 0)):
                continue
            site = sites[choices[self._costs(sites.take(choices), position_of(citizen[0])).argmin()]]
            if self._turn.work("gather", citizen, int(site["id"])):
                site["room"] -= 1
                self.lacking[resource] -= RATIO_ONE
                return True
            # The citizen or the site may have been cut off since the reachable ground was last computed.
            update_reach(self._turn)
            if values_at(self._turn.memory.reach, citizen).all():
                site["room"] = 0
                self._turn.ignore(int(site["id"]))
            break
        return False

    def rebalance(self, working: Records) -> None:
        """Move gatherers between resources.

        Only those with little load move, because changing resource drops the load.
        """
        economy = self._turn.ai.economy
        moves_left = max(len(working) * economy.rebalance_percent // 100, 1)
        if self.lacking.max() - self.lacking.min() <= MOVE_MARGIN:
            return
        movable = working.compress(_has_little_load(self._turn, working))
        resources = self._resources(movable)
        for index in np.argsort(self.lacking[resources], kind="stable").tolist():
            gains = self.lacking - self.lacking[resources[index]] - MOVE_MARGIN
            better = [each for each in np.argsort(-gains, kind="stable").tolist() if gains[each] > 0]
            if not (better and moves_left):
                break
            if self.employ(movable[index : index + 1], better):
                self.lacking[resources[index]] += RATIO_ONE
                moves_left -= 1

    def shorten_walks(self, working: Records) -> Records:
        """Move gatherers who have strayed far from a drop-off, as hunters do, to a better site. Returns the others."""
        turn, economy = self._turn, self._turn.ai.economy
        movable = working.compress(_has_little_load(turn, working) & (working["job"] != Job.FARM.value))
        if not (len(movable) and len(turn.towns)):
            return working
        hauls = distances_to_nearest(goals_of(movable), turn.towns)
        moved = []
        for index in np.flatnonzero(hauls > economy.haul_tiles * 3 // 2)[:WALKS_SHORTENED_MAX].tolist():
            citizen = movable[index : index + 1]
            sites = self._sites(resource := int(self._resources(citizen)[0]))
            if (sites["haul_tiles"][sites["room"] > 0] + economy.haul_tiles <= hauls[index]).any():
                is_moved = self.employ(citizen, [resource])
                self.lacking[resource] += RATIO_ONE * is_moved
                moved += ids(citizen)
        return working.compress(~is_in(working["id"], moved))

    def _costs(self, sites: Records, start: Position) -> Integers:
        """Roughly the seconds that a load from each site takes, with a share of the walk there."""
        turn, economy = self._turn, self._turn.ai.economy
        walk = distances(sites, start) + turn.ai.scouting.danger_weight * turn.unsafe_tiles_to(start, sites)
        if turn.level.rear_weight and turn.view.has_enemies:
            enemy = enemy_direction(turn)
            ahead_tiles = distance(turn.home, enemy) - distances(sites, enemy)
            walk += turn.level.rear_weight * (ahead_tiles - SHELTERED_TILES).clip(0)
        chase = economy.hunt_s * (sites["job"] == Job.HUNT.value)
        return np.asarray(
            walk + sites["haul_tiles"] * economy.haul_weight + turn.catalogue.load_s[sites["job"]] + chase
        )

    def _resources(self, working: Records) -> Records:
        return np.asarray(self._turn.catalogue.resource_of_job[working["job"]])
