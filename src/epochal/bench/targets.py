"""The benchmark cases, and the target for each figure."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import isnan
from pathlib import Path
from statistics import median

from epochal.bench import timed_runs
from epochal.bench.processes import build_floor, first_start_s, floor_ms, in_own_process, small_run_s

REPEATS = 5
EPIC_UNITS = 40_000
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge}


@dataclass(frozen=True)
class Figure:
    """One measured value, and the bound that it must meet, if any."""

    name: str
    value: float | None
    """None if it cannot be measured on this machine."""
    comparison: str | None = None
    bound: float = 0

    @property
    def holds(self) -> bool | None:
        if self.comparison is None:
            return True
        return None if self.value is None else bool(COMPARISONS[self.comparison](self.value, self.bound))


@dataclass(frozen=True)
class BenchContext:
    """What a benchmark case needs from the command line."""

    folder: Path
    """For scratch files."""
    floor_source: Path


def _battle(bench: BenchContext) -> Iterator[Figure]:
    floor = build_floor(bench.floor_source, bench.folder)
    floors_ms, alone, paired = [], [], []
    for _ in range(REPEATS):
        floors_ms += [floor_ms(floor, 50_000)] if floor else []
        alone.append(in_own_process(timed_runs.battle, 50_000))
        paired.append(in_own_process(timed_runs.battle, 50_000, threads=2))
    yield from _against_floor("50,000 in battle, one thread", alone, floors_ms, times_max=1.6, p99_ms_max=50)
    yield Figure("two threads: mean tick, ms", _median(paired, "mean_ms"))
    yield Figure("times as fast as one", _median_ratio(_means(alone), _means(paired)), ">=", 1.6)
    yield Figure("times the bare loop", _median_ratio(_means(paired), floors_ms), "<=", 1)
    serial = median(in_own_process(timed_runs.battle_by_part, 50_000)["serial_share"] for _ in range(REPEATS))
    yield Figure("share of the tick on one thread, %", 100 * serial, "<", 15)
    yield Figure("speed-up that this predicts for eight cores", 1 / (serial + (1 - serial) / 8))


def _combined(bench: BenchContext) -> Iterator[Figure]:
    floor = build_floor(bench.floor_source, bench.folder)
    floors_ms, runs = [], []
    for _ in range(REPEATS):
        floors_ms += [floor_ms(floor, 50_000)] if floor else []
        runs.append(in_own_process(timed_runs.combined_battle, 50_000))
    yield from _against_floor("50,000 by land, sea and air", runs, floors_ms, times_max=2.5, p99_ms_max=33)


def _against_floor(
    name: str, runs: list[timed_runs.Figures], floors_ms: list[float], *, times_max: float, p99_ms_max: float
) -> Iterator[Figure]:
    yield Figure(f"{name}: mean tick, ms", _median(runs, "mean_ms"))
    yield Figure("the bare loop, ms", median(floors_ms) if floors_ms else None)
    yield Figure("times the bare loop", _median_ratio(_means(runs), floors_ms), "<=", times_max)
    yield Figure("99th percentile, ms", _median(runs, "p99_ms"), "<", p99_ms_max)
    yield Figure("alive at the end", runs[0]["alive"], ">=", 45_000)
    yield Figure("engaged with a foe, least %", runs[0]["fighting_percent"], ">=", 50)
    yield Figure("blows landed while timed", runs[0]["blows"])


def _casters(_: BenchContext) -> Iterator[Figure]:
    battles = (timed_runs.battle_without_casters, timed_runs.battle_with_casters)
    pairs = [[in_own_process(battle, 50_000) for battle in battles] for _ in range(REPEATS)]
    runs = [run for _, run in pairs]
    yield Figure("50,000 with priests, heroes and calamities: mean tick, ms", _median(runs, "mean_ms"))
    yield Figure("times the plain battle", median(run["mean_ms"] / plain["mean_ms"] for plain, run in pairs), "<=", 1.3)
    yield Figure("99th percentile, ms", _median(runs, "p99_ms"))
    yield Figure("calamities at the end", runs[0]["calamities"], ">=", 10)
    yield Figure("conversions while timed", runs[0]["conversions"], ">=", 50)


def _huge(_: BenchContext) -> Iterator[Figure]:
    few, many = [], []
    for _repeat in range(REPEATS):
        few.append(in_own_process(timed_runs.battle, 50_000, threads=2))
        many.append(in_own_process(timed_runs.battle, 250_000, threads=2))
    peak_mb = max(run["peak_mb"] for run in many)
    yield Figure("250,000 in battle, two threads: mean tick, ms", _median(many, "mean_ms"), "<", 50)
    yield Figure("times that of 50,000", _median_ratio(_means(many), _means(few)), "<=", 6)
    yield Figure("peak memory, MB", None if isnan(peak_mb) else peak_mb, "<", 1200)


def _epic(_: BenchContext) -> Iterator[Figure]:
    from epochal.bench import epic_game

    run = in_own_process(epic_game.at_peak, EPIC_UNITS, threads=2)
    yield Figure("eight computer players: most units alive", run["alive"], ">=", EPIC_UNITS)
    yield Figure("mean tick with its scene, ms", run["mean_ms"])
    yield Figure("ticks that sent a scene, %", run["scene_percent"])
    yield Figure("99th percentile, ms", run["p99_ms"], "<", 33)
    yield Figure("worst tick, with autosaves, ms", run["max_ms"], "<=", 80)
    yield Figure("autosave files written meanwhile", run["autosaves"], ">=", 1)
    yield Figure("the window's work for a frame, ms", run["frame_ms"], "<", 4)


def _scaling(_: BenchContext) -> Iterator[Figure]:
    for few in (5000, 10_000):
        pairs = [
            [in_own_process(timed_runs.battle, count)["mean_ms"] for count in (few, 10 * few)] for _ in range(REPEATS)
        ]
        ratio = median(many_ms / few_ms for few_ms, many_ms in pairs)
        yield Figure(f"{10 * few:,} against {few:,}: times the tick", ratio, "<=", 13)


def _march(_: BenchContext) -> Iterator[Figure]:
    run = in_own_process(timed_runs.march, 20_000)
    yield Figure("20,000 sent across obstacles: worst tick, ms", run["max_ms"], "<=", 100)
    yield Figure("arrived, %", run["arrived_percent"], ">=", 99)
    yield Figure("mean tick, ms", run["mean_ms"])
    yield Figure("game seconds until all stood", run["game_s"])


def _economy(_: BenchContext) -> Iterator[Figure]:
    run = in_own_process(timed_runs.economy, 5000)
    yield Figure("5,000 citizens gathering: mean tick, ms", run["mean_ms"], "<", 5)
    yield Figure("still gathering at the end", run["gathering"], ">=", 5000)
    yield Figure("resources delivered", run["delivered"])
    yield Figure("trees felled", run["trees_felled"])


def _ai(_: BenchContext) -> Iterator[Figure]:
    run = in_own_process(timed_runs.skirmish, 30)
    yield Figure("30 game minutes of two AIs, s", run["elapsed_s"], "<", 45)
    run = in_own_process(timed_runs.war, 25_000)
    yield Figure("eight AIs: their share of the tick, %", run["ai_percent"], "<=", 25)
    yield Figure("mean units alive", run["alive"], ">=", 20_000)
    yield Figure("worst tick, each at the faster of two runs, ms", run["max_ms"], "<=", 100)
    yield Figure("worst tick of either run, ms", run["stalled_max_ms"])
    yield Figure("mean tick, ms", run["mean_ms"])


def _small(bench: BenchContext) -> Iterator[Figure]:
    for tiles in (64, 512):
        elapsed_s = median(small_run_s(bench.folder, tiles) for _ in range(REPEATS))
        yield Figure(f"30 against 30 on {tiles} by {tiles}: whole process, s", elapsed_s, "<", 3)


def _compile(bench: BenchContext) -> Iterator[Figure]:
    elapsed_s = small_run_s(bench.folder, 64, processes=2, cache=bench.folder / "cache")
    yield Figure("first run of two processes started together, s", elapsed_s, "<", 75)
    menu_s, compiled_s = first_start_s(bench.folder)
    yield Figure("first start: until the menu is drawn, s", menu_s, "<", 3)
    yield Figure("until the compile has ended, s", compiled_s, "<", 60)


def _client(_: BenchContext) -> Iterator[Figure]:
    from epochal.bench import frames
    from epochal.client.render.level_of_detail import DRAW_CALLS_MAX, TRIANGLES_MAX

    for name, measure in (("50,000 in battle", frames.battle), ("50,000 of every type", frames.parade)):
        run = in_own_process(measure, 50_000)
        yield Figure(f"{name}: units in view", run["in_view"], ">=", 50_000)
        yield Figure("client's work for a frame, ms", run["frame_ms"], "<", 4)
        yield Figure("for one with a new scene, ms", run["new_scene_ms"])
        yield Figure("for a frame with one army selected, ms", run["selected_ms"])
        yield Figure("most draw calls at any zoom", run["draw_calls"], "<=", DRAW_CALLS_MAX)
        yield Figure("most triangles at any zoom", run["triangles"], "<=", TRIANGLES_MAX)
    run = in_own_process(frames.town, frames.TOWN_FRAMES)
    yield Figure("a town at 720p: frames a second", run["frames_per_s"], ">=", 15)
    yield Figure("units in view at the start", run["in_view"], ">=", 140)
    yield Figure("drawn in software (1 is yes)", run["is_software"])


def _median(runs: list[timed_runs.Figures], name: str) -> float:
    return median(run[name] for run in runs)


def _means(runs: list[timed_runs.Figures]) -> list[float]:
    return [run["mean_ms"] for run in runs]


def _median_ratio(values: list[float], others: list[float]) -> float | None:
    """Of runs that alternated, so that the machine's changes of speed cancel. None if there are no `others`."""
    return median(map(operator.truediv, values, others)) if others else None


CASES: dict[str, Callable[[BenchContext], Iterator[Figure]]] = {
    "battle": _battle,
    "combined": _combined,
    "casters": _casters,
    "huge": _huge,
    "epic": _epic,
    "scaling": _scaling,
    "march": _march,
    "economy": _economy,
    "ai": _ai,
    "small": _small,
    "compile": _compile,
    "client": _client,
}
