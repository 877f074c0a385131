"""Sends idle citizens to gather the scarcest resource, for the players who have asked for that.

The scarcest is the one with the least stock, counting what its gatherers will bring in a minute. Without that, all who
are idle at one time would go to the same resource.
"""

import numpy as np

from epochal.sim.derived_state import finished_buildings, refresh_derived_state
from epochal.sim.kernel.constants import NATURE, PROGRESS_PER_RESOURCE, SLOTS, TICKS_PER_S, TILE
from epochal.sim.kernel.enums import EntityKind, EntityRole, Job, Layer, Route, Task
from epochal.sim.kernel.records import Integers, as_array
from epochal.sim.orders.group_orders import send_to_targets, split_by
from epochal.sim.orders.reachability import reachable, regions_at
from epochal.sim.state import GameState
from epochal.sim.visibility import Visibility

EVERY_TICKS = 2 * TICKS_PER_S
FORECAST_TICKS = 60 * TICKS_PER_S
SENT_MAX = 40
"""The most citizens of one player who are sent in one tick."""
SHARERS_MAX = 4
"""The most who are sent to a site that has no limit of its own, such as a tree."""
CARRYING_WEIGHT = 4
"""The way from a site to a town is walked for every load, so it counts for more than the first walk to the site."""


def update_idle_citizens(state: GameState) -> None:
    """Each player has a tick of its own, which spreads the cost."""
    players, player = state.python_state.players, state.counters.tick % EVERY_TICKS
    if player < len(players) and players[player].finds_work:
        _find_work(state, player)


def _find_work(state: GameState, player: int) -> None:
    citizens = state.awake_ids(EntityKind.UNIT)
    citizens = citizens[state.column("player", citizens) == player]
    citizens = citizens[state.stat("role", citizens) == EntityRole.CITIZEN]
    tasks = state.entities["order"]["task"][citizens % SLOTS]
    is_still = (state.column("route", citizens) == Route.STILL) & (state.column("foe", citizens) == 0)
    idle = citizens[(tasks == Task.IDLE) & is_still & (state.column("layer", citizens) != Layer.OFF_MAP)]
    if not len(idle):
        return
    buildings = finished_buildings(state)
    buildings = buildings[state.column("player", buildings) == player]
    if not len(towns := buildings[state.stat("role", buildings) == EntityRole.TOWN]):
        return
    refresh_derived_state(state)
    farms = buildings[state.column("amount", buildings) > 0]
    sites = np.concatenate([farms, _known_wild_sites(state, player, towns)])
    work, left = _Work(state, player, citizens[tasks == Task.GATHER]), SENT_MAX
    for group in split_by(idle, regions_at(state, idle)):
        if left and len(drop_offs := reachable(state, group, towns)):
            left -= work.share_out(group[:left], reachable(state, group, sites), drop_offs)


def _known_wild_sites(state: GameState, player: int, towns: Integers) -> Integers:
    """The sites on explored ground near the towns, and the carcasses and harmless animals that are in sight there."""
    occupants, reach = state.grid(state.world.occupant), state.rules.economy.find_work_tiles
    visibility, is_near = Visibility(state, player), np.zeros(occupants.shape, bool)
    for column, row in (state.positions(towns) // TILE).tolist():
        is_near[max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1] = True
    fixed = state.living(occupants[is_near].astype(np.int64))
    fixed = fixed[(state.column("player", fixed) == NATURE) & (state.column("kind", fixed) == EntityKind.SITE)]
    animals = state.awake_ids(EntityKind.ANIMAL)
    is_prey = (state.stat("attack", animals) == 0) & (state.stat("layer", animals) == Layer.GROUND)
    meat = np.concatenate([state.awake_ids(EntityKind.CARCASS), animals[is_prey]])
    columns, rows = (state.positions(meat) // TILE).T
    meat = meat[is_near[rows, columns] & visibility.sees_entities(meat % SLOTS)]
    return np.concatenate([fixed[visibility.knows(fixed)], meat])


class _Work:
    """What one player's citizens gather. Other players' workers are not counted, since they may be under the fog."""

    def __init__(self, state: GameState, player: int, gatherers: Integers) -> None:
        self._state = state
        self._resource_of_job = as_array(state.world.constants.jobs)["resource"].astype(np.int64)
        self._targets = state.entities["order"]["target"][gatherers % SLOTS].tolist()
        self._forecast = np.array(state.world.players[player].stock, np.int64)
        """By resource: the stock, and what the gatherers will add to it."""
        self._add_yields(gatherers, state.column("job", gatherers))

    def share_out(self, citizens: Integers, sites: Integers, towns: Integers) -> int:
        """Send each citizen to a site that has room, while there is one. Returns how many were sent."""
        state = self._state
        sites = sites[state.stat("gather_rate", citizens[:1])[0][state.stat("job", sites)] > 0]
        jobs, positions, limits = state.stat("job", sites), state.positions(sites), state.stat("workers_max", sites)
        resources, limits = self._resource_of_job[jobs], np.where(limits > 0, limits, SHARERS_MAX)
        targets = np.sort(np.array(self._targets, np.int64))
        workers = np.searchsorted(targets, sites, "right") - np.searchsorted(targets, sites)
        carrying = np.min([_distances(positions, town) for town in state.positions(towns)], axis=0)
        for sent, citizen in enumerate(citizens.reshape(-1, 1)):
            if not len(free := np.flatnonzero(workers < limits)):
                return sent
            forecasts = self._forecast[resources[free]]
            free = free[forecasts == forecasts.min()]
            walks = _distances(positions[free], state.positions(citizen)[0]) + CARRYING_WEIGHT * carrying[free]
            best = free[[(walks + workers[free] * TILE).argmin()]]
            send_to_targets(state, citizen, Task.GATHER, sites[best], queue=False)
            workers[best] += 1
            self._targets += sites[best].tolist()
            self._add_yields(citizen, jobs[best])
        return len(citizens)

    def _add_yields(self, gatherers: Integers, jobs: Integers) -> None:
        gatherers, jobs = gatherers[jobs != Job.NONE], jobs[jobs != Job.NONE]
        rates = self._state.stat("gather_rate", gatherers)[np.arange(len(jobs)), jobs]
        np.add.at(self._forecast, self._resource_of_job[jobs], rates * FORECAST_TICKS // PROGRESS_PER_RESOURCE)


def _distances(positions: Integers, point: Integers) -> Integers:
    """The sum of the distances along the two axes, which is exact and near enough for ranking."""
    return np.asarray(abs(positions - point).sum(axis=1))
