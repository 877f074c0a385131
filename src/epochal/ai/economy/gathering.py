"""Sets idle citizens to work, and moves gatherers between resources until they match the budget's shares."""

from functools import cache, partial

import numpy as np

from epochal.ai.economy.resource_sites import gatherers, worksites
from epochal.ai.geometry import Things, at, distances, place_of
from epochal.ai.perception import find_reach
from epochal.ai.scouting import send_prospectors
from epochal.ai.turn import Turn
from epochal.data.fields import RESOURCES
from epochal.sim.kernel.constants import WHOLE
from epochal.sim.kernel.enums import Kind, Task
from epochal.sim.kernel.records import Integers


def wanted_gatherers(turn: Turn) -> Integers:
    """By resource, in hundredths of a percent of a citizen."""
    return np.array([share * len(turn.free_citizens) for share in turn.notes.shares])


def employ_citizens(turn: Turn) -> None:
    free = turn.free_citizens.compress(at(turn.memory.reach, turn.free_citizens))
    idle, working = free.compress(free["task"] == Task.IDLE), gatherers(turn, free)
    is_review = turn.is_due(turn.ai.economy.rebalance_s)
    if len(idle) or is_review:
        foreman = _Foreman(turn, working)
        jobless = idle.compress([not foreman.place(idle[index : index + 1]) for index in range(len(idle))])
        if is_review:
            foreman.rebalance(working)
        is_peaceful = not (turn.threats["kind"] == Kind.UNIT).any()
        if is_peaceful and not turn.notes.scouts and foreman.lacks_sites():
            _prospect(turn, jobless, free)


def _prospect(turn: Turn, jobless: Things, free: Things) -> None:
    """With no scout, citizens look for what is lacking: those with nothing to do, or else one of the others."""
    room = turn.ai.scouting.prospectors - int((turn.citizens["task"] == Task.MOVE).sum())
    if len(jobless):
        send_prospectors(turn, jobless[: max(room, 0)])
    elif room == turn.ai.scouting.prospectors:
        send_prospectors(turn, free.compress(free["load"] <= turn.ai.economy.dropped_load_max)[:1])


class _Foreman:
    def __init__(self, turn: Turn, working: Things) -> None:
        self._turn = turn
        self._sites = cache(partial(worksites, turn))
        self.lacking = wanted_gatherers(turn) - WHOLE * np.bincount(self._resources(working), minlength=len(RESOURCES))

    def place(self, citizen: Things) -> bool:
        return self.employ(citizen, np.argsort(-self.lacking, kind="stable").tolist())

    def lacks_sites(self) -> bool:
        """Whether it knows of nowhere to gather what it most needs."""
        return bool(self.lacking.max() > 0) and not len(self._sites(int(self.lacking.argmax())))

    def employ(self, citizen: Things, resources: list[int]) -> bool:
        """At the best site of the first of these resources that has room."""
        for resource in resources:
            sites = self._sites(resource)
            if not len(choices := np.flatnonzero(sites["room"] > 0)):
                continue
            costs = distances(sites, place_of(citizen[0])) + sites["haul_tiles"] * self._turn.ai.economy.haul_weight
            site = sites[choices[costs[choices].argmin()]]
            if self._turn.work("gather", citizen, int(site["id"])):
                site["room"] -= 1
                self.lacking[resource] -= WHOLE
                return True
            # Either may have been cut off since it last looked.
            find_reach(self._turn)
            if at(self._turn.memory.reach, citizen).all():
                site["room"] = 0
                self._turn.shun(int(site["id"]))
            break
        return False

    def rebalance(self, working: Things) -> None:
        """Only those who have just delivered move, since starting on another resource drops the load."""
        economy = self._turn.ai.economy
        moves_left = max(len(working) * economy.rebalance_percent // 100, 1)
        movable = working.compress(working["load"] <= economy.dropped_load_max)
        resources = self._resources(movable)
        for index in np.argsort(self.lacking[resources], kind="stable").tolist():
            # A move must bring both resources nearer their shares, with half a citizen to spare against dithering.
            gains = self.lacking - self.lacking[resources[index]] - WHOLE * 3 // 2
            better = [each for each in np.argsort(-gains, kind="stable").tolist() if gains[each] > 0]
            if moves_left and self.employ(movable[index : index + 1], better):
                self.lacking[resources[index]] += WHOLE
                moves_left -= 1

    def _resources(self, working: Things) -> Things:
        return np.asarray(self._turn.catalogue.resource_of_job[working["job"]])
