"""Single timed runs. Each is meant to have a process to itself, so that its peak memory is its own.

A tick's time is by the wall clock, and covers its commands, every system, and gathering the events of a battle.
"""

import sys
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from pydantic import TypeAdapter

from epochal.bench import workloads
from epochal.data.load import load_rules
from epochal.match.definition import ScheduledCommand, define_game, normalise_commands
from epochal.match.match import Match, load_compiled_systems
from epochal.sim.commands.schema import Command
from epochal.sim.kernel.constants import TICKS_PER_S, TILE
from epochal.sim.kernel.enums import EventKind, Task
from epochal.sim.kernel.runtime.compiler import SYSTEMS
from epochal.sim.kernel.runtime.threads import ParallelSystem
from epochal.sim.setup import GameSetup

Figures = dict[str, float]

WARM_TICKS = 60
TIMED_TICKS = 200
"""The same tick counts as in the C baseline."""
CASTERS_WARM_TICKS = 120
ECONOMY_S = 300
MARCH_LIMIT_S = 3600
WAR_S = 600


def battle(count: int) -> Figures:
    return _timed_battle(workloads.battle(count))


def battle_by_part(count: int) -> Figures:
    """On one thread, the share of the timed ticks that is spent outside the parts of parallel systems."""
    match = _warm_battle(workloads.battle(count), WARM_TICKS)
    parallel_ms: list[float] = []

    def timed(run: Callable[..., bool], *arguments: object) -> bool:
        parallel_ms.append(time_ms(partial(run, *arguments)))
        return True

    for each in SYSTEMS:
        each.run = partial(timed, each.run) if isinstance(each, ParallelSystem) else each.run
    whole_ms = sum(_timed_step(match) for _ in range(TIMED_TICKS))
    return {"serial_share": 1 - sum(parallel_ms) / whole_ms}


def combined_battle(count: int) -> Figures:
    return _timed_battle(workloads.combined_battle(count))


def battle_with_casters(count: int) -> Figures:
    """It is timed later than the plain battle, while priests convert and volcanoes rise."""
    return _timed_battle(workloads.battle_with_casters(count), CASTERS_WARM_TICKS)


def battle_without_casters(count: int) -> Figures:
    return _timed_battle(workloads.battle(count), CASTERS_WARM_TICKS)


def _warm_battle(workload: workloads.Workload, warm_ticks: int) -> Match:
    units = load_rules().units
    tougher = {f"units.{name}.hp": units[name].hp * workloads.BATTLE_HP_FACTOR for name in units}
    match = begin(workload, [EventKind.DAMAGE, EventKind.DIED, EventKind.CONVERTED], tougher)
    match.run_to(warm_ticks)
    return match


def _timed_battle(workload: workloads.Workload, warm_ticks: int = WARM_TICKS) -> Figures:
    match = _warm_battle(workload, warm_ticks)
    times_ms, fighting, counts = [], [], np.zeros(len(EventKind), np.int64)
    for _ in range(TIMED_TICKS):
        times_ms.append(_timed_step(match))
        counts += sum(np.bincount(events["kind"], minlength=len(counts)) for events in match.state.events)
        if match.tick % TICKS_PER_S == 0:
            fighting.append(np.count_nonzero(match.state.used["foe"]) / np.count_nonzero(match.state.used["id"]))
    return summarise(times_ms) | {
        "alive": int(np.count_nonzero(match.state.used["id"])),
        "fighting_percent": 100 * float(min(fighting)),
        "blows": int(counts[EventKind.DAMAGE]),
        "conversions": int(counts[EventKind.CONVERTED]),
        "calamities": len(match.state.python_state.active_abilities),
        "peak_mb": _peak_mb(),
    }


def march(count: int) -> Figures:
    match = begin(workloads.march(count))
    units = match.state.used[1:]
    times_ms = [_timed_step(match)]
    while (units["order"]["task"] != Task.IDLE).any() and match.tick < MARCH_LIMIT_S * TICKS_PER_S:
        times_ms += [_timed_step(match) for _ in range(10 * TICKS_PER_S)]
    distances = np.hypot(*(units[axis] / TILE - goal for axis, goal in zip("xy", workloads.MARCH_GOAL, strict=True)))
    arrived = (units["order"]["task"] == Task.IDLE) & (distances < workloads.MARCH_ARRIVED_TILES)
    return summarise(times_ms) | {"arrived_percent": 100 * float(arrived.mean()), "game_s": match.tick // TICKS_PER_S}


def economy(count: int) -> Figures:
    match = begin(workloads.economy(count), [EventKind.GATHERED, EventKind.DEPOSITED])
    times_ms = [_timed_step(match) for _ in range(ECONOMY_S * TICKS_PER_S)]
    return summarise(times_ms) | {
        "gathering": int(np.count_nonzero(match.state.used["order"]["task"] == Task.GATHER)),
        "delivered": sum(match.state.world.players[1].stock),
        "trees_felled": match.state.counters.free_count,
    }


def skirmish(minutes: int) -> Figures:
    started_s = time.perf_counter()
    match = begin(workloads.skirmish())
    match.run_to(minutes * 60 * TICKS_PER_S)
    return {"elapsed_s": time.perf_counter() - started_s, "alive": units_alive(match)}


def war(count: int) -> Figures:
    """Runs the same game twice and takes each tick's faster time, which filters out stalls of the machine."""
    times_ms, thinking_ms, alive = np.array([_timed_war(count) for _ in range(2)]).transpose(2, 0, 1)
    return summarise(times_ms.min(axis=0).tolist()) | {
        "stalled_max_ms": float(times_ms.max()),
        "ai_percent": 100 * float(thinking_ms.sum() / times_ms.sum()),
        "alive": float(alive.mean()),
    }


def _timed_war(count: int) -> list[tuple[float, float, int]]:
    """For each tick: its time, the computer players' part of that with their commands, and the units alive."""
    match = begin(workloads.war(count))
    play, thinking_ms = match.computers.play, []
    match.computers.play = lambda name: thinking_ms.append(time_ms(lambda: play(name)))  # type: ignore[method-assign]
    players = len(match.state.player_numbers)
    return [(_timed_step(match), sum(thinking_ms[-players:]), units_alive(match)) for _ in range(WAR_S * TICKS_PER_S)]


def units_alive(match: Match) -> int:
    return sum(player.units for player in match.state.world.players)


def begin(
    workload: workloads.Workload, event_kinds: Sequence[EventKind] = (), overrides: Figures | None = None
) -> Match:
    load_compiled_systems()
    setup, commands = workload
    definition = define_game(GameSetup.model_validate(setup), load_rules("scenario", overrides), "scenario", seed=1)
    spelt = normalise_commands(TypeAdapter(list[Command]).validate_python(commands), definition)
    return Match.begin(definition, [ScheduledCommand(0, command) for command in spelt], event_kinds)


def _timed_step(match: Match) -> float:
    return time_ms(match.step)


def time_ms(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    started_s = clock()
    work()
    return (clock() - started_s) * 1000


def summarise(times_ms: list[float]) -> Figures:
    return {
        "mean_ms": float(np.mean(times_ms)),
        "p99_ms": float(np.percentile(times_ms, 99, method="inverted_cdf")),
        "max_ms": max(times_ms),
    }


def _peak_mb() -> float:
    """Not a number on Windows, which has no `resource` module."""
    if sys.platform == "win32":
        return float("nan")
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
